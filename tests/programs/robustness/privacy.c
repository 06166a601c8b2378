// SPDX-License-Identifier: GPL-2.0-only
/* A user-only event shows nothing of the kernel, even when its interrupt lands there. */
#include <errno.h>
#include <unistd.h>

#include "lib/leak.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define SAMPLES		300
#define PERIOD		53

static const struct workload *const workload = &workloads[WORKLOAD_SYSCALL];

/* Small negative numbers are error codes and call-chain markers. */
static bool points_into_kernel(uint64_t value)
{
	return value >> 56 == 0xff && value < (uint64_t)PERF_CONTEXT_MAX;
}

static bool regs_leak(const struct sample_regs *regs)
{
	for (uint64_t i = 0; i < regs->nr; i++)
		if (points_into_kernel(regs->values[i]))
			return true;
	return !regs->nr || (regs->values[PERF_REG_X86_CS] & 3) != 3;
}

static bool callchain_leaks(const struct sample *sample)
{
	for (uint64_t i = 0; i < sample->nr_callchain; i++)
		if (sample->callchain[i] == (uint64_t)PERF_CONTEXT_KERNEL ||
		    points_into_kernel(sample->callchain[i]))
			return true;
	return !sample->nr_callchain;
}

static void sample_every_field(void)
{
	struct perf_event_attr attr = our_sampler(PERIOD, BRANCH_ANY_USER);
	unsigned long ips = 0, regs = 0, callchains = 0, addresses = 0, at_syscall = 0, samples;
	struct findings findings = {};
	struct sample sample;
	struct ring ring;

	attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
			    PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
			    PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ | PERF_SAMPLE_RAW |
			    PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
	/* Newer kernels make a normal user say so. Root leaves it to exclude_kernel. */
	attr.exclude_callchain_kernel = getuid() != 0;
	attr.sample_regs_user = ALL_REGISTERS;
	attr.sample_regs_intr = ALL_REGISTERS;
	ring_start(&ring, &attr, 0, -1);
	run_laps(workload, LAPS_FOR(SAMPLES, PERIOD));
	event_disable(ring.fd);

	while (ring_next(&ring, &sample)) {
		judge_sample(&attr, &sample, workload, &findings);
		ips += is_kernel_address(sample.ip) ||
		       (sample.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
		regs += regs_leak(&sample.user_regs) || regs_leak(&sample.intr_regs);
		callchains += callchain_leaks(&sample);
		addresses += is_kernel_address(sample.addr);
		at_syscall += sample.ip == workload->syscall + SYSCALL_BYTES;
	}
	samples = findings.stacks;
	note("%lu of %lu samples are at the system call", at_syscall, samples);
	seek_rare_edges(&ring, workload, &findings);
	check(true_profile(&attr, workload, &findings) && !ring.malformed,
	      "a loop of system calls gives true stacks with no kernel address at either end");
	check(!ips, "every sample has a user IP and is marked as user mode");
	check(!regs, "both sets of registers are the user's");
	check(!callchains, "call chains hold user frames only");
	check(!addresses, "no data address is the kernel's");
	/* 16 of a lap's 23 edges start a capture that ends inside the system call. */
	if (backend_is("brs"))
		check(at_syscall > samples / 2,
		      "samples whose interrupt lands in a system call are delivered");
	ring_close(&ring);
}

static void ask_for_the_kernel(void)
{
	struct perf_event_attr attr = our_sampler(PERIOD, BRANCH_ANY_USER);

	attr.exclude_kernel = 0;
	check(event_open(&attr, 0, -1, -1) < 0 && errno == EACCES,
	      "a normal user may not sample in the kernel");
	attr.exclude_kernel = 1;
	check(event_open(&attr, -1, 0, -1) < 0 && errno == EACCES,
	      "a normal user may not sample a whole CPU");
	attr.branch_sample_type |= PERF_SAMPLE_BRANCH_KERNEL;
	check(event_open(&attr, 0, -1, -1) < 0 && errno == EACCES,
	      "a normal user may not record kernel branches");
}

int main(void)
{
	note("as root");
	sample_every_field();
	note("as a normal user");
	become_nobody();
	sample_every_field();
	ask_for_the_kernel();
	return 0;
}
