// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fail each allocation of an open, and of a load, in turn. Needs CONFIG_FAILSLAB.
 * Usage: failures [loads]
 */
#include <amd_brs_ext/config.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/kmsg.h"
#include "lib/machine.h"
#include "lib/registers.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define PERIOD	1009

struct outcome {
	bool reached;		/* there was such an allocation */
	bool failed, explained;
};

static int fail_nth, event;
static struct perf_event_attr attr;

static void pick_victim(pid_t task)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/proc/%d/fail-nth", task);
	fail_nth = open(path, O_RDWR);
	require(fail_nth >= 0, "open %s", path);
}

static pid_t hotplug_thread_of_cpu_1(void)
{
	FILE *list = popen("grep -lx cpuhp/1 /proc/[0-9]*/comm 2>/dev/null", "r");
	pid_t pid;

	require(fscanf(list, "/proc/%d", &pid) == 1, "find the thread cpuhp/1");
	pclose(list);
	return pid;
}

static struct outcome attempt(bool (*action)(void), unsigned int nth)
{
	struct outcome outcome;
	char text[16];
	int size = snprintf(text, sizeof(text), "%u", nth);

	kmsg_mark();
	require(pwrite(fail_nth, text, size, 0) == size, "arm the failure");
	outcome.failed = !action();
	require(pread(fail_nth, text, sizeof(text), 0) > 0 && pwrite(fail_nth, "0", 1, 0) == 1,
		"disarm the failure");
	outcome.reached = text[0] == '0';
	outcome.explained = outcome.failed && kmsg_new_lines();
	return outcome;
}

static bool records(void)
{
	struct perf_event_attr plain = our_sampler(PERIOD, BRANCH_ANY_USER);
	struct findings findings = sample_laps(&plain, workloads, LAPS_FOR(40, PERIOD));

	return true_profile(&plain, workloads, &findings);
}

/* The kernel does without some of its allocations, so a load may well succeed. */
static struct outcome try_load(unsigned int nth, bool *clean)
{
	struct outcome outcome = attempt(try_load_module, nth);

	if (!outcome.failed)
		unload_module();
	*clean &= pmu_type(PMU_NAME) < 0 && access("/sys/module/" PMU_NAME, F_OK);
	return outcome;
}

/*
 * The loader's own allocations come first, and are many; some more come last. Go back
 * from the last into the module's, until it has had nothing to say of many in a row.
 */
static void check_load(const char *where, pid_t task, int most)
{
	int low = 0, high = most, silent = 0, explained = 0, nth;
	struct registers before;
	char earliest[200] = "";
	bool clean = true;

	registers_save(&before);
	pick_victim(task);
	while (high - low > 1) {
		nth = (low + high) / 2;
		*(try_load(nth, &clean).reached ? &low : &high) = nth;
	}
	for (nth = low; nth > 0 && silent < (explained ? 16 : 64); nth--) {
		struct outcome outcome = try_load(nth, &clean);

		if (outcome.explained)
			snprintf(earliest, sizeof(earliest), "%s", kmsg_last_line());
		explained += outcome.explained;
		silent = outcome.explained ? 0 : silent + 1;
	}
	close(fail_nth);
	note("the earliest: %s", earliest);
	check(explained && high < most && clean && registers_are(&before),
	      "%d loads that fail %s are explained and leave nothing behind", explained, where);
	load_module();
	check(records(), "the next one works");
	unload_module();
}

static bool open_event(void)
{
	event = event_open(&attr, 0, -1, -1);
	return event >= 0;
}

static void check_open(const char *name)
{
	unsigned int explained = 0, nth = 1;
	struct outcome outcome;

	do {
		outcome = attempt(open_event, nth++);
		explained += outcome.explained;
		if (!outcome.failed)
			close(event);
	} while (outcome.reached);
	check(explained && !outcome.failed && records(),
	      "%u opens of %s that fail in the module are explained, and the next works", explained,
	      name);
}

static void check_opens(void)
{
	load_module();
	pick_victim(getpid());
	attr = our_sampler(PERIOD, PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_USER);
	attr.config1 = history_if_possible();
	check_open("a sampler");
	attr = counting_attr(our_type(), 0);
	attr.config1 = AMD_BRS_EXT_IBS_OP_CYCLES;
	attr.sample_period = 100000;
	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	check_open("an IBS event");
	unload_module();
}

int main(int argc, char **argv)
{
	pin_to_cpu(0);
	/* The rig takes a stack dump for a crash. */
	must_write("/sys/kernel/debug/failslab/verbose", "0");
	must_write("/sys/kernel/debug/fail_page_alloc/verbose", "0");
	must_write("/sys/kernel/debug/failslab/ignore-gfp-wait", "N");

	if (argc > 1 && !strcmp(argv[1], "loads")) {
		check_load("while a CPU gets its carriers", hotplug_thread_of_cpu_1(), 64);
		check_load("in the module's own set-up", getpid(), 2048);
	}
	check_opens();
	return 0;
}
