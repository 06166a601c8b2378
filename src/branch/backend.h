/* SPDX-License-Identifier: GPL-2.0-only */
/* What branch.c asks of BRS and of LBRv2. */
#ifndef ABX_BACKEND_H
#define ABX_BACKEND_H

#include <linux/sched.h>

#include "decode/record.h"

/* What an event needs recorded: a bit for each enum abx_branch, and these. */
#define ABX_NEED_USER		BIT(16)
#define ABX_NEED_KERNEL		BIT(17)
#define ABX_NEED_PMI		BIT(18)		/* it reads at a counter's overflow */
#define ABX_NEED_HISTORY	BIT(19)
#define ABX_NEED_ALL_TASKS	BIT(20)
#define ABX_NEED_UNBROKEN	BIT(21)		/* nothing from before a stop */

/* Why the hardware is off although an event is on the CPU. */
enum abx_pause {
	ABX_PAUSE_FOREIGN	= BIT(0),	/* the kernel's own driver has it */
	ABX_PAUSE_POWER		= BIT(1),	/* the CPU is about to lose its registers */
	ABX_PAUSE_GUEST		= BIT(2),
	ABX_PAUSE_LEAVING	= BIT(3),	/* perf is about to remove every event */
	ABX_PAUSE_IDLE		= BIT(4),
	ABX_PAUSE_PMU		= BIT(5),	/* the counter that it follows may move */
};

/*
 * The operations work on the local CPU, with interrupts off. read, explain_no_data
 * and after_nmi run in NMI, and so may interrupt any of the others.
 */
struct abx_backend {
	const char *name;
	unsigned int depth;
	unsigned int max_samplers;	/* at once on a CPU */
	unsigned int min_period;
	bool follows_counter;		/* records after one counter's overflow, not all the time */
	bool fuses;			/* a from may be one instruction early */
	bool samples_kernel;		/* kernel branches survive until the PMI handler */

	/* Begin on an empty stack, or with @intact on the one that is there. */
	void (*start)(u32 needs, int counter, bool intact);
	void (*stop)(void);
	/* Optional. After stop: leave the registers as an unused CPU has them. */
	void (*release)(void);
	/*
	 * Fill in the records. Unless it fuses, also leave them marked as untyped.
	 * Return: how many, or an error that asks for a restart:
	 * -ENODATA if this CPU may lack what was needed, since it has never yet worked.
	 */
	int (*read)(struct abx_stack *stack, bool with_history);
	/* Log the cure for that. */
	void (*explain_no_data)(void);
	/* Optional: the last handler of every NMI, whoever's it was. It claims none. */
	int (*after_nmi)(unsigned int type, struct pt_regs *regs);

	/* Only if it records all the time. While running: empty the stack. */
	void (*reset)(void);
	/* After stop and before start. restore returns whether the stack is intact. */
	void (*save)(struct task_struct *task, u64 generation);
	bool (*restore)(struct task_struct *task, u64 generation);
};

/* Chosen at load; NULL if the CPU has no branch hardware. */
extern const struct abx_backend *abx_backend;

static inline bool abx_records_always(void)
{
	return abx_backend && !abx_backend->follows_counter;
}

#endif
