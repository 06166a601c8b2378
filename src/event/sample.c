// SPDX-License-Identifier: GPL-2.0-only

#include <linux/sched/task_stack.h>

#include "event/carrier.h"
#include "event/sample.h"
#include "event/tally.h"
#include "kernel/symbols.h"

/* Only the NMI uses it, for one sample at a time. */
static DEFINE_PER_CPU(struct pt_regs, blank_frame);

/**
 * abx_sample_user_frame() - the user registers behind an NMI that hit the kernel
 * @regs: the interrupted ones
 *
 * Return: NULL if the task has none, or the entry code has not saved them yet.
 */
struct pt_regs *abx_sample_user_frame(const struct pt_regs *regs)
{
	unsigned long stack = (unsigned long)task_stack_page(current);
	struct pt_regs *frame = task_pt_regs(current);
	bool in_interrupt_handler = hardirq_count() > HARDIRQ_OFFSET;

	if (!in_interrupt_handler && regs->sp - stack > (unsigned long)frame - stack)
		return NULL;
	return user_mode(frame) && frame->ip ? frame : NULL;
}

/* Registers that say no more than where in user mode the task was. */
struct pt_regs *abx_sample_blank_frame(u64 ip)
{
	struct pt_regs *frame = this_cpu_ptr(&blank_frame);

	/* With a stack pointer of 0, perf writes more of a stack dump than it has room for. */
	*frame = (struct pt_regs) { .ip = ip, .sp = 8, .cs = __USER_CS, .ss = __USER_DS };
	return frame;
}

void abx_sample_deliver(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	abx_tally(AMD_BRS_EXT_SAMPLES, 1);
	if (abx_unexported(perf_event_overflow)(event, data, regs))
		abx_carrier_stop(event, 0);
}

/* The interrupt cost as much, so it counts towards the throttle. */
void abx_sample_discard(struct perf_event *event)
{
	if (abx_unexported(perf_event_account_interrupt)(event))
		abx_carrier_stop(event, 0);
}
