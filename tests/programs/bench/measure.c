// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>
#include <unistd.h>

#include "lib/event.h"
#include "lib/model.h"
#include "lib/report.h"
#include "measure.h"

#define RUNS		3
#define RING_BYTES	((1 + 64) * 4096)
#define ENDLESS		0x7000000

/* CPU 0 does all the work, except where the idle CPU 1 is watched. */
static struct cost totals(int cpu)
{
	return (struct cost) {
		.accesses = msr_read(cpu, MODEL_MSR_CPU_TALLY + MODEL_TALLY_accesses),
		.nmis = msr_read(cpu, MODEL_MSR_CPU_TALLY + MODEL_TALLY_nmis),
		.idles = msr_read(cpu, MODEL_MSR_CPU_TALLY + MODEL_TALLY_idle),
		.insns = msr_read(cpu, MODEL_MSR_CPU_TALLY + MODEL_TALLY_kernel_insns),
	};
}

static struct cost difference(struct cost more, struct cost less, double times)
{
	return (struct cost) {
		.insns = (more.insns - less.insns) / times,
		.accesses = (more.accesses - less.accesses) / times,
		.nmis = (more.nmis - less.nmis) / times,
		.idles = (more.idles - less.idles) / times,
	};
}

struct cost run_cost(const struct watch *watch, void (*load)(void))
{
	int fd = -1, cpu = watch ? watch->cpu : 0;
	struct cost least = {};
	void *ring = NULL;

	/* A ring that is mapped read-only is overwritten, so nobody has to drain it. */
	if (watch) {
		fd = event_open(&watch->attr, watch->system_wide ? -1 : 0, cpu, -1);
		require(fd >= 0, "the event opens");
		ring = mmap(NULL, RING_BYTES, PROT_READ, MAP_SHARED, fd, 0);
		require(ring != MAP_FAILED && !event_enable(fd), "the event starts");
	}
	for (int run = 0; run < RUNS; run++) {
		struct cost before = totals(cpu), cost;

		load();
		cost = difference(totals(cpu), before, 1);
		if (!run || cost.insns < least.insns)
			least = cost;
	}
	if (watch) {
		munmap(ring, RING_BYTES);
		close(fd);
	}
	return least;
}

struct cost added_cost(const struct watch *watch, void (*load)(void), struct cost bare,
		       double times)
{
	struct watch silent = *watch;

	silent.attr.sample_period = ENDLESS;
	return difference(run_cost(&silent, load), bare, times);
}

struct cost sample_cost(const struct watch *watch, void (*load)(void))
{
	struct cost without = added_cost(watch, load, (struct cost) {}, 1);
	struct cost with = run_cost(watch, load);

	require(with.nmis - without.nmis >= 100, "there are enough samples");
	return difference(with, without, with.nmis - without.nmis);
}
