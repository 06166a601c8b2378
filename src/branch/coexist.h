/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Living beside the kernel's own BRS or LBR driver, which does not know of us.
 *
 * Its events come first: while one is on a CPU, the registers there are its own.
 * If its filter lets in all that one of our events needs, that event reads the
 * same stack. Any other event of ours waits. We never widen the filter, since
 * that driver may rely on the hardware to keep out kernel branches.
 *
 * Call these with interrupts off. Only abx_coexist_keeps_out() may run in NMI.
 */
#ifndef ABX_COEXIST_H
#define ABX_COEXIST_H

#include "branch/branch.h"
#include "kernel/compat.h"

/*
 * A CPU profiler unwinds stacks in BPF, and takes branch records if it can get
 * them. It is better served by a sample without them than by a late one or none.
 */
static inline bool abx_is_cpu_profiler(const struct perf_event *event)
{
	return abx_request_of(event)->may_profile && abx_has_bpf(event);
}

bool abx_coexist_keeps_out(const struct perf_event *event);
int __abx_coexist_admit(struct perf_event *event);
void __abx_coexist_settle(void);
void abx_coexist_arrive(struct perf_event *foreign);
void abx_coexist_scan(void);

/* Return: 0 if @event may use the hardware now, or else the error for its add. */
static inline int abx_coexist_admit(struct perf_event *event)
{
	if (likely(!(__this_cpu_read(abx_branch_cpu.paused) & ABX_PAUSE_FOREIGN) &&
		   __this_cpu_read(abx_branch_cpu.nr_users) < ABX_MAX_USERS))
		return 0;
	return __abx_coexist_admit(event);
}

/* Call when the cpu PMU is about to be enabled. */
static inline void abx_coexist_settle(void)
{
	if (unlikely(__this_cpu_read(abx_branch_cpu.paused) & ABX_PAUSE_FOREIGN))
		__abx_coexist_settle();
}

#endif
