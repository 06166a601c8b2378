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

/*
 * This takes the place of abx_branch_switch() while a fatal_signals event is on the CPU.
 * A flight recorder is left on for good, so it makes up for its look at @prev by going
 * straight to the outcome that abx_branch_switch() would reach for it.
 */
static inline void abx_fatal_switch(struct task_struct *prev, struct task_struct *next,
				    bool preempt)
{
	u32 needs = __this_cpu_read(abx_branch_cpu.needs) & (ABX_NEED_ALL_TASKS | ABX_NEED_HISTORY);

	if (unlikely(abx_may_be_crashing(prev, preempt)))
		abx_fatal_save(prev);
	if (likely(needs == ABX_NEED_ALL_TASKS && __this_cpu_read(abx_branch_cpu.running)))
		abx_branch_hand_over(next);
	else
		abx_branch_switch(prev, next);
}

#endif
