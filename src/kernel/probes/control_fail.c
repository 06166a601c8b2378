// SPDX-License-Identifier: GPL-2.0-only
/* Must not compile: if it does, no other answer can be trusted. */
#include <linux/perf_event.h>

int probe(struct perf_event *event)
{
	return perf_has_no_such_function(event);
}
