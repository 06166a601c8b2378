// SPDX-License-Identifier: GPL-2.0-only
/* Our PMU beside the kernel's own driver, in one guest. Prints rows of a table. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <amd_brs_ext/config.h>

#include "lib/filters.h"
#include "lib/machine.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"
#include "loads.h"
#include "measure.h"

#define PERIOD		2003
#define ACCESS_WEIGHT	200
#define IBS_PERIOD	0x4000
#define USUAL_FIELDS	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

enum { KERNEL, OURS, NR_DRIVERS };

enum { TIGHT_LOOP, LUA, SYSTEM_CALLS, MANY_THREADS, SQLITE, COMPILER, SERVER };

static const struct {
	const char *name;
	void (*run)(void);
} loads[] = {
	[TIGHT_LOOP] = { "tight loop", tight_loop },
	[LUA] = { "Lua", real_program },
	[SYSTEM_CALLS] = { "system calls", system_calls },
	[MANY_THREADS] = { "32 threads", many_threads },
	[SQLITE] = { "SQLite", database },
	[COMPILER] = { "cc1 (C++)", compiler },
	[SERVER] = { "threaded server", threaded_server },
};

static const char *backend;

/* Our events name the kernel's PMUs, and are adopted. */
static bool adopting;

/* How many times cheaper ours is, if an access costs as much as @weight instructions. */
static double ratio(const struct cost *costs, double weight)
{
	return (costs[KERNEL].insns + weight * costs[KERNEL].accesses) /
	       (costs[OURS].insns + weight * costs[OURS].accesses);
}

/* @goal is the least ratio, to the two decimals that are printed. */
static void print_row(const char *what, const char *how, const struct cost *costs, double goal)
{
	double weighted = ratio(costs, ACCESS_WEIGHT);

	printf("| %s %s | %s%s | %.0f / %.0f | %.0f / %.0f | %.2f | %.2f to %.2f | %s |\n", backend,
	       what, how, adopting ? ", adopted" : "", costs[KERNEL].insns, costs[KERNEL].accesses,
	       costs[OURS].insns, costs[OURS].accesses, weighted, ratio(costs, 50),
	       ratio(costs, 400), !goal ? "" : weighted + 0.005 >= goal ? "met" : "MISSED");
	fflush(stdout);
}

/* The kernel's driver is measured with none of our hooks in its way. */
static void choose_driver(int driver)
{
	static int last = OURS;

	if (driver == KERNEL && last == OURS) {
		unload_module();
		load_module();
	}
	last = driver;
	must_write(ADOPT_PARAMETER, driver == OURS && adopting ? "all" : "Y");
}

/* Call it just before the event is opened. */
static struct watch branch_watch(int driver, uint64_t filter, bool system_wide)
{
	struct watch watch = {
		.attr = branch_attr(driver == OURS && !adopting ? our_type() : PERF_TYPE_RAW,
				    EVENT_TAKEN_BRANCHES, PERIOD, filter),
		.system_wide = system_wide,
	};

	choose_driver(driver);
	watch.attr.sample_type |= USUAL_FIELDS;
	watch.attr.inherit = !system_wide;
	/* The handler's own branches count too, so leave them room. */
	if (filter & PERF_SAMPLE_BRANCH_KERNEL)
		watch.attr.sample_period = 2 * PERIOD + 1;
	return watch;
}

static void compare_samples(const char *what, int load, uint64_t filter, bool system_wide,
			    double goal)
{
	struct cost costs[NR_DRIVERS];
	char how[80];

	for (int driver = 0; driver < NR_DRIVERS; driver++) {
		struct watch watch = branch_watch(driver, filter, system_wide);

		costs[driver] = sample_cost(&watch, loads[load].run);
	}
	snprintf(how, sizeof(how), "%s, %s, %s", loads[load].name,
		 system_wide ? "system-wide" : "per task",
		 filter & PERF_SAMPLE_BRANCH_KERNEL ? "with kernel" : "user only");
	print_row(what, how, costs, goal);
}

static void compare_any(double goal)
{
	for (unsigned int load = 0; load < ARRAY_SIZE(loads); load++) {
		compare_samples("sample", load, BRANCH_ANY_USER, false, goal);
		compare_samples("sample", load, BRANCH_ANY_BOTH, true, goal);
	}
	adopting = true;
	for (unsigned int load = SQLITE; load < ARRAY_SIZE(loads); load++)
		compare_samples("sample", load, BRANCH_ANY_USER, false, goal);
	adopting = false;
}

/* Plain "any" has rows of its own, so here it is typed. */
static void compare_filters(double goal)
{
	for (const struct named_filter *filter = type_filters; filter->name; filter++) {
		bool any = filter->bits == PERF_SAMPLE_BRANCH_ANY;
		uint64_t bits = filter->bits | (any ? PERF_SAMPLE_BRANCH_TYPE_SAVE : 0);
		char what[32];

		snprintf(what, sizeof(what), "sample, %s", any ? "save_type" : filter->name);
		compare_samples(what, LUA, bits | PERF_SAMPLE_BRANCH_USER, false, goal);
	}
}

static void compare_switches(const char *how, void (*load)(void), struct cost bare,
			     uint64_t filter, bool system_wide, double goal)
{
	struct cost costs[NR_DRIVERS];

	for (int driver = 0; driver < NR_DRIVERS; driver++) {
		struct watch watch = branch_watch(driver, filter, system_wide);

		costs[driver] = added_cost(&watch, load, bare, SWITCHES);
	}
	print_row(load == switch_to_bystander ? "out and back" : "switch", how, costs, goal);
}

/* What perf spends on any event at all, whatever its driver. */
static void print_floor(const char *what, void (*load)(void), struct cost bare)
{
	struct watch dummy = { .attr = counting_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY) };
	double insns;

	dummy.attr.inherit = 1;
	dummy.attr.sample_type = USUAL_FIELDS;
	insns = added_cost(&dummy, load, bare, SWITCHES).insns;
	printf("| %s %s | perf's own share: a dummy event | %.0f / 0 | %.0f / 0 | | | |\n", backend,
	       what, insns, insns);
}

/* Run first: perf's own hooks linger for a second after the last event. */
static void compare_all_switches(double between, double system_wide, double out)
{
	struct cost threads = run_cost(NULL, switch_between_threads);
	struct cost bystander = run_cost(NULL, switch_to_bystander);

	compare_switches("watched threads, user only", switch_between_threads, threads,
			 BRANCH_ANY_USER, false, between);
	print_floor("switch", switch_between_threads, threads);
	compare_switches("system-wide, with kernel", switch_between_threads, threads,
			 BRANCH_ANY_BOTH, true, system_wide);
	compare_switches("user only", switch_to_bystander, bystander, BRANCH_ANY_USER, false, out);
	adopting = true;
	compare_switches("watched threads, user only", switch_between_threads, threads,
			 BRANCH_ANY_USER, false, between);
	compare_switches("with kernel", switch_to_bystander, bystander, BRANCH_ANY_BOTH, false,
			 out);
	adopting = false;
}

static void compare_idle(double goal)
{
	struct cost costs[NR_DRIVERS], bare;
	struct watch watch = { .attr = counting_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY),
			       .system_wide = true, .cpu = 1 };

	bare = run_cost(&watch, rouse_idle_cpu);
	for (int driver = 0; driver < NR_DRIVERS; driver++) {
		watch.attr = branch_watch(driver, BRANCH_ANY_USER, true).attr;
		costs[driver] = added_cost(&watch, rouse_idle_cpu, bare, bare.idles);
	}
	print_row("idle entry and exit", "acpi_idle", costs, goal);
}

static void compare_ibs(const char *how, bool fetch, uint64_t fields, double goal)
{
	int source = fetch ? AMD_BRS_EXT_IBS_FETCHES : AMD_BRS_EXT_IBS_OP_CYCLES;
	const char *unit = fetch ? "ibs_fetch" : "ibs_op";
	struct cost costs[NR_DRIVERS];

	for (int driver = 0; driver < NR_DRIVERS; driver++) {
		struct watch watch = { .system_wide = true };

		watch.attr = (struct perf_event_attr) {
			.type = pmu_type(driver == OURS ? PMU_NAME : unit),
			.size = sizeof(watch.attr),
			.sample_period = fetch ? IBS_PERIOD / 4 : IBS_PERIOD,
			.sample_type = USUAL_FIELDS | fields,
			.disabled = 1,
		};
		if (driver == OURS)
			watch.attr.config1 = source;
		choose_driver(driver);
		costs[driver] = sample_cost(&watch, real_program);
	}
	print_row(fetch ? "fetch sample" : "op sample", how, costs, goal);
}

static struct watch opened;

static void open_and_close(void)
{
	int fd = event_open(&opened.attr, 0, -1, -1);

	require(fd >= 0, "the event opens");
	close(fd);
}

/* The first event attaches the hooks; perf record opens one more for each CPU and thread. */
static void compare_opens(void)
{
	struct cost first[NR_DRIVERS], further[NR_DRIVERS];
	struct perf_event_attr dummy = counting_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	int keeps_perf_hooked = event_open(&dummy, 0, -1, -1);

	for (int driver = 0; driver < NR_DRIVERS; driver++) {
		int fd;

		opened = branch_watch(driver, BRANCH_ANY_USER, false);
		first[driver] = run_cost(NULL, open_and_close);
		fd = event_open(&opened.attr, 0, -1, -1);
		further[driver] = run_cost(NULL, open_and_close);
		close(fd);
	}
	close(keeps_perf_hooked);
	print_row("open and close", "the only event, repeated", first, 0.8);
	print_row("open and close", "a further event", further, 0.8);
}

/* Here the first column is lbr_recorder. */
static void compare_flight_recorder(void)
{
	struct cost costs[NR_DRIVERS], bare;

	/* Our hooks and perf's own linger for a second after the last event. */
	sleep(3);
	bare = run_cost(NULL, switch_between_threads);
	for (int driver = 0; driver < NR_DRIVERS; driver++) {
		struct watch watch = { .attr = counting_attr(our_type(), 0), .system_wide = true };

		watch.attr.config1 =
			driver == OURS ? AMD_BRS_EXT_FATAL_SIGNALS : AMD_BRS_EXT_RECORDER;
		costs[driver] = added_cost(&watch, switch_between_threads, bare, SWITCHES);
	}
	print_row("switch", "fatal_signals beside lbr_recorder", costs, 1);
}

static void bench_lbr(void)
{
	compare_all_switches(4, 10, 2);
	compare_any(1.7);
	compare_filters(1);
	compare_opens();
	compare_flight_recorder();
}

static void bench_brs(void)
{
	compare_all_switches(1, 1, 1);
	compare_any(1);
	compare_idle(1);
	compare_opens();
}

static void bench_ibs(void)
{
	double goal = 0.97;

	compare_ibs("IP", false, 0, goal);
	compare_ibs("address, source, weight", false,
		    PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT, goal);
	compare_ibs("raw", false, PERF_SAMPLE_RAW, goal);
	compare_ibs("call chain", false, PERF_SAMPLE_CALLCHAIN, goal);
	compare_ibs("IP", true, 0, goal);
}

/* The first column is the kernel alone. */
static void bench_unused(void)
{
	struct cost costs[NR_DRIVERS];

	for (int driver = 0; driver < NR_DRIVERS; driver++) {
		require(!system(driver == OURS ? "modprobe " PMU_NAME : "modprobe -r " PMU_NAME),
			"modprobe works");
		costs[driver] = run_cost(NULL, switch_to_bystander);
		costs[driver].insns /= SWITCHES;
	}
	print_row("with no event open", "all of a trip between two tasks", costs, 1);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} parts[] = {
		{ "Loaded", bench_unused }, { "LBRv2", bench_lbr }, { "BRS", bench_brs },
		{ "IBS", bench_ibs },
	};

	pin_to_cpu(0);
	start_bystander();
	for (unsigned int i = 0; i < ARRAY_SIZE(parts); i++) {
		if (argc == 2 && !strcmp(argv[1], parts[i].name)) {
			backend = parts[i].name;
			parts[i].run();
			return 0;
		}
	}
	errx(2, "usage: bench Loaded|LBRv2|BRS|IBS");
}
