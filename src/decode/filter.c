// SPDX-License-Identifier: GPL-2.0-only

#include <linux/kernel.h>

#include "decode/filter.h"

static const struct {
	u64 bit;
	u16 branches;
} selectors[] = {
	{ PERF_SAMPLE_BRANCH_ANY,	 ABX_ANY_BRANCH },
	{ PERF_SAMPLE_BRANCH_ANY_CALL,	 BIT(ABX_CALL) | BIT(ABX_IND_CALL) | ABX_KERNEL_ENTRIES },
	{ PERF_SAMPLE_BRANCH_ANY_RETURN, BIT(ABX_RET) | ABX_KERNEL_EXITS },
	{ PERF_SAMPLE_BRANCH_IND_CALL,	 BIT(ABX_IND_CALL) },
	{ PERF_SAMPLE_BRANCH_CALL,	 BIT(ABX_CALL) },
	{ PERF_SAMPLE_BRANCH_COND,	 BIT(ABX_COND) },
	{ PERF_SAMPLE_BRANCH_IND_JUMP,	 BIT(ABX_IND_JUMP) },
};

static const u8 perf_types[ABX_NO_BRANCH] = {
	[ABX_UNTYPED]	= PERF_BR_UNKNOWN,
	[ABX_COND]	= PERF_BR_COND,
	[ABX_JUMP]	= PERF_BR_UNCOND,
	[ABX_IND_JUMP]	= PERF_BR_IND,
	[ABX_CALL]	= PERF_BR_CALL,
	[ABX_IND_CALL]	= PERF_BR_IND_CALL,
	[ABX_RET]	= PERF_BR_RET,
	[ABX_SYSCALL]	= PERF_BR_SYSCALL,
	[ABX_SYSRET]	= PERF_BR_SYSRET,
	[ABX_INT]	= PERF_BR_UNKNOWN,
	[ABX_IRET]	= ABX_BR_ERET,
	[ABX_IRQ]	= ABX_BR_IRQ,
};

/* Return: the bits of @branch_sample_type that cannot be honoured. */
u64 abx_filter_parse(struct abx_filter *filter, u64 branch_sample_type)
{
	u64 known = PERF_SAMPLE_BRANCH_PLM_ALL | PERF_SAMPLE_BRANCH_TYPE_SAVE |
		    ABX_SAMPLE_BRANCH_PRIV_SAVE | PERF_SAMPLE_BRANCH_HW_INDEX |
		    PERF_SAMPLE_BRANCH_NO_FLAGS | PERF_SAMPLE_BRANCH_NO_CYCLES;
	unsigned int i;

	*filter = (struct abx_filter) {
		.user = branch_sample_type & PERF_SAMPLE_BRANCH_USER,
		.kernel = branch_sample_type & PERF_SAMPLE_BRANCH_KERNEL,
		.save_type = branch_sample_type & PERF_SAMPLE_BRANCH_TYPE_SAVE,
		.save_priv = branch_sample_type & ABX_SAMPLE_BRANCH_PRIV_SAVE,
	};
	for (i = 0; i < ARRAY_SIZE(selectors); i++) {
		known |= selectors[i].bit;
		if (branch_sample_type & selectors[i].bit)
			filter->branches |= selectors[i].branches;
	}
	if (!filter->branches)
		filter->branches = ABX_ANY_BRANCH;
	return branch_sample_type & ~known;
}

/*
 * A hidden trip through the kernel leaves no gap, unless the task came back
 * somewhere else. The known causes of that, such as signals, have been typed
 * ABX_NO_BRANCH. As a last check: could @older have led to @resumed?
 */
static bool leads_to(const struct abx_record *older, u64 resumed)
{
	if (!abx_in_kernel(older->to))
		return abx_runs_on_to(older, resumed);
	return abx_in_kernel(older->from) || resumed - older->from <= ABX_MAX_INSN_BYTES;
}

/* Return: how many records are left. */
static unsigned int sift(const struct abx_filter *filter, struct abx_stack *stack)
{
	bool gapless = abx_filter_is_gapless(filter);
	unsigned int i, kept = 0;
	u64 resumed = 0;

	for (i = 0; i < stack->nr; i++) {
		const struct abx_record record = stack->records[i];
		bool to_kernel = abx_in_kernel(record.to);

		if (resumed) {
			if (!leads_to(&record, resumed))
				break;
			if (!to_kernel)
				resumed = 0;
		}
		if (!filter->kernel && abx_in_kernel(record.from | record.to)) {
			if (to_kernel || !gapless || !kept)
				continue;
			if (stack->branches[i] == ABX_NO_BRANCH)
				break;
			resumed = record.to;
			continue;
		}
		if (!(filter->branches >> stack->branches[i] & 1) ||
		    (!filter->user && !to_kernel)) {
			if (gapless && kept)
				break;
			continue;
		}

		stack->branches[kept] = stack->branches[i];
		stack->records[kept++] = record;

		/* What came before an entry to the kernel ran in user mode. */
		if (!filter->user && gapless && !abx_in_kernel(record.from))
			break;
	}
	return kept;
}

/**
 * abx_filter_apply() - leave on a stack only what an event may see
 * @filter: the event's filter
 * @stack: with the kind of every record that the filter's privilege allows
 *
 * Converters count the code between two neighbours as executed. So a gapless
 * filter ends the stack where it would have to leave out a real branch.
 */
void abx_filter_apply(const struct abx_filter *filter, struct abx_stack *stack)
{
	u32 allowed = filter->branches | (filter->kernel ? ABX_MAY_TOUCH_KERNEL : 0);
	unsigned int i, nr;

	if (stack->contents & ~allowed || !filter->user)
		stack->nr = sift(filter, stack);

	nr = stack->nr;
	if (filter->save_type)
		for (i = 0; i < nr; i++)
			stack->records[i].flags |=
				perf_types[stack->branches[i]] << ABX_RECORD_TYPE_SHIFT;
	if (filter->save_priv)
		for (i = 0; i < nr; i++)
			stack->records[i].flags |= abx_in_kernel(stack->records[i].to) ?
						   ABX_RECORD_TO_KERNEL : ABX_RECORD_TO_USER;
}
