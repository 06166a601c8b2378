/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A carrier is a kernel counter that perf never schedules. When one of our events
 * is added, its settings are put into a carrier, and that is added to its PMU by
 * hand. The kernel's driver then programs the hardware, takes the NMI and calls us
 * back, and we make the event's sample. The event cannot take the interrupt
 * itself, since perf runs a BPF program before any overflow handler, and the
 * program must see the branch records.
 *
 * perf may stop an event from any context, even from an NMI that interrupts the
 * driver or this code. So event->hw.state only records what perf has asked for,
 * and an irq_work brings the counter into line.
 *
 *	event	live	stale	State
 *	NULL	false	any	Free.
 *	set	true	false	Counting, and its overflows are samples.
 *	set	true	true	Counting until the irq_work restarts it. No samples.
 *	set	false	any	On its PMU but stopped, by perf or for a system sleep.
 *
 * Only the local CPU touches a carrier. Task and IRQ code write it with
 * interrupts off; the NMI writes stale alone. There are three races with the NMI:
 *
 * - The driver may call us as soon as it has the counter and until it has let go
 *   of it. event and ops are set before the one and cleared after the other.
 * - An overflow during a stop could throttle the counter, and the driver would
 *   stop it twice. So live is cleared first, and the counter is made to look like
 *   one that does not sample, whose overflows perf ignores.
 * - An NMI may set stale during a restart. The restart clears it before it reads
 *   event->hw.state, so the request is either seen or queues the irq_work again.
 */
#ifndef ABX_CARRIER_H
#define ABX_CARRIER_H

#include "event/event.h"

struct abx_carrier {
	struct perf_event *counter;
	struct perf_event *event;
	const struct abx_carrier_ops *ops;
	bool live;
	bool stale;
};

/*
 * The period of a counter whose overflows no longer count towards any throttle.
 * A short one would bring NMIs back to back for good. The driver copies it to
 * hw.last_period when it reloads, so finding it there means that the counter has
 * overflowed since it was told to stop.
 */
#define ABX_QUIET_PERIOD	BIT_ULL(62)

struct abx_carrier_ops {
	/* Move the period into the counter before it starts, and back after it stops. */
	void (*load)(struct abx_carrier *carrier);
	void (*unload)(struct abx_carrier *carrier);
	/* Bring the event's count and period_left up to date. This may halt the counter. */
	void (*update)(struct abx_carrier *carrier);
	/* Runs in NMI. */
	void (*overflow)(struct abx_carrier *carrier, struct perf_sample_data *data,
			 struct pt_regs *regs);
};

static inline bool abx_carrier_is_sampling(const struct abx_carrier *carrier)
{
	return carrier->live && !carrier->stale && is_sampling_event(carrier->event);
}

void abx_carriers_provide(enum abx_unit unit, struct pmu *pmu, unsigned int per_cpu);
const struct pmu *abx_carriers_driver(enum abx_unit unit);
struct pmu *abx_carriers_pmu(enum abx_unit unit);
int abx_carriers_init(void);
int abx_carriers_create(int cpu);
void abx_carriers_exit(void);
void abx_carriers_power(bool on);
struct abx_carrier *abx_carriers_first(enum abx_unit unit);

struct abx_carrier *abx_carrier_bind(struct perf_event *event, const struct abx_carrier_ops *ops);
int abx_carrier_add(struct abx_carrier *carrier);
struct abx_carrier *abx_carrier_of(struct perf_event *event);
void abx_carrier_del(struct perf_event *event);
void abx_carrier_start(struct perf_event *event);
void abx_carrier_stop(struct perf_event *event, int flags);
void abx_carrier_read(struct perf_event *event);
void abx_carrier_halt(struct abx_carrier *carrier);
void abx_carrier_restart_later(struct abx_carrier *carrier);

#endif
