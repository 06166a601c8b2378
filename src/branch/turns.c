// SPDX-License-Identifier: GPL-2.0-only

#include "branch/coexist.h"
#include "branch/turns.h"
#include "kernel/counters.h"

/*
 * An extension is a small part of the period, so that the sample stays where the
 * event is frequent. Where the kernel counts, it must also outlast the return from
 * the irq_work, which would get the blame otherwise.
 */
#define EXTENSION_SHARE		32
#define KERNEL_EXTENSION_SHARE	8
#define LONGEST_EXTENSION	2048

/*
 * A sampler leaves the turn to one that is in its extension, but not for ever, as
 * that one's event may have ceased to happen. If it still gets no records, its
 * sample goes out without them. So two samplers cannot rob each other for good.
 */
#define TRIES_BEFORE_TAKING	4
#define MOST_TRIES		8

DEFINE_PER_CPU(struct abx_carrier *, abx_turn_holder);

static bool has_use_for_turn(const struct perf_event *event)
{
	return !event->attr.exclude_host && !abx_is_cpu_profiler(event);
}

static bool may_take_turn(const struct abx_turn *turn, const struct abx_carrier *holder)
{
	if (!holder)
		return true;
	return turn->tries &&
	       (!abx_turn_of(holder->event)->tries || turn->tries >= TRIES_BEFORE_TAKING);
}

/* With too little left for an extension, the next overflow stands for both periods. */
static void extend(struct abx_carrier *carrier, struct abx_turn *turn, s64 left)
{
	u64 share = carrier->event->attr.exclude_kernel ? EXTENSION_SHARE : KERNEL_EXTENSION_SHARE;
	s64 least = abx_backend->min_period;
	s64 extension = clamp_t(u64, carrier->event->hw.sample_period / share, least,
				LONGEST_EXTENSION);

	if (left < extension + least)
		return;
	turn->rest = left - extension;
	local64_set(&carrier->counter->hw.period_left, extension);
}

/* The carrier is about to start, and has been given the event's period. */
void abx_turn_load(struct abx_carrier *carrier)
{
	struct abx_turn *turn = abx_turn_of(carrier->event);
	s64 left = local64_read(&carrier->counter->hw.period_left);

	if (unlikely(!has_use_for_turn(carrier->event))) {
		abx_turn_leave(carrier);
		*turn = (struct abx_turn) {};
		return;
	}
	if (may_take_turn(turn, __this_cpu_read(abx_turn_holder)))
		__this_cpu_write(abx_turn_holder, carrier);
	if (likely(!turn->tries))
		return;

	/* perf has begun a new period, or the overflow was lost in a stop. */
	if (left <= 0)
		*turn = (struct abx_turn) {};
	else if (!turn->rest)
		extend(carrier, turn, left);
	/* The driver loads this when the extension ends. */
	if (turn->rest)
		carrier->counter->hw.sample_period = turn->rest;
}

/* The carrier is about to be added. Mostly this spares abx_turn_pmu_enable() a move. */
void abx_turn_place(struct abx_carrier *carrier)
{
	bool has_turn = __this_cpu_read(abx_turn_holder) == carrier;
	int idx = carrier->counter->hw.idx;

	if (has_turn ? idx != 0 : idx <= 0)
		abx_counter_prefer(carrier->counter, has_turn);
}

void abx_turn_leave(struct abx_carrier *carrier)
{
	if (__this_cpu_read(abx_turn_holder) == carrier)
		__this_cpu_write(abx_turn_holder, NULL);
}

enum abx_turn_outcome __abx_turn_overflow(struct abx_carrier *carrier, u64 *period)
{
	bool has_turn = __this_cpu_read(abx_turn_holder) == carrier && !carrier->counter->hw.idx;
	struct abx_turn *turn = abx_turn_of(carrier->event);
	unsigned int tries = turn->tries + 1;

	if (turn->rest) {
		/* What the driver has just loaded belongs to the period that was extended into. */
		carrier->counter->hw.last_period = *period;
		*period = 0;
	}
	*period += turn->owed;
	*turn = (struct abx_turn) {};

	if (!has_use_for_turn(carrier->event)) {
		if (!has_turn)
			return ABX_TURN_MISSED;
		/* It got its BPF program while it had the turn, so this sample is late. */
		abx_carrier_restart_later(carrier);
		return ABX_TURN_POSTPONED;
	}
	if (has_turn)
		return ABX_TURN_CAPTURED;
	if (tries > MOST_TRIES || abx_coexist_keeps_out(carrier->event))
		return ABX_TURN_MISSED;
	turn->owed = *period;
	turn->tries = tries;
	abx_carrier_restart_later(carrier);
	return ABX_TURN_POSTPONED;
}

/*
 * Nobody knows what BRS does if its counter stops during a capture. As in the
 * kernel's own driver, BRS goes off before the counters and comes on before them.
 */
void abx_turn_pmu_disable(struct pmu *pmu)
{
	abx_branch_pause(ABX_PAUSE_COUNTER);
	abx_cpu_pmu_own.pmu_disable(pmu);
}

void abx_turn_pmu_enable(struct pmu *pmu)
{
	struct abx_carrier *holder = __this_cpu_read(abx_turn_holder);

	/* The kernel's own driver needs counter 0 as well. */
	if (__this_cpu_read(abx_branch_cpu.paused) & ABX_PAUSE_FOREIGN) {
		abx_cpu_pmu_own.pmu_enable(pmu);
		return;
	}
	if (likely(!holder->counter->hw.idx))
		abx_branch_resume(ABX_PAUSE_COUNTER);
	abx_cpu_pmu_own.pmu_enable(pmu);
	if (unlikely(holder->counter->hw.idx)) {
		abx_branch_pause(ABX_PAUSE_COUNTER);
		abx_counter_move_to_first(holder->counter);
	}
	if (unlikely(__this_cpu_read(abx_branch_cpu.paused) & ABX_PAUSE_COUNTER) &&
	    !holder->counter->hw.idx)
		abx_branch_resume(ABX_PAUSE_COUNTER);
}
