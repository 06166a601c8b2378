// SPDX-License-Identifier: GPL-2.0-only
/*
 * LBR entries name no task and no program, so the stack is emptied whenever
 * either changes. perf would not tell us: between threads with equivalent
 * contexts, and for a CPU's events, it calls neither del nor add.
 */

#include <linux/binfmts.h>
#include <linux/mm_types.h>
#include <trace/events/sched.h>

#include "branch/branch.h"
#include "branch/history.h"
#include "branch/lbr.h"
#include "kernel/compat.h"
#include "kernel/hook.h"

static void on_switch(void *data, ABX_SWITCH_ARGS(bool preempt, struct task_struct *prev,
						  struct task_struct *next))
{
	abx_branch_switch(prev, next);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm)
{
	unsigned long flags;

	local_irq_save(flags);
	abx_branch_pause(ABX_PAUSE_LEAVING);
	abx_history_forget(task);
	abx_branch_resume(ABX_PAUSE_LEAVING);
	local_irq_restore(flags);
}

static struct abx_hook switch_hook = { "sched_switch", on_switch };
static struct abx_hook exec_hook = { "sched_process_exec", on_exec };

/* Detach after a failure too. */
int abx_task_switch_attach(void)
{
	check_trace_callback_type_sched_switch(on_switch);
	check_trace_callback_type_sched_process_exec(on_exec);
	return abx_hook_attach(&switch_hook) ?: abx_hook_attach(&exec_hook);
}

void abx_task_switch_detach(void)
{
	abx_hook_detach(&exec_hook);
	abx_hook_detach(&switch_hook);
}
