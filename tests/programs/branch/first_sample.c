// SPDX-License-Identifier: GPL-2.0-only
/* llvm-profgen finds nothing in a recording that starts with a sample without records. */
#include <unistd.h>

#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define RECORDINGS	60

/* On BRS, an overflow just before a system call captures nothing but the kernel. */
static int start_empty(uint64_t more_fields)
{
	int empty = 0;

	for (int i = 0; i < RECORDINGS; i++) {
		struct perf_event_attr attr = our_sampler(101 + i, BRANCH_ANY_USER);
		struct sample sample;
		struct ring ring;

		attr.sample_type |= more_fields;
		ring_start(&ring, &attr, 0, -1);
		for (int tries = 0; !ring_next(&ring, &sample); tries++) {
			require(getppid() && tries < 10000, "get a sample");
			/* Some periods always end just before the system call. */
			if (tries > 1000)
				run_laps(&workloads[WORKLOAD_A], 1);
		}
		empty += !sample.nr_branches;
		ring_close(&ring);
	}
	return empty;
}

int main(void)
{
	pin_to_cpu(0);
	check(start_empty(PERF_SAMPLE_CALLCHAIN), "with call chains, some recordings start empty");
	check(!start_empty(0), "a plain recording never does");
	return 0;
}
