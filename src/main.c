// SPDX-License-Identifier: GPL-2.0-only

#include <linux/module.h>

#include "branch/branch.h"
#include "branch/brs.h"
#include "branch/lbr.h"
#include "branch/session.h"
#include "event/carrier.h"
#include "ibs/ibs.h"
#include "kernel/cpu_pmu.h"
#include "kernel/log.h"
#include "pmu/adopt.h"
#include "pmu/pmu.h"
#include "power.h"

#define FIRST_ZEN_FAMILY	0x17

static int __init set_up_failed(int err)
{
	return brs_refuse(err, "the PMU could not be set up (error %d); check that memory is free",
			  err);
}

static int __init find_hardware(void)
{
	int err;

	if (boot_cpu_data.x86_vendor != X86_VENDOR_AMD || boot_cpu_data.x86 < FIRST_ZEN_FAMILY)
		return brs_refuse(-ENODEV, "this is not an AMD Zen CPU; use the kernel's own perf drivers");

	err = brs_cpu_pmu_init();
	if (err == -ENOMEM)
		return set_up_failed(err);
	if (err)
		return brs_refuse(-ENODEV, "the kernel has no usable core counters (error %d); load the module on the host, not in a virtual machine",
				  err);
	err = brs_symbols_init();
	if (err)
		return err;

	brs_backend = brs_lbr_probe() ?: brs_brs_probe();
	if (brs_backend)
		brs_carriers_provide(BRS_UNIT_CORE, brs_cpu_pmu, brs_backend->max_samplers);
	brs_ibs_probe();
	if (!brs_backend && !brs_ibs_caps())
		return brs_refuse(-ENODEV, "none of BRS, LBRv2 and IBS is available on this CPU in this build; run 'amd-brs-ext status' to see why");
	return 0;
}

static int __init brs_init(void)
{
	int err = find_hardware();

	if (err)
		return err;

	brs_branch_init();
	err = brs_power_init();
	if (err)
		return set_up_failed(err);
	err = brs_pmu_register();
	if (err) {
		brs_power_exit();
		return set_up_failed(err);
	}

	brs_snapshot_init();
	brs_adopt_attach();
	pr_info(KBUILD_MODNAME " " BRS_VERSION ": branch back end %s, IBS capabilities %#x\n",
		brs_backend ? brs_backend->name : "none", brs_ibs_caps());
	return 0;
}

/* No event is open, since each holds the module. */
static void __exit brs_exit(void)
{
	brs_adopt_detach();
	brs_snapshot_exit();
	brs_pmu_unregister();
	brs_ibs_exit();
	brs_session_exit();
	brs_power_exit();
	brs_branch_exit();
}

module_init(brs_init);
module_exit(brs_exit);

MODULE_DESCRIPTION("perf PMU for AMD branch sampling (BRS, LBRv2) and IBS");
MODULE_LICENSE("GPL");
MODULE_VERSION(BRS_VERSION);
