/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The events that hold the local CPU's core counters, be they carriers or the
 * kernel's own. While the cpu PMU is wrapped, every add, del and start goes
 * through here. The functions that the comments name are in
 * arch/x86/events/core.c. Call all of these with interrupts off, and only
 * abx_counter_start() and abx_counters_in_flux() from NMI.
 */
#ifndef ABX_COUNTERS_H
#define ABX_COUNTERS_H

#include "kernel/cpu_pmu.h"
#include "kernel/perf_core.h"

/* In hw.last_cpu: x86_pmu_enable() has not given the event a counter since it was added. */
#define ABX_UNASSIGNED	(-1)

/*
 * From Linux 6.2 until commit 4b9ce6719606, inherit_event() leaves a group with a
 * software leader outside the cpu PMU's transaction. If such a group fails half
 * way, x86_pmu_del() stops whichever counter a member had last, or writes to
 * index -1. This marks @counter, which counts for @event, for abx_counter_del().
 */
static inline void abx_counter_guard(struct perf_event *counter, const struct perf_event *event)
{
	if (unlikely(abx_perf_group_pmu(event) != abx_cpu_pmu))
		counter->hw.last_cpu = ABX_UNASSIGNED;
}

/* abx_counter_move_to_first() sets this while it runs, for the NMI to read. */
DECLARE_PER_CPU(bool, abx_counters_moving);

/*
 * Is somebody at work on a group that has members of a hardware PMU? perf holds the
 * context's lock for that, and we may move counters without it. Both rely on
 * perf_pmu_disable() to keep the NMIs of those members away.
 */
static inline bool abx_counters_in_flux(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader;

	return leader->nr_siblings && !(leader->group_caps & PERF_EV_CAP_SOFTWARE) &&
	       (raw_spin_is_locked(&event->ctx->lock) || __this_cpu_read(abx_counters_moving));
}

int abx_counter_add(struct perf_event *counter, int flags);
void abx_counter_del(struct perf_event *counter, int flags);
void abx_counter_start(struct perf_event *counter, int flags);
void abx_counter_prefer(struct perf_event *counter, bool first);
void abx_counter_move_to_first(struct perf_event *counter);

void abx_counters_forget(void);
void abx_counters_note(struct perf_event *counter);
struct perf_event *abx_counters_find_branch_user(u32 *select);

#endif
