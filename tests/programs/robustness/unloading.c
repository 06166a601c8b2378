// SPDX-License-Identifier: GPL-2.0-only
/*
 * The module comes and goes while others use perf.
 * Usage: unloading CYCLES
 */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/activity.h"
#include "lib/ibs.h"
#include "lib/machine.h"
#include "lib/partner.h"
#include "lib/registers.h"
#include "lib/report.h"
#include "lib/task.h"

#define PERIOD	1009

static const struct workload *const workload = &workloads[WORKLOAD_A];

static void check_busy(void)
{
	struct recording recording;

	load_module();
	record_runner(&recording, 1, false);
	check(!try_unload_module() && errno == EWOULDBLOCK &&
	      recording_becomes_whole(&recording), "a recording keeps the module loaded");
	end_runner(&recording);
	unload_module();
}

/* Before Linux 6.2 a task's context outlives its events, and calls the PMU that made it. */
static void check_sleeper(enum partner_kind kind, const char *name)
{
	struct perf_event_attr attr;
	struct partner sleeper;

	partner_start(&sleeper, kind);
	load_module();
	attr = our_sampler(PERIOD, BRANCH_ANY_USER);
	attr.disabled = 0;
	close(must_open(&attr, sleeper.tid, -1, -1));
	attr = ibs_attr(&ibs_kinds[OP_CYCLES], 0x100000);
	close(must_open(&attr, sleeper.tid, -1, -1));
	unload_module();
	for (int turn = 0; turn < 10; turn++)
		partner_turn(&sleeper, 1);
	partner_stop(&sleeper);
	check(pmu_type(PMU_NAME) < 0, "a %s that was watched asleep runs and exits after the unload",
	      name);
}

/* The same for a context that a child has inherited. Only IBS events are of our own PMU. */
static void check_heir(void)
{
	struct perf_event_attr attr, dummy = counting_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	struct partner heir;
	int fd;

	load_module();
	attr = ibs_attr(&ibs_kinds[OP_CYCLES], 0x100000);
	fd = must_open(&attr, 0, -1, -1);
	dummy.inherit = 1;
	must_open(&dummy, 0, -1, -1);
	close(fd);
	partner_start(&heir, PARTNER_PROCESS);
	unload_module();
	for (int turn = 0; turn < 10; turn++)
		partner_turn(&heir, 1);
	partner_stop(&heir);
	check(pmu_type(PMU_NAME) < 0, "a child that inherited a context runs on after the unload");
}

/* From Linux 6.2, an event that waits arms a timer in our PMU's memory. */
static void check_slow_rotation(void)
{
	struct perf_event_attr attr;
	int fds[2];

	load_module();
	must_write("/sys/bus/event_source/devices/" PMU_NAME "/perf_event_mux_interval_ms", "1500");
	attr = ibs_attr(&ibs_kinds[OP_CYCLES], 0x100000);
	attr.disabled = 0;
	for (int i = 0; i < 2; i++)
		fds[i] = must_open(&attr, -1, 0, -1);
	for (int i = 0; i < 2; i++)
		close(fds[i]);
	unload_module();
	sleep(2);
	check(pmu_type(PMU_NAME) < 0, "no timer outlives the module, however slow perf's rotation");
}

/* Its requests go to the cpu PMU, and so through the module whenever that is there. */
static pid_t start_bystander(void)
{
	struct perf_event_attr attr = branch_attr(PERF_TYPE_RAW, EVENT_CYCLES, 100003,
						  BRANCH_ANY_USER);
	bool kernel_serves = !close(event_open(&attr, 0, -1, -1));
	pid_t child = must_fork();

	if (child)
		return child;
	pin_to_cpu(1);
	/* If the kernel serves it, it would leave its own values in the registers. */
	attr.disabled = kernel_serves;
	for (;;) {
		int fd = event_open(&attr, 0, -1, -1);

		run_laps(&workloads[WORKLOAD_B], 100);
		close(fd);
		usleep(3000);
	}
}

static void check_cycles(int cycles)
{
	struct perf_event_attr attr = counting_attr(PERF_TYPE_RAW, EVENT_TAKEN_BRANCHES);
	int counter = must_open(&attr, 0, -1, -1), good = 0;
	pid_t bystander = start_bystander();
	struct event_count count;

	event_enable(counter);
	for (int cycle = 0; cycle < cycles; cycle++) {
		struct findings findings;

		load_module();
		attr = our_sampler(PERIOD, cycle % 2 ? BRANCH_ANY_BOTH : BRANCH_ANY_USER);
		attr.exclude_kernel = 1;
		findings = sample_laps(&attr, workload, LAPS_FOR(40, PERIOD));
		good += true_profile(&attr, workload, &findings);
		unload_module();
	}
	kill_child(bystander);
	count = count_of(counter);
	close(counter);
	check(good == cycles, "%d cycles of load, record and unload give true profiles", cycles);
	check(count.running == count.enabled && count.value > 40UL * PERIOD * cycles,
	      "a counter of the cpu PMU runs through them all");
}

int main(int argc, char **argv)
{
	struct registers before;

	require(argc == 2 && atoi(argv[1]) > 0, "name the number of cycles");
	pin_to_cpu(0);
	registers_save(&before);
	check_busy();
	check_sleeper(PARTNER_PROCESS, "process");
	check_sleeper(PARTNER_THREAD, "thread");
	check_heir();
	check_slow_rotation();
	check_cycles(atoi(argv[1]));
	check(registers_are(&before), "afterwards the registers are as they were");
	return 0;
}
