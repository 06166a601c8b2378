/* SPDX-License-Identifier: GPL-2.0-only */
/* The branch hardware of the local CPU: who uses it, and whether it may run. */
#ifndef ABX_BRANCH_H
#define ABX_BRANCH_H

#include <linux/perf_event.h>

#include "branch/backend.h"

/* Samplers and recorders at once on a CPU. */
#define ABX_MAX_USERS	8

/* With interrupts off, and not in NMI. */
bool abx_branch_has_room(void);
void abx_branch_add(u32 needs, struct perf_event *counter);
void abx_branch_del(u32 needs);
bool abx_branch_pause(enum abx_pause reason);
void abx_branch_resume(enum abx_pause reason);
bool abx_branch_yield(enum abx_pause reason);
void abx_branch_switch(struct task_struct *prev, struct task_struct *next);
void abx_branch_begin(void);

/* In NMI. */
unsigned int abx_branch_read(struct abx_stack *stack, bool with_history);

void abx_branch_init(void);
void abx_branch_exit(void);

#endif
