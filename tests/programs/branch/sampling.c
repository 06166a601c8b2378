// SPDX-License-Identifier: GPL-2.0-only
/* One task samples itself: true stacks, at the rate asked for, from any trigger. */
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

/* Fewer than perf allows in one tick, so that nothing is throttled. */
#define SAMPLES		300
#define DEPTH		16

static const struct workload *const workload = &workloads[WORKLOAD_A];

static void true_stacks(void)
{
	struct perf_event_attr attr = our_sampler(101, BRANCH_ANY_USER);
	struct findings findings = sample_laps(&attr, workload, LAPS_FOR(SAMPLES, 101));
	const char *who = getuid() ? "a normal user" : "root";

	check(true_profile(&attr, workload, &findings),
	      "%s gets real edges, in order, with no gap and no kernel address", who);
	check(findings.deepest == DEPTH && findings.edges >= findings.stacks * DEPTH * 0.97,
	      "%s gets full stacks", who);
}

/* How often @config occurs in a lap, by the cpu PMU. */
static double events_per_lap(uint64_t config, const struct workload *workload)
{
	struct perf_event_attr attr = counting_attr(PERF_TYPE_RAW, config);
	int fd = must_open(&attr, 0, -1, -1);
	uint64_t count;

	event_enable(fd);
	run_laps(workload, 1000);
	event_disable(fd);
	count = count_of(fd).value;
	close(fd);
	require(count, "count event %#lx", config);
	return count / 1000.0;
}

static void fixed_period(const char *trigger, uint64_t config, uint64_t period,
			 const struct workload *workload)
{
	struct perf_event_attr attr = branch_attr(our_type(), config, period, BRANCH_ANY_USER);
	unsigned long laps = SAMPLES * period / events_per_lap(config, workload);
	struct perf_event_attr plain = counting_attr(PERF_TYPE_RAW, config);
	int witness = must_open(&plain, 0, -1, -1);
	struct findings findings = {};
	uint64_t count, events, samples;
	struct ring ring;

	/* Each interrupt is a taken branch itself, so the events are counted in the same run. */
	must_open_ring(&ring, &attr, 0, -1, -1);
	event_enable(witness);
	event_enable(ring.fd);
	run_laps(workload, laps);
	event_disable(ring.fd);
	event_disable(witness);
	judge_ring(&ring, workload, &findings);
	count = count_of(ring.fd).value;
	events = count_of(witness).value;
	samples = findings.stacks;
	seek_rare_edges(&ring, workload, &findings);
	ring_close(&ring);
	close(witness);
	note("%lu events: %lu samples and a count of %lu", events, samples, count);
	check(true_profile(&attr, workload, &findings) && near(count, events, 2) &&
	      near(samples * period, events, 2),
	      "a period of %lu %s is honoured to 2%%, with true stacks", period, trigger);
}

static void smallest_period(void)
{
	struct perf_event_attr attr = our_sampler(DEPTH + 1, BRANCH_ANY_USER);
	struct findings findings = sample_laps(&attr, workload, LAPS_FOR(SAMPLES, DEPTH + 1));

	check(true_profile(&attr, workload, &findings), "a period of 17 gives true stacks");
}

/* A handler's return in the middle of a lap would be judged a gap. */
static void signals(void)
{
	/* incl count(%rip); ret; and the count. Far from the laps, as a library's code is. */
	static const char code[] = "\xff\x05\x02\0\0\0\xc3\xcc";
	struct perf_event_attr attr = our_sampler(DEPTH + 1, BRANCH_ANY_USER);
	char *handler = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct findings findings = {};
	struct ring ring;

	require(handler != MAP_FAILED, "map code");
	must_open_ring(&ring, &attr, 0, -1, -1);
	signal(SIGALRM, memcpy(handler, code, sizeof(code)));
	setitimer(ITIMER_REAL, &(struct itimerval) { { 0, 199 }, { 0, 199 } }, NULL);
	while (*(int *)(handler + 8) < 30)
		judge_laps(&ring, workload, LAPS_FOR(SAMPLES, DEPTH + 1), &findings);
	setitimer(ITIMER_REAL, &(struct itimerval) {}, NULL);
	ring_close(&ring);
	check(true_profile(&attr, workload, &findings),
	      "no stack bridges the way into or out of a signal handler");
}

static void period_change(void)
{
	struct perf_event_attr attr = our_sampler(1009, BRANCH_ANY_USER);
	struct findings before = {}, after = {};
	uint64_t period = 211;
	struct ring ring;

	must_open_ring(&ring, &attr, 0, -1, -1);
	judge_laps(&ring, workload, LAPS_FOR(10, 1009), &before);
	event_enable(ring.fd);
	require(!ioctl(ring.fd, PERF_EVENT_IOC_PERIOD, &period), "change the period");
	judge_laps(&ring, workload, LAPS_FOR(SAMPLES, period), &after);
	ring_close(&ring);
	check(true_profile(&attr, workload, &after) && near(after.stacks, SAMPLES, 2),
	      "a new period takes effect on a running event");
}

static void refresh(void)
{
	struct perf_event_attr attr = our_sampler(1009, BRANCH_ANY_USER);
	struct findings findings = {};
	struct ring ring;

	must_open_ring(&ring, &attr, 0, -1, -1);
	require(!ioctl(ring.fd, PERF_EVENT_IOC_REFRESH, 5), "allow five samples");
	run_laps(workload, LAPS_FOR(20, 1009));
	judge_ring(&ring, workload, &findings);
	ring_close(&ring);
	check(findings.stacks == 5 && !findings.bad, "PERF_EVENT_IOC_REFRESH limits the samples");
}

static void run_for_ms(int ms)
{
	struct timespec start, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do {
		run_laps(workload, 2000);
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	} while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec <
		 ms * 1000000L);
}

/*
 * A task's CPU time includes the softirqs that interrupt it, which on a debug kernel
 * can take milliseconds and give a user-only event nothing to sample. So the rate is
 * judged by the median interval, and a second counter shows that no stretch was missed.
 */
static void fixed_rate(const char *trigger, uint64_t config)
{
	struct perf_event_attr attr = branch_attr(our_type(), config, 0, BRANCH_ANY_USER);
	struct perf_event_attr plain = counting_attr(PERF_TYPE_RAW, config);
	const unsigned long hz = 10000, due_ns = 1000000000 / hz, settling = 100;
	unsigned long intervals = 0, too_short = 0, too_long = 0;
	int witness = must_open(&plain, 0, -1, -1);
	uint64_t previous = 0, sampled = 0, events;
	struct findings findings = {};
	struct sample sample;
	struct ring ring;

	attr.freq = 1;
	attr.sample_freq = hz;
	attr.sample_type |= PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD;
	must_open_ring(&ring, &attr, 0, -1, -1);
	event_enable(witness);
	event_enable(ring.fd);
	run_for_ms(32);
	event_disable(ring.fd);
	event_disable(witness);
	for (unsigned long nr = 0; ring_next(&ring, &sample); nr++) {
		judge_sample(&attr, &sample, workload, &findings);
		sampled += sample.period;
		if (nr >= settling) {
			intervals++;
			too_short += sample.time - previous < due_ns * 9 / 10;
			too_long += sample.time - previous > due_ns * 11 / 10;
		}
		previous = sample.time;
	}
	require(!ring.malformed && !ring.lost, "no sample is malformed or lost");
	events = count_of(witness).value;
	ring_close(&ring);
	close(witness);
	note("of %lu intervals %lu are short and %lu long; the periods make %lu of %lu events",
	     intervals, too_short, too_long, sampled, events);
	check(true_profile(&attr, workload, &findings) && near(sampled, events, 5) &&
	      too_short < intervals / 2 && too_long < intervals / 2,
	      "frequency mode on %s settles at the rate asked for, with true stacks", trigger);
}

int main(void)
{
	true_stacks();
	as_nobody(true_stacks);
	fixed_period("taken branches", EVENT_TAKEN_BRANCHES, 53, workload);
	fixed_period("taken branches", EVENT_TAKEN_BRANCHES, 2003, workload);
	fixed_period("taken branches among system calls", EVENT_TAKEN_BRANCHES, 101,
		     &workloads[WORKLOAD_SYSCALL]);
	fixed_period("cycles", EVENT_CYCLES, 1009, workload);
	fixed_period("instructions", EVENT_INSTRUCTIONS, 1009, workload);
	fixed_period("branches", EVENT_BRANCHES, 211, workload);
	smallest_period();
	signals();
	period_change();
	refresh();
	fixed_rate("cycles", EVENT_CYCLES);
	fixed_rate("taken branches", EVENT_TAKEN_BRANCHES);
	return 0;
}
