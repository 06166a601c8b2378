/* SPDX-License-Identifier: GPL-2.0-only */
/* The last steps of a sample, for every kind of event. Interrupts are off, mostly in NMI. */
#ifndef ABX_SAMPLE_H
#define ABX_SAMPLE_H

#include <linux/perf_event.h>

#define ABX_SAMPLE_DUMPS	(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | \
				 PERF_SAMPLE_REGS_INTR)

bool abx_sample_of_vcpu_on_wrong_side(struct perf_event *event, struct pt_regs *regs);

/* IBS has no host or guest filter, and a late NMI gets past that of the counters. */
static inline bool abx_sample_on_wrong_side(struct perf_event *event, struct pt_regs *regs)
{
	if (likely(!(current->flags & PF_VCPU)))
		return event->attr.exclude_host;
	return abx_sample_of_vcpu_on_wrong_side(event, regs);
}

void abx_sample_set_chain(struct perf_sample_data *data, struct perf_callchain_entry *chain);
void abx_sample_set_dumps(struct perf_event *event, struct perf_sample_data *data,
			  struct pt_regs *user, struct pt_regs *interrupted);
void abx_sample_deliver(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs);
void abx_sample_discard(struct perf_event *event);
void abx_sample_postpone(struct perf_event *event);

#endif
