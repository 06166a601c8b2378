// SPDX-License-Identifier: GPL-2.0-only
/* LBR freezes on a PMI only while kernel branches are recorded, and is always thawed. */
#include <unistd.h>

#include "lib/model.h"
#include "lib/registers.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define FREEZE_LBR_ON_PMI	(1 << 11)
#define FREEZE_COUNTERS_ON_PMI	(1 << 12)

#define PERIOD			2003

static const struct workload *const workload = &workloads[WORKLOAD_A];

static uint64_t freeze_bits(void)
{
	return msr_read(0, DEBUG_CTL) & (FREEZE_LBR_ON_PMI | FREEZE_COUNTERS_ON_PMI);
}

static int start(uint64_t filter)
{
	struct perf_event_attr attr = our_sampler(1ULL << 40, filter);
	int fd = must_open(&attr, 0, -1, -1);

	event_enable(fd);
	return fd;
}

static void enable_bit(void)
{
	uint64_t before = freeze_bits();
	int user = start(BRANCH_ANY_USER), kernel;

	check(freeze_bits() == before, "a user-only sampler does not ask for freezing");
	kernel = start(BRANCH_ANY_BOTH);
	if (cpu_can_freeze())
		check(freeze_bits() == FREEZE_LBR_ON_PMI, "one that records the kernel does");
	else
		check(!freeze_bits(), "nor does any other, on a CPU that cannot freeze");
	close(kernel);
	check(freeze_bits() == before, "freezing is off once that one has gone");
	close(user);
}

/* Samples of ticks and softirqs rightly show no lap, and can be half of all on a debug kernel. */
static void own_interrupts(void)
{
	struct perf_event_attr attr = our_sampler(PERIOD, BRANCH_ANY_BOTH);
	struct findings user = {}, kernel = {};
	struct sample sample;
	struct ring ring;
	bool all_true;

	ring_start(&ring, &attr, 0, -1);
	run_laps_unevenly(workload, LAPS_FOR(100, PERIOD));
	event_disable(ring.fd);
	while (ring_next(&ring, &sample))
		judge_sample(&attr, &sample, workload, (int64_t)sample.ip < 0 ? &kernel : &user);
	all_true = !user.bad && !kernel.bad && !ring.malformed && !ring.lost;
	ring_close(&ring);
	note_findings(&user);
	if (cpu_can_freeze())
		check(all_true && user.stacks >= 100 && true_profile(&attr, workload, &user) &&
		      user.edges > user.stacks * 14,
		      "stacks end at the overflow, not in the NMI handler, and move on afterwards");
	else
		check(all_true && user.stacks >= 100, "unfrozen stacks are still true");
}

/* A stack that another event's PMI left frozen would still show copy B. */
static void foreign_interrupts(void)
{
	struct perf_event_attr attr = our_sampler(50 * PERIOD, BRANCH_ANY_BOTH);
	struct perf_event_attr plain = counting_attr(PERF_TYPE_RAW, EVENT_TAKEN_BRANCHES);
	uint64_t freezes = TALLY(lbr_freezes);
	struct findings findings = {};
	struct ring ring;
	int neighbour;

	plain.sample_period = PERIOD;
	neighbour = must_open(&plain, 0, -1, -1);
	ring_start(&ring, &attr, 0, -1);
	event_enable(neighbour);
	run_laps(&workloads[WORKLOAD_B], LAPS_FOR(6, PERIOD));
	freezes = TALLY(lbr_freezes) - freezes;
	judge_laps(&ring, workload, LAPS_FOR(3, 50 * PERIOD), &findings);
	note("%lu freezes before our first sample", freezes);
	check(freezes >= 5 && findings.edges && !findings.bad,
	      "LBR is thawed after the PMI of another event");
	close(neighbour);
	ring_close(&ring);
}

int main(void)
{
	pin_to_cpu(0);
	enable_bit();
	own_interrupts();
	if (cpu_can_freeze())
		foreign_interrupts();
	return 0;
}
