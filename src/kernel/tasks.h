/* SPDX-License-Identifier: GPL-2.0-only */
/* What the module reads from a task's scheduling and entry state. */
#ifndef ABX_TASKS_H
#define ABX_TASKS_H

#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/string.h>
#include <asm/unistd.h>

#include "kernel/compat.h"

/*
 * power_saving_thread() in drivers/acpi/acpi_pad.c idles its CPU with MWAIT, and
 * passes no tracepoint on the way. Only its name tells it from other threads:
 * it has no real-time policy yet when it first runs.
 */
static inline bool abx_is_acpi_pad(const struct task_struct *task)
{
	return task->flags & PF_KTHREAD && unlikely(task->comm[0] == 'a') &&
	       str_has_prefix(task->comm, "acpi_pad/");
}

/* orig_ax holds the number of a system call, and the entry code sets it to -1 otherwise. */
static inline bool abx_in_trap(struct task_struct *task)
{
	return (long)task_pt_regs(task)->orig_ax < 0;
}

/*
 * Could @task, which is leaving the CPU, be on its way from a fault or an abort() to
 * the signal? It is if that is pending. Before then a fault's handler may sleep or be
 * preempted; a task that is merely interrupted leaves through schedule(), runnable.
 */
static inline bool abx_may_be_crashing(struct task_struct *task, bool preempt)
{
	if (unlikely(test_tsk_thread_flag(task, TIF_SIGPENDING)) &&
	    (task->pending.signal.sig[0] | task->signal->shared_pending.signal.sig[0]) &
	    SIG_KERNEL_COREDUMP_MASK)
		return true;
	if (abx_in_trap(task))
		return preempt || !abx_task_is_running(task);
	return preempt && (task_pt_regs(task)->orig_ax == __NR_tgkill ||
			   task_pt_regs(task)->orig_ax == __NR_kill);
}

/* As in siginfo_layout(). get_signal() passes no siginfo with a SIGKILL. */
static inline bool abx_siginfo_has_address(int signal, const struct kernel_siginfo *info)
{
	return info && info->si_code > SI_USER && info->si_code < SI_KERNEL &&
	       (signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
		signal == SIGTRAP);
}

#endif
