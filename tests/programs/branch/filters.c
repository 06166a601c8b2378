// SPDX-License-Identifier: GPL-2.0-only
/*
 * filters PMU 32|64: each filter gives exactly the edges of its kind, with their
 * types, in a task of that width. The cpu PMU is the kernel's own LBR driver.
 */
#include <err.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/filters.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define SAMPLES		100
#define PERIOD		53
/* Well above the branches that an interrupt takes. */
#define KERNEL_PERIOD	5003
#define TRIES		6
#define USER		PERF_SAMPLE_BRANCH_USER
#define KERNEL		PERF_SAMPLE_BRANCH_KERNEL
#define BOTH		(USER | KERNEL)
#define SAVE_TYPE	PERF_SAMPLE_BRANCH_TYPE_SAVE

static uint32_t type;

static struct perf_event_attr sampler(uint64_t filter)
{
	return branch_attr(type, EVENT_TAKEN_BRANCHES, filter & KERNEL ? KERNEL_PERIOD : PERIOD,
			   filter);
}

static bool profiles(const struct workload *workload, uint64_t filter)
{
	struct perf_event_attr attr = sampler(filter);
	struct findings findings = sample_laps(&attr, workload, LAPS_FOR(SAMPLES, PERIOD));

	return true_profile(&attr, workload, &findings);
}

static bool profiles_32bit(uint64_t filter)
{
	struct perf_event_attr attr = sampler(filter);
	uint32_t laps = LAPS_FOR(SAMPLES, PERIOD);
	struct findings findings = {};
	int input[2], output[2];
	struct workload workload;
	struct ring ring;
	pid_t child;

	require(!pipe(input) && !pipe(output), "make pipes");
	child = must_fork();
	if (!child) {
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		execlp("known_edges32", "known_edges32", NULL);
		err(1, "known_edges32");
	}
	close(input[0]);
	close(output[1]);
	require(read(output[0], &workload, sizeof(workload)) == sizeof(workload), "read its edges");
	ring_start(&ring, &attr, child, -1);
	require(write(input[1], &laps, sizeof(laps)) == sizeof(laps), "start it");
	reap(child);
	judge_ring(&ring, &workload, &findings);
	ring_close(&ring);
	close(input[1]);
	close(output[0]);
	return true_profile(&attr, &workload, &findings);
}

/* A copy of the code whose last byte, a return, lies at the end of the page @page. */
static struct workload place_workload(char *page)
{
	struct workload copy = workloads[WORKLOAD_A];
	size_t size = copy.end + 2 - copy.entry;
	char *start = memcpy(page + getpagesize() - size, (void *)copy.entry, size);
	uint64_t shift = (uint64_t)start - copy.entry;

	copy.entry += shift;
	copy.start += shift;
	copy.end += shift;
	for (int i = 0; i < LAP_EDGES; i++) {
		copy.edges[i].from += shift;
		copy.edges[i].to += shift;
	}
	return copy;
}

/* The hint is taken where the CPU has 57-bit addresses. */
static void high_code_before_a_hole(void)
{
	char *pages = mmap((void *)(0xffULL << 48), 2 * getpagesize(),
			   PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct workload copy;

	require(pages != MAP_FAILED && !munmap(pages + getpagesize(), getpagesize()), "map code");
	copy = place_workload(pages);
	check(profiles(&copy, BRANCH_ANY_USER | SAVE_TYPE),
	      "edges and types of code at a %d-bit address, next to an unmapped page",
	      65 - __builtin_clzl(copy.entry));
	munmap(pages, getpagesize());
}

/* LBR still holds records of the code when it can no longer be read. */
static void vanishing_code(const char *name, uint64_t filter)
{
	const int usable = PROT_READ | PROT_WRITE | PROT_EXEC;
	char *page = mmap(NULL, getpagesize(), usable, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct perf_event_attr attr = sampler(filter | USER | SAVE_TYPE);
	struct findings findings = {};
	struct workload copy;
	struct ring ring;

	require(page != MAP_FAILED, "map code");
	copy = place_workload(page);
	ring_start(&ring, &attr, 0, -1);
	for (int round = 0; round < 2 * SAMPLES; round++) {
		run_laps(&copy, 2);
		mprotect(page, getpagesize(), PROT_NONE);
		spin(round % 8);
		mprotect(page, getpagesize(), usable);
	}
	event_disable(ring.fd);
	judge_ring(&ring, &copy, &findings);
	ring_close(&ring);
	munmap(page, getpagesize());
	check(true_profile(&attr, &copy, &findings),
	      "%s: no false record of code that has gone", name);
}

/* What a run of system calls showed of the way into the kernel, the inside and the way out. */
struct crossings {
	unsigned long entries, inside, exits, wrong;
};

static void count_crossing(const struct workload *workload, const struct perf_branch_entry *record,
			   struct crossings *crossings)
{
	bool from_kernel = is_kernel_address(record->from);
	bool to_kernel = is_kernel_address(record->to);

	if (record->from == workload->syscall) {
		crossings->entries += record->type == PERF_BR_SYSCALL;
	} else if (from_kernel && record->to == workload->syscall + SYSCALL_BYTES) {
		crossings->exits += record->type == PERF_BR_SYSRET;
	} else if (from_kernel && to_kernel) {
		crossings->inside++;
		/* All kernel code lies in the top 2 GiB; a bad sign extension does not. */
		crossings->wrong += (record->from & record->to) < 0xffffffff80000000;
	}
}

static void kernel_filter(const char *name, uint64_t filter, bool entries, bool inside, bool exits)
{
	const struct workload *workload = &workloads[WORKLOAD_SYSCALL];
	struct perf_event_attr attr = sampler(filter | SAVE_TYPE);
	struct crossings crossings = {};
	struct findings findings = {};
	bool complete = false;
	struct sample sample;
	struct ring ring;

	/* A period can fall into step with the laps and miss part of them, so try a few. */
	for (int try = 0; try < TRIES && !complete; try++, attr.sample_period += 14) {
		ring_start(&ring, &attr, 0, -1);
		run_laps_unevenly(workload, LAPS_FOR(SAMPLES, KERNEL_PERIOD));
		event_disable(ring.fd);
		while (ring_next(&ring, &sample)) {
			judge_sample(&attr, &sample, workload, &findings);
			for (uint64_t i = 0; i < sample.nr_branches; i++)
				count_crossing(workload, &sample.branches[i], &crossings);
		}
		ring_close(&ring);
		complete = !!crossings.entries == entries && !!crossings.inside == inside &&
			   !!crossings.exits == exits && saw_all_edges(&attr, workload, &findings);
	}
	note("%lu system calls, %lu branches inside, %lu returns", crossings.entries,
	     crossings.inside, crossings.exits);
	check(true_profile(&attr, workload, &findings) && !crossings.wrong && complete,
	      "%s: the right part of a system call", name);
}

/* A BRS capture then often starts in the kernel and holds the return from it. */
static void kernel_trigger_user_branches(void)
{
	const struct workload *workload = &workloads[WORKLOAD_SYSCALL];
	struct perf_event_attr attr = sampler(BRANCH_ANY_USER | KERNEL);
	struct findings findings;

	attr.branch_sample_type = BRANCH_ANY_USER;
	findings = sample_laps(&attr, workload, LAPS_FOR(SAMPLES, KERNEL_PERIOD));
	check(true_profile(&attr, workload, &findings),
	      "any,u: no kernel address, although the event counts in the kernel too");
}

static void task_32bit(void)
{
	for (const struct named_filter *filter = type_filters; filter->name; filter++)
		check(profiles_32bit(filter->bits | USER | SAVE_TYPE),
		      "%s,u,save_type: edges and types of a 32-bit task", filter->name);
}

static void task_64bit(void)
{
	for (const struct named_filter *filter = type_filters; filter->name; filter++) {
		uint64_t bits = filter->bits | USER;

		check(profiles(&workloads[WORKLOAD_A], bits), "%s,u: edges", filter->name);
		check(profiles(&workloads[WORKLOAD_SYSCALL], bits | SAVE_TYPE),
		      "%s,u,save_type: edges and types, among system calls", filter->name);
	}
	high_code_before_a_hole();
	vanishing_code("any", PERF_SAMPLE_BRANCH_ANY);
	vanishing_code("cond", PERF_SAMPLE_BRANCH_COND);
	kernel_trigger_user_branches();
	kernel_filter("any,u,k", PERF_SAMPLE_BRANCH_ANY | BOTH, true, true, true);
	kernel_filter("any,k", PERF_SAMPLE_BRANCH_ANY | KERNEL, true, true, false);
	kernel_filter("any_call,u,k", PERF_SAMPLE_BRANCH_ANY_CALL | BOTH, true, true, false);
	kernel_filter("any_ret,u,k", PERF_SAMPLE_BRANCH_ANY_RETURN | BOTH, false, true, true);
	kernel_filter("cond,u,k", PERF_SAMPLE_BRANCH_COND | BOTH, false, true, false);
}

int main(int argc, char **argv)
{
	if (argc != 3 || (strcmp(argv[2], "32") && strcmp(argv[2], "64")))
		errx(2, "usage: filters PMU 32|64");
	require(pmu_type(argv[1]) >= 0, "find the PMU %s", argv[1]);
	type = pmu_type(argv[1]);
	if (!strcmp(argv[2], "32"))
		task_32bit();
	else
		task_64bit();
	return 0;
}
