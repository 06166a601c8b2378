/* SPDX-License-Identifier: GPL-2.0-only */
/* Each task's saved LBR records, kept while any keep_history event is open. */
#ifndef ABX_HISTORY_H
#define ABX_HISTORY_H

#include <linux/sched.h>

#include "decode/record.h"

/* From cpu on, only the CPU that runs the task touches it, with interrupts off. */
struct abx_history {
	struct hlist_node node;
	struct rcu_head rcu;
	const struct task_struct *task;

	int cpu;		/* where the records were saved, */
	u64 generation;		/* and from which use of that CPU's stack */
	unsigned int nr;
	struct abx_record records[];
};

struct abx_history *abx_history_find(const struct task_struct *task);
struct abx_history *abx_history_claim(const struct task_struct *task);
void abx_history_forget(const struct task_struct *task);

#endif
