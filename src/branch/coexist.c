// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's own events come first: its branch events, and any that is pinned.
 * Its driver does not know of us, and the registers do not show what it is using.
 * So for the length of a session we stand in for some of the cpu PMU's callbacks,
 * and pass each call on.
 */

#include "branch/branch.h"
#include "branch/coexist.h"
#include "event/carrier.h"
#include "kernel/cpu_pmu.h"
#include "kernel/retry.h"

/* That PMU's events on a CPU. Task and IRQ code only, with interrupts off. */
struct foreign {
	unsigned int counters;
	unsigned int branch_users;
};

static DEFINE_PER_CPU(struct foreign, foreign);

static void foreign_arrives(struct perf_event *event)
{
	__this_cpu_add(foreign.counters, abx_counters_for(event->hw.config));
	if (needs_branch_stack(event) && __this_cpu_inc_return(foreign.branch_users) == 1 &&
	    abx_branch_yield(ABX_PAUSE_FOREIGN))
		abx_retry_soon();
}

static void foreign_leaves(struct perf_event *event)
{
	__this_cpu_sub(foreign.counters, abx_counters_for(event->hw.config));
	if (needs_branch_stack(event) && !__this_cpu_dec_return(foreign.branch_users))
		abx_branch_resume(ABX_PAUSE_FOREIGN);
}

/*
 * perf has taken that PMU's flexible events off for a pinned group, but not ours.
 * Nothing can be removed within the group's transaction, which is still empty.
 */
static void make_room(struct perf_event *leader)
{
	unsigned int needed = __this_cpu_read(foreign.counters);
	struct perf_event *sibling, *ours;

	needed += abx_counters_for(leader->hw.config);
	for_each_sibling_event(sibling, leader)
		if (sibling->pmu == abx_cpu_pmu)
			needed += abx_counters_for(sibling->hw.config);

	while (needed + abx_carriers_on_core(&ours) > ABX_CORE_COUNTERS && ours) {
		abx_cpu_pmu->cancel_txn(abx_cpu_pmu);
		ours->pmu->del(ours, 0);
		abx_cpu_pmu->start_txn(abx_cpu_pmu, PERF_PMU_TXN_ADD);
		abx_retry_soon();
	}
}

static int watch_add(struct perf_event *event, int flags)
{
	int err;

	if (event->attr.pinned && event->group_leader == event)
		make_room(event);
	foreign_arrives(event);
	err = abx_cpu_pmu_own.add(event, flags);
	if (err)
		foreign_leaves(event);
	return err;
}

static void watch_del(struct perf_event *event, int flags)
{
	abx_cpu_pmu_own.del(event, flags);
	foreign_leaves(event);
}

/*
 * BRS watches a counter by number, and numbers are handed out when the PMU is
 * enabled. Nobody knows what it does if that counter stops during a capture.
 */
static void watch_disable(struct pmu *pmu)
{
	abx_branch_pause(ABX_PAUSE_PMU);
	abx_cpu_pmu_own.pmu_disable(pmu);
}

static void watch_enable(struct pmu *pmu)
{
	abx_cpu_pmu_own.pmu_enable(pmu);
	abx_branch_resume(ABX_PAUSE_PMU);
}

static void count_foreign(struct foreign *found, struct perf_event_context *ctx)
{
	struct perf_event *event;

	list_for_each_entry_rcu(event, &ctx->event_list, event_entry, true) {
		if (event->pmu != abx_cpu_pmu || event->state != PERF_EVENT_STATE_ACTIVE)
			continue;
		found->counters += abx_counters_for(event->hw.config);
		found->branch_users += needs_branch_stack(event);
	}
}

/* Count those that were on the local CPU before we looked. With interrupts off. */
void abx_coexist_scan(void)
{
	struct perf_event *carrier = abx_carriers_first_core();
	struct foreign *found = this_cpu_ptr(&foreign);
	struct perf_cpu_context *cpuctx;

	/* A CPU on its way up calls again once it has carriers. */
	if (!carrier)
		return;
	cpuctx = container_of(carrier->ctx, struct perf_cpu_context, ctx);
	*found = (struct foreign) {};
	count_foreign(found, &cpuctx->ctx);
	if (cpuctx->task_ctx)
		count_foreign(found, cpuctx->task_ctx);
	if (found->branch_users)
		abx_branch_pause(ABX_PAUSE_FOREIGN);
}

/* The counts are wrong until each CPU has taken stock. */
void abx_coexist_attach(void)
{
	WRITE_ONCE(abx_cpu_pmu->add, watch_add);
	WRITE_ONCE(abx_cpu_pmu->del, watch_del);
	if (abx_backend->follows_counter) {
		WRITE_ONCE(abx_cpu_pmu->pmu_enable, watch_enable);
		WRITE_ONCE(abx_cpu_pmu->pmu_disable, watch_disable);
	}
}

/* They run with interrupts off, so a grace period sees the last call out. */
void abx_coexist_detach(void)
{
	WRITE_ONCE(abx_cpu_pmu->pmu_disable, abx_cpu_pmu_own.pmu_disable);
	WRITE_ONCE(abx_cpu_pmu->pmu_enable, abx_cpu_pmu_own.pmu_enable);
	WRITE_ONCE(abx_cpu_pmu->del, abx_cpu_pmu_own.del);
	WRITE_ONCE(abx_cpu_pmu->add, abx_cpu_pmu_own.add);
}
