// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a machine and its users do while a recording is under way.
 * Usage: lifecycle [TEST]...
 */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/activity.h"
#include "lib/ibs.h"
#include "lib/machine.h"
#include "lib/registers.h"
#include "lib/report.h"
#include "lib/task.h"

#define CHILD_EDGES	100

static const struct workload *const workload = &workloads[WORKLOAD_A];

static const char *scope_name(bool whole_cpu)
{
	return whole_cpu ? "CPU" : "task";
}

/* What it gave so far is true, and it still works. */
static bool goes_on(struct recording *recording)
{
	bool good;

	recording_collect(recording);
	good = !recording->stacks_ever || recording_has_no_lie(recording);
	return recording_becomes_whole(recording) && good;
}

static bool new_recording_works(int cpu)
{
	struct recording recording;
	bool good;

	record_runner(&recording, cpu, true);
	good = recording_becomes_whole(&recording);
	end_runner(&recording);
	return good;
}

static void hotplug(void)
{
	struct recording recording;
	bool good = true;

	record_runner(&recording, 1, false);
	for (int round = 0; round < 3; round++) {
		set_cpu_online(1, false);
		good &= goes_on(&recording);
		set_cpu_online(1, true);
		move_to_cpu(recording.subject.tid, 1);
		good &= goes_on(&recording);
	}
	check(good, "a task's recording goes on as its CPU goes down and comes back");
	end_runner(&recording);

	/* perf itself ends a CPU's events when it goes down. */
	record_runner(&recording, 1, true);
	good = recording_becomes_whole(&recording);
	set_cpu_online(1, false);
	end_runner(&recording);
	set_cpu_online(1, true);
	check(good && new_recording_works(1),
	      "a CPU that went down while it was recorded can be recorded again");

	set_cpu_online(1, false);
	unload_module();
	load_module();
	record_runner(&recording, 0, false);
	set_cpu_online(1, true);
	move_to_cpu(recording.subject.tid, 1);
	check(goes_on(&recording), "a CPU that was down at load and at open is recorded once it is up");
	end_runner(&recording);
}

static void storm(const char *name, uint64_t period, uint64_t filter, uint64_t options)
{
	struct perf_event_attr attr = our_sampler(period, filter);
	struct recording recordings[2];
	unsigned long of_children = 0;
	bool good = true;

	attr.inherit = 1;
	attr.config1 = options;
	for (int cpu = 0; cpu < 2; cpu++)
		recording_start(&recordings[cpu], &attr, 0, cpu,
				(struct subject) { getpid(), workload });
	/* Most samples of a child fall into its exec, so the evidence can take more rounds. */
	for (int round = 0; round < 6 || (round < 40 && of_children < CHILD_EDGES); round++) {
		for (int child = 0; child < 4; child++) {
			run_laps(workload, 20);
			if (must_fork())
				continue;
			pin_to_cpu(child % 2);
			run_laps(&workloads[WORKLOAD_B], 20);
			execl("/proc/self/exe", "lifecycle", "child", NULL);
			_exit(EXIT_FAILURE);
		}
		for (int status; wait(&status) > 0;)
			good &= !status;
		for (int cpu = 0; cpu < 2; cpu++) {
			recording_collect(&recordings[cpu]);
			of_children += recordings[cpu].evidence.others.edges;
			good &= recording_has_no_lie(&recordings[cpu]);
		}
	}
	check(good && of_children >= CHILD_EDGES,
	      "%s: children that fork, exec and exit have true records (%lu)", name, of_children);
	for (int cpu = 0; cpu < 2; cpu++)
		recording_close(&recordings[cpu]);
}

static void forks(void)
{
	storm("any,u,k", BOTH_PERIOD, BRANCH_ANY_BOTH, 0);
	storm("ind_jmp,u", 211, PERF_SAMPLE_BRANCH_IND_JUMP | PERF_SAMPLE_BRANCH_USER,
	      history_if_possible());
}

static void lower_rate(const char *name, struct perf_event_attr attr)
{
	struct subject runner = runner_start(1);
	struct recording recording;
	struct ring *branches = &recording.rings[RING_BRANCHES];
	struct event_count start;
	unsigned long stacks, ticks;
	bool good;

	recording_start(&recording, &attr, -1, 1, runner);
	good = recording_becomes_whole(&recording);
	set_max_sample_rate(1);
	start = count_of(branches->fd);
	good &= recording_has_no_lie(&recording);
	usleep(100000);
	recording_collect(&recording);
	stacks = recording.evidence.own.stacks + recording.evidence.others.stacks;
	ticks = (count_of(branches->fd).enabled - start.enabled) * MOST_HZ / 1000000000;
	check(good && branches->throttles && stacks && stacks <= ticks,
	      "%s: a sample rate of 1 throttles it (%lu samples in 0.1 s)", name, stacks);

	set_usual_sample_rate();
	check(goes_on(&recording), "%s: it recovers when the rate is raised", name);
	end_runner(&recording);
}

static void rate(void)
{
	struct perf_event_attr attr = our_sampler(1009, BRANCH_ANY_USER);

	lower_rate("a fixed period", attr);
	attr.freq = 1;
	attr.sample_freq = 20000;
	lower_rate("a frequency", attr);
}

/* The rig has turned off the kernel's own lowering of the rate, which would step in here. */
static void smallest_period(void)
{
	uint64_t least[NR_RINGS] = {
		backend_is("brs") ? 17 : 1, ibs_kinds[OP_CYCLES].min_period,
		ibs_kinds[FETCHES].min_period,
	};

	set_max_sample_rate(4000);
	for (int whole_cpu = 0; whole_cpu < 2; whole_cpu++) {
		struct recording recording;
		bool good;

		record_runner(&recording, 1, whole_cpu);
		good = recording_becomes_whole(&recording);
		for (int n = 0; n < NR_RINGS; n++)
			good &= !ioctl(recording.rings[n].fd, PERF_EVENT_IOC_PERIOD, &least[n]);
		usleep(30000);
		recording_collect(&recording);
		for_each_ring(ring, &recording)
			good &= ring->throttles > 3 &&
				!ioctl(ring->fd, PERF_EVENT_IOC_PERIOD, &ring->attr.sample_period);
		check(good && goes_on(&recording),
		      "on a %s, the smallest periods of all three units are throttled and stay true",
		      scope_name(whole_cpu));
		end_runner(&recording);
	}
	set_usual_sample_rate();
}

/* Some are refused, for want of a BPF program or a tracepoint. They must do no more than that. */
static bool every_ioctl(struct ring *ring, unsigned int round)
{
	uint64_t period = ring->attr.sample_period * (4 - round % 4), id;
	uint32_t query[3] = { 1 };
	struct event_count count;
	int fd = ring->fd;

	return !ioctl(fd, PERF_EVENT_IOC_PERIOD, &period) &&
	       !ioctl(fd, PERF_EVENT_IOC_RESET, round & PERF_IOC_FLAG_GROUP) &&
	       !ioctl(fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1) &&
	       !ioctl(fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0) &&
	       !ioctl(fd, PERF_EVENT_IOC_DISABLE, round & PERF_IOC_FLAG_GROUP) &&
	       !ioctl(fd, PERF_EVENT_IOC_ENABLE, round & PERF_IOC_FLAG_GROUP) &&
	       !ioctl(fd, PERF_EVENT_IOC_ID, &id) && !event_read(fd, &count) &&
	       ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, -1) &&
	       ioctl(fd, PERF_EVENT_IOC_SET_FILTER, "filter 0x1000/0x10") &&
	       ioctl(fd, PERF_EVENT_IOC_SET_BPF, -1) &&
	       ioctl(fd, PERF_EVENT_IOC_QUERY_BPF, query) &&
	       ioctl(fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &ring->attr) &&
	       !ioctl(fd, PERF_EVENT_IOC_REFRESH, 1);
}

static void ioctls(void)
{
	for (int whole_cpu = 0; whole_cpu < 2; whole_cpu++) {
		struct recording recording;
		bool good = true;

		record_runner(&recording, 1, whole_cpu);
		for (unsigned int round = 0; round < 40; round++) {
			for_each_ring(ring, &recording)
				good &= every_ioctl(ring, round);
			usleep(round % 8 * 50);
			recording_collect(&recording);
		}
		/* The last refresh may still be using up its one sample. */
		for_each_ring(ring, &recording)
			good &= !event_disable(ring->fd) &&
				!ioctl(ring->fd, PERF_EVENT_IOC_REFRESH, 1000000);
		check(good && goes_on(&recording),
		      "every ioctl in a loop from another CPU leaves a %s's recording true",
		      scope_name(whole_cpu));
		end_runner(&recording);
	}
}

[[noreturn]] static void record_until_killed(int round)
{
	struct recording recording;

	for (;;) {
		record_busy_life(&recording, round % NR_STYLES, 1, NULL);
		recording_close(&recording);
	}
}

static void kills(void)
{
	struct recording recording;
	bool good = true;

	for (int round = 0; round < 12; round++) {
		pid_t recorder = must_fork();

		if (!recorder)
			record_until_killed(round);
		pin_to_cpu(1);
		usleep(200 + round * 900);
		kill_child(recorder);
		pin_to_cpu(0);
	}
	check(counter_of(0, EVENT_TAKEN_BRANCHES) < 0 && new_recording_works(0),
	      "recorders that are killed at any moment give back the hardware");

	for (int round = 0; round < 4; round++) {
		record_runner(&recording, 1, false);
		good &= recording_becomes_whole(&recording);
		kill_child(recording.subject.tid);
		good &= recording_has_no_lie(&recording) && counter_of(1, EVENT_TAKEN_BRANCHES) < 0;
		recording_close(&recording);
	}
	check(good, "so do tasks that are killed while they are recorded");
}

static const struct test {
	const char *name;
	void (*run)(void);
} tests[] = {
	{ "hotplug", hotplug },
	{ "forks", forks },
	{ "rate", rate },
	{ "smallest_period", smallest_period },
	{ "ioctls", ioctls },
	{ "kills", kills },
};

static void run(const struct test *test)
{
	struct registers before;

	registers_save(&before);
	load_module();
	test->run();
	unload_module();
	check(registers_are(&before), "%s: afterwards the registers are as they were", test->name);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "child")) {
		run_laps(&workloads[WORKLOAD_B], 200);
		return 0;
	}
	pin_to_cpu(0);
	for (const struct test *test = tests; test < tests + ARRAY_SIZE(tests); test++) {
		bool named = argc == 1;

		for (int i = 1; i < argc; i++)
			named |= !strcmp(argv[i], test->name);
		if (named)
			run(test);
	}
	return 0;
}
