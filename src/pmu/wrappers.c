// SPDX-License-Identifier: GPL-2.0-only

#include <linux/smp.h>

#include "branch/coexist.h"
#include "branch/hooks.h"
#include "branch/sampler.h"
#include "branch/turns.h"
#include "event/wait.h"
#include "kernel/counters.h"
#include "kernel/linger.h"
#include "kernel/skip.h"
#include "pmu/open.h"
#include "pmu/wrappers.h"

/* Is the list of counters being kept? Changed under the lock in linger.c. */
static bool wrapped;

static int wrap_add(struct perf_event *event, int flags)
{
	if (abx_request_of(event)) {
		abx_event_prepare_add(event, flags);
		return abx_sampler_add(event);
	}
	if (needs_branch_stack(event) && abx_backend)
		abx_coexist_arrive(event);
	abx_counter_guard(event, event);
	return abx_counter_add(event, flags);
}

static void wrap_del(struct perf_event *event, int flags)
{
	if (abx_request_of(event))
		abx_sampler_del(event);
	else
		abx_counter_del(event, flags);
}

static void wrap_start(struct perf_event *event, int flags)
{
	if (abx_request_of(event))
		abx_carrier_start(event);
	else
		abx_counter_start(event, flags);
}

static void wrap_stop(struct perf_event *event, int flags)
{
	if (abx_request_of(event))
		abx_carrier_stop(event, flags);
	else
		abx_cpu_pmu_own.stop(event, flags);
}

static void wrap_read(struct perf_event *event)
{
	if (abx_request_of(event))
		abx_carrier_read(event);
	else
		abx_cpu_pmu_own.read(event);
}

static void wrap_cancel_txn(struct pmu *pmu)
{
	abx_skip_cancel_txn();
	abx_cpu_pmu_own.cancel_txn(pmu);
}

static void wrap_enable(struct pmu *pmu)
{
	abx_skip_end();
	abx_coexist_settle();
	if (__this_cpu_read(abx_turn_holder))
		abx_turn_pmu_enable(pmu);
	else
		abx_cpu_pmu_own.pmu_enable(pmu);
}

static enum abx_unit ibs_unit_of(const struct perf_event *event)
{
	return event->pmu == abx_carriers_pmu(ABX_UNIT_IBS_OP) ? ABX_UNIT_IBS_OP :
								 ABX_UNIT_IBS_FETCH;
}

static int wrap_ibs_add(struct perf_event *event, int flags)
{
	struct abx_carrier *carrier = abx_carriers_first(ibs_unit_of(event));
	int err = abx_carriers_driver(ibs_unit_of(event))->add(event, flags);

	if (!err)
		abx_wait_unit_taken(ibs_unit_of(event));
	else if (carrier && carrier->event)
		abx_wait_foreign(event, carrier->event);
	return err;
}

static void wrap_ibs_del(struct perf_event *event, int flags)
{
	abx_carriers_driver(ibs_unit_of(event))->del(event, flags);
	if (event->hw.target)
		abx_wait_released();
	else
		abx_wait_keep_unit(ibs_unit_of(event), event);
}

/* Other CPUs make these calls meanwhile, so every mixture of old and new has to work. */
static void set_wrappers(bool on)
{
	const struct pmu *own = &abx_cpu_pmu_own;
	struct pmu *pmu = abx_cpu_pmu;
	enum abx_unit unit;

	WRITE_ONCE(pmu->pmu_enable, on ? wrap_enable : own->pmu_enable);
	WRITE_ONCE(pmu->cancel_txn, on ? wrap_cancel_txn : own->cancel_txn);
	WRITE_ONCE(pmu->del, on ? wrap_del : own->del);
	WRITE_ONCE(pmu->add, on ? wrap_add : own->add);
	WRITE_ONCE(pmu->start, on ? wrap_start : own->start);
	WRITE_ONCE(pmu->stop, on ? wrap_stop : own->stop);
	WRITE_ONCE(pmu->read, on ? wrap_read : own->read);
	if (abx_backend && abx_backend->follows_counter)
		WRITE_ONCE(pmu->pmu_disable, on ? abx_turn_pmu_disable : own->pmu_disable);

	for (unit = ABX_UNIT_IBS_OP; unit <= ABX_UNIT_IBS_FETCH; unit++) {
		pmu = abx_carriers_pmu(unit);
		own = abx_carriers_driver(unit);
		if (!IS_ENABLED(CONFIG_AMD_BRS_EXT_IBS) || !pmu)
			continue;
		WRITE_ONCE(pmu->add, on ? wrap_ibs_add : own->add);
		WRITE_ONCE(pmu->del, on ? wrap_ibs_del : own->del);
	}
	WRITE_ONCE(wrapped, on);
}

static int wrap_check_period(struct perf_event *event, u64 period)
{
	if (abx_request_of(event))
		return abx_check_period(event, abx_request_of(event), period);
	return abx_cpu_pmu_own.check_period(event, period);
}

/* perf adds the CPU's pinned events before all others. */
static void note_counter(struct perf_event *event, void *early)
{
	if (event->pmu == abx_cpu_pmu &&
	    *(bool *)early == (event->group_leader->attr.pinned && !event->hw.target))
		abx_counters_note(abx_request_of(event) ? abx_carrier_of(event)->counter : event);
}

/*
 * List the events that were on the local CPU before we looked, or none if the wrappers
 * are gone. Call with interrupts off, also for a CPU that comes up.
 */
void abx_wrappers_begin_on_cpu(void)
{
	struct abx_carrier *carrier = abx_carriers_first(ABX_UNIT_CORE);

	abx_counters_forget();
	if (carrier && READ_ONCE(wrapped)) {
		abx_perf_visit_active(carrier->counter, note_counter, &(bool) { true });
		abx_perf_visit_active(carrier->counter, note_counter, &(bool) { false });
	}
	abx_coexist_scan();
}

static void begin_on_cpu(void *unused)
{
	abx_wrappers_begin_on_cpu();
}

static int attach(void)
{
	WRITE_ONCE(abx_cpu_pmu->check_period, wrap_check_period);
	set_wrappers(true);
	on_each_cpu(begin_on_cpu, NULL, true);
	return 0;
}

/* Without the wrappers, we would not learn when the kernel's driver takes the registers. */
static void detach(void)
{
	if (abx_backend)
		on_each_cpu(abx_hooks_end_on_cpu, NULL, true);
	set_wrappers(false);
	WRITE_ONCE(abx_cpu_pmu->check_period, abx_cpu_pmu_own.check_period);
	on_each_cpu(begin_on_cpu, NULL, true);
}

ABX_DEFINE_LINGER(wrappers, attach, detach);

int abx_wrappers_get(void)
{
	return abx_linger_get(&wrappers);
}

void abx_wrappers_put(void)
{
	abx_linger_put(&wrappers);
}

/* The last IPI has seen out the calls with interrupts off. abx_exit() waits for check_period. */
void abx_wrappers_exit(void)
{
	abx_linger_exit(&wrappers);
}
