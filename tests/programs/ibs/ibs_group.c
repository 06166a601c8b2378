// SPDX-License-Identifier: GPL-2.0-only
/*
 * Newer kernels throttle a whole group from the NMI of one member. An IBS member can
 * raise that NMI while BRS samplers take turns, which moves the group's counters.
 */
#include <sys/ioctl.h>
#include <time.h>

#include "lib/ibs.h"
#include "lib/machine.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define TICKS		300

static void work_for_a_tick(void)
{
	struct timespec began, now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &began);
	do {
		run_laps(&workloads[WORKLOAD_A], 10);
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	} while (now.tv_nsec == began.tv_nsec);
}

int main(void)
{
	struct perf_event_attr counting = counting_attr(PERF_TYPE_RAW, EVENT_TAKEN_BRANCHES);
	struct perf_event_attr ibs = ibs_attr(&ibs_kinds[OP_CYCLES], 0x4000);
	unsigned long samples[3] = {};
	struct ring rings[3];
	int leader;

	pin_to_cpu(0);
	set_max_sample_rate(4000);
	for (int i = 0; i < 2; i++) {
		struct perf_event_attr attr = our_sampler(211 + 12 * i, BRANCH_ANY_USER);

		ring_start(&rings[i], &attr, -1, 0);
	}
	leader = must_open(&counting, 0, -1, -1);
	ibs.disabled = 0;
	ibs.exclude_kernel = 0;
	must_open_ring(&rings[2], &ibs, 0, -1, leader);
	event_enable(leader);

	for (int tick = 0; tick < TICKS; tick++) {
		/* The moment of the throttle sweeps over the samplers' turns. */
		uint64_t period = 0x1000 + 0x20 * tick;

		require(!ioctl(rings[2].fd, PERF_EVENT_IOC_PERIOD, &period), "set the period");
		work_for_a_tick();
		for (int i = 0; i < 3; i++)
			samples[i] += ring_count_samples(&rings[i]);
	}
	check(samples[0] > TICKS && samples[1] > TICKS && rings[0].throttles && rings[1].throttles,
	      "two branch samplers run up to their throttle (%lu and %lu samples)", samples[0],
	      samples[1]);
	check(samples[2] > TICKS && count_of(leader).value,
	      "beside them a group counts, and its IBS member has %lu samples", samples[2]);
	set_max_sample_rate(100000);
	return 0;
}
