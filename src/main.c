// SPDX-License-Identifier: GPL-2.0-only

#include <linux/module.h>

#include "branch/branch.h"
#include "branch/brs.h"
#include "branch/hooks.h"
#include "branch/lbr.h"
#include "branch/snapshot.h"
#include "event/carrier.h"
#include "ibs/ibs.h"
#include "kernel/check.h"
#include "kernel/cpu_pmu.h"
#include "kernel/log.h"
#include "pmu/pmu.h"
#include "pmu/precise.h"
#include "pmu/stock_files.h"
#include "pmu/wrappers.h"
#include "power.h"

#define FIRST_ZEN_FAMILY	0x17

static int __init set_up_failed(int err)
{
	return abx_refuse(err, "the PMU could not be set up (error %d); check that memory is free",
			  err);
}

static int __init find_hardware(void)
{
	int err;

	if (boot_cpu_data.x86_vendor != X86_VENDOR_AMD || boot_cpu_data.x86 < FIRST_ZEN_FAMILY)
		return abx_refuse(-ENODEV, "this is not an AMD Zen CPU; use the kernel's own perf drivers");

	err = abx_cpu_pmu_init();
	if (err == -ENOMEM)
		return set_up_failed(err);
	if (err)
		return abx_refuse(-ENODEV, "the kernel has no usable core counters (error %d); in a virtual machine, have the hypervisor offer a PMU",
				  err);
	err = abx_symbols_init();
	if (err)
		return err;

	err = abx_check_kernel(!!abx_brs_probe());
	if (err)
		return err == -ENODEV ? err : set_up_failed(err);

	abx_stock_files_probe();
	abx_backend = abx_lbr_probe() ?: abx_brs_probe();
	if (abx_backend)
		abx_carriers_provide(ABX_UNIT_CORE, abx_cpu_pmu, abx_nr_counters);
	abx_ibs_probe();
	if (!abx_backend && !abx_ibs_caps())
		return abx_refuse(-ENODEV, "none of BRS, LBRv2 and IBS is available on this CPU in this build; run 'amd-brs-ext status' to see why");
	return 0;
}

static int __init abx_init(void)
{
	int err = find_hardware();

	if (err)
		return err;

	err = abx_branch_init();
	if (err)
		return set_up_failed(err);
	err = abx_power_init();
	if (err)
		goto exit_branch;
	err = abx_stock_files_add();
	if (err)
		goto exit_power;
	abx_snapshot_init(abx_kernel_has_branch_driver());
	err = abx_pmu_register();
	if (err)
		goto exit_snapshots;

	pr_info(KBUILD_MODNAME " " ABX_VERSION ": branch back end %s, IBS capabilities %#x\n",
		abx_backend ? abx_backend->name : "none", abx_ibs_caps());
	return 0;

exit_snapshots:
	abx_snapshot_exit();
	abx_stock_files_remove();
exit_power:
	abx_power_exit();
exit_branch:
	abx_branch_exit();
	return set_up_failed(err);
}

/* No event is open, since each holds the module. */
static void __exit abx_exit(void)
{
	abx_pmu_unregister();
	abx_precise_exit();
	abx_snapshot_exit();
	abx_stock_files_remove();
	abx_ibs_exit();
	abx_hooks_exit();
	abx_wrappers_exit();
	abx_power_exit();
	abx_branch_exit();

	/*
	 * A task may have been preempted in a wrapper that holds no reference, or on
	 * its way out of the last module_put(). Neither sleeps there.
	 */
	synchronize_rcu_tasks();
}

module_init(abx_init);
module_exit(abx_exit);

MODULE_DESCRIPTION("perf PMU for AMD branch sampling (BRS, LBRv2) and IBS");
MODULE_LICENSE("GPL");
MODULE_VERSION(ABX_VERSION);
