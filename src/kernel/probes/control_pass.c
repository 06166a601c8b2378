// SPDX-License-Identifier: GPL-2.0-only
/* Must compile: if it does not, no other answer can be trusted. */
#include <linux/perf_event.h>

int probe(struct perf_event *event)
{
	return has_branch_stack(event);
}
