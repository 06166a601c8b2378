// SPDX-License-Identifier: GPL-2.0-only

#include "branch/lbr_marker.h"
#include "branch/lbr_registers.h"
#include "kernel/cpu_pmu.h"

/* The branches of an NMI can spoil a try, so there are several. */
#define TRIES	4

/* Record exactly @nr taken branches. */
static void record_branches(unsigned int nr)
{
	u32 control = CONTROL_LBR_ENABLE;

	nr++;
	asm volatile("wrmsr\n"
		     "1: dec %[nr]\n\t"
		     "jnz 1b\n\t"
		     "xor %%eax, %%eax\n\t"
		     "wrmsr"
		     : [nr] "+&r" (nr), "+&a" (control)
		     : "c" (MSR_BRANCH_CONTROL), "d" (0)
		     : "cc", "memory");
}

static bool marker_sinks_to(unsigned int position, unsigned int depth)
{
	unsigned int i;
	u64 empty = 0;

	record_branches(depth);
	abx_lbr_mark();
	record_branches(position);

	for (i = 0; i < depth; i++)
		if (!(abx_rdmsr(MSR_BRANCH_TO(i)) & (TO_VALID | TO_SPEC)))
			empty |= BIT_ULL(i);
	return empty == BIT_ULL(position);
}

bool abx_lbr_marker_works(unsigned int depth)
{
	unsigned long flags;
	unsigned int try;
	bool works = false;

	/* The kernel's own driver, if it is recording, stops and restarts with its PMU. */
	local_irq_save(flags);
	abx_cpu_pmu_disable();
	abx_wrmsr(MSR_BRANCH_CONTROL, 0);
	abx_wrmsr(MSR_LBR_SELECT_V2, SELECT_ALL & ~(SELECT_KERNEL | SELECT_COND));

	for (try = 0; try < TRIES && !works; try++)
		works = marker_sinks_to(1, depth) && marker_sinks_to(depth / 2, depth) &&
			marker_sinks_to(depth - 1, depth);

	abx_lbr_wipe(depth);
	abx_wrmsr(MSR_LBR_SELECT_V2, 0);
	abx_cpu_pmu_enable();
	local_irq_restore(flags);
	return works;
}
