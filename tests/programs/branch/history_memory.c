// SPDX-License-Identifier: GPL-2.0-only
/* What keep_history costs in kernel memory for each task, and that it is given back. */
#include <amd_brs_ext/config.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/machine.h"
#include "lib/partner.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define TASKS		64
/* 16 pairs of addresses cannot take less. */
#define LEAST_BYTES	256
#define MOST_BYTES	1024
/* Other allocations come and go meanwhile. */
#define NOISE_BYTES	(LEAST_BYTES / 2)

static struct partner partners[TASKS];

static FILE *open_slabinfo(void)
{
	FILE *slabinfo = fopen("/proc/slabinfo", "r");

	require(slabinfo, "open /proc/slabinfo");
	return slabinfo;
}

/* The next of kmalloc's caches that could hold a history. Returns its bytes in use, or -1. */
static long next_cache(FILE *slabinfo, char name[64])
{
	long active, size;
	char line[256];

	while (fgets(line, sizeof(line), slabinfo))
		if (sscanf(line, "%63s %ld %*d %ld", name, &active, &size) == 3 &&
		    strstr(name, "kmalloc-") == name &&
		    size >= LEAST_BYTES && size <= 2 * MOST_BYTES)
			return active * size;
	fclose(slabinfo);
	return -1;
}

/* What a CPU keeps at hand counts as in use. */
static void shrink_caches(void)
{
	char name[64], path[128];

	for (FILE *slabinfo = open_slabinfo(); next_cache(slabinfo, name) >= 0;) {
		snprintf(path, sizeof(path), "/sys/kernel/slab/%s/shrink", name);
		must_write(path, "1");
	}
}

/* Bytes in use for each of TASKS tasks. */
static long memory(void)
{
	long bytes, sum = 0;
	FILE *slabinfo;
	char name[64];

	/* kfree_rcu() may take five seconds, or wait for a batch to fill or be shrunk. */
	for (int round = 0; round < 2; round++) {
		sleep(6);
		shrink_caches();
	}
	for (slabinfo = open_slabinfo(); (bytes = next_cache(slabinfo, name)) >= 0;)
		sum += bytes;
	return sum / TASKS;
}

/* An event of the CPU, for which perf itself allocates nothing for each task. */
static int start_keeping(void)
{
	struct perf_event_attr attr = our_sampler(1ULL << 40, BRANCH_ANY_USER);
	int fd;

	attr.config1 = AMD_BRS_EXT_KEEP_HISTORY;
	fd = must_open(&attr, -1, 0, -1);
	event_enable(fd);
	return fd;
}

static void take_turns(int turns)
{
	while (turns--)
		for (int i = 0; i < TASKS; i++)
			partner_turn(&partners[i], 1);
}

static void living_tasks(void)
{
	long before, first, later, closed;
	int fd;

	for (int i = 0; i < TASKS; i++)
		partner_start(&partners[i], PARTNER_THREAD);
	before = memory();
	fd = start_keeping();
	take_turns(1);
	first = memory() - before;
	take_turns(5);
	later = memory() - before;
	close(fd);
	closed = memory() - before;
	for (int i = 0; i < TASKS; i++)
		partner_stop(&partners[i]);

	note("bytes a task: %ld after one turn, %ld after six, %ld after closing",
	     first, later, closed);
	check(first >= LEAST_BYTES && first <= MOST_BYTES, "a task's history takes at most 1 KiB");
	check(later - first < NOISE_BYTES, "it does not grow with more switches");
	check(closed < NOISE_BYTES, "it is freed when the event is closed");
}

static void dying_tasks(void)
{
	int fd = start_keeping();
	long before = memory(), left;

	for (int i = 0; i < TASKS; i++) {
		partner_start(&partners[i], PARTNER_THREAD);
		partner_turn(&partners[i], 1);
	}
	for (int i = 0; i < TASKS; i++)
		partner_stop(&partners[i]);
	left = memory() - before;
	note("bytes a task: %ld after exit", left);
	check(left < NOISE_BYTES, "it is freed when the task exits");
	close(fd);
}

int main(void)
{
	pin_to_cpu(0);
	living_tasks();
	dying_tasks();
	return 0;
}
