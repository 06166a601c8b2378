// SPDX-License-Identifier: GPL-2.0-only
/* Counting through our PMU, and how it shares the counters with the cpu PMU. */
#include <unistd.h>

#include "lib/machine.h"
#include "lib/partner.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/tally.h"
#include "lib/task.h"

#define LAPS		1000
#define PERIOD		211

static const struct workload *const workload = &workloads[WORKLOAD_A];

/* In one group, both count exactly the same stretch of the program. */
static void compare_with_cpu_pmu(uint64_t config, bool in_kernel)
{
	struct perf_event_attr attr = counting_attr(PERF_TYPE_RAW, config);
	uint64_t expected, counted;
	int theirs, ours;

	attr.exclude_kernel = !in_kernel;
	attr.exclude_user = in_kernel;
	theirs = must_open(&attr, 0, -1, -1);
	attr.type = our_type();
	attr.disabled = 0;
	ours = must_open(&attr, 0, -1, theirs);
	event_enable(theirs);
	run_laps(&workloads[WORKLOAD_SYSCALL], LAPS);
	event_disable(theirs);
	expected = count_of(theirs).value;
	counted = count_of(ours).value;
	note("%lu on the cpu PMU, %lu on ours", expected, counted);
	/* The kernel starts and stops the members one by one, and counts itself doing so. */
	check(expected && (in_kernel ? near(counted, expected, 1) : counted == expected),
	      "event %#lx counts what the cpu PMU counts in %s mode", config,
	      in_kernel ? "kernel" : "user");
	close(ours);
	close(theirs);
}

static void count_known_branches(void)
{
	struct perf_event_attr attr = counting_attr(our_type(), EVENT_TAKEN_BRANCHES);
	int fd = must_open(&attr, 0, -1, -1);

	event_enable(fd);
	run_laps(workload, LAPS);
	event_disable(fd);
	check(near(count_of(fd).value, LAPS * LAP_EDGES, 0.2),
	      "a normal user counts the taken branches that the workload is known to have");
	close(fd);
}

static void tallies_match_the_samples(void)
{
	struct perf_event_attr attr = our_sampler(PERIOD, BRANCH_ANY_USER);
	struct tally samples = tally_start(AMD_BRS_EXT_SAMPLES);
	struct tally empty = tally_start(AMD_BRS_EXT_EMPTY_SAMPLES);
	struct tally records = tally_start(AMD_BRS_EXT_RECORDS);
	struct tally dropped = tally_start(AMD_BRS_EXT_DROPPED_RECORDS);
	uint64_t nr_samples = 0, nr_empty = 0, nr_records = 0;
	struct sample sample;
	struct ring ring;

	/* Both back ends capture records with a kernel end here, which must be dropped. */
	ring_start(&ring, &attr, 0, -1);
	run_laps(&workloads[WORKLOAD_SYSCALL], LAPS);
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		nr_samples++;
		nr_empty += !sample.nr_branches;
		nr_records += sample.nr_branches;
	}
	ring_close(&ring);
	note("%lu samples, %lu empty, %lu records", nr_samples, nr_empty, nr_records);
	check(tally_stop(&samples) == nr_samples && nr_samples, "the tally of samples is exact");
	check(tally_stop(&empty) == nr_empty, "the tally of empty samples is exact");
	check(tally_stop(&records) == nr_records && nr_records, "the tally of records is exact");
	check(tally_stop(&dropped) > 0, "dropped records are tallied");
}

/* Pin up to @limit counters of CPU 0. Returns how many the PMU had room for. */
static int take_counters(int *fds, int limit)
{
	struct perf_event_attr attr = counting_attr(PERF_TYPE_RAW, EVENT_INSTRUCTIONS);
	struct event_count count;
	int taken;

	attr.pinned = 1;
	attr.disabled = 0;
	for (taken = 0; taken < limit; taken++) {
		fds[taken] = must_open(&attr, -1, 0, -1);
		if (event_read(fds[taken], &count)) {
			close(fds[taken]);
			break;
		}
	}
	return taken;
}

static void release_counters(int *fds, int taken)
{
	while (taken--)
		close(fds[taken]);
}

static void sleeper_holds_no_counter(void)
{
	struct perf_event_attr attr = our_sampler(PERIOD, BRANCH_ANY_USER);
	int fds[FREE_COUNTERS + 1], taken, sampler;
	struct partner partner;

	partner_start(&partner, PARTNER_PROCESS);
	sampler = must_open(&attr, partner.tid, -1, -1);
	event_enable(sampler);
	partner_turn(&partner, LAPS);
	usleep(1000);
	taken = take_counters(fds, FREE_COUNTERS + 1);
	check(count_of(sampler).value && taken == FREE_COUNTERS,
	      "while a sampled task sleeps, all counters but the watchdog's are free");
	release_counters(fds, taken);
	close(sampler);
	partner_stop(&partner);
}

static void sampler_needs_one_counter(void)
{
	struct perf_event_attr attr = our_sampler(PERIOD, BRANCH_ANY_USER);
	int fds[FREE_COUNTERS], taken = take_counters(fds, FREE_COUNTERS);
	struct findings findings = {};
	struct event_count count;
	struct ring ring;

	must_open_ring(&ring, &attr, 0, -1, -1);
	judge_laps(&ring, workload, LAPS, &findings);
	count = count_of(ring.fd);
	check(!findings.stacks && count.enabled && !count.running,
	      "a sampler that finds every counter taken shows it in its running time");

	close(fds[--taken]);
	judge_laps(&ring, workload, LAPS, &findings);
	check(true_profile(&attr, workload, &findings), "the last free counter is enough to sample");
	ring_close(&ring);

	for (int i = 0; i < taken; i++) {
		count = count_of(fds[i]);
		check(count.value && count.running == count.enabled,
		      "pinned neighbour %d kept its counter all the while", i);
	}
	release_counters(fds, taken);
}

int main(void)
{
	static const uint64_t configs[] = {
		EVENT_TAKEN_BRANCHES, EVENT_CYCLES, EVENT_INSTRUCTIONS, EVENT_BRANCHES,
		0xc8,		/* near returns, which have no name of ours */
		0x1000000d0,	/* fused pairs, with event bits above the low byte */
	};

	pin_to_cpu(0);
	for (size_t i = 0; i < ARRAY_SIZE(configs); i++)
		compare_with_cpu_pmu(configs[i], false);
	compare_with_cpu_pmu(EVENT_INSTRUCTIONS, true);
	as_nobody(count_known_branches);
	tallies_match_the_samples();
	sleeper_holds_no_counter();
	sampler_needs_one_counter();
	return 0;
}
