// SPDX-License-Identifier: GPL-2.0-only

#include <linux/cpu.h>
#include <linux/reboot.h>
#include <linux/suspend.h>

#include "branch/branch.h"
#include "branch/hooks.h"
#include "event/carrier.h"
#include "kernel/traps.h"
#include "pmu/wrappers.h"
#include "power.h"

static enum cpuhp_state hotplug_state;

/* Guarded by the CPU hotplug lock and by the system's own transition mutex. */
static bool sleeping;

static void power_down(void *unused)
{
	abx_carriers_power(false);
	abx_branch_yield(ABX_PAUSE_POWER);
}

static void power_up(void *unused)
{
	abx_branch_resume(ABX_PAUSE_POWER);
	abx_carriers_power(true);
}

static int on_online(unsigned int cpu)
{
	int err = abx_carriers_create(cpu);

	if (err)
		return err;
	local_irq_disable();
	abx_wrappers_begin_on_cpu();
	if (abx_backend)
		abx_hooks_begin_on_cpu(NULL);
	if (!sleeping)
		power_up(NULL);
	local_irq_enable();
	return 0;
}

static int on_offline(unsigned int cpu)
{
	local_irq_disable();
	power_down(NULL);
	local_irq_enable();
	return 0;
}

static void set_sleeping(bool now)
{
	cpus_read_lock();
	sleeping = now;
	on_each_cpu(now ? power_down : power_up, NULL, true);
	cpus_read_unlock();
}

static int on_sleep(struct notifier_block *block, unsigned long action, void *data)
{
	set_sleeping(action == PM_SUSPEND_PREPARE || action == PM_HIBERNATION_PREPARE ||
		     action == PM_RESTORE_PREPARE);
	return NOTIFY_OK;
}

/* kernel_kexec() calls these notifiers too. */
static int on_reboot(struct notifier_block *block, unsigned long action, void *data)
{
	set_sleeping(true);
	return NOTIFY_OK;
}

/* Only the CPU that panics keeps its registers. The next kernel resets the others with INIT. */
static void on_crash(void)
{
	if (abx_backend)
		abx_branch_crash();
}

static struct notifier_block sleep_notifier = { .notifier_call = on_sleep };
static struct notifier_block reboot_notifier = { .notifier_call = on_reboot };

/* This also gives each CPU its carriers. */
int abx_power_init(void)
{
	int ret = abx_carriers_init();

	if (ret)
		return ret;
	ret = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf/amd_brs_ext:online", on_online,
				on_offline);
	if (ret < 0)
		goto exit_carriers;
	hotplug_state = ret;
	ret = register_pm_notifier(&sleep_notifier);
	if (ret)
		goto remove_state;
	register_reboot_notifier(&reboot_notifier);
	abx_crash_attach(on_crash);
	return 0;

remove_state:
	cpuhp_remove_state_nocalls(hotplug_state);
exit_carriers:
	abx_carriers_exit();
	return ret;
}

void abx_power_exit(void)
{
	abx_crash_detach();
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&sleep_notifier);
	cpuhp_remove_state_nocalls(hotplug_state);
	abx_carriers_exit();
}
