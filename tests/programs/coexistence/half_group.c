// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf takes a group off again if a later member finds its hardware busy. The
 * sampler before it has then been added, but not yet been given a counter.
 */
#include <unistd.h>

#include <amd_brs_ext/config.h>

#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define ROUNDS	20
#define LAPS	1000

static int open_enabled(struct perf_event_attr attr, pid_t pid, int group)
{
	attr.disabled = 0;
	return must_open(&attr, pid, 0, group);
}

static bool counted_all(int fd)
{
	return near(count_of(fd).value, ROUNDS * LAPS * LAP_EDGES, 2);
}

static void run_and_sleep(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		run_laps(&workloads[WORKLOAD_A], LAPS);
		usleep(100);
	}
}

static void fail_half_way(const char *what, struct perf_event_attr leader_attr)
{
	struct perf_event_attr taken = counting_attr(PERF_TYPE_RAW, EVENT_TAKEN_BRANCHES);
	struct perf_event_attr ibs = counting_attr(our_type(), 0);
	int leader, sampler, member, rival, own, neighbours[2];
	uint64_t ran;

	taken.pinned = 1;
	ibs.config1 = AMD_BRS_EXT_IBS_OP_CYCLES;
	leader = open_enabled(leader_attr, 0, -1);
	sampler = open_enabled(our_sampler(1000003, BRANCH_ANY_USER), 0, leader);
	member = open_enabled(ibs, 0, leader);
	run_and_sleep();

	/* A task with a counter of its own is switched in with the cpu PMU disabled. */
	event_disable(leader);
	rival = open_enabled(ibs, -1, -1);
	own = open_enabled(taken, 0, -1);
	ran = count_of(sampler).value;
	event_enable(leader);

	/* One of these gets the counter that the sampler had last. */
	neighbours[0] = open_enabled(taken, -1, -1);
	neighbours[1] = open_enabled(taken, -1, -1);
	run_and_sleep();

	check(ran && count_of(sampler).value == ran, "%s: the group ran, and now waits", what);
	check(counted_all(own) && counted_all(neighbours[0]) && counted_all(neighbours[1]),
	      "%s: the counters beside it count on", what);

	close(rival);
	run_and_sleep();
	check(count_of(sampler).value > ran, "%s: it runs again when the unit is free", what);
	close(own);
	close(neighbours[0]);
	close(neighbours[1]);
	close(member);
	close(sampler);
	close(leader);
}

int main(void)
{
	struct perf_event_attr tally = counting_attr(our_type(), AMD_BRS_EXT_SAMPLES);

	tally.config1 = AMD_BRS_EXT_TALLY;
	pin_to_cpu(0);
	fail_half_way("led by us", tally);
	fail_half_way("led by the cpu PMU", counting_attr(PERF_TYPE_RAW, EVENT_CYCLES));
	fail_half_way("led by software", counting_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY));
	return 0;
}
