// SPDX-License-Identifier: GPL-2.0-only

#include "branch/backend.h"
#include "branch/lbr_registers.h"
#include "branch/lbr_select.h"

/* Each bit of the filter register, and the needs that it would leave unmet. */
static const struct {
	u32 select;
	u32 needs;
} selectors[] = {
	{ SELECT_KERNEL,	ABX_NEED_KERNEL },
	{ SELECT_USER,		ABX_NEED_USER },
	{ SELECT_COND,		BIT(ABX_COND) },
	{ SELECT_CALL,		BIT(ABX_CALL) },
	{ SELECT_IND_CALL,	BIT(ABX_IND_CALL) },
	{ SELECT_RET,		BIT(ABX_RET) },
	{ SELECT_IND_JUMP,	BIT(ABX_IND_JUMP) },
	{ SELECT_JUMP,		BIT(ABX_JUMP) },
	{ SELECT_FAR,		ABX_KERNEL_ENTRIES | ABX_KERNEL_EXITS },
};

u32 abx_lbr_select_for(u32 needs)
{
	u32 i, select = 0;

	for (i = 0; i < ARRAY_SIZE(selectors); i++)
		if (!(needs & selectors[i].needs))
			select |= selectors[i].select;
	return select;
}

/* Return: the filter that LBR runs under now, which the kernel's own driver may have set. */
struct abx_filter abx_lbr_current_filter(void)
{
	u32 i, needs = BIT(ABX_UNTYPED), select = abx_rdmsr(MSR_LBR_SELECT_V2);

	for (i = 0; i < ARRAY_SIZE(selectors); i++)
		if (!(select & selectors[i].select))
			needs |= selectors[i].needs;

	/* One bit lets in every far branch, so the near kinds tell which of those were meant. */
	if (select & SELECT_RET)
		needs &= ~(ABX_KERNEL_EXITS | BIT(ABX_UNTYPED));
	if (select & SELECT_CALL)
		needs &= ~(ABX_KERNEL_ENTRIES | BIT(ABX_UNTYPED));
	return (struct abx_filter) {
		.branches = needs & ABX_ANY_BRANCH,
		.user = needs & ABX_NEED_USER,
		.kernel = needs & ABX_NEED_KERNEL,
	};
}
