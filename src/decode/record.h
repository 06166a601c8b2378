/* SPDX-License-Identifier: GPL-2.0-only */
/* Branches on their way from either back end to perf. */
#ifndef BRS_RECORD_H
#define BRS_RECORD_H

#include "decode/abi.h"

#define BRS_MAX_DEPTH		32
#define BRS_MAX_STRAIGHT_RUN	4096

enum brs_branch {
	BRS_UNTYPED,		/* real, but not decoded, or an interrupt within the kernel */
	BRS_COND,
	BRS_JUMP,
	BRS_IND_JUMP,
	BRS_CALL,
	BRS_IND_CALL,
	BRS_RET,
	BRS_SYSCALL,
	BRS_SYSRET,
	BRS_INT,
	BRS_IRET,
	BRS_IRQ,
	BRS_NO_BRANCH,		/* the code does not bear the record out */
};

#define BRS_ANY_BRANCH		(BIT(BRS_NO_BRANCH) - 1)
#define BRS_KERNEL_ENTRIES	(BIT(BRS_SYSCALL) | BIT(BRS_INT) | BIT(BRS_IRQ))
#define BRS_KERNEL_EXITS	(BIT(BRS_SYSRET) | BIT(BRS_IRET))

/* Newest first. It begins as a struct perf_branch_stack, and each step works in place. */
struct brs_stack {
	u64 nr;
	u64 hw_idx;
	struct brs_record records[BRS_MAX_DEPTH];
	u8 branches[BRS_MAX_DEPTH];	/* each record's enum brs_branch */
	u32 contents;			/* a bit for each of those, and BRS_MAY_TOUCH_KERNEL */
};

#define BRS_MAY_TOUCH_KERNEL	BIT(31)

static inline bool brs_in_kernel(u64 address)
{
	return (s64)address < 0;
}

/* Could the code at the record's target have reached @address with no taken branch? */
static inline bool brs_runs_on_to(const struct brs_record *record, u64 address)
{
	return address - record->to <= BRS_MAX_STRAIGHT_RUN;
}

#endif
