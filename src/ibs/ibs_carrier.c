// SPDX-License-Identifier: GPL-2.0-only

#include "event/carrier.h"
#include "event/sample.h"
#include "event/tally.h"
#include "event/wait.h"
#include "ibs/ibs.h"
#include "ibs/ibs_carrier.h"
#include "ibs/ibs_registers.h"
#include "ibs/ibs_sample.h"
#include "kernel/counters.h"
#include "kernel/perf_core.h"

#define STALL_CHECK_TIME	(HZ / 4)

/*
 * perf_ibs_handle_irq() has chosen the next MaxCnt before it calls us, so we plan one
 * round ahead. The NMI owns a plan while its unit runs. Task and IRQ code touch it
 * only while the unit is stopped, with interrupts off.
 */
struct plan {
	struct abx_ibs_round running;
	struct abx_ibs_round queued;
	bool has_unit;		/* The driver has accepted our carrier. */
};

static DEFINE_PER_CPU(struct plan, plans[ABX_NR_UNITS]);
static DEFINE_PER_CPU(struct timer_list, stall_check);
static struct abx_ibs_limits limits[ABX_NR_UNITS] __ro_after_init;
static bool has_ctl2 __ro_after_init;

static const struct {
	u32 ctl, ctl2;
	u64 en, val;
} registers[ABX_NR_UNITS] = {
	[ABX_UNIT_IBS_OP] = { MSR_IBS_OP_CTL, MSR_IBS_OP_CTL2, OP_CTL_EN, OP_CTL_VAL },
	[ABX_UNIT_IBS_FETCH] = { MSR_IBS_FETCH_CTL, MSR_IBS_FETCH_CTL2, FETCH_CTL_EN,
				 FETCH_CTL_VAL },
};

/*
 * A driver that knows Zen6 names the second control register in hw.extra_reg, in
 * perf_ibs_init(). It writes hw.extra_reg.config there at every start, and stops
 * the unit by setting Dis, which leaves En set. An older one never touches that
 * register, and so counts on its being 0.
 */
static bool driver_has_ctl2(const struct abx_carrier *carrier)
{
	return carrier->counter->hw.extra_reg.reg;
}

static void write_ctl2(struct abx_carrier *carrier, u64 value)
{
	if (has_ctl2 && !driver_has_ctl2(carrier))
		abx_wrmsr(registers[abx_request_of(carrier->event)->unit].ctl2, value);
}

static struct plan *plan_of(struct perf_event *event)
{
	return this_cpu_ptr(&plans[abx_request_of(event)->unit]);
}

static struct abx_ibs_round plan_round(struct perf_event *event, s64 left)
{
	struct abx_ibs_round round;

	/* The driver reports a count only at the end of a round, so keep those short. */
	if (!is_sampling_event(event))
		event->hw.sample_period = ABX_IBS_SHORT_MAX;
	round = abx_ibs_plan_round(limits[abx_request_of(event)->unit], left,
				   &event->hw.sample_period);
	abx_tally(AMD_BRS_EXT_IBS_PERIOD_CEILS, round.raised);
	return round;
}

/* perf_event_set_period() takes sample_period for MaxCnt once period_left has run out. */
static void queue_round(struct abx_carrier *carrier, struct plan *plan)
{
	plan->queued = plan_round(carrier->event, plan->running.left - plan->running.length);
	carrier->counter->hw.sample_period = plan->queued.length;
}

static void ibs_load(struct abx_carrier *carrier)
{
	struct perf_event *event = carrier->event, *counter = carrier->counter;
	struct plan *plan = plan_of(event);

	counter->hw.extra_reg.config = abx_request_of(event)->hw_config2;
	/* A system sleep clears the register. */
	if (plan->has_unit)
		write_ctl2(carrier, abx_request_of(event)->hw_config2);

	plan->running = plan_round(event, local64_read(&event->hw.period_left));
	counter->hw.last_period = plan->running.length;
	local64_set(&counter->hw.period_left, plan->running.length);
	queue_round(carrier, plan);
}

/*
 * An NMI in the middle of perf_ibs_stop() can arm the unit again, and its next
 * NMI would be an unknown one. With the quiet period a second stop is undisturbed.
 */
static void stop_for_good(struct abx_carrier *carrier)
{
	enum abx_unit unit = abx_request_of(carrier->event)->unit;
	struct perf_event *counter = carrier->counter;

	if (driver_has_ctl2(carrier) || !(abx_rdmsr(registers[unit].ctl) & registers[unit].en))
		return;
	local64_set(&counter->hw.period_left, ABX_QUIET_PERIOD);
	counter->pmu->start(counter, PERF_EF_RELOAD);
	counter->pmu->stop(counter, PERF_EF_UPDATE);
}

static void ibs_unload(struct abx_carrier *carrier)
{
	struct abx_ibs_round *round = &plan_of(carrier->event)->running;
	struct perf_event *counter = carrier->counter;
	s64 unspent = local64_read(&counter->hw.period_left);

	/* The round ended during the stop, where the driver may count it a second time. */
	if (counter->hw.last_period == ABX_QUIET_PERIOD) {
		local64_sub(ABX_QUIET_PERIOD - unspent, &counter->count);
		unspent = 0;
	}
	stop_for_good(carrier);
	unspent = clamp_t(s64, unspent, 0, round->length);
	local64_set(&carrier->event->hw.period_left, round->left - round->length + unspent);
}

static void ibs_overflow(struct abx_carrier *carrier, struct perf_sample_data *data,
			 struct pt_regs *regs)
{
	struct perf_event *event = carrier->event;
	struct plan *plan = plan_of(event);
	bool ends_period = plan->running.ends_period;

	/* A sample reads and may throttle its group, and disabling a PMU does not hold IBS off. */
	if (unlikely(abx_counters_in_flux(event)))
		abx_carrier_restart_later(carrier);

	plan->running = plan->queued;
	if (abx_carrier_is_sampling(carrier)) {
		/* A sample stands for what was really counted, so that the periods add up. */
		event->hw.last_period = local64_read(&event->hw.prev_count);
		local64_set(&event->hw.period_left, plan->running.left);
		if (ends_period) {
			local64_set(&event->hw.prev_count, 0);
			abx_ibs_sample(event, regs);
		} else {
			abx_sample_postpone(event);
		}
	}
	queue_round(carrier, plan);
}

static const struct abx_carrier_ops carrier_ops = {
	.load		= ibs_load,
	.unload		= ibs_unload,
	.update		= abx_carrier_halt,
	.overflow	= ibs_overflow,
};

/*
 * A unit counts again only once its interrupt has been served, and Zen3 can lose one.
 * Any later NMI would set that right, but with the watchdog off none may come. If
 * the interrupt is merely on its way, the restart costs that one sample.
 */
static void check_for_stall(struct timer_list *timer)
{
	enum abx_unit unit;
	unsigned long flags;

	local_irq_save(flags);
	for (unit = ABX_UNIT_IBS_OP; unit <= ABX_UNIT_IBS_FETCH; unit++) {
		struct abx_carrier *carrier = abx_carriers_first(unit);

		if (!carrier || !carrier->event)
			continue;
		if (carrier->live && abx_rdmsr(registers[unit].ctl) & registers[unit].val)
			abx_carrier_restart_later(carrier);
		mod_timer(this_cpu_ptr(&stall_check), jiffies + STALL_CHECK_TIME);
	}
	local_irq_restore(flags);
}

struct search {
	struct pmu *pmu;
	struct perf_event *found;
};

static void note_if_of_pmu(struct perf_event *event, void *data)
{
	struct search *search = data;

	if (event->pmu == search->pmu)
		search->found = event;
}

static struct perf_event *find_holder(enum abx_unit unit)
{
	struct abx_carrier *carrier = abx_carriers_first(unit);
	struct search search = { abx_carriers_pmu(unit) };

	if (!carrier)
		return NULL;
	if (carrier->event)
		return carrier->event;
	abx_perf_visit_active(carrier->counter, note_if_of_pmu, &search);
	return search.found;
}

int abx_ibs_add(struct perf_event *event)
{
	struct abx_request *request = abx_request_of(event);
	struct abx_carrier *carrier = NULL;

	if (likely(!abx_wait_unit_is_kept(request->unit)))
		carrier = abx_carrier_bind(event, &carrier_ops);
	if (!carrier || abx_carrier_add(carrier))
		return abx_wait(event, ABX_IBS_UNIT_BUSY, find_holder(request->unit));
	plan_of(event)->has_unit = true;
	write_ctl2(carrier, request->hw_config2);
	abx_wait_over(request);
	if (!timer_pending(this_cpu_ptr(&stall_check)))
		mod_timer(this_cpu_ptr(&stall_check), jiffies + STALL_CHECK_TIME);
	return 0;
}

void abx_ibs_del(struct perf_event *event)
{
	struct abx_carrier *carrier = abx_carrier_of(event);

	/* ibs_unload() needs the unit to be still ours. */
	abx_carrier_halt(carrier);
	if (abx_request_of(event)->hw_config2)
		write_ctl2(carrier, 0);
	plan_of(event)->has_unit = false;
	abx_carrier_del(event);
	abx_wait_released();
}

void abx_ibs_carrier_init(enum abx_unit unit, struct abx_ibs_limits unit_limits, u32 caps)
{
	int cpu;

	limits[unit] = unit_limits;
	has_ctl2 = caps & ABX_IBS_HAS_CTL2;
	/* An idle CPU has nothing to sample, and need not wake for the check. */
	for_each_possible_cpu(cpu)
		timer_setup(&per_cpu(stall_check, cpu), check_for_stall,
			    TIMER_PINNED | TIMER_DEFERRABLE);
}

void abx_ibs_carrier_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		timer_delete_sync(&per_cpu(stall_check, cpu));
}
