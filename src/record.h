/* SPDX-License-Identifier: GPL-2.0-only */
/* A branch between the hardware and perf: what both back ends produce. */
#ifndef BRS_RECORD_H
#define BRS_RECORD_H

#include <linux/bits.h>
#include <linux/types.h>

#define BRS_MAX_DEPTH	32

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
	BRS_NEED_MORE,		/* the classifier wants more bytes */
};

#define BRS_ANY_BRANCH	(BIT(BRS_NO_BRANCH) - 1)

struct brs_record {
	u64 from;
	u64 to;
	u32 flags;		/* BRS_ENTRY_ bits */
	u32 branch;		/* enum brs_branch */
};

static inline bool brs_in_kernel(u64 address)
{
	return (s64)address < 0;
}

#endif
