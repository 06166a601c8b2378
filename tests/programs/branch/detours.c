// SPDX-License-Identifier: GPL-2.0-only
/*
 * A user-only LBR profile stays true and whole when the kernel sends the task elsewhere,
 * for a signal, or turns LBR off, for a debugger. Usage: detours [briefly]
 */
#include <linux/hw_breakpoint.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/machine.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define SA_OWN_RESTORER	0x04000000

/*
 * The loop lies between the return from a handler and the handler, so that both detours
 * lead a little way forward, as if the code in between had run.
 */
extern const char restorer[], loop_start[], loop_end[], handler[], handler_end[];
void run_loop(unsigned long turns, long *watched);

asm("restorer: mov $15, %rax\n syscall\n"
	"run_loop:\n"
	"loop_start: jmp 1f\n int3\n"
	"1: mov %rdi, (%rsi)\n jmp 2f\n int3\n"
	"2: dec %rdi\n jnz loop_start\n ret\n"
	"loop_end:\n"
	"handler: jmp 3f\n int3\n"
	"3: ret\n"
	"handler_end:");

static long watched;

/* 0 for code that is none of the three. */
static int part_of(uint64_t address)
{
	if (address < (uintptr_t)restorer || address >= (uintptr_t)handler_end)
		return 0;
	return address < (uintptr_t)loop_start ? 1 : address < (uintptr_t)loop_end ? 2 : 3;
}

struct ranges {
	unsigned long samples, full, all, untrue, in_handler;
};

static void count_ranges(struct ring *ring, struct ranges *ranges)
{
	struct sample sample;

	while (ring_next(ring, &sample)) {
		ranges->samples++;
		ranges->full += sample.nr_branches >= 4;
		for (uint64_t i = 1; i < sample.nr_branches; i++) {
			uint64_t start = sample.branches[i].to, end = sample.branches[i - 1].from;

			if (!part_of(start) && !part_of(end))
				continue;
			ranges->all++;
			ranges->untrue += part_of(start) != part_of(end) || end < start;
			ranges->in_handler += part_of(start) == 3;
		}
	}
}

static void check_signals(unsigned long wanted)
{
	struct {
		const void *handler;
		unsigned long flags;
		const void *restorer;
		uint64_t mask;
	} action = { handler, SA_OWN_RESTORER, restorer, 0 };
	struct perf_event_attr attr = our_sampler(211, BRANCH_ANY_USER);
	/* Delivering a signal takes up to 20 us with some kernels' mitigations. */
	const struct itimerval often = { { 0, 40 }, { 0, 40 } };
	struct ranges ranges = {};
	struct ring ring;

	require(!syscall(SYS_rt_sigaction, SIGALRM, &action, NULL, sizeof(action.mask)) &&
		!setitimer(ITIMER_REAL, &often, NULL), "ask for signals");
	ring_start(&ring, &attr, 0, -1);
	while (ranges.all < wanted || ranges.in_handler < 10) {
		event_enable(ring.fd);
		run_loop(50000, &watched);
		event_disable(ring.fd);
		count_ranges(&ring, &ranges);
	}
	setitimer(ITIMER_REAL, &(struct itimerval) {}, NULL);
	check(!ranges.untrue, "under signals, %lu of %lu ranges never ran (%lu lie in the handler)",
	      ranges.untrue, ranges.all, ranges.in_handler);
	ring_close(&ring);
}

static void check_breakpoint(void)
{
	struct perf_event_attr point = counting_attr(PERF_TYPE_BREAKPOINT, 0);
	struct perf_event_attr attr = our_sampler(211, BRANCH_ANY_USER);
	struct ranges ranges = {};
	struct ring ring;
	int fd;

	point.bp_type = HW_BREAKPOINT_W;
	point.bp_addr = (uintptr_t)&watched;
	point.bp_len = sizeof(watched);
	point.disabled = 0;
	fd = must_open(&point, 0, -1, -1);
	ring_start(&ring, &attr, 0, -1);
	run_loop(5000, &watched);
	event_disable(ring.fd);
	count_ranges(&ring, &ranges);
	check(count_of(fd).value == 5000 && !ranges.untrue &&
	      ranges.full >= count_of(ring.fd).value / attr.sample_period * 9 / 10,
	      "with a breakpoint in the loop, %lu of %llu due samples have stacks", ranges.full,
	      count_of(ring.fd).value / attr.sample_period);
	close(fd);
	ring_close(&ring);
}

static struct ranges step(struct perf_event_attr attr)
{
	struct ranges ranges = {};
	pid_t child = must_fork();
	struct ring ring;

	if (!child) {
		ptrace(PTRACE_TRACEME, 0, 0, 0);
		raise(SIGSTOP);
		run_loop(-1, &watched);
	}
	waitpid(child, NULL, 0);
	ring_start(&ring, &attr, child, -1);
	for (int i = 0; i < 1500; i++)
		require(!ptrace(PTRACE_SINGLESTEP, child, 0, 0) && waitpid(child, NULL, 0) == child,
			"step");
	count_ranges(&ring, &ranges);
	ring_close(&ring);
	kill_child(child);
	return ranges;
}

/* Each step is a context switch, so a stack has one record at most. */
static void check_stepping(void)
{
	struct perf_event_attr attr = our_sampler(19, BRANCH_ANY_USER);
	unsigned long with = step(attr).samples, without;

	attr.sample_type &= ~PERF_SAMPLE_BRANCH_STACK;
	without = step(attr).samples;
	check(without > 50 && with >= without * 9 / 10,
	      "a task that is single-stepped has %lu samples, and %lu without branches", with,
	      without);
}

int main(int argc, char **)
{
	pin_to_cpu(0);
	set_max_sample_rate(1000000);
	check_signals(argc > 1 ? 100000 : 1000000);
	check_breakpoint();
	check_stepping();
	return 0;
}
