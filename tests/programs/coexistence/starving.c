// SPDX-License-Identifier: GPL-2.0-only
/* An event waits for its hardware without harming others, and the log says for whom. */
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/activity.h"
#include "lib/ibs.h"
#include "lib/kmsg.h"
#include "lib/machine.h"
#include "lib/report.h"
#include "lib/task.h"

#define PERIOD	0x10000

/* A process named "hog" that has @attr open on every CPU. */
static pid_t start_hog(struct perf_event_attr attr)
{
	int ready[2];
	pid_t hog;

	require(!pipe(ready), "make a pipe");
	hog = must_fork();
	if (!hog) {
		prctl(PR_SET_NAME, "hog");
		attr.disabled = 0;
		for (int cpu = 0; cpu < nr_cpus(); cpu++)
			must_open(&attr, -1, cpu, -1);
		close(ready[1]);
		pause();
	}
	close(ready[1]);
	require(!read(ready[0], &attr, 1) && !close(ready[0]), "wait for the hog");
	return hog;
}

static bool names(pid_t hog)
{
	int lines = kmsg_new_lines();
	char name[32];

	snprintf(name, sizeof(name), "since hog[%d]", hog);
	note("%d lines: %s", lines, kmsg_last_line());
	return lines == 1 && strstr(kmsg_last_line(), name) && strstr(kmsg_last_line(), "; stop");
}

static void check_starving(const char *name, struct perf_event_attr theirs,
			   struct perf_event_attr waiter)
{
	pid_t hog = start_hog(theirs);
	int fds[2];

	kmsg_mark();
	waiter.disabled = 0;
	for (int cpu = 0; cpu < 2; cpu++)
		fds[cpu] = must_open(&waiter, -1, cpu, -1);
	usleep(700000);
	check(!kmsg_new_lines() && !count_of(fds[0]).running, "%s: it waits, at first in silence",
	      name);
	usleep(900000);
	check(names(hog), "%s: after a second, one line names the holder and the cure", name);
	kill_child(hog);
	spin_for_retry();
	check(count_of(fds[0]).running, "%s: it runs once the holder has gone", name);
	close(fds[0]);
	close(fds[1]);
}

/* The whole group stops, and nothing behind it is multiplexed for its sake. */
static void check_group(struct perf_event_attr theirs)
{
	struct perf_event_attr leader_attr = our_sampler(PERIOD, BRANCH_ANY_USER);
	struct perf_event_attr counter = counting_attr(PERF_TYPE_RAW, EVENT_INSTRUCTIONS);
	struct event_count before, after;
	int leader, member, bystander;
	pid_t hog;

	counter.disabled = 0;
	leader = must_open(&leader_attr, 0, 0, -1);
	member = must_open(&counter, 0, 0, leader);
	event_enable(leader);
	bystander = must_open(&counter, 0, 0, -1);
	hog = start_hog(theirs);
	before = count_of(member);
	spin_for_retry();
	after = count_of(member);
	check(before.running && after.running == before.running && after.enabled > before.enabled,
	      "a group that loses the branch hardware waits as a whole");
	after = count_of(bystander);
	check(after.running == after.enabled, "a counter behind it runs all the time");
	kill_child(hog);
	close(member);
	close(leader);
	close(bystander);
}

static void check_kernel_driver(void)
{
	uint64_t narrow = PERF_SAMPLE_BRANCH_USER |
			  (backend_is("brs") ? PERF_SAMPLE_BRANCH_ANY : PERF_SAMPLE_BRANCH_COND);
	struct perf_event_attr theirs = branch_attr(PERF_TYPE_RAW, EVENT_TAKEN_BRANCHES, PERIOD,
						    narrow);
	struct perf_event_attr ours = our_sampler(PERIOD, BRANCH_ANY_USER);

	check_starving("a sampler behind the kernel's driver", theirs, ours);
	ours.pinned = 1;
	check_starving("a pinned one", theirs, ours);
	check_group(theirs);
}

int main(void)
{
	struct perf_event_attr ours, theirs = stock_ibs_attr(&ibs_kinds[OP_CYCLES], 16 * PERIOD);

	pin_to_cpu(0);
	load_module();
	ours = ibs_attr(&ibs_kinds[OP_CYCLES], 16 * PERIOD);
	check_starving("our IBS behind the kernel's", theirs, ours);
	check_starving("the kernel's IBS behind ours", ours, theirs);
	if (kernel_has_branch_driver())
		check_kernel_driver();
	return 0;
}
