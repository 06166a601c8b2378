// SPDX-License-Identifier: GPL-2.0-only
/* Several BRS samplers take turns at counter 0, on a CPU where no other counter would do. */
#include <unistd.h>

#include "lib/machine.h"
#include "lib/model.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define LAPS		600000
#define EVENT_NEVER	0x0cb	/* The model does not count it. */

static const struct workload *const laps = &workloads[WORKLOAD_A];

struct sampler {
	uint64_t event, period;
	pid_t pid;
};

/* Return: whether it has 90% of its stacks, all true, with periods that add up. */
static bool is_served(struct ring *ring)
{
	uint64_t count = count_of(ring->fd).value, period = ring->attr.sample_period, sum = 0;
	struct findings found = {};
	struct sample sample;

	while (ring_next(ring, &sample)) {
		judge_sample(&ring->attr, &sample, laps, &found);
		sum += sample.period;
	}
	note("event %#llx: %lu of %lu due samples, %lu empty; periods of %lu in %lu",
	     ring->attr.config, found.stacks, count / period, found.empty, sum, count);
	return !found.bad && count / period >= 10 &&
	       found.stacks - found.empty >= count / period * 9 / 10 &&
	       sum <= count && count - sum <= 2 * period + count / 200;
}

static void check_mix(const char *name, bool grouped, const struct sampler *samplers, int nr)
{
	struct ring rings[FREE_COUNTERS];
	bool served = true;

	for (int i = 0; i < nr; i++) {
		struct perf_event_attr attr = branch_attr(our_type(), samplers[i].event,
							  samplers[i].period, BRANCH_ANY_USER);

		attr.sample_type |= PERF_SAMPLE_PERIOD;
		attr.pinned = samplers[i].pid < 0;
		require(!ring_open(&rings[i], &attr, samplers[i].pid, 0,
				   grouped && i ? rings[0].fd : -1, 1024) &&
			!event_enable(rings[i].fd), "start sampler %d", i);
	}
	for (int nap = 0; nap < 20; nap++) {
		run_laps(laps, LAPS / 20);
		usleep(100);
	}
	for (int i = 0; i < nr; i++)
		event_disable(rings[i].fd);
	for (int i = 0; i < nr; i++) {
		served &= samplers[i].event == EVENT_NEVER || is_served(&rings[i]);
		ring_close(&rings[i]);
	}
	check(served, "%s", name);
}

#define CHECK_MIX(name, grouped, ...) do {					\
	const struct sampler samplers[] = { __VA_ARGS__ };			\
										\
	check_mix(name, grouped, samplers, ARRAY_SIZE(samplers));		\
} while (0)

int main(void)
{
	pin_to_cpu(0);
	SET(brs_counter0_only, 1);
	CHECK_MIX("a recording beside a slow system-wide sampler", false,
		  { EVENT_CYCLES, 1000003, -1 }, { EVENT_TAKEN_BRANCHES, 20011, 0 });
	CHECK_MIX("two pinned system-wide samplers", false,
		  { EVENT_CYCLES, 100003, -1 }, { EVENT_TAKEN_BRANCHES, 30011, -1 });
	CHECK_MIX("two samplers that overflow at the same instant", true,
		  { EVENT_TAKEN_BRANCHES, 20011, 0 }, { EVENT_TAKEN_BRANCHES, 20011, 0 });
	CHECK_MIX("a sampler for each counter, in one group", true,
		  { EVENT_CYCLES, 100003, 0 }, { EVENT_TAKEN_BRANCHES, 20011, 0 },
		  { EVENT_INSTRUCTIONS, 70001, 0 }, { EVENT_BRANCHES, 30011, 0 },
		  { EVENT_TAKEN_BRANCHES, 50021, 0 });
	CHECK_MIX("a sampler behind one whose event never happens", false,
		  { EVENT_NEVER, 1009, -1 }, { EVENT_TAKEN_BRANCHES, 20011, 0 });
	SET(skid, 200);
	CHECK_MIX("a fast and a slow sampler, with skid", false,
		  { EVENT_CYCLES, 300007, -1 }, { EVENT_TAKEN_BRANCHES, 5003, 0 });
	return 0;
}
