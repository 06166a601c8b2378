// SPDX-License-Identifier: GPL-2.0-only
/* Others who use the counters, the NMI or the debug hardware while we record. */
#include <amd_brs_ext/config.h>
#include <linux/hw_breakpoint.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/activity.h"
#include "lib/ibs.h"
#include "lib/kmsg.h"
#include "lib/machine.h"
#include "lib/model.h"
#include "lib/registers.h"
#include "lib/report.h"
#include "lib/task.h"

#define PERIOD		2003
#define LAPS		40000
/* Needs an even counter and the next. */
#define EVENT_FLOPS	0xff03

static const struct workload *const laps = &workloads[WORKLOAD_A];

static void record_self(struct recording *recording, uint64_t filter, pid_t pid)
{
	struct perf_event_attr attr = our_sampler(BOTH_PERIOD, filter);

	recording_start(recording, &attr, pid, 0, (struct subject) { getpid(), laps });
}

static bool goes_on(struct recording *recording)
{
	bool good;

	run_laps(laps, LAPS_FOR(2, BOTH_PERIOD));
	good = recording_has_no_lie(recording);
	run_for_evidence(laps);
	return recording_is_whole(recording) && good;
}

static int start_counter(uint64_t event, bool pinned)
{
	struct perf_event_attr attr = counting_attr(PERF_TYPE_RAW, event);

	attr.pinned = pinned;
	attr.disabled = 0;
	return must_open(&attr, -1, 0, -1);
}

static bool never_waited(int fd)
{
	struct event_count count;

	return !event_read(fd, &count) && count.running && count.running == count.enabled;
}

/* Its period is seconds long, so its counter is moved close to the end. */
static bool watchdog_fires(void)
{
	int counter = counter_of(0, EVENT_CYCLES);

	if (counter < 0)
		return false;
	msr_write(0, COUNTER(counter), BIT(48) - 20000);
	run_laps(laps, 2000);
	/* Only its handler can have loaded a period again. */
	return msr_read(0, COUNTER(counter)) & BIT(47);
}

static void check_watchdog(void)
{
	struct recording recording;
	bool good = true;

	record_self(&recording, BRANCH_ANY_BOTH, -1);
	check(watchdog_fires(), "the watchdog's NMI is served while we record");
	check(goes_on(&recording), "and we record on");
	for (int round = 0; round < 4; round++) {
		set_watchdog(round % 2);
		good &= goes_on(&recording) && (counter_of(0, EVENT_CYCLES) >= 0) == round % 2;
	}
	check(good, "the watchdog can be turned off and on meanwhile");
	recording_close(&recording);
}

static bool moves_and_goes_on(struct recording *recording, int *counter)
{
	int before = *counter;

	*counter = counter_of(0, EVENT_TAKEN_BRANCHES);
	note("from counter %d to %d", before, *counter);
	/* BRS keeps its sampler on counter 0, and moves the others. */
	return (backend_is("brs") ? !*counter : *counter != before) && goes_on(recording);
}

static void check_moves(void)
{
	struct recording recording;
	int pair, second, counter;

	record_self(&recording, BRANCH_ANY_USER, -1);
	counter = counter_of(0, EVENT_TAKEN_BRANCHES);
	pair = start_counter(EVENT_FLOPS, true);
	check(moves_and_goes_on(&recording, &counter) && never_waited(pair),
	      "a pinned neighbour that needs certain counters causes a move, and both go on");
	close(pair);
	second = start_counter(EVENT_BRANCHES, true);
	check(moves_and_goes_on(&recording, &counter) && never_waited(second),
	      "the next one moves it again");
	close(second);
	recording_close(&recording);
}

/* They take the counters that were free, and ours, one after the other. */
static void check_crowd(bool pinned, pid_t pid)
{
	const char *kind = pinned ? "pinned" : "flexible", *scope = pid ? "CPU" : "task";
	struct recording recording;
	int fds[FREE_COUNTERS];
	bool counted = true;

	record_self(&recording, BRANCH_ANY_USER, pid);
	for (int i = 0; i < FREE_COUNTERS; i++)
		fds[i] = start_counter(EVENT_INSTRUCTIONS, pinned);
	spin_for_retry();
	spin_for_retry();
	run_laps(laps, LAPS);
	for (int i = 0; i < FREE_COUNTERS; i++) {
		struct event_count count;

		counted &= pinned ? never_waited(fds[i]) :
				    !event_read(fds[i], &count) && count.value;
	}
	for (int i = 0; i < FREE_COUNTERS; i++)
		close(fds[i]);
	check(counted, "%s events that want every counter all count beside a %s's sampler", kind,
	      scope);
	spin_for_retry();
	check(goes_on(&recording), "which records when they have gone");
	recording_close(&recording);
}

static void check_pinned_pair(void)
{
	struct perf_event_attr attr = our_sampler(1ULL << 40, BRANCH_ANY_USER);
	int fds[FREE_COUNTERS - 1], pair;

	attr.disabled = 0;
	for (unsigned int i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = must_open(&attr, -1, 0, -1);
	pair = start_counter(EVENT_FLOPS, true);
	check(never_waited(pair), "samplers make room for a pinned event that needs two counters");
	close(pair);
	for (unsigned int i = 0; i < ARRAY_SIZE(fds); i++)
		close(fds[i]);
}

static unsigned long stock_ibs_samples(void)
{
	struct perf_event_attr attr = stock_ibs_attr(&ibs_kinds[OP_CYCLES], 0x10000);
	unsigned long samples = 0;
	struct sample sample;
	struct ring ring;

	ring_start(&ring, &attr, -1, 0);
	run_laps(laps, 4 * LAPS);
	event_disable(ring.fd);
	while (ring_next(&ring, &sample))
		samples += runs_at(laps, sample.ip);
	ring_close(&ring);
	return samples;
}

static void check_stock_ibs(unsigned long alone)
{
	struct perf_event_attr attr = our_sampler(50 * PERIOD, BRANCH_ANY_USER);
	struct findings findings = {};
	unsigned long samples;
	struct ring ring;

	ring_start(&ring, &attr, 0, -1);
	samples = stock_ibs_samples();
	judge_ring(&ring, laps, &findings);
	check(alone > 50 && near(samples, alone, 10) && true_profile(&attr, laps, &findings),
	      "the kernel's ibs_op has %lu of its %lu samples beside true stacks",
	      samples, alone);
	ring_close(&ring);
}

static void resume(pid_t child, enum __ptrace_request how, int signal)
{
	int status;

	require(!ptrace(how, child, 0, 0) && waitpid(child, &status, 0) == child &&
		WIFSTOPPED(status) && WSTOPSIG(status) == signal, "run a child to its next stop");
}

/* Each debug exception turns LBR off. */
static void check_debugger(uint64_t filter, uint64_t options, const char *name)
{
	struct perf_event_attr attr = our_sampler(filter & PERF_SAMPLE_BRANCH_KERNEL ? BOTH_PERIOD :
						  17, filter);
	struct subject child = { must_fork(), laps };
	struct recording recording;
	uint64_t period = BOTH_PERIOD;

	if (!child.tid) {
		ptrace(PTRACE_TRACEME, 0, 0, 0);
		for (;;) {
			kill(getpid(), SIGSTOP);
			run_for_evidence(laps);
		}
	}
	waitpid(child.tid, NULL, 0);
	attr.config1 = options;
	recording_start(&recording, &attr, child.tid, -1, child);
	kmsg_mark();
	for (int step = 0; step < 3000; step++)
		resume(child.tid, PTRACE_SINGLESTEP, SIGTRAP);
	/* All that BRS captures after a step lies in the kernel. */
	if (backend_is("brs") && attr.exclude_kernel)
		check(kmsg_new_lines() == 1 && strstr(kmsg_last_line(), "had no branch record"),
		      "%s: the log says why a task that is single-stepped gives no sample", name);
	else
		check(recording_has_no_lie(&recording),
		      "%s: a task that is single-stepped gives no false record", name);

	ioctl(recording.rings[RING_BRANCHES].fd, PERF_EVENT_IOC_PERIOD, &period);
	resume(child.tid, PTRACE_CONT, SIGSTOP);
	check(recording_is_whole(&recording), "%s: and whole stacks once it runs on", name);
	recording_close(&recording);
	kill_child(child.tid);
}

/* Unlike a step, this comes with no context switch that would start LBR again. */
static void check_watchpoint(void)
{
	struct perf_event_attr attr = counting_attr(PERF_TYPE_BREAKPOINT, 0);
	static long watched;
	struct recording recording;
	int fd;

	attr.bp_type = HW_BREAKPOINT_W;
	attr.bp_addr = (uintptr_t)&watched;
	attr.bp_len = sizeof(watched);
	attr.disabled = 0;
	fd = must_open(&attr, 0, -1, -1);
	record_self(&recording, BRANCH_ANY_USER, 0);
	/* A stack that stood still would have none of the laps. */
	for (int hit = 0; hit < 3; hit++) {
		__atomic_store_n(&watched, hit, __ATOMIC_RELAXED);
		run_for_evidence(laps);
	}
	check(recording_is_whole(&recording) && count_of(fd).value == 3,
	      "a hardware watchpoint is hit each time, and stacks stay true");
	close(fd);
	recording_close(&recording);
}

int main(void)
{
	unsigned long ibs_alone;

	pin_to_cpu(0);
	ibs_alone = stock_ibs_samples();
	load_module();
	check_watchdog();
	check_moves();
	for (int pinned = 0; pinned < 2; pinned++) {
		check_crowd(pinned, 0);
		check_crowd(pinned, -1);
	}
	check_pinned_pair();
	check_stock_ibs(ibs_alone);
	check_debugger(BRANCH_ANY_USER, 0, "any,u");
	check_debugger(BRANCH_ANY_BOTH, 0, "any,u,k");
	if (backend_is("lbrv2"))
		check_debugger(PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_USER,
			       AMD_BRS_EXT_KEEP_HISTORY, "cond,u with keep_history");
	check_watchpoint();
	return 0;
}
