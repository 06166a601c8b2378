/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Each task's saved LBR records, kept while an event that needs them is open.
 *
 * They belong to the task and not to an event: perf swaps events between threads,
 * and a CPU's event sees tasks that no event names.
 */
#ifndef ABX_HISTORY_H
#define ABX_HISTORY_H

#include <linux/sched.h>

#include "decode/record.h"

enum abx_history_kind {
	ABX_BEFORE_SWITCH,	/* For keep_history. */
	ABX_BEFORE_FAULT,	/* For fatal_signals. */
	ABX_NR_HISTORY_KINDS
};

/* From nr on, only the CPU that runs the task touches this, with interrupts off. */
struct abx_history {
	struct hlist_node node;
	struct rcu_head rcu;
	const struct task_struct *task;
	enum abx_history_kind kind;

	unsigned int nr;
	union {
		struct {	/* Where they were saved, and from which use of that stack. */
			int cpu;
			u64 generation;
		};
		struct {	/* Where the task entered the kernel. */
			u64 ip, sp;
		};
	};
	struct abx_record records[];
};

struct abx_history *abx_history_find(const struct task_struct *task, enum abx_history_kind kind);
struct abx_history *abx_history_claim(const struct task_struct *task, enum abx_history_kind kind);
void abx_history_forget(const struct task_struct *task);

#ifdef CONFIG_AMD_BRS_EXT_LBR
int abx_history_get(void);
void abx_history_put(void);
#else
static inline int abx_history_get(void) { return 0; }
static inline void abx_history_put(void) { }
#endif

#endif
