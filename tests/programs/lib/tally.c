// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <unistd.h>

#include "report.h"
#include "stacks.h"
#include "tally.h"
#include "task.h"

struct tally tally_start(enum amd_brs_ext_tally which)
{
	struct perf_event_attr attr = counting_attr(our_type(), which);
	struct tally tally = { .nr = nr_cpus() };

	attr.config1 = AMD_BRS_EXT_TALLY;
	attr.disabled = 0;
	attr.exclude_kernel = 0;
	attr.exclude_hv = 0;
	tally.fds = calloc(tally.nr, sizeof(*tally.fds));
	require(tally.fds, "allocate a tally");
	for (int cpu = 0; cpu < tally.nr; cpu++) {
		tally.fds[cpu] = event_open(&attr, -1, cpu, -1);
		require(tally.fds[cpu] >= 0, "open tally %d on CPU %d", which, cpu);
	}
	return tally;
}

uint64_t tally_stop(struct tally *tally)
{
	uint64_t sum = 0;

	for (int cpu = 0; cpu < tally->nr; cpu++) {
		sum += count_of(tally->fds[cpu]).value;
		close(tally->fds[cpu]);
	}
	free(tally->fds);
	return sum;
}
