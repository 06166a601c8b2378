// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>
#include <unistd.h>

#include "activity.h"
#include "partner.h"
#include "task.h"

#define BUSY_PERIOD	1009
#define RETRY_NS	20000000

const char *const style_names[NR_STYLES] = {
	[STYLE_THREADS] = "any,u on two threads",
	[STYLE_CPU] = "any,u,k on a CPU",
	[STYLE_SPARSE] = "ind_jmp,u on two threads",
	[STYLE_HISTORY] = "cond,u on a task",
};

/* IBS can fall into step with a sampler and tag only its NMIs. Here it has none. */
static void run_straight(void)
{
	for (int stretch = 0; stretch < 500; stretch++)
		asm volatile(".rept 1000; nop; .endr");
}

void run_for_evidence(const struct workload *workload)
{
	run_laps(workload, 25000);
	run_straight();
}

static void start_in_style(struct recording *recording, enum style style)
{
	struct perf_event_attr attr = our_sampler(BUSY_PERIOD, BRANCH_ANY_USER);
	struct subject self = { gettid(), &workloads[WORKLOAD_A] };

	if (style == STYLE_THREADS) {
		attr.inherit = 1;
	} else if (style == STYLE_CPU) {
		attr = our_sampler(BOTH_PERIOD, BRANCH_ANY_BOTH);
	} else if (style == STYLE_SPARSE) {
		/* The other thread's laps would still be on the stack, were it not emptied. */
		attr.branch_sample_type = PERF_SAMPLE_BRANCH_IND_JUMP | PERF_SAMPLE_BRANCH_USER;
		attr.inherit = 1;
	} else {
		attr.branch_sample_type = PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_USER |
					  PERF_SAMPLE_BRANCH_TYPE_SAVE;
		attr.config1 = history_if_possible();
	}
	recording_start(recording, &attr, style == STYLE_CPU ? -1 : 0, 0, self);
}

void record_busy_life(struct recording *recording, enum style style, int rounds,
		      void (*each_round)(struct recording *recording))
{
	struct partner partner;

	start_in_style(recording, style);
	partner_start(&partner, PARTNER_THREAD);
	for (int round = 0; round < rounds; round++) {
		run_laps(recording->subject.workload, 3000);
		/* Short turns, so that samples come before a stack has filled again. */
		for (int turn = 0; turn < 8; turn++) {
			partner_turn(&partner, 1 + turn);
			run_laps(recording->subject.workload, 1 + round % 3);
		}
		usleep(300);
		if (each_round)
			each_round(recording);
		recording_collect(recording);
	}
	partner_stop(&partner);
	run_straight();
}

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

void spin_for_retry(void)
{
	uint64_t end = now() + RETRY_NS;

	/* Time passes in a PAUSE, and no branch is taken that would cost a sample. */
	while (now() < end)
		asm volatile(".rept 1000; pause; .endr");
}

struct subject runner_start(int cpu)
{
	struct subject runner = { must_fork(), &workloads[WORKLOAD_A] };

	if (runner.tid)
		return runner;
	if (cpu >= 0)
		pin_to_cpu(cpu);
	/* The naps spare the emulator, and bring switches and idle. */
	for (;;) {
		run_laps(runner.workload, 1000);
		usleep(2000);
	}
}

void record_runner(struct recording *recording, int cpu, bool whole_cpu)
{
	struct perf_event_attr attr = whole_cpu ? our_sampler(BOTH_PERIOD, BRANCH_ANY_BOTH) :
						  our_sampler(2 * BUSY_PERIOD, BRANCH_ANY_USER);
	struct subject runner = runner_start(cpu);

	recording_start(recording, &attr, whole_cpu ? -1 : runner.tid, whole_cpu ? cpu : -1,
			runner);
}

void end_runner(struct recording *recording)
{
	recording_close(recording);
	kill_child(recording->subject.tid);
}
