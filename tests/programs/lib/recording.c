// SPDX-License-Identifier: GPL-2.0-only
#include <amd_brs_ext/config.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "recording.h"
#include "report.h"
#include "task.h"

#define BUSY_PERIOD	1009
#define RETRY_NS	20000000

const char *const style_names[NR_STYLES] = {
	[STYLE_THREADS] = "any,u on two threads",
	[STYLE_CPU] = "any,u,k on a CPU",
	[STYLE_SPARSE] = "ind_jmp,u on two threads",
	[STYLE_HISTORY] = "cond,u on a task",
};

static void start_ibs(struct ring *ring, const struct perf_event_attr *like,
		      enum amd_brs_ext_source source, uint64_t period, pid_t pid, int cpu)
{
	struct perf_event_attr attr = counting_attr(our_type(), 0);

	attr.config1 = source;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID;
	attr.freq = like->freq;
	attr.sample_period = like->freq ? like->sample_freq : period;
	attr.inherit = like->inherit;
	require(!ring_open(ring, &attr, pid, cpu, -1, 8), "open IBS source %d", source);
}

void recording_start(struct recording *recording, const struct perf_event_attr *attr, pid_t pid,
		     int cpu, struct subject subject)
{
	struct ring *rings = recording->rings;

	*recording = (struct recording) { .subject = subject };
	must_open_ring(&rings[RING_BRANCHES], attr, pid, cpu, -1);
	/* IBS also counts the kernel, its own NMIs included, so it needs longer periods. */
	start_ibs(&rings[RING_OPS], attr, AMD_BRS_EXT_IBS_OP_CYCLES, 200003, pid, cpu);
	start_ibs(&rings[RING_FETCHES], attr, AMD_BRS_EXT_IBS_FETCHES, 170003, pid, cpu);
	for_each_ring(ring, recording)
		require(!event_enable(ring->fd), "enable an event");
}

void recording_close(struct recording *recording)
{
	for_each_ring(ring, recording)
		ring_close(ring);
}

static const struct workload *workload_at(uint64_t ip)
{
	for (const struct workload *each = workloads; each < workloads + NR_WORKLOADS; each++)
		if (ip >= each->entry && ip < each->end)
			return each;
	return NULL;
}

static void judge(struct recording *recording, int which, const struct sample *sample)
{
	struct evidence *evidence = &recording->evidence;
	bool own = (pid_t)sample->tid == recording->subject.tid;
	const struct workload *runs = own ? recording->subject.workload : &workloads[WORKLOAD_B];
	const struct workload *hit = workload_at(sample->ip);

	if (which == RING_BRANCHES)
		judge_sample(&recording->rings[which].attr, sample, runs,
			     own ? &evidence->own : &evidence->others);
	else if (!sample->ip || is_kernel_address(sample->ip) || (hit && hit != runs))
		evidence->false_tags++;
	else
		evidence->tags[which] += own;
}

void recording_collect(struct recording *recording)
{
	struct sample sample;

	for_each_ring(ring, recording) {
		/* No further than it is now: a short period fills it as fast as we judge. */
		uint64_t head = ring->page->data_head;

		while (ring->page->data_tail < head && ring_next(ring, &sample))
			judge(recording, ring - recording->rings, &sample);
		require(!ring->malformed, "no sample is malformed");
	}
}

static bool has_lie(const struct evidence *evidence)
{
	return evidence->own.bad || evidence->others.bad || evidence->false_tags;
}

static bool has_both_units(const struct evidence *evidence)
{
	return evidence->tags[RING_OPS] && evidence->tags[RING_FETCHES];
}

static bool verdict(struct recording *recording, bool good)
{
	struct evidence *evidence = &recording->evidence;

	if (!good) {
		note_findings(&evidence->own);
		note("%lu bad stacks of other tasks; %lu ops, %lu fetches, %lu false IBS samples",
		     evidence->others.bad, evidence->tags[RING_OPS], evidence->tags[RING_FETCHES],
		     evidence->false_tags);
		for_each_ring(ring, recording) {
			struct event_count count = {};

			event_read(ring->fd, &count);
			note("counted %lu in %lu of %lu ns, throttled %lu times", count.value,
			     count.running, count.enabled, ring->throttles);
		}
	}
	*evidence = (struct evidence) {};
	return good;
}

bool recording_has_no_lie(struct recording *recording)
{
	recording_collect(recording);
	return verdict(recording, !has_lie(&recording->evidence));
}

bool recording_is_whole(struct recording *recording)
{
	const struct evidence *evidence = &recording->evidence;

	recording_collect(recording);
	return verdict(recording, !has_lie(evidence) && has_both_units(evidence) &&
		       true_profile(&recording->rings[RING_BRANCHES].attr,
				    recording->subject.workload, &evidence->own));
}

bool recording_becomes_whole(struct recording *recording)
{
	const struct evidence *evidence = &recording->evidence;
	uint32_t wanted = wanted_edges(recording->subject.workload,
				       recording->rings[RING_BRANCHES].attr.branch_sample_type);

	for (int naps = 0; naps < 300; naps++) {
		if (evidence->own.seen == wanted && has_both_units(evidence))
			break;
		usleep(3000);
		recording_collect(recording);
	}
	return recording_is_whole(recording);
}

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
		attr.config1 = backend_is("lbrv2") ? AMD_BRS_EXT_KEEP_HISTORY : 0;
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

void kill_child(pid_t child)
{
	require(!kill(child, SIGKILL) && waitpid(child, NULL, 0) == child, "kill a child");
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
