// SPDX-License-Identifier: GPL-2.0-only
/*
 * An always-on profiler, with the two events that Perforator opens and a BPF program on
 * each, is as good with the module as without, and a recording works beside it.
 */
#include <unistd.h>

#include "lib/bpf.h"
#include "lib/machine.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"
#include "workloads/blame.h"

/* Ten times Perforator's rates, to keep the run short. */
#define HERTZ		990
#define RAW_PERIOD	100003
#define ROUNDS		(600000000 / BLAME_ROUND)

struct profiler_event {
	struct probe probe;
	int fd;
	struct profile seen;
	struct event_count count;
};

enum { CYCLES, BRANCHES };

static void open_profiler(struct profiler_event *events)
{
	struct perf_event_attr attr = branch_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES,
						  HERTZ, BRANCH_ANY_USER);

	attr.freq = 1;
	attr.exclude_kernel = 0;
	attr.exclude_hv = 0;
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	events[CYCLES].fd = event_open(&attr, -1, 0, -1);
	/* It tries again without branches. */
	if (events[CYCLES].fd < 0) {
		attr.sample_type &= ~PERF_SAMPLE_BRANCH_STACK;
		events[CYCLES].fd = must_open(&attr, -1, 0, -1);
		attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	}
	attr.type = PERF_TYPE_RAW;
	attr.config = EVENT_TAKEN_BRANCHES;
	attr.freq = 0;
	attr.sample_period = RAW_PERIOD;
	events[BRANCHES].fd = event_open(&attr, -1, 0, -1);

	for (int i = CYCLES; i <= BRANCHES; i++) {
		const struct blame_function *busy = &blame_functions[CULPRIT_LONG];

		events[i].probe = probe_load("profile");
		probe_set_profile(&events[i].probe,
				  (struct profile) { .start = busy->start, .end = busy->end });
		if (events[i].fd >= 0)
			probe_attach_to(&events[i].probe, events[i].fd);
	}
}

static void close_profiler(struct profiler_event *events)
{
	for (int i = CYCLES; i <= BRANCHES; i++) {
		if (events[i].fd < 0)
			continue;
		events[i].count = count_of(events[i].fd);
		close(events[i].fd);
		events[i].seen = probe_profile(&events[i].probe);
		note("%llu samples, %llu with stacks, %llu in the long function; counted %lu",
		     events[i].seen.samples, events[i].seen.with_stack, events[i].seen.in_range,
		     events[i].count.value);
	}
}

static void profile_alone(struct profiler_event *events)
{
	open_profiler(events);
	run_blame(ROUNDS);
	close_profiler(events);
}

static bool keeps_its_profile(const struct profiler_event *now, const struct profiler_event *before)
{
	return now->count.running == now->count.enabled && before->seen.samples > 400 &&
	       near(now->seen.samples, before->seen.samples, 10) &&
	       near(now->count.value, before->count.value, 10) &&
	       near(now->seen.in_range, before->seen.in_range, 12);
}

static bool has_stacks(const struct profiler_event *event)
{
	return event->seen.samples >= event->count.value / RAW_PERIOD * 9 / 10 &&
	       event->seen.samples > 100 && event->seen.with_stack >= event->seen.samples * 9 / 10;
}

static void check_recording_beside(const char *adopt)
{
	struct perf_event_attr attr = our_sampler(70001, BRANCH_ANY_USER);
	const struct workload *laps = &workloads[WORKLOAD_A];
	struct profiler_event events[2] = {};
	struct findings found;

	open_profiler(events);
	found = sample_laps(&attr, laps, LAPS_FOR(400, attr.sample_period));
	close_profiler(events);
	check(true_profile(&attr, laps, &found) && found.stacks - found.empty >= 360 &&
	      has_stacks(&events[BRANCHES]),
	      "adopt=%s: a recording and the profiler beside it each keep 90%% of their stacks",
	      adopt);
}

int main(void)
{
	struct profiler_event before[2] = {}, now[2] = {};

	pin_to_cpu(0);
	profile_alone(before);
	load_module();
	for (int all = 0; all < 2; all++) {
		const char *adopt = all ? "all" : "Y";

		must_write(ADOPT_PARAMETER, adopt);
		profile_alone(now);
		check(keeps_its_profile(&now[CYCLES], &before[CYCLES]),
		      "adopt=%s: the cycles event keeps its rate, count and registers", adopt);
		check(has_stacks(&now[BRANCHES]), "adopt=%s: the raw event has stacks", adopt);
		/* The kernel's own BRS driver cannot share; the suite "starving" covers that. */
		if (all || backend_is("lbrv2") || !kernel_has_branch_driver())
			check_recording_beside(adopt);
	}
	return 0;
}
