// SPDX-License-Identifier: GPL-2.0-only
/* Does the sched_switch tracepoint pass the old task's state (5.18)? */
#include <linux/mm_types.h>
#include <trace/events/sched.h>

void probe(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
	   unsigned int prev_state)
{
	check_trace_callback_type_sched_switch(probe);
}
