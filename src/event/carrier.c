// SPDX-License-Identifier: GPL-2.0-only

#include "event/carrier.h"
#include "kernel/compat.h"
#include "kernel/counters.h"

#define NR_SLOTS	(ABX_MAX_COUNTERS + 2)

/* What __perf_event_account_interrupt() leaves in hw.interrupts of a throttled event. */
#define THROTTLED	U64_MAX

/* Every unit accepts this period, which serves only to make the carrier a sampling event. */
#define SOME_PERIOD	0x10000

static struct unit {
	struct pmu *pmu;
	struct pmu driver;		/* Its callbacks, without our wrappers. */
	unsigned int first, end;	/* Its slots. */
} units[ABX_NR_UNITS] __ro_after_init;

static unsigned int nr_slots __ro_after_init;

/* See carrier.h for who may touch this. An event's hw.idx is its slot, or -1. */
struct carrier_cpu {
	struct abx_carrier slots[NR_SLOTS];
	struct irq_work catch_up;
	bool powered_down;
};

/* This is allocated, since all modules share a few KiB of static per-CPU space. */
static struct carrier_cpu __percpu *carrier_cpu __ro_after_init;

static const struct pmu *driver_of(const struct abx_carrier *carrier)
{
	return &units[abx_request_of(carrier->event)->unit].driver;
}

/* Return: NULL just before add and just after del, when perf counts the event as active. */
struct abx_carrier *abx_carrier_of(struct perf_event *event)
{
	int slot = READ_ONCE(event->hw.idx);

	return slot < 0 ? NULL : &this_cpu_ptr(carrier_cpu)->slots[slot];
}

/* hw.prev_count gathers the same, for a kind that needs the count between samples. */
static void collect(struct abx_carrier *carrier)
{
	u64 counted = local64_xchg(&carrier->counter->count, 0);

	local64_add(counted, &carrier->event->count);
	local64_add(counted, &carrier->event->hw.prev_count);
}

static bool may_run(struct abx_carrier *carrier)
{
	return !carrier->event->hw.state && !__this_cpu_read(carrier_cpu->powered_down);
}

static void prepare_to_run(struct abx_carrier *carrier)
{
	carrier->ops->load(carrier);
	carrier->counter->attr.sample_period = SOME_PERIOD;
	WRITE_ONCE(carrier->live, true);
}

/* __perf_event_overflow() returns at once for an event with no attr.sample_period. */
static void prepare_to_stop(struct abx_carrier *carrier)
{
	WRITE_ONCE(carrier->live, false);
	WRITE_ONCE(carrier->counter->hw.sample_period, ABX_QUIET_PERIOD);
	WRITE_ONCE(carrier->counter->attr.sample_period, 0);
}

void abx_carrier_halt(struct abx_carrier *carrier)
{
	if (!carrier->live)
		return;
	prepare_to_stop(carrier);
	driver_of(carrier)->stop(carrier->counter, PERF_EF_UPDATE);
	carrier->ops->unload(carrier);
	collect(carrier);
}

/* With the PMU disabled, BRS is off and an NMI that was on its way has arrived. */
static void restart(struct abx_carrier *carrier, bool new_period)
{
	struct pmu *pmu = carrier->counter->pmu;

	abx_unexported(perf_pmu_disable)(pmu);
	WRITE_ONCE(carrier->stale, false);
	abx_carrier_halt(carrier);
	if (new_period)
		local64_set(&carrier->event->hw.period_left, 0);
	if (may_run(carrier)) {
		prepare_to_run(carrier);
		driver_of(carrier)->start(carrier->counter, PERF_EF_RELOAD);
	}
	abx_unexported(perf_pmu_enable)(pmu);
}

/* Have the irq_work bring the counter into line with the event. Any context may call this. */
void abx_carrier_restart_later(struct abx_carrier *carrier)
{
	WRITE_ONCE(carrier->stale, true);
	irq_work_queue(&this_cpu_ptr(carrier_cpu)->catch_up);
}

static void restart_bound(bool only_stale)
{
	struct abx_carrier *carrier, *slots = this_cpu_ptr(carrier_cpu)->slots;

	for (carrier = slots; carrier < slots + nr_slots; carrier++)
		if (carrier->event && (carrier->stale || !only_stale))
			restart(carrier, false);
}

static void catch_up(struct irq_work *work)
{
	restart_bound(true);
}

/* Counters lose their contents in a system sleep. */
void abx_carriers_power(bool on)
{
	__this_cpu_write(carrier_cpu->powered_down, !on);
	restart_bound(false);
}

static void overflow(struct perf_event *counter, struct perf_sample_data *data,
		     struct pt_regs *regs)
{
	struct abx_carrier *carrier = counter->overflow_handler_context;
	struct perf_event *event = carrier->event;

	if (unlikely(event->hw.state))
		abx_carrier_restart_later(carrier);
	collect(carrier);
	carrier->ops->overflow(carrier, data, regs);

	/*
	 * perf would never unthrottle a carrier, so its count of interrupts is
	 * cleared and only the event's own count applies. If the limit is one sample
	 * a tick, the carrier has been throttled all the same, and is restarted.
	 */
	if (unlikely(counter->hw.interrupts == THROTTLED || !is_sampling_event(event)))
		abx_carrier_restart_later(carrier);
	counter->hw.interrupts = 0;
	if (unlikely(carrier->stale || !carrier->live))
		counter->hw.sample_period = ABX_QUIET_PERIOD;
}

/* Return: a free carrier with the event's settings in it, for abx_carrier_add(); or NULL. */
struct abx_carrier *abx_carrier_bind(struct perf_event *event, const struct abx_carrier_ops *ops)
{
	const struct abx_request *request = abx_request_of(event);
	struct abx_carrier *carrier, *slots = this_cpu_ptr(carrier_cpu)->slots;
	unsigned int slot = units[request->unit].first;

	lockdep_assert_irqs_disabled();
	while (slots[slot].event)
		if (++slot == units[request->unit].end)
			return NULL;
	carrier = &slots[slot];
	if (!carrier->counter)
		return NULL;

	carrier->counter->hw.config = request->hw_config;
	carrier->counter->hw.flags = request->hw_flags;
	carrier->event = event;
	carrier->ops = ops;
	carrier->stale = false;
	if (may_run(carrier))
		prepare_to_run(carrier);
	WRITE_ONCE(event->hw.idx, slot);
	return carrier;
}

/* Return: 0, or the driver's error if its hardware is busy. The carrier is then free again. */
int abx_carrier_add(struct abx_carrier *carrier)
{
	int err = driver_of(carrier)->add(carrier->counter, carrier->live ? PERF_EF_START : 0);

	if (unlikely(err)) {
		WRITE_ONCE(carrier->event->hw.idx, -1);
		carrier->live = false;
		carrier->event = NULL;
	}
	return err;
}

void abx_carrier_del(struct perf_event *event)
{
	struct abx_carrier *carrier = abx_carrier_of(event);
	bool was_live;

	if (WARN_ON_ONCE(!carrier))
		return;
	was_live = carrier->live;
	prepare_to_stop(carrier);
	driver_of(carrier)->del(carrier->counter, 0);
	WRITE_ONCE(event->hw.idx, -1);
	if (was_live)
		carrier->ops->unload(carrier);
	collect(carrier);
	carrier->event = NULL;
}

/* With PERF_EF_UPDATE, perf is adjusting the period and calls start at once. */
void abx_carrier_stop(struct perf_event *event, int flags)
{
	struct abx_carrier *carrier = abx_carrier_of(event);

	WRITE_ONCE(event->hw.state, PERF_HES_STOPPED);
	if (!carrier)
		return;
	if (!(flags & PERF_EF_UPDATE))
		abx_carrier_restart_later(carrier);
	else if (!in_nmi() && carrier->live)
		carrier->ops->update(carrier);
}

/* A counter that never really stopped is left alone, unless perf has cut its period short. */
void abx_carrier_start(struct perf_event *event)
{
	struct abx_carrier *carrier = abx_carrier_of(event);
	bool new_period = !local64_read(&event->hw.period_left);

	WRITE_ONCE(event->hw.state, 0);
	if (!carrier || in_nmi())
		return;
	/*
	 * __perf_event_period() clears a throttle after this returns, and does not start
	 * the event again. Disabling a PMU does not hold IBS off, so a unit that ran by
	 * then could be throttled in between, and would stay stopped for good.
	 */
	if (new_period && !carrier->live)
		abx_carrier_restart_later(carrier);
	else if (new_period || !carrier->live || carrier->stale)
		restart(carrier, new_period);
}

void abx_carrier_read(struct perf_event *event)
{
	struct abx_carrier *carrier = abx_carrier_of(event);

	if (!carrier || !carrier->live)
		return;
	/* Until the driver has started the carrier, its hw.idx names someone else's counter. */
	if (!carrier->counter->hw.state)
		driver_of(carrier)->read(carrier->counter);
	collect(carrier);
}

/* Call at load, before @pmu is wrapped. */
void abx_carriers_provide(enum abx_unit unit, struct pmu *pmu, unsigned int per_cpu)
{
	units[unit].pmu = pmu;
	units[unit].driver = *pmu;
	if (unit == ABX_UNIT_CORE) {
		units[unit].driver.add = abx_counter_add;
		units[unit].driver.del = abx_counter_del;
		units[unit].driver.start = abx_counter_start;
	}
	units[unit].first = nr_slots;
	nr_slots += per_cpu;
	units[unit].end = nr_slots;
}

/* Return: NULL if the unit is not available. */
struct pmu *abx_carriers_pmu(enum abx_unit unit)
{
	return units[unit].pmu;
}

const struct pmu *abx_carriers_driver(enum abx_unit unit)
{
	return &units[unit].driver;
}

/* Return: the local CPU's first carrier for @unit, or NULL if that CPU has none yet. */
struct abx_carrier *abx_carriers_first(enum abx_unit unit)
{
	struct abx_carrier *carrier = &this_cpu_ptr(carrier_cpu)->slots[units[unit].first];

	return units[unit].pmu && READ_ONCE(carrier->counter) ? carrier : NULL;
}

static int create(struct abx_carrier *carrier, enum abx_unit unit, int cpu)
{
	struct perf_event_attr attr = {
		.type = units[unit].pmu->type,
		.size = sizeof(attr),
		.sample_period = SOME_PERIOD,
		.disabled = 1,
		/* Without this no guest could be given the counters. IBS takes no such flag. */
		.exclude_guest = unit == ABX_UNIT_CORE,
	};
	struct perf_event *counter;

	counter = perf_event_create_kernel_counter(&attr, cpu, NULL, overflow, carrier);
	if (IS_ERR(counter))
		return PTR_ERR(counter);
	counter->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	WRITE_ONCE(carrier->counter, counter);
	return 0;
}

/* Call whenever @cpu comes up. Its carriers stay when it goes down. */
int abx_carriers_create(int cpu)
{
	struct carrier_cpu *mine = per_cpu_ptr(carrier_cpu, cpu);
	unsigned int unit, slot;
	int err = 0;

	for (unit = 0; unit < ABX_NR_UNITS; unit++)
		for (slot = units[unit].first; slot < units[unit].end && !err; slot++)
			if (!mine->slots[slot].counter)
				err = create(&mine->slots[slot], unit, cpu);
	return err;
}

int abx_carriers_init(void)
{
	int cpu;

	carrier_cpu = alloc_percpu(struct carrier_cpu);
	if (!carrier_cpu)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		per_cpu_ptr(carrier_cpu, cpu)->catch_up = ABX_HARD_IRQ_WORK(catch_up);
	return 0;
}

void abx_carriers_exit(void)
{
	unsigned int slot;
	int cpu;

	for_each_possible_cpu(cpu) {
		struct carrier_cpu *mine = per_cpu_ptr(carrier_cpu, cpu);

		irq_work_sync(&mine->catch_up);
		for (slot = 0; slot < nr_slots; slot++)
			if (mine->slots[slot].counter)
				perf_event_release_kernel(mine->slots[slot].counter);
	}
	free_percpu(carrier_cpu);
}
