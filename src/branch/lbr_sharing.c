// SPDX-License-Identifier: GPL-2.0-only

#include "branch/lbr_registers.h"
#include "branch/lbr_select.h"
#include "branch/lbr_sharing.h"
#include "branch/lbr_stack.h"

static bool covers(u32 select, u32 needs)
{
	/* The driver wipes the stack at a switch before we could save it. */
	if (needs & (ABX_NEED_HISTORY | ABX_NEED_FAULTS))
		return false;
	/* Unfrozen, a stack that takes kernel branches holds nothing but the way to the NMI. */
	if (needs & ABX_NEED_PMI && !(select & SELECT_KERNEL) && !abx_backend->samples_kernel)
		return false;
	return !(select & ~abx_lbr_select_for(needs));
}

/*
 * The registers have the last word. The driver leaves the filter of an event that
 * has gone in place, and does not turn LBR on again after a debug exception.
 */
static int read(struct abx_stack *stack, u32 needs)
{
	unsigned int nr;
	bool complete;

	if (!abx_lbr_is_on() || !covers(abx_rdmsr(MSR_LBR_SELECT_V2), needs))
		return -ESTALE;
	nr = abx_lbr_read_stack(stack->records, &complete);
	/* The driver freezes LBR wherever the CPU can. */
	stack->freezes = abx_backend->samples_kernel;
	return nr && needs & BIT(ABX_UNTYPED) ? abx_lbr_cut_at_thaw(stack->records, nr) : nr;
}

static bool is_empty(void)
{
	return !(abx_rdmsr(MSR_BRANCH_TO(0)) & (TO_VALID | TO_SPEC));
}

static void wipe(void)
{
	abx_lbr_wipe(abx_backend->depth);
}

const struct abx_sharing abx_lbr_sharing = {
	.covers		= covers,
	.read		= read,
	.is_empty	= is_empty,
	.wipe		= wipe,
};
