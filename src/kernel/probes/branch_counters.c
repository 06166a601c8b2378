// SPDX-License-Identifier: GPL-2.0-only
/* Can a branch stack carry event counts (6.8)? */
#include <linux/perf_event.h>

void probe(struct perf_sample_data *data, struct perf_event *event,
	   struct perf_branch_stack *stack)
{
	perf_sample_save_brstack(data, event, stack, NULL);
}
