// SPDX-License-Identifier: GPL-2.0-only
/* Uses no kernel state. */

#include <linux/kernel.h>

#include "filter.h"

/* How far code is believed to run without a taken branch, and one instruction. */
#define MAX_STRAIGHT_RUN	4096
#define MAX_INSN_BYTES		15

static const struct {
	u64 bit;
	u16 branches;
} selectors[] = {
	{ PERF_SAMPLE_BRANCH_ANY,	 BRS_ANY_BRANCH },
	{ PERF_SAMPLE_BRANCH_ANY_CALL,	 BIT(BRS_CALL) | BIT(BRS_IND_CALL) | BIT(BRS_SYSCALL) |
					 BIT(BRS_INT) | BIT(BRS_IRQ) },
	{ PERF_SAMPLE_BRANCH_ANY_RETURN, BIT(BRS_RET) | BIT(BRS_SYSRET) | BIT(BRS_IRET) },
	{ PERF_SAMPLE_BRANCH_IND_CALL,	 BIT(BRS_IND_CALL) },
	{ PERF_SAMPLE_BRANCH_CALL,	 BIT(BRS_CALL) },
	{ PERF_SAMPLE_BRANCH_COND,	 BIT(BRS_COND) },
	{ PERF_SAMPLE_BRANCH_IND_JUMP,	 BIT(BRS_IND_JUMP) },
};

static const u8 perf_types[BRS_NO_BRANCH] = {
	[BRS_UNTYPED]	= PERF_BR_UNKNOWN,
	[BRS_COND]	= PERF_BR_COND,
	[BRS_JUMP]	= PERF_BR_UNCOND,
	[BRS_IND_JUMP]	= PERF_BR_IND,
	[BRS_CALL]	= PERF_BR_CALL,
	[BRS_IND_CALL]	= PERF_BR_IND_CALL,
	[BRS_RET]	= PERF_BR_RET,
	[BRS_SYSCALL]	= PERF_BR_SYSCALL,
	[BRS_SYSRET]	= PERF_BR_SYSRET,
	[BRS_INT]	= PERF_BR_UNKNOWN,
	[BRS_IRET]	= BRS_BR_ERET,
	[BRS_IRQ]	= BRS_BR_IRQ,
};

/* Return: the bits of @branch_sample_type that cannot be honoured. */
u64 brs_filter_parse(struct brs_filter *filter, u64 branch_sample_type)
{
	u64 known = PERF_SAMPLE_BRANCH_PLM_ALL | PERF_SAMPLE_BRANCH_TYPE_SAVE |
		    BRS_SAMPLE_BRANCH_PRIV_SAVE | PERF_SAMPLE_BRANCH_HW_INDEX |
		    PERF_SAMPLE_BRANCH_NO_FLAGS | PERF_SAMPLE_BRANCH_NO_CYCLES;
	unsigned int i;

	*filter = (struct brs_filter) {
		.user = branch_sample_type & PERF_SAMPLE_BRANCH_USER,
		.kernel = branch_sample_type & PERF_SAMPLE_BRANCH_KERNEL,
		.save_type = branch_sample_type & PERF_SAMPLE_BRANCH_TYPE_SAVE,
		.save_priv = branch_sample_type & BRS_SAMPLE_BRANCH_PRIV_SAVE,
	};
	for (i = 0; i < ARRAY_SIZE(selectors); i++) {
		known |= selectors[i].bit;
		if (branch_sample_type & selectors[i].bit)
			filter->branches |= selectors[i].branches;
	}
	if (!filter->branches)
		filter->branches = BRS_ANY_BRANCH;
	return branch_sample_type & ~known;
}

/*
 * A hidden trip through the kernel leaves no gap, unless the task came back
 * somewhere else, as it does for a signal. Could @older have led to @resumed?
 */
static bool leads_to(const struct brs_record *older, u64 resumed)
{
	if (!brs_in_kernel(older->to))
		return resumed - older->to <= MAX_STRAIGHT_RUN;
	return brs_in_kernel(older->from) || resumed - older->from <= MAX_INSN_BYTES;
}

/**
 * brs_filter_apply() - turn records into what an event may see
 * @filter: the event's filter
 * @records: newest first
 * @nr: how many
 * @entries: room for @nr
 *
 * Converters count the code between two neighbours as executed. So a gapless
 * filter ends the stack where it would have to leave out a real branch.
 *
 * Return: the number of entries.
 */
unsigned int brs_filter_apply(const struct brs_filter *filter, const struct brs_record *records,
			      unsigned int nr, struct brs_entry *entries)
{
	const struct brs_record *record, *end = records + nr;
	const struct brs_filter wanted = *filter;
	bool gapless = brs_filter_is_gapless(filter);
	struct brs_entry *entry = entries;
	u64 resumed = 0;

	for (record = records; record < end; record++) {
		bool to_kernel = brs_in_kernel(record->to);

		if (resumed) {
			if (!leads_to(record, resumed))
				break;
			if (!to_kernel)
				resumed = 0;
		}
		if (!wanted.kernel && brs_in_kernel(record->from | record->to)) {
			if (!to_kernel && gapless && entry != entries)
				resumed = record->to;
			continue;
		}
		if (!(wanted.branches >> record->branch & 1) || (!wanted.user && !to_kernel)) {
			if (gapless && entry != entries)
				break;
			continue;
		}

		*entry = (struct brs_entry) { record->from, record->to, record->flags };
		if (wanted.save_type)
			entry->flags |= perf_types[record->branch] << BRS_ENTRY_TYPE_SHIFT;
		if (wanted.save_priv)
			entry->flags |= to_kernel ? BRS_ENTRY_TO_KERNEL : BRS_ENTRY_TO_USER;
		entry++;

		/* What came before an entry to the kernel ran in user mode. */
		if (!wanted.user && gapless && !brs_in_kernel(record->from))
			break;
	}
	return entry - entries;
}
