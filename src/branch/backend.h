/* SPDX-License-Identifier: GPL-2.0-only */
/* The interface between branch.c and the two kinds of hardware, BRS and LBRv2. */
#ifndef ABX_BACKEND_H
#define ABX_BACKEND_H

#include <linux/sched.h>

#include "decode/record.h"

/* The flags that say what an event needs. The low bits are one for each enum abx_branch. */
#define ABX_NEED_USER		BIT(16)
#define ABX_NEED_KERNEL		BIT(17)
#define ABX_NEED_PMI		BIT(18)	/* The event reads the stack at an overflow. */
#define ABX_NEED_HISTORY	BIT(19)
#define ABX_NEED_ALL_TASKS	BIT(20)	/* The event stays on the CPU across a switch. */
#define ABX_NEED_UNBROKEN	BIT(21)	/* The event may see no record from before a stop. */
#define ABX_NEED_FAULTS		BIT(22)	/* The event reads the stack at a fatal signal. */

/*
 * The operations work on the local CPU, with interrupts off. Those marked NMI may
 * interrupt any of the others. Those marked LBR exist only if the hardware records
 * all the time, and not just after an overflow.
 */
struct abx_backend {
	const char *name;
	unsigned int depth;
	unsigned int min_period;
	u64 control_off;	/* The control register's value that stops the hardware. */
	bool follows_counter;	/* The hardware records after an overflow of counter 0. */
	bool from_may_be_early;	/* A record may name the compare that is fused with its jump. */
	bool samples_kernel;	/* Kernel branches survive until the PMI handler reads them. */

	/* Attach the back end's own hooks. The caller also detaches after a failed attach. */
	int (*attach)(void);
	void (*detach)(void);

	/* Record on an empty stack, or with @intact on top of what the stack holds. */
	void (*start)(u32 needs, bool intact);
	void (*stop)(void);
	/* LBR. After stop, leave the registers as an unused CPU has them. */
	void (*release)(void);

	/*
	 * NMI. Fill in the records. Unless from_may_be_early is set, the caller may skip
	 * abx_text_classify(), so the back end must also mark them untyped.
	 * @regs are those that the NMI interrupted.
	 * Return: their number, or an error that asks for a restart. The error is
	 * -ENODATA if this has never worked on this machine, and -ESTALE otherwise.
	 */
	int (*read)(struct abx_stack *stack, bool with_history, struct pt_regs *regs);
	/* NMI. Log the cure for -ENODATA. */
	void (*explain_no_data)(void);
	/* NMI, optional. This runs last in every NMI, whatever its cause, and claims none. */
	int (*after_nmi)(unsigned int type, struct pt_regs *regs);

	/* LBR. Empty the stack while recording goes on. */
	void (*reset)(void);
	/*
	 * LBR, NMI. Turn recording on again if a debug exception or a snapshot has turned
	 * it off. @gap says that kernel code has run unrecorded in between.
	 */
	void (*revive)(bool gap);
	/*
	 * LBR. Save a task's records after stop, and bring them back before start. restore
	 * returns true if the hardware still holds them; branch.h explains @generation.
	 */
	void (*save)(struct task_struct *task, u64 generation);
	bool (*restore)(struct task_struct *task, u64 generation);

	/* LBR. These work on the stack of the kernel's own driver; see coexist.c. */
	const struct abx_sharing *sharing;
};

struct abx_sharing {
	/* Does the hardware filter @select let in all that @needs asks for? */
	bool (*covers)(u32 select, u32 needs);
	/* NMI. As read above. Return: -ESTALE if the stack is not being kept for @needs. */
	int (*read)(struct abx_stack *stack, u32 needs);
	/* With the cpu PMU disabled. */
	bool (*is_empty)(void);
	void (*wipe)(void);
};

/* This is chosen at load, and is NULL if the CPU has no branch hardware. */
extern const struct abx_backend *abx_backend;

static inline bool abx_records_always(void)
{
	return abx_backend && !abx_backend->follows_counter;
}

#endif
