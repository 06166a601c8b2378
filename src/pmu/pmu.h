/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The PMU named amd_brs_ext. It serves IBS events, recorders and tallies itself,
 * and passes core events on to the cpu PMU.
 *
 * A PMU passes an event on by changing attr.type and returning -ENOENT from
 * event_init; perf_init_event() then offers it to the PMU of that type. Where the
 * receiver has to know, the sender leaves its own address in pmu_private.
 */
#ifndef ABX_PMU_H
#define ABX_PMU_H

#include <linux/perf_event.h>

extern struct pmu abx_pmu;

static inline int abx_pass_on(struct perf_event *event, u32 type)
{
	event->pmu_private = event->pmu;
	event->attr.type = type;
	return -ENOENT;
}

/* Return: the PMU that passed @event on, or NULL. Call it first thing in event_init. */
static inline struct pmu *abx_take_sender(struct perf_event *event)
{
	struct pmu *sender = event->pmu_private;

	event->pmu_private = NULL;
	return sender;
}

int abx_pmu_register(void);
void abx_pmu_unregister(void);

#endif
