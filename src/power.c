// SPDX-License-Identifier: GPL-2.0-only
/*
 * A CPU that goes offline or through a system sleep loses its registers, and
 * suspend-to-idle does not fire the idle tracepoint. Keep off the hardware then.
 */

#include <linux/cpu.h>
#include <linux/suspend.h>

#include "branch/branch.h"
#include "branch/hooks.h"
#include "event/carrier.h"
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

static struct notifier_block sleep_notifier = { .notifier_call = on_sleep };

/* Also gives each CPU its carriers. */
int abx_power_init(void)
{
	int ret = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf/amd_brs_ext:online", on_online,
				    on_offline);

	if (ret < 0)
		goto destroy_carriers;
	hotplug_state = ret;
	ret = register_pm_notifier(&sleep_notifier);
	if (ret)
		goto remove_state;
	return 0;

remove_state:
	cpuhp_remove_state_nocalls(hotplug_state);
destroy_carriers:
	abx_carriers_destroy();
	return ret;
}

void abx_power_exit(void)
{
	unregister_pm_notifier(&sleep_notifier);
	cpuhp_remove_state_nocalls(hotplug_state);
	abx_carriers_destroy();
}
