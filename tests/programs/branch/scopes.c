// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two tasks take short turns on one CPU, each in its own copy of the workload.
 * In every scope, the right tasks are sampled and no stack holds the other's records.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/partner.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define TURNS		200
#define LAPS_PER_TURN	2
#define PERIOD		53
#define CGROUP		"/sys/fs/cgroup/scopes"

/* What was sampled in the caller, in its partner and anywhere else. */
struct outcome {
	struct findings caller, partner, others;
};

static struct perf_event_attr attr;
static const char *filter_name;

static void sort_samples(struct ring *ring, pid_t partner, struct outcome *outcome)
{
	struct sample sample;

	while (ring_next(ring, &sample)) {
		if ((pid_t)sample.tid == getpid())
			judge_sample(&attr, &sample, &workloads[WORKLOAD_A], &outcome->caller);
		else if ((pid_t)sample.tid == partner)
			judge_sample(&attr, &sample, &workloads[WORKLOAD_B], &outcome->partner);
		else
			judge_sample(&attr, &sample, &workloads[WORKLOAD_C], &outcome->others);
	}
}

/*
 * Turns of one length can fall into step with the period, so that every sample
 * lands on the same few edges. The later turns are a lap longer to rule that out.
 */
static void take_turns(struct partner *partner)
{
	for (int turn = 0; turn < TURNS; turn++) {
		int laps = LAPS_PER_TURN + (turn >= TURNS / 2);

		run_laps(&workloads[WORKLOAD_A], laps);
		partner_turn(partner, laps);
	}
}

static struct outcome watch_turns(struct ring *ring, struct partner *partner)
{
	struct outcome outcome = {};

	event_enable(ring->fd);
	take_turns(partner);
	event_disable(ring->fd);
	sort_samples(ring, partner->tid, &outcome);
	partner_stop(partner);
	ring_close(ring);
	return outcome;
}

static bool sampled(const struct findings *findings, int copy, bool expected)
{
	if (!expected)
		return !findings->stacks;
	/* The laps alone are worth this many; the code that passes the turn adds more. */
	if (findings->stacks >= TURNS * LAPS_PER_TURN * LAP_EDGES / PERIOD)
		return true_profile(&attr, &workloads[copy], findings);
	note_findings(findings);
	return false;
}

static void expect(struct outcome outcome, bool caller, bool partner, const char *scope)
{
	check(sampled(&outcome.caller, WORKLOAD_A, caller) &&
	      sampled(&outcome.partner, WORKLOAD_B, partner) && !outcome.others.bad,
	      "%s, %s%s: each task's own records only", scope, filter_name,
	      getuid() ? ", as a normal user" : "");
}

static void one_task(enum partner_kind kind, bool watch_partner, const char *scope)
{
	struct partner partner;
	struct ring ring;

	partner_start(&partner, kind);
	must_open_ring(&ring, &attr, watch_partner ? partner.tid : 0, -1, -1);
	expect(watch_turns(&ring, &partner), !watch_partner, watch_partner, scope);
}

static void an_event_each(void)
{
	struct outcome outcome = {};
	struct partner partner;
	struct ring rings[2];

	partner_start(&partner, PARTNER_PROCESS);
	for (int i = 0; i < 2; i++)
		ring_start(&rings[i], &attr, i ? partner.tid : 0, -1);
	take_turns(&partner);
	for (int i = 0; i < 2; i++) {
		event_disable(rings[i].fd);
		sort_samples(&rings[i], partner.tid, &outcome);
		ring_close(&rings[i]);
	}
	partner_stop(&partner);
	expect(outcome, true, true, "an event for each process");
}

/* perf does not tell a PMU of a switch between tasks that inherited the same events. */
static void inherited(enum partner_kind kind, const char *scope)
{
	struct perf_event_attr inheriting = attr;
	struct partner partner;
	struct ring ring;

	inheriting.inherit = 1;
	must_open_ring(&ring, &inheriting, 0, 0, -1);
	partner_start(&partner, kind);
	expect(watch_turns(&ring, &partner), true, true, scope);
}

static void system_wide(enum partner_kind kind, const char *scope)
{
	struct partner partner;
	struct ring ring;

	partner_start(&partner, kind);
	must_open_ring(&ring, &attr, -1, 0, -1);
	expect(watch_turns(&ring, &partner), true, true, scope);
}

static void one_cgroup(void)
{
	struct partner partner;
	struct ring ring;
	int folder, members, fd;

	partner_start(&partner, PARTNER_PROCESS);
	require(!mkdir(CGROUP, 0755), "make a cgroup");
	folder = open(CGROUP, O_RDONLY);
	members = openat(folder, "cgroup.procs", O_WRONLY);
	require(dprintf(members, "%d", partner.tid) > 0, "move the partner into it");
	fd = syscall(SYS_perf_event_open, &attr, folder, 0, -1, PERF_FLAG_PID_CGROUP);
	require(!ring_map(&ring, &attr, fd, 128), "watch the cgroup");
	expect(watch_turns(&ring, &partner), false, true, "a cgroup");
	close(members);
	close(folder);
	require(!rmdir(CGROUP), "remove the cgroup");
}

static void own_tasks(void)
{
	one_task(PARTNER_THREAD, false, "one thread of two");
	one_task(PARTNER_PROCESS, true, "a child process");
	inherited(PARTNER_THREAD, "inherited by a thread");
	inherited(PARTNER_PROCESS, "inherited by a process");
}

static void every_scope(uint64_t filter, const char *name)
{
	attr = our_sampler(PERIOD, filter | PERF_SAMPLE_BRANCH_USER);
	filter_name = name;
	as_nobody(own_tasks);
	an_event_each();
	system_wide(PARTNER_THREAD, "system-wide over threads");
	system_wide(PARTNER_PROCESS, "system-wide over processes");
	one_cgroup();
}

int main(void)
{
	pin_to_cpu(0);
	every_scope(PERF_SAMPLE_BRANCH_ANY, "any");
	/* So few branches pass that, left alone, LBR would span several turns. */
	every_scope(PERF_SAMPLE_BRANCH_IND_CALL, "ind_call");
	return 0;
}
