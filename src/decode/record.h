/* SPDX-License-Identifier: GPL-2.0-only */
/* Branches on their way from either back end to perf. */
#ifndef ABX_RECORD_H
#define ABX_RECORD_H

#include "decode/abi.h"

#define ABX_MAX_DEPTH		32
#define ABX_MAX_INSN_BYTES	15
#define ABX_MAX_STRAIGHT_RUN	4096

enum abx_branch {
	ABX_UNTYPED,		/* A real branch, not decoded, or an interrupt within the kernel. */
	ABX_COND,
	ABX_JUMP,
	ABX_IND_JUMP,
	ABX_CALL,
	ABX_IND_CALL,
	ABX_RET,
	ABX_SYSCALL,
	ABX_SYSRET,
	ABX_INT,
	ABX_IRET,
	ABX_IRQ,
	ABX_NO_BRANCH,		/* The code at the source cannot have made this record. */
};

#define ABX_ANY_BRANCH		(BIT(ABX_NO_BRANCH) - 1)
#define ABX_KERNEL_ENTRIES	(BIT(ABX_SYSCALL) | BIT(ABX_INT) | BIT(ABX_IRQ))
#define ABX_KERNEL_EXITS	(BIT(ABX_SYSRET) | BIT(ABX_IRET))

/* The newest record is first. The layout starts like struct perf_branch_stack, to spare a copy. */
struct abx_stack {
	u64 nr;
	u64 hw_idx;
	struct abx_record records[ABX_MAX_DEPTH];
	u8 branches[ABX_MAX_DEPTH];	/* each record's enum abx_branch */
	u32 contents;			/* The kinds that may be among them, and the bit below. */
	bool freezes;			/* Recording pauses from any overflow to its NMI. */
};

#define ABX_MAY_TOUCH_KERNEL	BIT(31)

static inline bool abx_in_kernel(u64 address)
{
	return (s64)address < 0;
}

/* Could the code at the record's target have reached @address with no taken branch? */
static inline bool abx_runs_on_to(const struct abx_record *record, u64 address)
{
	return address - record->to <= ABX_MAX_STRAIGHT_RUN;
}

#endif
