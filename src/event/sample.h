/* SPDX-License-Identifier: GPL-2.0-only */
/* The last steps of a sample, for branch sampling and IBS alike. In NMI. */
#ifndef ABX_SAMPLE_H
#define ABX_SAMPLE_H

#include <linux/perf_event.h>

/* IBS has no host or guest filter, and a late NMI gets past the counters' own. */
static inline bool abx_sample_on_wrong_side(const struct perf_event *event)
{
	if (likely(!(current->flags & PF_VCPU)))
		return event->attr.exclude_host;
	return event->attr.exclude_guest ||
	       (event->attr.exclude_kernel && !event->attr.exclude_host);
}

struct pt_regs *abx_sample_user_frame(const struct pt_regs *regs);
struct pt_regs *abx_sample_blank_frame(u64 ip);
void abx_sample_deliver(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs);
void abx_sample_discard(struct perf_event *event);

#endif
