/* SPDX-License-Identifier: GPL-2.0-only */
/* The branch hardware of the local CPU: who uses it, and whether it may run. */
#ifndef BRS_BRANCH_H
#define BRS_BRANCH_H

#include <linux/perf_event.h>

#include "branch/backend.h"

/* Samplers and recorders at once on a CPU. */
#define BRS_MAX_USERS	8

/* With interrupts off, and not in NMI. */
bool brs_branch_has_room(void);
void brs_branch_add(u32 wants, struct perf_event *counter);
void brs_branch_del(u32 wants);
bool brs_branch_pause(enum brs_pause reason);
void brs_branch_resume(enum brs_pause reason);
bool brs_branch_give_up(enum brs_pause reason);
void brs_branch_switch(struct task_struct *prev, struct task_struct *next);
void brs_branch_begin(void);

/* In NMI. */
unsigned int brs_branch_read(struct brs_stack *stack, bool with_history);

void brs_branch_init(void);
void brs_branch_exit(void);

#endif
