// SPDX-License-Identifier: GPL-2.0-only
#include "lib/model.h"
#include "lib/report.h"
#include "lib/ring.h"
#include "measure.h"

#define RUNS		3
#define RING_PAGES	1024
#define ENDLESS		0x7000000

/* CPU 0 does all the work, except where the idle CPU 1 is watched. */
static struct cost totals(int cpu)
{
	return (struct cost) {
		.accesses = msr_read(cpu, MODEL_MSR_CPU_TALLY + MODEL_TALLY_accesses),
		.idles = msr_read(cpu, MODEL_MSR_CPU_TALLY + MODEL_TALLY_idle),
		.insns = msr_read(cpu, MODEL_MSR_CPU_TALLY + MODEL_TALLY_kernel_insns),
	};
}

static struct cost difference(struct cost more, struct cost less, double times)
{
	return (struct cost) {
		.insns = (more.insns - less.insns) / times,
		.accesses = (more.accesses - less.accesses) / times,
		.idles = (more.idles - less.idles) / times,
	};
}

struct cost run_cost(const struct watch *watch, void (*load)(void))
{
	int cpu = watch ? watch->cpu : 0;
	struct cost least = {};
	struct sample sample;
	struct ring ring;

	/* Half of the ring holds a whole run, so that nobody is woken to drain it. */
	if (watch)
		require(!ring_open(&ring, &watch->attr, watch->system_wide ? -1 : 0, cpu, -1,
				   RING_PAGES) && !event_enable(ring.fd), "the event starts");
	for (int run = 0; run < RUNS; run++) {
		struct cost before = totals(cpu), cost;

		load();
		cost = difference(totals(cpu), before, 1);
		if (watch) {
			event_disable(ring.fd);
			while (ring_next(&ring, &sample))
				cost.samples++;
			event_enable(ring.fd);
		}
		if (!run || cost.insns < least.insns)
			least = cost;
	}
	if (watch) {
		require(!ring.lost && !ring.throttles, "no sample is lost");
		ring_close(&ring);
	}
	return least;
}

struct cost added_cost(const struct watch *watch, void (*load)(void), struct cost bare,
		       double times)
{
	struct watch silent = *watch;

	if (silent.attr.sample_period)
		silent.attr.sample_period = ENDLESS;
	return difference(run_cost(&silent, load), bare, times);
}

struct cost sample_cost(const struct watch *watch, void (*load)(void))
{
	struct cost without = added_cost(watch, load, (struct cost) {}, 1);
	struct cost with = run_cost(watch, load);

	require(with.samples >= 100, "there are enough samples");
	return difference(with, without, with.samples);
}
