/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A carrier is a kernel counter that perf never schedules. We put an event's
 * settings into it and add it to its PMU by hand, so that the kernel's driver
 * picks the hardware, takes the NMI and calls us back.
 */
#ifndef ABX_CARRIER_H
#define ABX_CARRIER_H

#include "event/event.h"

/*
 * Belongs to one CPU. Task and IRQ code, with interrupts off, write all but
 * stale; the NMI reads event and ops only while the counter is on its PMU.
 *
 * event->hw.state is what perf wishes and live is what holds. perf may stop an
 * event from any context, even in the middle of our own code or the driver's, so
 * such a stop only sets the wish and stale. An irq_work then makes it so.
 */
struct abx_carrier {
	struct perf_event *counter;
	struct perf_event *event;
	const struct abx_carrier_ops *ops;
	bool live;
	bool stale;
};

/*
 * What a counter is reloaded with once its overflows no longer count towards a
 * throttle. A short period would bring NMIs back to back for good.
 */
#define ABX_QUIET_PERIOD	BIT_ULL(62)

struct abx_carrier_ops {
	/* Move the period into the counter before it starts, and back after it stops. */
	void (*load)(struct abx_carrier *carrier);
	void (*unload)(struct abx_carrier *carrier);
	/* Bring the event's count and period_left up to date. May halt. */
	void (*update)(struct abx_carrier *carrier);
	/* In NMI. */
	void (*overflow)(struct abx_carrier *carrier, struct perf_sample_data *data,
			 struct pt_regs *regs);
};

static inline bool abx_carrier_is_sampling(const struct abx_carrier *carrier)
{
	return carrier->live && !carrier->stale && is_sampling_event(carrier->event);
}

void abx_carriers_provide(enum abx_unit unit, struct pmu *pmu, unsigned int per_cpu);
struct pmu *abx_carriers_pmu(enum abx_unit unit);
int abx_carriers_create(int cpu);
void abx_carriers_destroy(void);
struct perf_event *abx_carriers_first_core(void);
unsigned int abx_carriers_on_core(struct perf_event **flexible);
void abx_carriers_power(bool on);

struct abx_carrier *abx_carrier_add(struct perf_event *event, const struct abx_carrier_ops *ops);
struct abx_carrier *abx_carrier_of(struct perf_event *event);
void abx_carrier_del(struct perf_event *event);
void abx_carrier_start(struct perf_event *event);
void abx_carrier_stop(struct perf_event *event, int flags);
void abx_carrier_read(struct perf_event *event);
void abx_carrier_halt(struct abx_carrier *carrier);

#endif
