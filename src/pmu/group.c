// SPDX-License-Identifier: GPL-2.0-only

#include <linux/module.h>

#include "branch/branch.h"
#include "event/carrier.h"
#include "kernel/cpu_pmu.h"
#include "kernel/log.h"
#include "kernel/perf_core.h"
#include "pmu/group.h"

struct demand {
	unsigned int units[ABX_NR_UNITS];
	unsigned int our_branch_users;
	unsigned int kernel_branch_users;
};

/* @request is NULL for an event that the module does not serve. */
static void add_member(struct demand *demand, struct perf_event *event,
		       const struct abx_request *request)
{
	if (event->pmu == abx_cpu_pmu) {
		demand->units[ABX_UNIT_CORE] += abx_counters_for(event->hw.config);
		demand->kernel_branch_users += !request && needs_branch_stack(event);
	} else if (request) {
		demand->units[request->unit]++;
	} else {
		demand->units[ABX_UNIT_IBS_OP] += event->pmu == abx_carriers_pmu(ABX_UNIT_IBS_OP);
		demand->units[ABX_UNIT_IBS_FETCH] +=
			event->pmu == abx_carriers_pmu(ABX_UNIT_IBS_FETCH);
	}
	demand->our_branch_users += request && request->needs;
}

/* An event has no PMU once that has been unregistered. Other PMUs have their own pmu_private. */
static void add_open_member(struct perf_event *event, void *demand)
{
	struct pmu *pmu = event->pmu;

	if (pmu)
		add_member(demand, event, pmu == abx_cpu_pmu || pmu->module == THIS_MODULE ?
					  abx_request_of(event) : NULL);
}

static struct demand demand_before(struct perf_event *newcomer)
{
	struct demand demand = {};

	abx_perf_visit_group(newcomer, add_open_member, &demand);
	return demand;
}

enum abx_group_driver abx_group_branch_driver(struct perf_event *newcomer)
{
	struct demand demand = demand_before(newcomer);

	if (demand.our_branch_users)
		return ABX_GROUP_OUR_DRIVER;
	return demand.kernel_branch_users ? ABX_GROUP_KERNEL_DRIVER : ABX_GROUP_NO_DRIVER;
}

static int refuse_mixture(void)
{
	return abx_refuse(-EINVAL, "the group mixes our branch events with the kernel's own; use one PMU for all of them");
}

/* May @newcomer, which we are to serve, join its group? The cpu PMU counts the counters. */
int abx_group_check(struct perf_event *newcomer, const struct abx_request *request)
{
	struct demand demand = demand_before(newcomer);

	add_member(&demand, newcomer, request);
	if (demand.our_branch_users > ABX_MAX_USERS)
		return abx_refuse(-EINVAL, "the group has more than %d samplers and recorders; split it",
				  ABX_MAX_USERS);
	if (demand.our_branch_users && demand.kernel_branch_users)
		return refuse_mixture();
	if (demand.units[ABX_UNIT_IBS_OP] > 1 || demand.units[ABX_UNIT_IBS_FETCH] > 1)
		return abx_refuse(-EINVAL, "an IBS unit serves one event at a time; keep one op and one fetch event in the group");
	return 0;
}

/*
 * The cpu PMU has refused @newcomer. Say why, if that is for lack of counters and the
 * group has an event of ours. Return: whether it did.
 */
bool abx_group_explain_counters(struct perf_event *newcomer, bool is_ours)
{
	struct demand demand = demand_before(newcomer);

	if ((!is_ours && !demand.our_branch_users) ||
	    demand.units[ABX_UNIT_CORE] + abx_counters_for(newcomer->hw.config) <= abx_nr_counters)
		return false;
	abx_explain("the group needs more than the %u core counters; split it", abx_nr_counters);
	return true;
}

/* Have the cpu PMU open @newcomer as its own, in a group that may have events of ours. */
int abx_group_init_foreign(struct perf_event *newcomer)
{
	int err;

	if (needs_branch_stack(newcomer) && demand_before(newcomer).our_branch_users)
		return refuse_mixture();
	err = abx_cpu_pmu_own.event_init(newcomer);
	if (err == -EINVAL)
		abx_group_explain_counters(newcomer, false);
	return err;
}
