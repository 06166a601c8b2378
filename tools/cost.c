// SPDX-License-Identifier: GPL-2.0-only
/* A cost is the time of a run with an event, less that of a run without. */
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include <amd_brs_ext/config.h>

#include "cost.h"
#include "trial.h"

#define RUNS		7	/* Noise only ever adds time, so the quickest counts. */
#define PERIOD		20011	/* taken branches */
#define IBS_PERIOD	0x10000
#define LAPS		(100 * PERIOD / LAP_EDGES)
#define TURNS		1000
#define ENDLESS		0x7000000

enum { KERNEL, OURS, NR_DRIVERS };

struct run {
	double nanoseconds;
	unsigned long samples;
};

static void run_loop(void)
{
	run_laps(ours, LAPS);
}

static void run_switches(void)
{
	alternate(TURNS);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC_RAW, &time);
	return 1e9 * time.tv_sec + time.tv_nsec;
}

/* @ring is NULL for the run without an event. */
static struct run quickest(void (*load)(void), struct ring *ring)
{
	struct run best = { .nanoseconds = INFINITY };
	struct sample sample;

	for (int i = 0; i < RUNS; i++) {
		double began = now();
		struct run run = {};

		load();
		run.nanoseconds = now() - began;
		while (ring && ring_next(ring, &sample))
			run.samples++;
		if (run.nanoseconds < best.nanoseconds)
			best = run;
	}
	return best;
}

/* Return: the run with that event. Its time is NAN if the event was refused or had to wait. */
static struct run with_event(const struct perf_event_attr *attr, pid_t pid, void (*load)(void))
{
	struct event_count count;
	struct ring ring;
	struct run run;

	if (ring_open(&ring, attr, pid, sched_getcpu(), -1, TRIAL_RING_PAGES))
		return (struct run) { .nanoseconds = NAN };
	require(!event_enable(ring.fd), "begin sampling");
	run = quickest(load, &ring);
	if (event_read(ring.fd, &count) || count.running < count.enabled * 0.9)
		run.nanoseconds = NAN;
	ring_close(&ring);
	return run;
}

static double sample_cost(const struct perf_event_attr *attr, pid_t pid)
{
	struct run with = with_event(attr, pid, run_loop), without = quickest(run_loop, NULL);

	return with.samples ? (with.nanoseconds - without.nanoseconds) / with.samples : NAN;
}

static void print_cell(double value, int decimals, const char *unit)
{
	if (isnan(value))
		printf(" %12s", "-");
	else
		printf(" %9.*f %-2s", decimals, value > 0 ? value : 0, unit);
}

static void print_row(const char *what, const double *costs, double factor, int decimals,
		      const char *unit)
{
	printf("%-38s", what);
	for (int driver = 0; driver < NR_DRIVERS; driver++)
		print_cell(costs[driver] * factor, decimals, unit);
	putchar('\n');
}

/* Print the cost of one @what, and the share of a CPU that each of two rates takes. */
static void print_cost(const char *what, const double *costs, int low_rate, int high_rate)
{
	const int rates[] = { low_rate, high_rate };
	char text[64];

	print_row(what, costs, 1, 0, "ns");
	for (int i = 0; i < 2; i++) {
		snprintf(text, sizeof(text), "  overhead at %d a second", rates[i]);
		print_row(text, costs, rates[i] * 100 / 1e9, 3, "%");
	}
}

/* Return: whether the module could be timed. */
static bool time_branches(const struct machine *m)
{
	bool reaches_kernel = m->kernel.branches && m->module.adopt != ADOPT_ALL;
	double samples[NR_DRIVERS] = { NAN, NAN }, switches[NR_DRIVERS] = { NAN, NAN };

	for (int driver = reaches_kernel ? KERNEL : OURS; driver < NR_DRIVERS; driver++) {
		struct perf_event_attr attr =
			branch_attr(driver == OURS ? m->module.type : PERF_TYPE_RAW,
				    EVENT_TAKEN_BRANCHES, PERIOD, BRANCH_ANY_USER);
		double bare;

		samples[driver] = sample_cost(&attr, 0);
		attr.sample_period = ENDLESS;
		attr.inherit = 1;
		bare = quickest(run_switches, NULL).nanoseconds;
		switches[driver] = (with_event(&attr, 0, run_switches).nanoseconds - bare) /
				   (2 * TURNS);
	}
	print_cost("A branch sample", samples, 99, 4000);
	print_cost("A switch between watched tasks", switches, 1000, 100000);
	return !isnan(samples[OURS] + switches[OURS]);
}

/* Only a request for a whole CPU, in both modes, is sure to stay with the kernel's driver. */
static bool time_ibs(const struct machine *m)
{
	struct perf_event_attr attr = counting_attr(pmu_type("ibs_op"), 0);
	bool whole_cpu = m->reach == REACH_ALL_CPUS;
	double samples[NR_DRIVERS] = { NAN, NAN };

	attr.sample_period = IBS_PERIOD;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID;
	attr.exclude_kernel = !whole_cpu;
	attr.exclude_hv = 0;
	if (whole_cpu)
		samples[KERNEL] = sample_cost(&attr, -1);
	attr.type = m->module.type;
	attr.config1 = AMD_BRS_EXT_IBS_OP_CYCLES;
	samples[OURS] = sample_cost(&attr, whole_cpu ? -1 : 0);
	print_cost("An IBS sample", samples, 99, 4000);
	return !isnan(samples[OURS]);
}

/* The module times them on this CPU while its file is read. */
static bool time_accesses(void)
{
	FILE *file = fopen(PMUS MODULE "/access_ns", "r");
	bool timed = false;
	char name[32];
	int each;

	if (!file)
		return false;
	while (fscanf(file, "%31s %d", name, &each) == 2) {
		printf("Register access, %-21s %9d ns\n", name, each);
		timed = true;
	}
	fclose(file);
	return timed;
}

enum exit_status cost(const struct machine *m)
{
	const char *next = step_before_trials(m);
	bool whole = true;

	line("Version:", PACKAGE " " VERSION);
	identify(m);
	if (next) {
		line("Next:", "%s", next);
		return EXIT_STEP_NEEDED;
	}

	require(move_to_cpu(sched_getcpu()), "stay on one CPU");
	printf("\n%-38s %12s %12s\n", "", "Kernel", "Module");
	if (m->module.depth)
		whole &= time_branches(m);
	if (m->module.ibs)
		whole &= time_ibs(m);
	putchar('\n');
	whole &= time_accesses();

	if (m->module.depth && m->kernel.branches && m->module.adopt == ADOPT_ALL)
		line("Note:", "under adopt=all no such request reaches the kernel's branch driver");
	if (whole)
		return EXIT_OK;
	line("Next:", "sudo " PACKAGE " cost  # with no other profiler running");
	return EXIT_STEP_NEEDED;
}
