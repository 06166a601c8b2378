// SPDX-License-Identifier: GPL-2.0-only

#include <linux/binfmts.h>
#include <linux/mm_types.h>
#include <trace/events/sched.h>
#include <trace/events/signal.h>

#include "branch/branch.h"
#include "branch/fatal.h"
#include "branch/history.h"
#include "branch/lbr_hooks.h"
#include "branch/text.h"
#include "kernel/compat.h"
#include "kernel/hook.h"
#include "kernel/traps.h"

static void on_switch(void *data, ABX_SWITCH_ARGS(bool preempt, struct task_struct *prev,
						  struct task_struct *next))
{
	if (__this_cpu_read(abx_branch_cpu.needs) & ABX_NEED_FAULTS)
		abx_fatal_switch(prev, next, preempt);
	else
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

/* This comes after the task's last switch, and before its address can be used again. */
static void on_task_free(void *data, struct task_struct *task)
{
	abx_history_forget(task);
}

/* get_signal() holds the signal lock, with interrupts off. */
static void on_signal(void *data, int signal, struct kernel_siginfo *info,
		      struct k_sigaction *action)
{
	if (sig_kernel_coredump(signal) && action->sa.sa_handler != SIG_IGN)
		abx_fatal_deliver(signal, info);
	abx_text_note_handler((unsigned long)action->sa.sa_handler);
}

/* A debug exception clears the enable bit (APM vol. 2, chapter 13), and Linux leaves it so. */
static void on_debug_trap(void)
{
	abx_branch_revive(true);
}

static struct abx_hook hooks[] = {
	{ "sched_switch", on_switch },
	{ "sched_process_exec", on_exec },
	{ "sched_process_free", on_task_free },
	{ "signal_deliver", on_signal },
};

int abx_lbr_hooks_attach(void)
{
	unsigned int i;
	int err = 0;

	check_trace_callback_type_sched_switch(on_switch);
	check_trace_callback_type_sched_process_exec(on_exec);
	check_trace_callback_type_sched_process_free(on_task_free);
	check_trace_callback_type_signal_deliver(on_signal);
	abx_debug_trap_attach(on_debug_trap);
	for (i = 0; i < ARRAY_SIZE(hooks) && !err; i++)
		err = abx_hook_attach(&hooks[i]);
	return err;
}

void abx_lbr_hooks_detach(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(hooks); i++)
		abx_hook_detach(&hooks[i]);
	abx_debug_trap_detach();
}
