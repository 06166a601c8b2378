// SPDX-License-Identifier: GPL-2.0-only
/*
 * keep_history. A task makes a few known indirect calls, loses the CPU, and then
 * spins without any. Its samples of indirect calls must still hold them.
 */
#include <amd_brs_ext/config.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/partner.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/tally.h"
#include "lib/task.h"

#define PERIOD		10007
#define DEPTH		16
#define ROUNDS		20
#define FILTER		(PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_USER)

static struct partner partner;
static int rival_event;

static struct perf_event_attr keeper(uint64_t period)
{
	struct perf_event_attr attr = our_sampler(period, FILTER | PERF_SAMPLE_BRANCH_TYPE_SAVE);

	attr.config1 = AMD_BRS_EXT_KEEP_HISTORY;
	return attr;
}

/* Not a tail call, which would be an indirect jump. */
static void lap_of(char copy)
{
	run_laps(&workloads[copy - 'a'], 1);
	asm volatile("");
}

/* 'A' is the call that enters copy a, 'a' and '1' are the calls in its lap, and so on. */
static char letter_of(const struct perf_branch_entry *record)
{
	for (int copy = WORKLOAD_A; copy <= WORKLOAD_C; copy++) {
		const struct workload *workload = &workloads[copy];
		char next = 'a';

		if (record->to == workload->entry)
			return 'A' + copy;
		for (const struct edge *edge = workload->edges; edge < workload->edges + LAP_EDGES;
		     edge++) {
			if (edge->type != PERF_BR_IND_CALL)
				continue;
			if (edge->from == record->from && edge->to == record->to &&
			    record->type == edge->type)
				return next + copy;
			next = '1';
		}
	}
	return '?';
}

/* Spell the stack of the task's last sample, oldest first. */
static const char *last_history(struct ring *ring, pid_t tid)
{
	static char letters[DEPTH + 1];
	struct sample sample;

	strcpy(letters, "no sample");
	while (ring_next(ring, &sample)) {
		if ((pid_t)sample.tid != tid)
			continue;
		require(sample.nr_branches <= DEPTH, "a history is no deeper than the hardware");
		memset(letters, 0, sizeof(letters));
		for (uint64_t i = 0; i < sample.nr_branches; i++)
			letters[sample.nr_branches - 1 - i] = letter_of(&sample.branches[i]);
	}
	return letters;
}

/* Run a lap of each of @copies, with @interruption after each, and compare the history. */
static bool remembers(struct ring *ring, const char *copies, void (*interruption)(void),
		      const char *expected)
{
	const char *history;

	/* The call has to stay indirect. */
	asm("" : "+r" (interruption));
	event_enable(ring->fd);
	for (; *copies; copies++) {
		lap_of(*copies);
		interruption();
	}
	spin(2 * PERIOD);
	event_disable(ring->fd);
	history = last_history(ring, getpid());
	if (strcmp(history, expected))
		note("the history is '%s' and should be '%s'", history, expected);
	return !strcmp(history, expected);
}

static void carry_on(void)
{
}

static void nap(void)
{
	usleep(100);
}

static void migrate(void)
{
	static int cpu;

	cpu = !cpu;
	pin_to_cpu(cpu);
}

static void yield_to_partner(void)
{
	partner_turn(&partner, 3);
}

/* Not any preemption will do, since kernel threads take the CPU too. */
static void await_rival(void)
{
	uint64_t before = count_of(rival_event).value;

	while (count_of(rival_event).value == before)
		spin(100);
}

static bool alone_remembers(const char *copies, void (*interruption)(void), const char *expected)
{
	struct perf_event_attr attr = keeper(PERIOD);
	struct ring ring;
	bool remembered;

	must_open_ring(&ring, &attr, 0, -1, -1);
	remembered = remembers(&ring, copies, interruption, expected);
	ring_close(&ring);
	return remembered;
}

/* Each '?' is the call of the interruption, which is indirect too. */
static void survival(void)
{
	check(alone_remembers("ac", nap, "Aa1?Cc3?"), "history survives sleeping");
	check(alone_remembers("ac", migrate, "Aa1?Cc3?"), "history survives migration");
	check(alone_remembers("aaaaaacaac", nap, "Cc3?Aa1?Aa1?Cc3?"),
	      "a long history keeps its newest 16 records");
}

/* The rival is watched too, so that it fills the hardware's stack. */
static void beside_a_rival(void)
{
	struct perf_event_attr attr = keeper(1ULL << 40);
	pid_t rival = must_fork();

	if (!rival)
		run_laps(&workloads[WORKLOAD_B], -1);
	rival_event = must_open(&attr, rival, -1, -1);
	event_enable(rival_event);
	check(alone_remembers("ac", await_rival, "Aa1?Cc3?"),
	      "history survives preemption by another watched task");
	kill_child(rival);
	close(rival_event);
}

static bool inheritors_remember(enum partner_kind kind, uint64_t config1, const char *expected)
{
	struct perf_event_attr attr = keeper(PERIOD);
	struct ring ring;
	bool remembered;

	attr.config1 = config1;
	attr.inherit = 1;
	must_open_ring(&ring, &attr, 0, 0, -1);
	partner_start(&partner, kind);
	/* An odd number of turns: perf swaps the tasks' events at each switch. */
	remembered = remembers(&ring, "aca", yield_to_partner, expected);
	partner_stop(&partner);
	ring_close(&ring);
	return remembered;
}

static void inheritance(void)
{
	check(inheritors_remember(PARTNER_THREAD, AMD_BRS_EXT_KEEP_HISTORY, "Aa1?Cc3?Aa1?"),
	      "history stays with its thread");
	check(inheritors_remember(PARTNER_PROCESS, AMD_BRS_EXT_KEEP_HISTORY, "Aa1?Cc3?Aa1?"),
	      "history stays with its process");
	check(inheritors_remember(PARTNER_THREAD, 0, ""), "without keep_history, a switch ends it");
}

/* The lap of copy b goes unrecorded, which only an event that asks for history may overlook. */
static void beside_a_keeper(void)
{
	struct perf_event_attr attr = keeper(1ULL << 40);
	int fd = must_open(&attr, 0, -1, -1);
	struct ring ring;

	attr = keeper(PERIOD);
	attr.config1 = 0;
	must_open_ring(&ring, &attr, 0, -1, -1);
	event_enable(fd);
	lap_of('a');
	event_disable(fd);
	lap_of('b');
	event_enable(fd);
	check(remembers(&ring, "c", carry_on, "Cc3?"), "nor is another event's history passed on");
	ring_close(&ring);
	close(fd);
}

/* Many turns and samples on both sides: stitched stacks are whole and never mixed. */
static void stitching(void)
{
	struct perf_event_attr attr = keeper(53);
	struct findings findings[2] = {};
	struct sample sample;
	struct ring ring;

	attr.inherit = 1;
	must_open_ring(&ring, &attr, 0, 0, -1);
	partner_start(&partner, PARTNER_THREAD);
	event_enable(ring.fd);
	for (int turn = 0; turn < 100; turn++) {
		run_laps(&workloads[WORKLOAD_A], 2);
		partner_turn(&partner, 2);
	}
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		int copy = (pid_t)sample.tid == partner.tid ? WORKLOAD_B : WORKLOAD_A;

		judge_sample(&attr, &sample, &workloads[copy], &findings[copy]);
	}
	partner_stop(&partner);
	ring_close(&ring);
	/* A turn is worth 4 edges. */
	for (int copy = WORKLOAD_A; copy <= WORKLOAD_B; copy++)
		check(true_profile(&attr, &workloads[copy], &findings[copy]) &&
		      findings[copy].deepest >= 12,
		      "thread %d has gapless stacks of its own that span several turns", copy);
}

static unsigned long edges_until_stop(struct ring *ring, pid_t child)
{
	struct findings findings = {};

	require(!ptrace(PTRACE_CONT, child, 0, 0) && waitpid(child, NULL, 0) == child, "continue");
	judge_ring(ring, &workloads[WORKLOAD_A], &findings);
	require(findings.stacks, "sample the child");
	return findings.edges;
}

/* The same program is at the same address afterwards, so old records would look good. */
static void end_at_exec(void)
{
	struct perf_event_attr attr = keeper(17);
	pid_t child = must_fork();
	unsigned long before, after;
	struct ring ring;

	if (!child) {
		ptrace(PTRACE_TRACEME, 0, 0, 0);
		raise(SIGSTOP);
		lap_of('a');
		nap();
		lap_of('a');
		spin(100);
		execl("/proc/self/exe", "keep_history", "--exit", NULL);
		_exit(1);
	}
	waitpid(child, NULL, 0);
	ring_start(&ring, &attr, child, -1);
	before = edges_until_stop(&ring, child);
	after = edges_until_stop(&ring, child);
	check(before && !after, "history ends at exec");
	ring_close(&ring);
}

struct switches {
	uint64_t saves, restores, skipped;
};

static struct switches tally_switches(void (*interruption)(void))
{
	struct tally saves = tally_start(AMD_BRS_EXT_HISTORY_SAVES);
	struct tally restores = tally_start(AMD_BRS_EXT_HISTORY_RESTORES);
	struct tally skipped = tally_start(AMD_BRS_EXT_RESTORES_SKIPPED);
	struct perf_event_attr attr = keeper(PERIOD);
	int fd = must_open(&attr, 0, -1, -1);
	struct switches switches;

	event_enable(fd);
	for (int round = 0; round < ROUNDS; round++) {
		lap_of('a');
		interruption();
	}
	close(fd);
	switches = (struct switches) {
		tally_stop(&saves), tally_stop(&restores), tally_stop(&skipped)
	};
	note("%lu saves, %lu restores, %lu skipped", switches.saves, switches.restores,
	     switches.skipped);
	return switches;
}

static void skipped_restores(void)
{
	struct perf_event_attr attr = our_sampler(PERIOD, FILTER);
	struct switches switches = tally_switches(nap);
	int fd;

	check(switches.saves >= ROUNDS && switches.skipped >= ROUNDS && switches.restores <= 1,
	      "the restore is skipped when nobody else used the stack");

	partner_start(&partner, PARTNER_PROCESS);
	fd = must_open(&attr, partner.tid, -1, -1);
	event_enable(fd);
	switches = tally_switches(yield_to_partner);
	check(switches.saves >= ROUNDS && switches.restores >= ROUNDS,
	      "it is done when another task used the stack");
	close(fd);
	partner_stop(&partner);

	switches = tally_switches(migrate);
	check(switches.restores >= ROUNDS, "and when the task comes from another CPU");
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "--exit"))
		return 0;
	pin_to_cpu(0);
	as_nobody(survival);
	beside_a_rival();
	inheritance();
	beside_a_keeper();
	stitching();
	end_at_exec();
	skipped_restores();
	return 0;
}
