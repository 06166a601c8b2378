// SPDX-License-Identifier: GPL-2.0-only
/* Print what becomes of requests that do not name our PMU, to compare with and without it. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/report.h"
#include "lib/stacks.h"

#define PERIOD		1009
#define SAMPLES		20

static const struct request {
	const char *name;
	uint32_t type;
	uint64_t config;
} requests[] = {
	{ "branch instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "bus cycles, which AMD lacks", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES },
	{ "an unknown generic event", PERF_TYPE_HARDWARE, PERF_COUNT_HW_MAX },
	{ "taken branches", PERF_TYPE_RAW, EVENT_TAKEN_BRANCHES },
	{ "a dummy", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY },
};

/* Figures are rounded, since a timer interrupt may or may not add a branch. */
static void try(const char *mode, const char *name, struct perf_event_attr attr)
{
	const struct workload *workload = &workloads[WORKLOAD_A];
	const unsigned long laps = LAPS_FOR(SAMPLES, PERIOD) + 20;
	struct findings findings = {};
	struct ring ring;

	printf("%s, %s: ", mode, name);
	if (ring_open(&ring, &attr, 0, -1, -1, 16)) {
		puts(strerror(errno));
		return;
	}
	judge_laps(&ring, workload, laps, &findings);
	printf("works, %.0f a lap, %lu samples, %lu bad, edges %#x\n",
	       (double)count_of(ring.fd).value / laps, findings.stacks, findings.bad,
	       findings.seen);
	ring_close(&ring);
}

int main(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		const struct request *request = &requests[i];
		struct perf_event_attr attr = counting_attr(request->type, request->config);

		try("counting", request->name, attr);
		attr.sample_period = PERIOD;
		attr.sample_type = PERF_SAMPLE_IP;
		try("sampling", request->name, attr);
		attr = branch_attr(request->type, request->config, PERIOD, BRANCH_ANY_USER);
		try("branches", request->name, attr);
		attr.precise_ip = 2;
		try("precise branches", request->name, attr);
	}
	return 0;
}
