// SPDX-License-Identifier: GPL-2.0-only
/*
 * A normal user samples system calls, page faults and signals with every field, on
 * a CPU shared with a neighbour that root samples. Every word of every sample is searched.
 */
#include <err.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "lib/ibs.h"
#include "lib/leak.h"
#include "lib/machine.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define CONTROL_RECORDS	100000
#define SAMPLE_RATE	1000000
#define PATIENCE_MS	5000
#define STACK_BYTES	64

/* Only the neighbour maps this page, and keeps its address in a register. */
#define SECRET_PAGE	0x5ec2e7000000UL

static const struct workload *const theirs = &workloads[WORKLOAD_B];
static uint64_t period;
static bool adopted;	/* IBS events name the kernel's PMUs. */

struct search {
	unsigned long samples, records;
	unsigned long kernel, neighbour;	/* samples that show them */
};

static void on_signal(int)
{
	run_laps(&workloads[WORKLOAD_SYSCALL], 1);
}

[[noreturn]] static void brush_the_kernel(void)
{
	const struct itimerval timer = { { 0, 499 }, { 0, 499 } };
	char *page = mmap(NULL, PAGE_BYTES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	signal(SIGALRM, on_signal);
	signal(SIGUSR1, on_signal);
	setitimer(ITIMER_REAL, &timer, NULL);
	for (unsigned int turn = 0;; turn++) {
		run_laps(&workloads[WORKLOAD_SYSCALL], 1 + turn % 13);
		walk_table(1000 + turn % 997);
		*page = 1;
		madvise(page, PAGE_BYTES, MADV_DONTNEED);
		raise(SIGUSR1);
		sched_yield();
	}
}

/* Root's events count in the kernel too, where a short period would leave time only for NMIs. */
static struct perf_event_attr plain_attr(const struct ibs_kind *kind, bool root)
{
	struct perf_event_attr attr = kind ? ibs_attr(kind, period) :
					     our_sampler(period, BRANCH_ANY_USER);

	if (adopted && !root)
		attr = stock_ibs_attr(kind, period);
	attr.exclude_kernel = !root;
	attr.exclude_hv = !root;
	if (root) {
		attr.branch_sample_type |= PERF_SAMPLE_BRANCH_KERNEL;
		attr.sample_period *= kind ? 17 : 83;
	}
	return attr;
}

/* Its own event keeps the hardware full of its addresses, and of the kernel's. */
static pid_t start_neighbour(const struct ibs_kind *kind)
{
	struct perf_event_attr attr = plain_attr(kind, true);
	pid_t child = must_fork();
	long *secret;

	if (child)
		return child;
	secret = mmap((void *)SECRET_PAGE, PAGE_BYTES, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	event_enable(must_open(&attr, 0, -1, -1));
	for (unsigned int turn = 0;; turn++) {
		for (unsigned int i = 0; i < 200; i++)
			secret[i]++;
		run_laps(theirs, 10 + turn % 11);
		sched_yield();
	}
}

static pid_t start_subject(void)
{
	pid_t child = must_fork();

	if (!child)
		brush_the_kernel();
	return child;
}

/* Asked of a software event, so that the module has no say in it. */
static bool perf_allows(struct perf_event_attr attr, uint64_t field)
{
	int fd;

	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.sample_type = (attr.sample_type | field) & ~PERF_SAMPLE_BRANCH_STACK;
	fd = event_open(&attr, 0, -1, -1);
	return fd >= 0 && !close(fd);
}

static void add_every_field(struct perf_event_attr *attr)
{
	attr->sample_regs_user = ALL_REGISTERS;
	attr->sample_regs_intr = ALL_REGISTERS;
	attr->sample_stack_user = STACK_BYTES;
	attr->branch_sample_type |= PERF_SAMPLE_BRANCH_TYPE_SAVE | PERF_SAMPLE_BRANCH_HW_INDEX;
	attr->exclude_callchain_kernel = !perf_allows(*attr, PERF_SAMPLE_CALLCHAIN);
	for (uint64_t field = 1; field < PERF_SAMPLE_MAX; field <<= 1)
		if (field != PERF_SAMPLE_BRANCH_STACK && perf_allows(*attr, field))
			attr->sample_type |= field;
}

/* Above that range lie error codes, masks and the markers of a call chain. */
static bool points_into_kernel(uint64_t word)
{
	return word >= 0xffff800000000000 && word < 0xffffffffff000000;
}

static bool points_at_neighbour(uint64_t word)
{
	return word - SECRET_PAGE < PAGE_BYTES || (word >= theirs->start && word < theirs->end);
}

static void describe(const struct ring *ring, const struct sample *sample, const char *leak)
{
	const uint64_t *words = (const uint64_t *)ring->record;

	note("a sample at %#lx shows %s:", sample->ip, leak);
	for (size_t i = 0; i < ring->record->size / sizeof(*words); i++)
		printf("%s%lx", i % 6 ? " " : i ? "\n#   " : "#   ", words[i]);
	puts("");
}

static void search_sample(const struct ring *ring, const struct sample *sample, pid_t subject,
			  struct search *found)
{
	const uint64_t *word = (const uint64_t *)(ring->record + 1);
	const uint64_t *end = (const void *)ring->record + ring->record->size;
	const uint64_t *stack = sample->stack;
	const struct perf_event_attr *attr = &ring->attr;
	const char *field = kernel_field(attr, sample) ?: physical_field(sample);
	bool neighbour = false;

	for (; word < end; word++) {
		/* perf leaves the part of a stack dump that it could not copy as it was. */
		if (word >= stack + sample->stack_size / sizeof(*word) &&
		    word < stack + STACK_BYTES / sizeof(*word) && sample->user_regs.abi)
			continue;
		if (points_into_kernel(*word))
			field = field ?: "some word";
		/* Counts and times pass through every small number. */
		if (word < sample->read || word >= sample->read + sample->nr_read)
			neighbour |= points_at_neighbour(*word);
	}
	if (subject >= 0 && (field || neighbour) && !found->kernel && !found->neighbour)
		describe(ring, sample, field ?: "the neighbour");
	found->samples++;
	found->records += attr->sample_type & PERF_SAMPLE_BRANCH_STACK ? sample->nr_branches : 1;
	found->kernel += !!field;
	found->neighbour += neighbour || (subject >= 0 && (pid_t)sample->pid != subject);
}

/* @subject is -1 for all of CPU 0. */
static struct search search(struct perf_event_attr attr, pid_t subject, unsigned long records)
{
	struct search found = {};
	struct sample sample;
	struct ring ring;

	add_every_field(&attr);
	ring_start(&ring, &attr, subject, 0);
	while (found.records < records && !(found.kernel && found.neighbour)) {
		require(poll(&(struct pollfd) { ring.fd, POLLIN, 0 }, 1, PATIENCE_MS) == 1,
			"samples keep coming");
		/* Or a CPU's event would sample the search faster than it reads. */
		event_disable(ring.fd);
		while (ring_next(&ring, &sample))
			search_sample(&ring, &sample, subject, &found);
		event_enable(ring.fd);
	}
	require(!ring.malformed, "no sample is malformed (%lu)", ring.malformed);
	ring_close(&ring);
	return found;
}

static void search_as_root(const char *name, const struct ibs_kind *kind)
{
	pid_t subject = start_subject();
	struct search found = search(plain_attr(kind, true), -1, CONTROL_RECORDS);

	check(found.kernel && found.neighbour,
	      "%s: the search finds the kernel and the neighbour in root's samples of the CPU",
	      name);
	kill_child(subject);
}

static void search_as_user(const char *name, const struct ibs_kind *kind, unsigned long records)
{
	pid_t subject = start_subject();
	struct search found = search(plain_attr(kind, false), subject, records);

	check(!found.kernel && !found.neighbour,
	      "%s: of a normal user's %lu records in %lu samples, %lu show the kernel and %lu the neighbour",
	      name, found.records, found.samples, found.kernel, found.neighbour);
	kill_child(subject);
}

/* Each in a new process, whose subject inherits no address from an earlier search. */
static void test(const char *name, const struct ibs_kind *kind, unsigned long records)
{
	pid_t neighbour = start_neighbour(kind), child = must_fork();

	if (!child) {
		search_as_root(name, kind);
		exit(EXIT_SUCCESS);
	}
	reap(child);
	child = must_fork();
	if (!child) {
		become_nobody();
		search_as_user(name, kind, records);
		exit(EXIT_SUCCESS);
	}
	reap(child);
	kill_child(neighbour);
}

int main(int argc, char **argv)
{
	unsigned long records = argc == 4 ? strtoul(argv[2], NULL, 10) : 0;

	adopted = records && !strcmp(argv[1], "adopted_ibs");
	if (!records || (strcmp(argv[1], "branches") && strcmp(argv[1], "ibs") && !adopted))
		errx(2, "usage: leaks branches|ibs|adopted_ibs RECORDS PERIOD");
	period = strtoul(argv[3], NULL, 0);
	pin_to_cpu(0);
	set_max_sample_rate(SAMPLE_RATE);
	walk_table(1);
	if (!strcmp(argv[1], "branches"))
		test(backend_is("brs") ? "BRS" : "LBRv2", NULL, records);
	else
		for_each_ibs_kind()
			test(kind->name, kind, records / IBS_KINDS + 1);
	return 0;
}
