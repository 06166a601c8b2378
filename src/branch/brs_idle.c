// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mm_types.h>
#include <trace/events/power.h>
#include <trace/events/sched.h>

#include "branch/branch.h"
#include "branch/brs_idle.h"
#include "event/tally.h"
#include "kernel/hook.h"
#include "kernel/tasks.h"

/* This tracepoint brackets every idle state of the idle task, with any cpuidle driver or none. */
static void on_idle(void *data, unsigned int state, unsigned int cpu)
{
	unsigned long flags;

	local_irq_save(flags);
	if (state == (unsigned int)PWR_EVENT_EXIT)
		abx_branch_resume(ABX_PAUSE_IDLE);
	else if (abx_branch_pause(ABX_PAUSE_IDLE))
		abx_tally(AMD_BRS_EXT_IDLE_PAUSES, 1);
	local_irq_restore(flags);
}

static __always_inline void follow_task(struct task_struct *task)
{
	if (unlikely(abx_is_acpi_pad(task)))
		abx_tally(AMD_BRS_EXT_IDLE_PAUSES, abx_branch_pause(ABX_PAUSE_PAD));
	else if (unlikely(__this_cpu_read(abx_branch_cpu.paused) & ABX_PAUSE_PAD))
		abx_branch_resume(ABX_PAUSE_PAD);
}

static void on_pad_switch(void *data, ABX_SWITCH_ARGS(bool preempt, struct task_struct *prev,
						      struct task_struct *next))
{
	follow_task(next);
}

static struct abx_hook idle_hook = { "cpu_idle", on_idle };
static struct abx_hook switch_hook = { "sched_switch", on_pad_switch };

int abx_brs_idle_attach(void)
{
	check_trace_callback_type_cpu_idle(on_idle);
	check_trace_callback_type_sched_switch(on_pad_switch);
	return abx_hook_attach(&idle_hook) ?: abx_hook_attach(&switch_hook);
}

void abx_brs_idle_detach(void)
{
	abx_hook_detach(&switch_hook);
	abx_hook_detach(&idle_hook);
}

/* Call with interrupts off, since acpi_pad may have been running before we looked. */
void abx_brs_idle_begin(void)
{
	follow_task(current);
}
