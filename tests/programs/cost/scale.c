// SPDX-License-Identifier: GPL-2.0-only
/*
 * Print what loading the module and opening events cost, as lines of "NAME N": bytes
 * of slab memory, and instructions that the kernel runs on all CPUs together.
 */
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/ibs.h"
#include "lib/machine.h"
#include "lib/model.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define MAX_EVENTS	1000
#define MAX_CACHES	1000
#define MAX_FILES	4096
#define PERIOD		0x100000
#define GRACE_US	150000
#define REPEATS		3
#define MAX_TRIES	10

/* Kept open, since opening them would change what they measure. */
static FILE *slabinfo;
static int shrinkers[MAX_CACHES], nr_caches;

static void open_slab_files(void)
{
	glob_t paths;

	slabinfo = fopen("/proc/slabinfo", "r");
	require(slabinfo && !glob("/sys/kernel/slab/*/shrink", 0, NULL, &paths) &&
		paths.gl_pathc <= MAX_CACHES, "list the slab caches");
	for (; nr_caches < (int)paths.gl_pathc; nr_caches++)
		shrinkers[nr_caches] = open(paths.gl_pathv[nr_caches], O_WRONLY | O_CLOEXEC);
}

static long slab_bytes(void)
{
	long bytes = 0, objects, size;
	char line[512];

	usleep(GRACE_US);
	/* The free objects that a CPU holds count as used until the cache is shrunk. */
	for (int i = 0; i < nr_caches; i++)
		require(pwrite(shrinkers[i], "1", 1, 0) == 1, "shrink a slab cache");
	rewind(slabinfo);
	while (fgets(line, sizeof(line), slabinfo))
		if (sscanf(line, "%*s %ld %*d %ld", &objects, &size) == 2)
			bytes += objects * size;
	return bytes;
}

/* The least that it has been, once it has stopped falling: some frees are put off. */
static long settled_bytes(void)
{
	long bytes = LONG_MAX, now;

	while ((now = slab_bytes()) < bytes)
		bytes = now;
	return bytes;
}

/* What @take holds until @release. A try is spoilt if memory from earlier was freed during it. */
static long bytes_held(void (*take)(void), void (*release)(void))
{
	long after = settled_bytes(), before, held;
	int tries = MAX_TRIES;

	do {
		require(tries--, "find a quiet moment");
		before = after;
		take();
		held = settled_bytes() - before;
		release();
		after = settled_bytes();
	} while (before - after > labs(held) / 20);
	return held;
}

static struct perf_event_attr attrs[2];
static struct {
	int nr, fds[MAX_EVENTS];
	bool on_cpus;
} events;

/* Branch samplers and IBS events in turn, on the caller; or a running sampler on each CPU. */
static void open_events(void)
{
	attrs[0].disabled = !events.on_cpus;
	for (int i = 0; i < events.nr; i++)
		events.fds[i] = events.on_cpus ? must_open(&attrs[0], -1, i, -1) :
						 must_open(&attrs[i % 2], 0, -1, -1);
}

static void close_events(void)
{
	for (int i = 0; i < events.nr; i++)
		close(events.fds[i]);
}

/* A timer tick only ever adds instructions, so take the least of a few tries. */
static void measure_events(const char *name, int nr, bool on_cpus)
{
	uint64_t least = UINT64_MAX;

	events.nr = nr;
	events.on_cpus = on_cpus;
	printf("%s_bytes %ld\n", name, bytes_held(open_events, close_events));
	for (int try = 0; try < REPEATS; try++) {
		uint64_t insns = TALLY(kernel_insns);

		open_events();
		insns = TALLY(kernel_insns) - insns;
		least = insns < least ? insns : least;
		close_events();
	}
	printf("%s_insns %lu\n", name, least);
}

static uint64_t insns_while_asleep(void)
{
	uint64_t insns = TALLY(kernel_insns);

	usleep(500000);
	return TALLY(kernel_insns) - insns;
}

/* On each CPU, a sampler's group and a lone IBS event wait for a unit. */
static void measure_waiting(void)
{
	struct perf_event_attr holder = ibs_attr(&ibs_kinds[OP_CYCLES], 1ULL << 40);
	struct perf_event_attr leader = our_sampler(1ULL << 40, BRANCH_ANY_USER);

	holder.disabled = 0;
	leader.disabled = 0;
	for (int cpu = 0; cpu < nr_cpus(); cpu++)
		must_open(&holder, -1, cpu, -1);
	insns_while_asleep();
	printf("quiet_insns %lu\n", insns_while_asleep());
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		must_open(&holder, -1, cpu, must_open(&leader, -1, cpu, -1));
		/* Newer kernels rotate these, as they do any event that waits. */
		if (!kernel_is_at_least(6, 2))
			must_open(&holder, -1, cpu, -1);
	}
	/* After a second it is tried once more, for the log. */
	sleep(2);
	printf("waiting_insns %lu\n", insns_while_asleep());
}

int main(void)
{
	struct perf_event_attr attr = counting_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

	require(!setrlimit(RLIMIT_NOFILE, &(struct rlimit) { MAX_FILES, MAX_FILES }),
		"allow more open files");
	pin_to_cpu(0);
	open_slab_files();
	/* The first load also fills the caches of the file system. */
	load_module();
	unload_module();
	printf("load_bytes %ld\n", bytes_held(load_module, unload_module));
	load_module();
	attrs[0] = our_sampler(PERIOD, BRANCH_ANY_USER);
	attrs[1] = ibs_attr(&ibs_kinds[OP_CYCLES], PERIOD);

	/* Keep perf's own hooks attached, and then ours, so that each is paid for once. */
	must_open(&attr, 0, -1, -1);
	measure_events("first", 1, false);
	must_open(&attrs[0], 0, -1, -1);

	measure_events("each_cpu", nr_cpus(), true);
	measure_events("ten", 10, false);
	measure_events("thousand", MAX_EVENTS, false);
	measure_waiting();
	return 0;
}
