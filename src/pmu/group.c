// SPDX-License-Identifier: GPL-2.0-only
/* A group runs all at once or not at all, so refuse one that never could. */

#include <linux/module.h>

#include "branch/branch.h"
#include "event/carrier.h"
#include "kernel/cpu_pmu.h"
#include "kernel/log.h"
#include "pmu/group.h"

struct demand {
	unsigned int units[ABX_NR_UNITS];
	unsigned int our_events;
	unsigned int our_samplers;
	unsigned int our_branch_users;
	unsigned int foreign_branch_users;
};

/* @request is NULL for another PMU's event. */
static void add_member(struct demand *demand, struct perf_event *event,
		       const struct abx_request *request)
{
	if (request) {
		demand->units[request->unit] += request->unit == ABX_UNIT_CORE ?
					       abx_counters_for(request->hw_config) : 1;
		demand->our_events++;
		demand->our_samplers += request->unit == ABX_UNIT_CORE;
		demand->our_branch_users += !!request->needs;
	} else if (event->pmu == abx_cpu_pmu) {
		demand->units[ABX_UNIT_CORE] += event->attr.type == PERF_TYPE_RAW ?
					       abx_counters_for(event->attr.config) : 1;
		demand->foreign_branch_users += needs_branch_stack(event);
	} else {
		demand->units[ABX_UNIT_IBS_OP] += event->pmu == abx_carriers_pmu(ABX_UNIT_IBS_OP);
		demand->units[ABX_UNIT_IBS_FETCH] +=
			event->pmu == abx_carriers_pmu(ABX_UNIT_IBS_FETCH);
	}
}

static void add_open_member(struct demand *demand, struct perf_event *event)
{
	if (event->pmu)
		add_member(demand, event,
			   event->pmu->module == THIS_MODULE ? abx_request_of(event) : NULL);
}

/* perf does not hold the group's mutex for a PMU like ours, but its spinlock does as well. */
static void add_existing_members(struct demand *demand, struct perf_event *event)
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
	add_open_member(demand, leader);
	for_each_sibling_event(sibling, leader)
		add_open_member(demand, sibling);
	raw_spin_unlock_irq(&ctx->lock);
	rcu_read_unlock();
}

bool abx_group_has_our_branches(struct perf_event *event)
{
	struct demand demand = {};

	add_existing_members(&demand, event);
	return demand.our_branch_users;
}

/* May @event join its group? @request is NULL for an event of the cpu PMU. */
int abx_group_check(struct perf_event *event, const struct abx_request *request)
{
	struct demand demand = {};

	add_existing_members(&demand, event);
	add_member(&demand, event, request);
	if (!demand.our_events)
		return 0;

	if (demand.our_samplers > 1 && abx_backend->max_samplers == 1)
		return abx_refuse(-EINVAL, "BRS serves one sampler at a time; sample on the leader alone, as in {a,b}:S");
	if (demand.our_samplers && demand.units[ABX_UNIT_CORE] > ABX_CORE_COUNTERS)
		return abx_refuse(-EINVAL, "the group needs more than the %d core counters; split it",
				  ABX_CORE_COUNTERS);
	if (demand.our_branch_users > ABX_MAX_USERS)
		return abx_refuse(-EINVAL, "the group has more than %d samplers and recorders; split it",
				  ABX_MAX_USERS);
	if (demand.our_branch_users && demand.foreign_branch_users)
		return abx_refuse(-EINVAL, "the group mixes our branch events with the kernel's own; use one PMU for all of them");
	if (demand.units[ABX_UNIT_IBS_OP] > 1 || demand.units[ABX_UNIT_IBS_FETCH] > 1)
		return abx_refuse(-EINVAL, "an IBS unit serves one event at a time; keep one op and one fetch event in the group");
	return 0;
}
