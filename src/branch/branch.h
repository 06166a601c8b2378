/* SPDX-License-Identifier: GPL-2.0-only */
/* The branch hardware of the local CPU: which events use it, and whether it may run. */
#ifndef ABX_BRANCH_H
#define ABX_BRANCH_H

#include <linux/irq_work.h>
#include <linux/static_call.h>

#include "branch/backend.h"
#include "event/event.h"

/* The number of samplers and recorders that can be on a CPU at once. */
#define ABX_MAX_USERS	8

/* The reasons for which the hardware can be off although an event is on the CPU. */
enum abx_pause {
	ABX_PAUSE_FOREIGN	= BIT(0),	/* The kernel's own driver has it. */
	ABX_PAUSE_POWER		= BIT(1),	/* The CPU is about to lose its registers. */
	ABX_PAUSE_GUEST		= BIT(2),
	ABX_PAUSE_LEAVING	= BIT(3),	/* The task or its program is going. */
	ABX_PAUSE_IDLE		= BIT(4),
	ABX_PAUSE_PAD		= BIT(5),	/* A thread of acpi_pad is running. */
	ABX_PAUSE_COUNTER	= BIT(6),	/* No sampler is running on counter 0. */
};

/*
 * Task, IRQ and idle code write this, with interrupts off. The NMI writes no_data
 * and mixed, and reads paused, task and mixed. It does not need them to be exact:
 * the back end has its own mark that says whether the hardware is ours, which it
 * clears before a stop and sets after a start. So an NMI that falls into a change
 * gets no records, and whatever it finds amiss it leaves to the repair irq_work.
 *
 * generation tells whether the stack still holds what a task left in it. It rises
 * before anything can change a stopped stack: a start, a release or a guest. A
 * saved history notes it, and needs no restoring while it is the same. It is at
 * least 1 by the first save, so 0 matches no history.
 */
struct abx_branch_cpu {
	struct perf_event *users[ABX_MAX_USERS];
	unsigned int nr_users;
	u32 needs;			/* Those of all users together. */
	unsigned int paused;		/* enum abx_pause */
	bool running;
	bool used;			/* It has run since the registers were released. */
	struct task_struct *task;	/* Whose branches are recorded. Never dereferenced. */
	u64 generation;
	unsigned int no_data;		/* Samples with -ENODATA since the hooks were attached. */
	struct irq_work repair;

	/* While the kernel's own driver has the hardware; see coexist.c. */
	struct perf_event *foreign;	/* One of its events. Looked up at each enable. */
	u32 foreign_select;		/* All that its events' filters suppress. */
	u32 settled_select;		/* The same when the PMU was last enabled. */
	bool mixed;			/* Its stack may have a gap, or another's records. */
};

DECLARE_PER_CPU(struct abx_branch_cpu, abx_branch_cpu);

/* Call these with interrupts off, and not from NMI. */
void abx_branch_add(struct perf_event *event);
void abx_branch_del(struct perf_event *event);
bool abx_branch_pause(enum abx_pause reason);
void abx_branch_resume(enum abx_pause reason);
void abx_branch_yield(enum abx_pause reason);
void abx_branch_switch(struct task_struct *prev, struct task_struct *next);
void abx_branch_begin(void);

DECLARE_STATIC_CALL(abx_backend_reset, *abx_backend->reset);

/* Give @next the hardware, which keeps running, with an empty stack. */
static inline void abx_branch_hand_over(struct task_struct *next)
{
	__this_cpu_write(abx_branch_cpu.task, next);
	static_call(abx_backend_reset)();
}

/* Call these from any context with interrupts off. */
unsigned int abx_branch_read(struct abx_stack *stack, const struct abx_request *request,
			     struct pt_regs *regs);
void abx_branch_revive(bool gap);
void abx_branch_crash(void);

int abx_branch_init(void);
void abx_branch_exit(void);

#endif
