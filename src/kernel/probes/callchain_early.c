// SPDX-License-Identifier: GPL-2.0-only
/*
 * Does perf keep a driver's call chain only for an event with this flag (until 6.1)?
 * RHEL 8 has it beside sample_flags, which replaced it in Linux.
 */
#include <linux/perf_event.h>

u64 probe(void)
{
	return __PERF_SAMPLE_CALLCHAIN_EARLY;
}
