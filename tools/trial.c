// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <amd_brs_ext/config.h>

#include "report.h"
#include "trial.h"

const struct workload *const ours = &workloads[WORKLOAD_A];
const struct workload *const neighbours = &workloads[WORKLOAD_B];

void require(bool done, const char *what)
{
	if (!done)
		err(EXIT_CHECK_FAILED, "cannot %s", what);
}

bool move_to_cpu(int cpu)
{
	cpu_set_t *set = CPU_ALLOC(cpu + 1);
	size_t size = CPU_ALLOC_SIZE(cpu + 1);
	bool moved;

	require(set, "allocate a CPU set");
	CPU_ZERO_S(size, set);
	CPU_SET_S(cpu, size, set);
	moved = !sched_setaffinity(0, size, set);
	CPU_FREE(set);
	return moved;
}

void start_sampling(struct ring *ring, const struct perf_event_attr *attr)
{
	require(!ring_open(ring, attr, 0, sched_getcpu(), -1, TRIAL_RING_PAGES) &&
		!event_enable(ring->fd), "begin sampling (dmesg may say why)");
}

/* Wait for the peer, run two laps and hand over. Return: false once the peer has gone. */
static bool take_turn(int peer, const struct workload *workload)
{
	char token;

	if (read(peer, &token, 1) != 1)
		return false;
	run_laps(workload, 2);
	return send(peer, &token, 1, MSG_NOSIGNAL) == 1;
}

void alternate(int turns)
{
	int ends[2];
	pid_t child;

	require(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends), "make a socket pair");
	child = fork();
	require(child >= 0, "start a second task");
	close(ends[!!child]);
	while (!child)
		if (!take_turn(ends[1], neighbours))
			_exit(0);
	require(send(ends[0], "", 1, MSG_NOSIGNAL) == 1, "reach the second task");
	while (turns--)
		require(take_turn(ends[0], ours), "take turns");
	close(ends[0]);
	waitpid(child, NULL, 0);
}

int begin_tally(const struct machine *m)
{
	struct perf_event_attr attr = counting_attr(m->module.type, AMD_BRS_EXT_SAMPLES);
	int tally;

	attr.config1 = AMD_BRS_EXT_TALLY;
	attr.disabled = 0;
	tally = event_open(&attr, 0, -1, -1);
	require(tally >= 0, "open the module's tally");
	return tally;
}

uint64_t end_tally(int tally)
{
	struct event_count count;

	require(!event_read(tally, &count), "read the module's tally");
	close(tally);
	return count.value;
}

const char *step_before_trials(const struct machine *m)
{
	if (!m->module.loaded)
		return PACKAGE " status  # the module is not loaded";
	return m->reach == REACH_NOTHING ? PACKAGE " status  # you may not use perf events" : NULL;
}
