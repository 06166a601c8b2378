/* SPDX-License-Identifier: GPL-2.0-only */
/* The registers of LBRv2. The chapter that the comments name is in the APM, volume 2. */
#ifndef ABX_LBR_REGISTERS_H
#define ABX_LBR_REGISTERS_H

#include "branch/registers.h"

/* DebugExtnCtl (APM vol. 2, chapter 13). Every other bit must be zero. */
#define CONTROL_LBR_ENABLE		BIT_ULL(6)

/* LbrSelect (chapter 13). A set bit suppresses, and privilege goes by the target. */
#define MSR_LBR_SELECT_V2		0xc000010e
#define SELECT_KERNEL			BIT(0)
#define SELECT_USER			BIT(1)
#define SELECT_COND			BIT(2)
#define SELECT_CALL			BIT(3)
#define SELECT_IND_CALL			BIT(4)
#define SELECT_RET			BIT(5)
#define SELECT_IND_JUMP			BIT(6)
#define SELECT_JUMP			BIT(7)
#define SELECT_FAR			BIT(8)
#define SELECT_ALL			GENMASK(8, 0)

/* The entries of the stack (chapter 13). */
#define FROM_MISPREDICTED		BIT_ULL(63)
#define TO_FLAGS_SHIFT			61		/* Bit 61 marks erratum 1452. */
#define TO_SPEC				BIT_ULL(62)
#define TO_VALID			BIT_ULL(63)

/* DebugCtl (chapter 13). Its other bits belong to the kernel. */
#define DEBUGCTL_FREEZE_LBR		BIT_ULL(11)
#define DEBUGCTL_FREEZE_COUNTERS	BIT_ULL(12)

/* PerfCntrGlobalCtl and PerfCntrGlobalStatusClr (chapter 13), with a low bit for each counter. */
#define MSR_GLOBAL_CONTROL		0xc0000301
#define MSR_GLOBAL_STATUS_CLEAR		0xc0000302
#define STATUS_LBR_FROZEN		BIT_ULL(58)
#define STATUS_COUNTERS_FROZEN		BIT_ULL(59)

static inline bool abx_lbr_is_on(void)
{
	return abx_rdmsr(MSR_BRANCH_CONTROL) & CONTROL_LBR_ENABLE;
}

/* Entries may be written only while recording is off. */
static inline void abx_lbr_mark(void)
{
	abx_wrmsr(MSR_BRANCH_TO(0), 0);
}

static inline void abx_lbr_wipe(unsigned int depth)
{
	unsigned int i;

	for (i = 0; i < depth; i++) {
		abx_wrmsr(MSR_BRANCH_FROM(i), 0);
		abx_wrmsr(MSR_BRANCH_TO(i), 0);
	}
}

#endif
