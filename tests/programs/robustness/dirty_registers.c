// SPDX-License-Identifier: GPL-2.0-only
/* The module assumes nothing of the registers that firmware or an earlier kernel has left. */
#include "lib/activity.h"
#include "lib/machine.h"
#include "lib/model.h"
#include "lib/registers.h"
#include "lib/report.h"
#include "lib/task.h"

#define FREEZE_LBR	BIT(11)
#define LBR_FROZEN	BIT(58)
#define LBR_ENABLE	BIT(6)
#define SELECT_NOTHING	0x1ff
#define BRS_HALF_FULL	(0x3c | 7 << 16 | 3 << 24)

static void soil(void)
{
	if (!cpu_has_lbr()) {
		msr_write(0, DEBUG_EXTN, BRS_HALF_FULL);
		return;
	}
	msr_write(0, DEBUG_CTL, FREEZE_LBR);
	msr_write(0, DEBUG_EXTN, LBR_ENABLE);
	run_laps(&workloads[WORKLOAD_B], 10);
	msr_write(0, STATUS_SET, LBR_FROZEN);
	msr_write(0, LBR_SELECT, SELECT_NOTHING);
}

static void check_filter(const char *name, uint64_t filter, bool after_loading)
{
	const struct workload *laps = &workloads[WORKLOAD_A];
	struct perf_event_attr attr;
	struct findings found;

	if (!after_loading)
		soil();
	load_module();
	if (after_loading)
		soil();
	attr = our_sampler(BOTH_PERIOD, filter);
	attr.exclude_kernel = 1;
	found = sample_laps(&attr, laps, LAPS_FOR(100, BOTH_PERIOD));
	check(true_profile(&attr, laps, &found) && found.stacks >= 99 && !found.empty,
	      "%s: registers soiled %s loading give true stacks", name,
	      after_loading ? "after" : "before");
	unload_module();
}

int main(void)
{
	pin_to_cpu(0);
	for (int after_loading = 0; after_loading < 2; after_loading++) {
		check_filter("any,u", BRANCH_ANY_USER, after_loading);
		check_filter("any,u,k", BRANCH_ANY_BOTH, after_loading);
	}
	return 0;
}
