// SPDX-License-Identifier: GPL-2.0-only
/* A sampler that cannot run shows it, and starts by itself when the way is free. */
#include <unistd.h>

#include "lib/activity.h"
#include "lib/machine.h"
#include "lib/report.h"
#include "lib/task.h"

#define PERIOD		2003
#define SAMPLES		60

struct obstacle {
	const char *name;
	struct perf_event_attr attr;
	int nr;
	pid_t pid;
};

static const struct workload *const workload = &workloads[WORKLOAD_A];

/* Return: for how long it ran. */
static uint64_t take_turn(struct ring *ring, struct findings *findings)
{
	uint64_t before = count_of(ring->fd).running;

	*findings = (struct findings) {};
	run_laps(workload, LAPS_FOR(SAMPLES, PERIOD));
	before = count_of(ring->fd).running - before;
	judge_ring(ring, workload, findings);
	return before;
}

static bool waits(struct ring *ring)
{
	struct findings findings;

	return !take_turn(ring, &findings) && !findings.stacks && count_of(ring->fd).enabled;
}

static bool runs(struct ring *ring)
{
	struct findings findings;

	return take_turn(ring, &findings) && true_profile(&ring->attr, workload, &findings) &&
	       findings.stacks >= SAMPLES - 1;
}

static void check_obstacle(const struct obstacle *obstacle, pid_t pid)
{
	struct perf_event_attr attr = our_sampler(PERIOD, BRANCH_ANY_USER);
	const char *scope = pid ? "CPU" : "task";
	int fds[FREE_COUNTERS];
	struct ring ring;

	for (int i = 0; i < obstacle->nr; i++)
		fds[i] = must_open(&obstacle->attr, obstacle->pid, 0, -1);
	ring_start(&ring, &attr, pid, 0);
	spin_for_retry();
	check(waits(&ring), "behind %s, a %s's sampler waits, as its running time shows",
	      obstacle->name, scope);

	close(fds[0]);
	spin_for_retry();
	check(runs(&ring), "it starts when one of them is closed");
	for (int i = 1; i < obstacle->nr; i++)
		close(fds[i]);
	ring_close(&ring);
}

static struct perf_event_attr pinned(struct perf_event_attr attr)
{
	attr.pinned = 1;
	attr.disabled = 0;
	return attr;
}

static void check_obstacles(void)
{
	struct perf_event_attr counter = pinned(counting_attr(PERF_TYPE_RAW, EVENT_INSTRUCTIONS));
	struct perf_event_attr sampler = pinned(our_sampler(1ULL << 40, BRANCH_ANY_USER));
	const struct obstacle obstacles[] = {
		{ "a CPU's counters", counter, FREE_COUNTERS, -1 },
		{ "a task's counters", counter, FREE_COUNTERS, 0 },
		{ "other samplers", sampler, FREE_COUNTERS, -1 },
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(obstacles); i++) {
		check_obstacle(&obstacles[i], 0);
		check_obstacle(&obstacles[i], -1);
	}
}

int main(void)
{
	pin_to_cpu(0);
	load_module();
	check_obstacles();
	return 0;
}
