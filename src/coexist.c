// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's own branch driver comes first. It does not know of us, and the
 * registers do not show whether it is using them. So for the length of a session
 * we stand in for some of the cpu PMU's callbacks, and pass each call on.
 */

#include "branch.h"
#include "carrier.h"
#include "coexist.h"
#include "cpu_pmu.h"
#include "retry.h"

/* That driver's events on this CPU. Task and IRQ code only, with interrupts off. */
static DEFINE_PER_CPU(unsigned int, foreign_users);

static void foreign_arrives(void)
{
	if (__this_cpu_inc_return(foreign_users) == 1 && brs_branch_give_up(BRS_PAUSE_FOREIGN))
		brs_retry_soon();
}

static void foreign_leaves(void)
{
	if (!__this_cpu_dec_return(foreign_users))
		brs_branch_resume(BRS_PAUSE_FOREIGN);
}

static int watch_add(struct perf_event *event, int flags)
{
	int err;

	if (!needs_branch_stack(event))
		return brs_cpu_pmu_own.add(event, flags);

	foreign_arrives();
	err = brs_cpu_pmu_own.add(event, flags);
	if (err)
		foreign_leaves();
	return err;
}

static void watch_del(struct perf_event *event, int flags)
{
	brs_cpu_pmu_own.del(event, flags);
	if (needs_branch_stack(event))
		foreign_leaves();
}

/*
 * BRS watches a counter by number, and numbers are handed out when the PMU is
 * enabled. Nobody knows what it does if that counter stops during a capture.
 */
static void watch_disable(struct pmu *pmu)
{
	brs_branch_pause(BRS_PAUSE_PMU);
	brs_cpu_pmu_own.pmu_disable(pmu);
}

static void watch_enable(struct pmu *pmu)
{
	brs_cpu_pmu_own.pmu_enable(pmu);
	brs_branch_resume(BRS_PAUSE_PMU);
}

static unsigned int count_foreign(struct perf_event_context *ctx)
{
	struct perf_event *event;
	unsigned int nr = 0;

	list_for_each_entry_rcu(event, &ctx->event_list, event_entry, true)
		nr += event->pmu == brs_cpu_pmu && event->state == PERF_EVENT_STATE_ACTIVE &&
		      needs_branch_stack(event);
	return nr;
}

/* Count those that were on the local CPU before we looked. With interrupts off. */
void brs_coexist_take_stock(void)
{
	struct perf_event *carrier = brs_carriers_first_core();
	struct perf_cpu_context *cpuctx;
	unsigned int nr;

	/* A CPU on its way up calls again once it has carriers. */
	if (!carrier)
		return;
	cpuctx = container_of(carrier->ctx, struct perf_cpu_context, ctx);
	nr = count_foreign(&cpuctx->ctx) + (cpuctx->task_ctx ? count_foreign(cpuctx->task_ctx) : 0);
	__this_cpu_write(foreign_users, nr);
	if (nr)
		brs_branch_pause(BRS_PAUSE_FOREIGN);
}

/* The counts are wrong until each CPU has taken stock. */
void brs_coexist_attach(void)
{
	WRITE_ONCE(brs_cpu_pmu->add, watch_add);
	WRITE_ONCE(brs_cpu_pmu->del, watch_del);
	if (brs_backend->follows_counter) {
		WRITE_ONCE(brs_cpu_pmu->pmu_enable, watch_enable);
		WRITE_ONCE(brs_cpu_pmu->pmu_disable, watch_disable);
	}
}

/* They run with interrupts off, so a grace period sees the last call out. */
void brs_coexist_detach(void)
{
	WRITE_ONCE(brs_cpu_pmu->pmu_disable, brs_cpu_pmu_own.pmu_disable);
	WRITE_ONCE(brs_cpu_pmu->pmu_enable, brs_cpu_pmu_own.pmu_enable);
	WRITE_ONCE(brs_cpu_pmu->del, brs_cpu_pmu_own.del);
	WRITE_ONCE(brs_cpu_pmu->add, brs_cpu_pmu_own.add);
}
