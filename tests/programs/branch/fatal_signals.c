// SPDX-License-Identifier: GPL-2.0-only
/* The event fatal_signals names the branches before a crash, however the task gets there. */
#include <amd_brs_ext/config.h>
#include <asm/perf_regs.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/kmsg.h"
#include "lib/leak.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"
#include "workloads/crashes.h"

#define CALLS_AND_RETURNS (PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN | \
			   PERF_SAMPLE_BRANCH_USER)

static const struct workload *const laps = &workloads[WORKLOAD_A];

struct report {
	unsigned int samples;
	bool leaks;
	pid_t tid;
	uint64_t ip, addr, user_ip, nr;
	struct perf_branch_entry newest;
	struct findings findings;
};

static struct perf_event_attr fatal_attr(uint64_t filter)
{
	struct perf_event_attr attr = branch_attr(our_type(), 0, 1, filter);

	attr.config1 = AMD_BRS_EXT_FATAL_SIGNALS;
	attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_CALLCHAIN;
	attr.sample_regs_user = 1 << PERF_REG_X86_IP;
	attr.exclude_callchain_kernel = 1;
	attr.inherit = 1;
	return attr;
}

static void read_report(struct ring *ring, struct report *report)
{
	struct sample sample;

	while (ring_next(ring, &sample)) {
		report->samples++;
		report->leaks |= !!kernel_field(&ring->attr, &sample);
		report->tid = sample.tid;
		report->ip = sample.ip;
		report->addr = sample.addr;
		report->user_ip = sample.user_regs.values[0];
		report->nr = sample.nr_branches;
		if (sample.nr_branches)
			report->newest = sample.branches[0];
		/* The judge takes an address of 0 for a false one. */
		if (sample.nr_branches && !sample.branches[0].to) {
			sample.branches++;
			sample.nr_branches--;
		}
		judge_sample(&ring->attr, &sample, laps, &report->findings);
	}
	ring_close(ring);
}

/* Watch a child that runs @crash, through its own event or through those of the CPUs. */
static struct report watch(void (*crash)(void), uint64_t filter, bool whole_machine)
{
	struct perf_event_attr attr = fatal_attr(filter);
	struct report report = {};
	struct ring rings[2];
	pid_t child;

	for (int cpu = 0; cpu < 2; cpu++)
		require(!ring_open(&rings[cpu], &attr, whole_machine ? -1 : 0, cpu, -1, 8) &&
			!event_enable(rings[cpu].fd), "open fatal_signals");
	child = must_fork();
	if (!child) {
		/* A task that has just been switched in has nothing on its stack. */
		usleep(1000);
		crash();
		_exit(0);
	}
	waitpid(child, NULL, 0);
	for (int cpu = 0; cpu < 2; cpu++)
		read_report(&rings[cpu], &report);
	return report;
}

static bool blames(struct report report, const void *from, uint64_t to)
{
	if (report.samples == 1 && !report.leaks && !report.findings.bad && report.ip == to &&
	    report.user_ip == to && report.newest.from == (uintptr_t)from && report.newest.to == to)
		return true;
	note("%u samples; IP %#lx, address %#lx, %lu records, the newest %#llx -> %#llx",
	     report.samples, report.ip, report.addr, report.nr, report.newest.from,
	     report.newest.to);
	return false;
}

static void laps_then_stale(void)
{
	run_laps(laps, 3);
	tail_call_stale();
}

static void leave(int)
{
	_exit(0);
}

static void handled(void)
{
	signal(SIGSEGV, leave);
	call_null();
}

static void laps_then_abort(void)
{
	run_laps(laps, 3);
	abort();
}

static void harmless_signals(void)
{
	signal(SIGQUIT, SIG_IGN);
	raise(SIGQUIT);
	raise(SIGTERM);
}

static void *run_other_laps(void *)
{
	for (;;) {
		run_laps(&workloads[WORKLOAD_B], 100);
		usleep(100);
	}
	return NULL;
}

static void one_of_many(void)
{
	pthread_t thread;

	for (int i = 0; i < 8; i++)
		pthread_create(&thread, NULL, run_other_laps, NULL);
	usleep(5000);
	laps_then_stale();
}

static void run_32_bit(void)
{
	execl("/rig/bin/crash32", "crash32", NULL);
}

static void jump_into_kernel(void)
{
	((void (*)(void))0xffffffff81000000)();
}

/* A fault on a missing page sleeps until userfaultfd is served, and is then tried again. */
static int faults;
static void *page;

static void *withdraw_page(void *sleeper)
{
	struct uffdio_range range = { (uintptr_t)page, PAGE_BYTES };
	struct uffd_msg message;

	require(read(faults, &message, sizeof(message)) == sizeof(message), "wait for the fault");
	usleep(2000);
	move_to_cpu((intptr_t)sleeper, 1);
	mprotect(page, PAGE_BYTES, PROT_NONE);
	ioctl(faults, UFFDIO_WAKE, &range);
	return run_other_laps(NULL);
}

static void sleep_and_move(void)
{
	struct uffdio_api api = { .api = UFFD_API };
	struct uffdio_register range = { .mode = UFFDIO_REGISTER_MODE_MISSING };
	pthread_t thread;

	page = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	range.range = (struct uffdio_range) { (uintptr_t)page, PAGE_BYTES };
	require(!ioctl(faults, UFFDIO_API, &api) && !ioctl(faults, UFFDIO_REGISTER, &range),
		"watch a page");
	pthread_create(&thread, NULL, withdraw_page, (void *)(intptr_t)gettid());
	usleep(1000);
	run_laps(laps, 3);
	touch_after_jump(page);
}

static void open_faults_then_sleep_and_move(void)
{
	faults = syscall(SYS_userfaultfd, O_CLOEXEC);
	sleep_and_move();
}

/* The signal is pending, but blocked, while the task sleeps and moves. */
static void pending_over_sleep(void)
{
	sigset_t quit;

	sigemptyset(&quit);
	sigaddset(&quit, SIGQUIT);
	sigprocmask(SIG_BLOCK, &quit, NULL);
	raise(SIGQUIT);
	run_laps(laps, 3);
	sigemptyset(&quit);
	sigsuspend(&quit);
}

static void check_crashes(void)
{
	struct report report = watch(tail_call_stale, BRANCH_ANY_USER, false);

	check(blames(report, tail_call_branch, STALE_POINTER) && report.addr == STALE_POINTER,
	      "a tail call through a stale pointer, with the faulting address");
	check(blames(watch(call_null, BRANCH_ANY_USER, false), call_null_branch, 0),
	      "a call through NULL");
	check(blames(watch(smash_return, BRANCH_ANY_USER, false), smashed_return_branch,
		     SMASHED_ADDRESS), "a smashed return address");
	check(blames(watch(handled, BRANCH_ANY_USER, false), call_null_branch, 0),
	      "a crash that is handled");
	report = watch(one_of_many, BRANCH_ANY_USER, false);
	check(blames(report, tail_call_branch, STALE_POINTER) && report.findings.edges,
	      "a crash in one thread of many has only that thread's branches");
	report = watch(run_32_bit, BRANCH_ANY_USER, false);
	check(report.samples == 1 && !report.ip && report.nr == 1 && report.newest.from &&
	      !report.newest.to, "a 32-bit task");

	report = watch(laps_then_abort, BRANCH_ANY_USER, false);
	check(report.samples == 1 && report.nr >= 4 && !report.addr && !report.findings.bad, "abort()");
	check(watch(laps_then_stale, CALLS_AND_RETURNS, false).findings.seen & 1 << 2 &&
	      !(watch(laps_then_stale, BRANCH_ANY_USER, false).findings.seen & 1 << 2),
	      "a filter for calls and returns looks further back");
	check(!watch(harmless_signals, BRANCH_ANY_USER, false).samples,
	      "signals that are ignored or dump no core give no sample");
	report = watch(pending_over_sleep, BRANCH_ANY_USER, false);
	check(report.samples == 1 && report.findings.edges, "a signal that was blocked");
	report = watch(jump_into_kernel, BRANCH_ANY_USER, false);
	check(report.samples == 1 && !report.addr && !report.findings.bad,
	      "a jump to a kernel address has no record or data address there");
}

int main(void)
{
	struct perf_event_attr attr = fatal_attr(BRANCH_ANY_USER);
	struct report report;

	if (backend_is("brs")) {
		kmsg_mark();
		check(was_refused(event_open(&attr, 0, -1, -1), EOPNOTSUPP, "LBRv2"),
		      "BRS refuses fatal_signals, with a reason");
		return 0;
	}
	pin_to_cpu(0);
	setrlimit(RLIMIT_CORE, &(struct rlimit) {});
	as_nobody(check_crashes);
	check(blames(watch(laps_then_stale, BRANCH_ANY_USER, true), tail_call_branch,
		     STALE_POINTER),
	      "a system-wide flight recorder");

	/* Not every kernel of the rig has userfaultfd. */
	if (close(syscall(SYS_userfaultfd, O_CLOEXEC)))
		return 0;
	for (int whole_machine = 0; whole_machine < 2; whole_machine++) {
		report = watch(open_faults_then_sleep_and_move, BRANCH_ANY_USER, whole_machine);
		check(report.samples == 1 && report.newest.from == (uintptr_t)jump_before_touch &&
		      report.findings.edges && !report.findings.bad,
		      "%s: a task that sleeps and moves in its fault has the stack from before",
		      whole_machine ? "system-wide" : "per task");
	}
	return 0;
}
