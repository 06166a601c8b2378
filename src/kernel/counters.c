// SPDX-License-Identifier: GPL-2.0-only

#include "kernel/counters.h"

/* This index lies within the driver's arrays, and is no counter of any AMD CPU. */
#define NO_COUNTER	(X86_PMC_IDX_MAX - 1)

/*
 * A copy of the driver's cpu_hw_events.event_list, whose layout is private, in the
 * same order. Task and IRQ code use it, with interrupts off. The NMI never does.
 */
struct residents {
	unsigned int nr;
	struct perf_event *events[ABX_MAX_COUNTERS];
};

static DEFINE_PER_CPU(struct residents, residents);

DEFINE_PER_CPU(bool, abx_counters_moving);

/* The list is out of date when the wrappers are attached, and is then rebuilt. */
void abx_counters_forget(void)
{
	__this_cpu_write(residents.nr, 0);
}

void abx_counters_note(struct perf_event *counter)
{
	struct residents *here = this_cpu_ptr(&residents);

	if (!WARN_ON_ONCE(here->nr == ABX_MAX_COUNTERS))
		here->events[here->nr++] = counter;
}

int abx_counter_add(struct perf_event *counter, int flags)
{
	int err = abx_cpu_pmu_own.add(counter, flags);

	if (!err)
		abx_counters_note(counter);
	return err;
}

void abx_counter_del(struct perf_event *counter, int flags)
{
	struct residents *here = this_cpu_ptr(&residents);
	unsigned int i;

	for (i = here->nr; i--;) {
		if (here->events[i] == counter) {
			for (here->nr--; i < here->nr; i++)
				here->events[i] = here->events[i + 1];
			break;
		}
	}
	if (unlikely(counter->hw.last_cpu == ABX_UNASSIGNED)) {
		counter->hw.idx = NO_COUNTER;
		abx_cpu_pmu_own.del(counter, flags);
		counter->hw.idx = -1;
		return;
	}
	abx_cpu_pmu_own.del(counter, flags);
}

/*
 * x86_pmu_enable() sets PERF_HES_ARCH in an event that it moves while the event is
 * stopped. Some kernels (until commit 8d5fae601126) then lose track of it, and
 * their NMI handler crashes once it starts. Adding it afresh is safe on all of
 * them. It cannot fail, since the same events fitted a moment ago.
 */
void abx_counter_start(struct perf_event *counter, int flags)
{
	/* An event that has just been added starts when the PMU is enabled. */
	if (unlikely(counter->hw.last_cpu == ABX_UNASSIGNED &&
		     !(counter->hw.state & PERF_HES_ARCH)))
		return;
	if (likely(!(counter->hw.state & PERF_HES_ARCH)) || in_nmi()) {
		abx_cpu_pmu_own.start(counter, flags);
		return;
	}
	abx_cpu_pmu_disable();
	abx_counter_del(counter, 0);
	counter->hw.last_cpu = ABX_UNASSIGNED;
	WARN_ON_ONCE(abx_counter_add(counter, PERF_EF_START));
	abx_cpu_pmu_enable();
}

/*
 * Say whether @counter, which is about to be added, should get counter 0 or keep
 * off it. x86_schedule_events() gives every event the counter in its hw.idx,
 * provided that all have one and no two collide. Otherwise this has no effect.
 */
void abx_counter_prefer(struct perf_event *counter, bool first)
{
	struct residents *here = this_cpu_ptr(&residents);
	unsigned long taken = BIT(0);
	unsigned int i;
	int idx = 0;

	if (!first) {
		for (i = 0; i < here->nr; i++)
			if (here->events[i]->hw.idx >= 0)
				taken |= BIT(here->events[i]->hw.idx);
		idx = ffz(taken);
	}
	/* Or match_prev_assignment() would let it keep the registers of its last counter. */
	if (counter->hw.idx != idx)
		counter->hw.last_cpu = ABX_UNASSIGNED;
	counter->hw.idx = idx;
}

/* Take @width counters from @idx on, if they are free. */
static bool take(unsigned long *taken, int idx, unsigned int width)
{
	unsigned long mask = GENMASK(width - 1, 0) << idx;

	if (*taken & mask)
		return false;
	*taken |= mask;
	return true;
}

/* Choose a counter for each event that takes @width of them, moving as few as possible. */
static void plan(const struct residents *here, int *places, unsigned long *taken,
		 unsigned int width)
{
	unsigned int i;
	int idx;

	for (i = 0; i < here->nr; i++) {
		struct hw_perf_event *hw = &here->events[i]->hw;

		if (places[i] < 0 && abx_counters_for(hw->config) == width &&
		    take(taken, hw->idx, width))
			places[i] = hw->idx;
	}
	for (i = 0; i < here->nr; i++) {
		if (abx_counters_for(here->events[i]->hw.config) != width)
			continue;
		for (idx = 0; places[i] < 0; idx += width)
			if (take(taken, idx, width))
				places[i] = idx;
	}
}

/**
 * abx_counter_move_to_first() - put an event on counter 0, and others out of its way
 * @counter: is on the PMU, which has just been enabled
 *
 * The driver has no constraint that we could borrow: the one for even counters
 * would also use up counter 1. So the events that have to move are removed and
 * added again with their new counters in hw.idx, as abx_counter_prefer() does.
 * Pairs are placed first, and then everything fits that fitted before.
 *
 * All that follow them in the list go with them, so that it keeps its order. On some
 * kernels x86_pmu_del() leaves cpuc->assign stale for the events behind the one that it
 * removes, and perf_clear_dirty_counters() then zeroes their counters. So the watchdog
 * must never come to lie behind a task's events.
 */
void abx_counter_move_to_first(struct perf_event *counter)
{
	struct residents *here = this_cpu_ptr(&residents);
	int places[ABX_MAX_COUNTERS], flags[ABX_MAX_COUNTERS];
	unsigned int i, first = 0;
	unsigned long taken = 0;

	take(&taken, 0, abx_counters_for(counter->hw.config));
	for (i = 0; i < here->nr; i++)
		places[i] = here->events[i] == counter ? 0 : -1;
	plan(here, places, &taken, 2);
	plan(here, places, &taken, 1);

	while (first < here->nr && here->events[first]->hw.idx == places[first])
		first++;

	this_cpu_write(abx_counters_moving, true);
	abx_cpu_pmu_own.pmu_disable(abx_cpu_pmu);
	for (i = first; i < here->nr; i++) {
		flags[i] = here->events[i]->hw.state & PERF_HES_STOPPED ? 0 : PERF_EF_START;
		abx_cpu_pmu_own.del(here->events[i], 0);
	}
	for (i = first; i < here->nr; i++) {
		struct perf_event *event = here->events[i];

		event->hw.idx = places[i];
		event->hw.last_cpu = ABX_UNASSIGNED;
		WARN_ON_ONCE(abx_cpu_pmu_own.add(event, flags[i]));
	}
	abx_cpu_pmu_own.pmu_enable(abx_cpu_pmu);
	this_cpu_write(abx_counters_moving, false);
}

/*
 * Return: an event for which the kernel's own driver runs the branch hardware, or
 * NULL. @select receives all that the LBR filter of any such event suppresses.
 */
struct perf_event *abx_counters_find_branch_user(u32 *select)
{
	struct residents *here = this_cpu_ptr(&residents);
	struct perf_event *user = NULL;
	unsigned int i;

	*select = 0;
	for (i = 0; i < here->nr; i++) {
		struct perf_event *event = here->events[i];
		u32 suppressed = abx_kernel_lbr_select(event);

		if (!needs_branch_stack(event))
			continue;
		/* The one with the narrower filter is the likelier to be in our way. */
		if (!user || suppressed & ~*select)
			user = event;
		*select |= suppressed;
	}
	return user;
}
