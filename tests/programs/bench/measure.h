/* SPDX-License-Identifier: GPL-2.0-only */
/* Costs, from the model's exact tallies. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <linux/perf_event.h>

struct cost {
	double insns;		/* in the kernel */
	double accesses;	/* to the PMU's registers */
	double samples;
	double idles;
};

/* An event and where to open it: on this task and its children, or on a whole CPU. */
struct watch {
	struct perf_event_attr attr;
	bool system_wide;
	int cpu;
};

/* The cheapest of a few runs of @load, under @watch unless that is NULL. */
struct cost run_cost(const struct watch *watch, void (*load)(void));

/* What @watch adds to @bare, for each of @times. */
struct cost added_cost(const struct watch *watch, void (*load)(void), struct cost bare,
		       double times);

/* What each sample adds to the same event with a period that never ends. */
struct cost sample_cost(const struct watch *watch, void (*load)(void));

#endif
