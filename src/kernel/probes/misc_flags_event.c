// SPDX-License-Identifier: GPL-2.0-only
/* Does perf_misc_flags() take the event (6.13)? */
#include <linux/perf_event.h>

unsigned long probe(struct perf_event *event, struct pt_regs *regs)
{
	return perf_misc_flags(event, regs);
}
