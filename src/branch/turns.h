/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How samplers take turns at counter 0, which is the only one that BRS is known
 * to follow.
 *
 * Every sampler keeps a counter, and one of them has the turn: it is kept on
 * counter 0, and BRS is armed for it. When another overflows, there are no
 * records, so its sample is postponed. An irq_work gives it the turn and lets it
 * count a little further, and that second overflow is the sample. The extension
 * is taken out of the next period, so that the periods still add up.
 */
#ifndef ABX_TURNS_H
#define ABX_TURNS_H

#include "event/carrier.h"

/* Call these with interrupts off and the cpu PMU disabled, and not from NMI. */
void abx_turn_load(struct abx_carrier *carrier);
void abx_turn_place(struct abx_carrier *carrier);
void abx_turn_leave(struct abx_carrier *carrier);

/* The cpu PMU's pmu_disable and pmu_enable on a CPU with BRS; the latter with a holder. */
void abx_turn_pmu_disable(struct pmu *pmu);
void abx_turn_pmu_enable(struct pmu *pmu);

enum abx_turn_outcome {
	ABX_TURN_CAPTURED,	/* The records in the hardware belong to this overflow. */
	ABX_TURN_MISSED,	/* The sample has no records. */
	ABX_TURN_POSTPONED,	/* There is no sample yet. */
};

enum abx_turn_outcome __abx_turn_overflow(struct abx_carrier *carrier, u64 *period);

/* A sampler's progress towards a sample with records. It belongs to the event's CPU. */
struct abx_turn {
	u64 owed;		/* The period of the postponed sample, or 0. */
	u64 rest;		/* During an extension, what follows of the next period. */
	unsigned int tries;	/* Overflows without records since the last sample. */
};

/* The driver never runs our events itself, and AMD has no extra register anyway. */
static inline struct abx_turn *abx_turn_of(struct perf_event *event)
{
	BUILD_BUG_ON(sizeof(struct abx_turn) > sizeof(event->hw.extra_reg));
	return (struct abx_turn *)&event->hw.extra_reg;
}

/* Task and IRQ code write this with the cpu PMU disabled, and the NMI reads it. */
DECLARE_PER_CPU(struct abx_carrier *, abx_turn_holder);

/**
 * abx_turn_overflow() - decide what becomes of an overflow, in NMI
 * @carrier: has overflowed
 * @period: what the driver has counted; receives what the sample stands for
 *
 * Return: the outcome.
 */
static inline enum abx_turn_outcome abx_turn_overflow(struct abx_carrier *carrier, u64 *period)
{
	if (likely(__this_cpu_read(abx_turn_holder) == carrier &&
		   !(abx_turn_of(carrier->event)->tries | carrier->counter->hw.idx) &&
		   !abx_request_of(carrier->event)->may_profile))
		return ABX_TURN_CAPTURED;
	return __abx_turn_overflow(carrier, period);
}

#endif
