// SPDX-License-Identifier: GPL-2.0-only

#include <linux/hardirq.h>
#include <linux/percpu.h>
#include <linux/sched/task_stack.h>

#include "kernel/frames.h"

/* Only the NMI uses this frame, for one sample at a time. */
static DEFINE_PER_CPU(struct pt_regs, blank_frame);

/**
 * abx_user_frame() - find the user registers behind an NMI that hit the kernel
 * @regs: the interrupted registers
 *
 * This rests on arch/x86/entry, which has saved them at task_pt_regs() by the time
 * that it runs further down the task's stack or calls an interrupt handler.
 *
 * Return: NULL if the task has none, or the entry code has not saved them yet.
 */
struct pt_regs *abx_user_frame(const struct pt_regs *regs)
{
	unsigned long stack = (unsigned long)task_stack_page(current);
	struct pt_regs *frame = task_pt_regs(current);
	bool in_interrupt_handler = hardirq_count() > HARDIRQ_OFFSET;

	if (!in_interrupt_handler && regs->sp - stack > (unsigned long)frame - stack)
		return NULL;
	return user_mode(frame) && frame->ip ? frame : NULL;
}

/* Return: registers that say no more than where in user mode the task was. */
struct pt_regs *abx_blank_frame(u64 ip)
{
	struct pt_regs *frame = this_cpu_ptr(&blank_frame);

	/* With a stack pointer of 0, perf_output_sample_ustack() writes more than it reserved. */
	*frame = (struct pt_regs) { .ip = ip, .sp = 8, .cs = __USER_CS, .ss = __USER_DS };
	return frame;
}
