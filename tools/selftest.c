// SPDX-License-Identifier: GPL-2.0-only
/*
 * Samples code whose every branch is known, through the loaded module, and gives a
 * verdict on each thing that the module assumes of the CPU.
 */
#include <err.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <amd_brs_ext/config.h>

#include "cli.h"
#include "lib/ring.h"
#include "workloads/edges.h"

#define PERIOD		5003	/* taken branches */
#define LAPS		(150 * PERIOD / LAP_EDGES)
#define IBS_PERIOD	0x2000
#define SWITCH_PERIOD	101
#define SWITCH_TURNS	300
#define ENOUGH_SAMPLES	10	/* throttling may take most of them */
#define RING_PAGES	128
#define CORE_COUNTERS	6

static const struct workload *const ours = &workloads[WORKLOAD_A];
static const struct workload *const neighbours = &workloads[WORKLOAD_B];

enum verdict { PASS, FAIL, FALLBACK, UNTESTED, ABSENT };

/* The reason for the latest verdict. */
static char reason[200];

static __attribute__((format(printf, 2, 3)))
enum verdict because(enum verdict verdict, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	return verdict;
}

static void require(bool done, const char *what)
{
	if (!done)
		err(EXIT_CHECK_FAILED, "cannot %s", what);
}

static void start(struct ring *ring, const struct perf_event_attr *attr)
{
	require(!ring_open(ring, attr, 0, sched_getcpu(), -1, RING_PAGES) &&
		!event_enable(ring->fd), "begin sampling (dmesg may say why)");
}

/* Fill @ring with samples of our workload. False if the event never got its turn. */
static bool record(struct ring *ring, const struct perf_event_attr *attr)
{
	struct event_count count;

	start(ring, attr);
	run_laps(ours, LAPS);
	require(!event_disable(ring->fd) && !event_read(ring->fd, &count), "stop sampling");
	return count.running;
}

/* Closes @ring. Samples of any other task are those of the neighbour. */
static struct findings judge(struct ring *ring)
{
	struct findings found = {};
	uint32_t self = getpid();
	struct sample sample;

	while (ring_next(ring, &sample))
		check_stack(sample.pid == self ? ours : neighbours, ring->attr.branch_sample_type,
			    sample.branches, sample.nr_branches, &found);
	ring_close(ring);
	return found;
}

static enum verdict weigh(const struct findings *found)
{
	for (enum stack_fault fault = STACK_TRUE + 1; fault < NR_STACK_FAULTS; fault++)
		if (found->faults[fault])
			return because(FAIL, "%lu of %lu stacks have %s", found->faults[fault],
				       found->stacks, stack_fault_name(fault));
	if (found->stacks < ENOUGH_SAMPLES)
		return because(FAIL, "only %lu samples came", found->stacks);
	if (found->empty == found->stacks)
		return because(FAIL, "all %lu stacks are empty; dmesg has the cure", found->stacks);
	if (!found->edges)
		return because(FAIL, "none of %lu stacks shows the workload", found->stacks);
	return PASS;
}

static enum verdict busy(void)
{
	return because(UNTESTED, "the hardware is in use; stop other profilers");
}

static struct perf_event_attr branch_sampler(const struct machine *m, uint64_t period,
					     uint64_t filter)
{
	struct perf_event_attr attr = branch_attr(m->module.type, EVENT_TAKEN_BRANCHES, period,
						  filter);

	attr.exclude_kernel = 1;
	return attr;
}

static enum verdict check_records(const struct machine *m)
{
	struct perf_event_attr attr = branch_sampler(m, PERIOD, BRANCH_ANY_USER);
	struct findings found;
	struct ring ring;
	bool ran;

	if (!m->module.depth)
		return because(ABSENT, "no branch sampling here");
	ran = record(&ring, &attr);
	found = judge(&ring);
	if (!ran)
		return busy();
	if (weigh(&found) == FAIL)
		return FAIL;
	return because(PASS, "%lu records in %lu stacks are true and consecutive", found.edges,
		       found.stacks);
}

/* Pinned events are placed first, so each one pushes the sampler up by a counter. */
static enum verdict check_brs_counter(const struct machine *m)
{
	struct perf_event_attr occupant = counting_attr(PERF_TYPE_RAW, EVENT_INSTRUCTIONS);
	enum verdict verdict = PASS, latest;
	int occupants[CORE_COUNTERS], taken = 0, tried = 0;

	if (!m->module.brs)
		return because(ABSENT, "no BRS here");
	occupant.pinned = 1;
	occupant.disabled = 0;
	while (verdict == PASS && taken < CORE_COUNTERS - 1) {
		occupants[taken] = event_open(&occupant, 0, -1, -1);
		require(occupants[taken++] >= 0, "occupy a counter");
		latest = check_records(m);
		if (latest == UNTESTED)
			break;
		verdict = latest;
		tried++;
	}
	while (taken)
		close(occupants[--taken]);
	if (!tried)
		return busy();
	if (verdict == FAIL)
		return FAIL;
	return because(PASS, "BRS records from %d counters other than 0", tried);
}

static enum verdict check_marker(const struct machine *m)
{
	if (!m->module.lbr)
		return because(ABSENT, "no LBRv2 here");
	if (!m->module.marker)
		return because(FALLBACK, "it does not sink, so each switch wipes the whole stack");
	return because(PASS, "an emptied entry sinks as branches arrive");
}

/* Wait for the peer, run two laps and hand over. False once the peer has gone. */
static bool take_turn(int peer, const struct workload *workload)
{
	char token;

	if (read(peer, &token, 1) != 1)
		return false;
	run_laps(workload, 2);
	return send(peer, &token, 1, MSG_NOSIGNAL) == 1;
}

/* Two tasks alternate on this CPU. With a sparse filter, LBR looks back over several turns. */
static enum verdict check_switches(const struct machine *m)
{
	uint64_t kinds = m->module.lbr ? PERF_SAMPLE_BRANCH_IND_JUMP : PERF_SAMPLE_BRANCH_ANY;
	struct perf_event_attr attr = branch_sampler(m, SWITCH_PERIOD,
						     kinds | PERF_SAMPLE_BRANCH_USER);
	struct findings found;
	struct ring ring;
	int ends[2];
	pid_t child;

	if (!m->module.depth)
		return because(ABSENT, "no branch sampling here");
	attr.inherit = 1;
	require(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends), "make a socket pair");
	start(&ring, &attr);
	child = fork();
	require(child >= 0, "start a second task");
	close(ends[!!child]);
	while (!child)
		if (!take_turn(ends[1], neighbours))
			_exit(0);
	require(send(ends[0], "", 1, MSG_NOSIGNAL) == 1, "reach the second task");
	for (int turn = 0; turn < SWITCH_TURNS; turn++)
		require(take_turn(ends[0], ours), "take turns");
	event_disable(ring.fd);
	close(ends[0]);
	waitpid(child, NULL, 0);

	found = judge(&ring);
	if (!found.stacks && check_records(m) == UNTESTED)
		return busy();
	if (weigh(&found) == FAIL)
		return FAIL;
	return because(PASS, "none of %lu stacks has another task's record", found.stacks);
}

/* Unfrozen, a stack that takes kernel branches fills with those of the interrupt. */
static enum verdict check_freeze(const struct machine *m)
{
	struct perf_event_attr attr = branch_sampler(m, PERIOD, BRANCH_ANY_BOTH);
	unsigned long stacks = 0, frozen = 0;
	struct sample sample;
	struct ring ring;
	bool ran;

	if (!m->module.lbr)
		return because(ABSENT, "no LBRv2 here");
	if (!m->cpu.freeze)
		return because(ABSENT, "this CPU does not offer it; user-only profiles need none");
	if (m->reach < REACH_KERNEL)
		return because(UNTESTED, "it needs kernel branches; run as root");
	ran = record(&ring, &attr);
	for (; ring_next(&ring, &sample); stacks++)
		frozen += sample.nr_branches && !is_kernel_address(sample.branches[0].to);
	ring_close(&ring);
	if (!ran)
		return busy();
	return because(frozen >= ENOUGH_SAMPLES && frozen > stacks / 2 ? PASS : FAIL,
		       "%lu of %lu stacks end before the interrupt", frozen, stacks);
}

static enum verdict check_ibs(const struct machine *m, enum amd_brs_ext_source source)
{
	struct perf_event_attr attr = counting_attr(m->module.type, 0);
	unsigned long samples = 0, inside = 0;
	struct sample sample;
	struct ring ring;
	bool ran;

	if (!m->module.ibs)
		return because(ABSENT, "no IBS here");
	attr.config1 = source;
	attr.sample_period = IBS_PERIOD;
	attr.sample_type = PERF_SAMPLE_IP;
	ran = record(&ring, &attr);
	for (; ring_next(&ring, &sample); samples++)
		inside += runs_at(ours, sample.ip);
	ring_close(&ring);
	if (!ran)
		return busy();
	return because(inside >= ENOUGH_SAMPLES && inside > samples / 2 ? PASS : FAIL,
		       "%lu of %lu samples lie in the workload", inside, samples);
}

static enum verdict check_ibs_op(const struct machine *m)
{
	return check_ibs(m, AMD_BRS_EXT_IBS_OP_CYCLES);
}

static enum verdict check_ibs_fetch(const struct machine *m)
{
	/* Some desktop Zen3 parts have only the op unit. */
	if (m->module.ibs && !m->module.ibs_fetch)
		return because(ABSENT, "this CPU has no fetch unit");
	return check_ibs(m, AMD_BRS_EXT_IBS_FETCHES);
}

static void stay_on_this_cpu(void)
{
	int cpu = sched_getcpu();
	cpu_set_t *set = CPU_ALLOC(cpu + 1);
	size_t size = CPU_ALLOC_SIZE(cpu + 1);

	require(set, "allocate a CPU set");
	CPU_ZERO_S(size, set);
	CPU_SET_S(cpu, size, set);
	require(!sched_setaffinity(0, size, set), "stay on one CPU");
	CPU_FREE(set);
}

enum exit_status selftest(const struct machine *m)
{
	static const char *const words[] = {
		[PASS] = "pass", [FAIL] = "FAIL", [FALLBACK] = "fallback",
		[UNTESTED] = "untested", [ABSENT] = "n/a",
	};
	static const struct check {
		const char *label;
		enum verdict (*run)(const struct machine *m);
	} checks[] = {
		{ "Records:", check_records },
		{ "Switches:", check_switches },
		{ "BRS counter:", check_brs_counter },
		{ "LBR marker:", check_marker },
		{ "Freeze:", check_freeze },
		{ "IBS op:", check_ibs_op },
		{ "IBS fetch:", check_ibs_fetch },
		{}
	};
	bool failed = false, untested = false;

	line("Version:", PACKAGE " " VERSION);
	identify(m);
	if (!m->module.loaded || m->reach == REACH_NOTHING) {
		line("Next:", PACKAGE " status  # %s",
		     m->module.loaded ? "you may not use perf events" : "the module is not loaded");
		return EXIT_STEP_NEEDED;
	}

	stay_on_this_cpu();
	for (const struct check *check = checks; check->run; check++) {
		enum verdict verdict = check->run(m);

		line(check->label, "%-9s %s", words[verdict], reason);
		failed |= verdict == FAIL;
		untested |= verdict == UNTESTED;
	}

	if (failed) {
		line("Result:", "a check failed; please paste this report into a bug report");
		return EXIT_CHECK_FAILED;
	}
	if (untested) {
		line("Next:", "sudo " PACKAGE " selftest  # with no other profiler running");
		return EXIT_STEP_NEEDED;
	}
	line("Result:", "the module works on this CPU");
	return EXIT_OK;
}
