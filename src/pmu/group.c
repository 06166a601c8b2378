// SPDX-License-Identifier: GPL-2.0-only
/* A group runs all at once or not at all, so refuse one that never could. */

#include <linux/module.h>

#include "branch/branch.h"
#include "event/carrier.h"
#include "kernel/cpu_pmu.h"
#include "kernel/log.h"
#include "pmu/group.h"

struct needs {
	unsigned int units[BRS_NR_UNITS];
	unsigned int our_events;
	unsigned int our_samplers;
	unsigned int our_branch_users;
	unsigned int foreign_branch_users;
};

/* @request is NULL for another PMU's event. */
static void add_member(struct needs *needs, struct perf_event *event,
		       const struct brs_request *request)
{
	if (request) {
		needs->units[request->unit] += request->unit == BRS_UNIT_CORE ?
					       brs_counters_for(request->hw_config) : 1;
		needs->our_events++;
		needs->our_samplers += request->unit == BRS_UNIT_CORE;
		needs->our_branch_users += !!request->wants;
	} else if (event->pmu == brs_cpu_pmu) {
		needs->units[BRS_UNIT_CORE] += event->attr.type == PERF_TYPE_RAW ?
					       brs_counters_for(event->attr.config) : 1;
		needs->foreign_branch_users += needs_branch_stack(event);
	} else {
		needs->units[BRS_UNIT_IBS_OP] += event->pmu == brs_carriers_pmu(BRS_UNIT_IBS_OP);
		needs->units[BRS_UNIT_IBS_FETCH] +=
			event->pmu == brs_carriers_pmu(BRS_UNIT_IBS_FETCH);
	}
}

static void add_open_member(struct needs *needs, struct perf_event *event)
{
	if (event->pmu)
		add_member(needs, event,
			   event->pmu->module == THIS_MODULE ? brs_request_of(event) : NULL);
}

/* perf does not hold the group's mutex for a PMU like ours, but its spinlock does as well. */
static void add_existing_members(struct needs *needs, struct perf_event *event)
{
	struct perf_event *sibling, *leader = event->group_leader;
	struct perf_event_context *ctx;

	if (leader == event)
		return;
	rcu_read_lock();
	for (;;) {
		ctx = READ_ONCE(leader->ctx);
		raw_spin_lock_irq(&ctx->lock);
		if (ctx == leader->ctx)
			break;
		raw_spin_unlock_irq(&ctx->lock);
	}
	add_open_member(needs, leader);
	for_each_sibling_event(sibling, leader)
		add_open_member(needs, sibling);
	raw_spin_unlock_irq(&ctx->lock);
	rcu_read_unlock();
}

bool brs_group_has_our_branches(struct perf_event *event)
{
	struct needs needs = {};

	add_existing_members(&needs, event);
	return needs.our_branch_users;
}

/* May @event join its group? @request is NULL for an event of the cpu PMU. */
int brs_group_check(struct perf_event *event, const struct brs_request *request)
{
	struct needs needs = {};

	add_existing_members(&needs, event);
	add_member(&needs, event, request);
	if (!needs.our_events)
		return 0;

	if (needs.our_samplers > 1 && brs_backend->max_samplers == 1)
		return brs_refuse(-EINVAL, "BRS serves one sampler at a time; sample on the leader alone, as in {a,b}:S");
	if (needs.our_samplers && needs.units[BRS_UNIT_CORE] > BRS_CORE_COUNTERS)
		return brs_refuse(-EINVAL, "the group needs more than the %d core counters; split it",
				  BRS_CORE_COUNTERS);
	if (needs.our_branch_users > BRS_MAX_USERS)
		return brs_refuse(-EINVAL, "the group has more than %d samplers and recorders; split it",
				  BRS_MAX_USERS);
	if (needs.our_branch_users && needs.foreign_branch_users)
		return brs_refuse(-EINVAL, "the group mixes our branch events with the kernel's own; use one PMU for all of them");
	if (needs.units[BRS_UNIT_IBS_OP] > 1 || needs.units[BRS_UNIT_IBS_FETCH] > 1)
		return brs_refuse(-EINVAL, "an IBS unit serves one event at a time; keep one op and one fetch event in the group");
	return 0;
}
