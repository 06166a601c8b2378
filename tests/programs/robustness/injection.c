// SPDX-License-Identifier: GPL-2.0-only
/*
 * NMIs at seeded instructions of the module leave its records true.
 * Usage: injection FIRST_SEED LAST_SEED
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/activity.h"
#include "lib/machine.h"
#include "lib/model.h"
#include "lib/report.h"
#include "lib/task.h"

struct range {
	uint64_t from, to;
};

static struct {
	uint64_t address;
	char name[64];
} functions[2048];
static unsigned int nr_functions;

static void read_functions(void)
{
	FILE *symbols = popen("grep -F '[" PMU_NAME "]' /proc/kallsyms", "r");
	char type;

	while (nr_functions < ARRAY_SIZE(functions) &&
	       fscanf(symbols, "%lx %c %63s %*s", &functions[nr_functions].address, &type,
		      functions[nr_functions].name) == 3)
		nr_functions += type == 't' || type == 'T';
	require(!pclose(symbols), "list the module's functions");
}

static struct range whole_text(void)
{
	struct range range = { UINT64_MAX, 0 };

	for (unsigned int i = 0; i < nr_functions; i++) {
		if (functions[i].address < range.from)
			range.from = functions[i].address;
		if (functions[i].address > range.to)
			range.to = functions[i].address;
	}
	/* To the end of the page that holds the last function. */
	range.to = (range.to | 4095) + 1;
	return range;
}

static struct range function(const char *name)
{
	struct range range = { 0, whole_text().to };

	for (unsigned int i = 0; i < nr_functions; i++)
		if (!strcmp(functions[i].name, name))
			range.from = functions[i].address;
	require(range.from, "find %s in the module", name);
	for (unsigned int i = 0; i < nr_functions; i++)
		if (functions[i].address > range.from && functions[i].address < range.to)
			range.to = functions[i].address;
	return range;
}

/* A new period makes perf call stop and start; the rest, del and add. */
static void stop_and_start(struct recording *recording)
{
	for_each_ring(ring, recording) {
		struct event_count count;

		require(!ioctl(ring->fd, PERF_EVENT_IOC_PERIOD, &ring->attr.sample_period) &&
			!event_read(ring->fd, &count) && !event_disable(ring->fd) &&
			!event_enable(ring->fd), "stop and start an event");
	}
}

/* The events must also work afterwards: none may be left stopped or without its hardware. */
static bool survives(struct range range, uint64_t one_in, enum style style, int rounds)
{
	struct recording recording;
	bool good;

	SET(inject_from, range.from);
	SET(inject_to, range.to);
	SET(inject, one_in);
	record_busy_life(&recording, style, rounds, stop_and_start);
	SET(inject, 0);
	good = recording_has_no_lie(&recording);

	/* Long enough for a tick to end any throttling. */
	usleep(10000);
	run_for_evidence(recording.subject.workload);
	good &= recording_is_whole(&recording);
	SET(inject, one_in);
	recording_close(&recording);
	SET(inject, 0);
	return good;
}

static void check_function(const char *name)
{
	uint64_t before = TALLY(injected);
	bool good = survives(function(name), 2, STYLE_CPU, 3);

	check(good && TALLY(injected) > before, "NMIs at 1 in 2 instructions of %s", name);
}

static void check_seed(unsigned int seed)
{
	static const unsigned int densities[] = { 7, 29, 101 };
	const struct range kernel = { 1ULL << 63, UINT64_MAX };
	unsigned int one_in = densities[seed % ARRAY_SIZE(densities)];
	uint64_t before = TALLY(injected);
	bool good = true;

	SET(seed, seed);
	SET(skid, seed % 2 * 200);
	for (int style = 0; style < NR_STYLES; style++)
		good &= survives(whole_text(), one_in, style, 2);
	before = TALLY(injected) - before;
	check(good && before > 50, "seed %u: NMIs at 1 in %u instructions of the module (%lu)",
	      seed, one_in, before);

	before = TALLY(injected);
	good = survives(kernel, 100 * one_in, seed % NR_STYLES, 2);
	check(good && TALLY(injected) > before, "seed %u: NMIs in the kernel around it", seed);
}

int main(int argc, char **argv)
{
	static const char *const entries[] = {
		"abx_sampler_add", "abx_sampler_del", "abx_carrier_start", "abx_carrier_stop",
		"abx_ibs_add", "abx_ibs_del", "wrap_enable",
	};

	require(argc == 3, "name the first and the last seed");
	pin_to_cpu(0);
	load_module();
	read_functions();

	for (unsigned int i = 0; i < ARRAY_SIZE(entries); i++)
		check_function(entries[i]);
	check_function(backend_is("brs") ? "on_idle" : "on_switch");
	for (int seed = atoi(argv[1]); seed <= atoi(argv[2]); seed++)
		check_seed(seed);
	check(!TALLY(idle_held), "the CPU never slept with an NMI held");
	return 0;
}
