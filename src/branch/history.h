/* SPDX-License-Identifier: GPL-2.0-only */
/* Each task's saved LBR records, kept while any keep_history event is open. */
#ifndef BRS_HISTORY_H
#define BRS_HISTORY_H

#include <linux/sched.h>

#include "decode/record.h"

/* From cpu on, only the CPU that runs the task touches it, with interrupts off. */
struct brs_history {
	struct hlist_node node;
	struct rcu_head rcu;
	const struct task_struct *task;

	int cpu;		/* where the records were saved, */
	u64 generation;		/* and from which use of that CPU's stack */
	unsigned int nr;
	struct brs_record records[];
};

struct brs_history *brs_history_find(const struct task_struct *task);
struct brs_history *brs_history_claim(const struct task_struct *task);
void brs_history_forget(const struct task_struct *task);

#endif
