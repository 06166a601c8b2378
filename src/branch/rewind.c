// SPDX-License-Identifier: GPL-2.0-only

#include "branch/buffers.h"
#include "branch/rewind.h"
#include "decode/origin.h"
#include "event/sample.h"
#include "kernel/frames.h"
#include "kernel/symbols.h"

/*
 * get_perf_callchain() leaves the chain in a buffer that is this context's until
 * its next call, and has room for at least sample_max_stack entries.
 */
static void fill_chain(struct perf_event *event, struct perf_sample_data *data,
		       const struct abx_stack *stack, struct pt_regs *regs, u64 origin)
{
	struct perf_callchain_entry *entry = abx_unexported(perf_callchain)(event, regs);
	struct abx_chain chain = {
		.ips = entry->ip,
		.nr = entry->nr,
		.room = max_t(u64, entry->nr, event->attr.sample_max_stack),
	};

	/* An empty chain may be a constant. */
	if (origin && entry->nr) {
		abx_origin_chain(stack, &chain,
				 abx_in_kernel(origin) && !event->attr.exclude_callchain_kernel);
		entry->nr = chain.nr;
	}
	abx_sample_set_chain(data, entry);
}

/**
 * abx_rewind() - move a sample back to the overflow
 * @event: is being sampled
 * @data: receives the call chain, and the register dumps, which cannot be rewound
 * @stack: all records, typed if the event samples call chains
 * @regs: those at the NMI, or the user's if the event excludes the kernel
 *
 * Return: registers whose IP and privilege are the sample's.
 */
struct pt_regs *abx_rewind(struct perf_event *event, struct perf_sample_data *data,
			   const struct abx_stack *stack, struct pt_regs *regs)
{
	u64 origin = abx_origin_ip(stack, event->attr.exclude_kernel);
	struct pt_regs *frame = &abx_local_buffers()->origin;

	if (event->attr.exclude_user && !abx_in_kernel(origin))
		origin = 0;
	if (origin && !abx_in_kernel(origin) && !user_mode(regs))
		regs = abx_user_frame(regs) ?: abx_blank_frame(origin);
	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		fill_chain(event, data, stack, regs, origin);
	if (!origin)
		return regs;

	abx_sample_set_dumps(event, data, user_mode(regs) ? regs : NULL, regs);
	*frame = *regs;
	frame->ip = origin;
	if (abx_in_kernel(origin))
		frame->cs = __KERNEL_CS;
	return frame;
}
