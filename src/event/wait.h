/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Events that are kept from the branch hardware or an IBS unit.
 *
 * Such an event fails its add, so that its running time shows the wait. It is
 * tried again when the hardware is released, and costs nothing until then. After
 * a second, one line in the log says who is in its way.
 *
 * Call these with interrupts off and not from NMI. The scheduler's locks may be
 * held: all that would need others is left to an irq_work.
 */
#ifndef ABX_WAIT_H
#define ABX_WAIT_H

#include "event/event.h"

enum abx_obstacle {
	ABX_KERNEL_DRIVER,	/* The kernel's own driver has the branch hardware. */
	ABX_TOO_MANY_USERS,
	ABX_IBS_UNIT_BUSY,
};

int abx_wait(struct perf_event *event, enum abx_obstacle obstacle, struct perf_event *holder);
void abx_wait_evict(struct perf_event *event, struct perf_event *holder);
void abx_wait_foreign(struct perf_event *event, struct perf_event *holder);
void abx_wait_released(void);

void abx_wait_keep_unit(enum abx_unit unit, struct perf_event *holder);
void abx_wait_unit_taken(enum abx_unit unit);
bool abx_wait_unit_is_kept(enum abx_unit unit);

/* The event has been served. Any context. */
static inline void abx_wait_over(struct abx_request *request)
{
	if (unlikely(READ_ONCE(request->starvation.since)))
		WRITE_ONCE(request->starvation.since, 0);
}

void abx_wait_init(struct pmu *our_pmu);
void abx_wait_exit(void);

#endif
