/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The event fatal_signals: a recorder that gives one sample, with the task's last
 * user branches, whenever a signal that dumps core is delivered.
 *
 * The kernel's own branches are not recorded, so the stack stands still from the fault
 * to the delivery. Only a context switch in between would empty it. So the stack is
 * saved at the few switches that can lie on that way, and the others cost no more than
 * they do for any recorder.
 */
#ifndef ABX_FATAL_H
#define ABX_FATAL_H

#include "branch/branch.h"
#include "kernel/tasks.h"

extern const struct abx_kind abx_fatal_kind;

void abx_fatal_save(struct task_struct *task);
void abx_fatal_deliver(int signal, const struct kernel_siginfo *info);

/* Call before the stack is emptied for a switch away from @prev. */
static inline void abx_fatal_switch(struct task_struct *prev, bool preempt)
{
	if (__this_cpu_read(abx_branch_cpu.needs) & ABX_NEED_FAULTS &&
	    unlikely(abx_may_be_crashing(prev, preempt)))
		abx_fatal_save(prev);
}

#endif
