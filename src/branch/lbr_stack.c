// SPDX-License-Identifier: GPL-2.0-only

#include <linux/stringify.h>

#include "branch/backend.h"
#include "branch/lbr_registers.h"
#include "branch/lbr_stack.h"
#include "event/tally.h"

/*
 * Copy registers as they are, down to the first empty entry. Each taken branch
 * would move a running stack under our hands, so this takes none until the end.
 * Return: how many entries it copied.
 */
static unsigned int copy_registers(struct abx_record *records)
{
	u32 msr = MSR_BRANCH_TO(0);

	asm volatile(".set .Lrecord, 0\n\t"
		     ".rept " __stringify(ABX_MAX_DEPTH) "\n\t"
		     "rdmsr\n\t"
		     "test %[in_use], %%edx\n\t"
		     "jz 1f\n\t"
		     "mov %%eax, .Lrecord + 8(%[records])\n\t"
		     "mov %%edx, .Lrecord + 12(%[records])\n\t"
		     "dec %%ecx\n\t"
		     "rdmsr\n\t"
		     "mov %%eax, .Lrecord(%[records])\n\t"
		     "mov %%edx, .Lrecord + 4(%[records])\n\t"
		     "add $3, %%ecx\n\t"
		     "cmp %[end], %%ecx\n\t"
		     "je 1f\n\t"
		     ".set .Lrecord, .Lrecord + %c[size]\n\t"
		     ".endr\n"
		     "1:"
		     : "+&c" (msr)
		     : [records] "r" (records), [end] "r" (MSR_BRANCH_TO(abx_backend->depth)),
		       [in_use] "i" ((s32)((TO_VALID | TO_SPEC) >> 32)),
		       [size] "i" (sizeof(*records))
		     : "rax", "rdx", "cc", "memory");
	return (msr - MSR_BRANCH_TO(0)) / 2;
}

#define EITHER_WAY(flags) { (flags) | ABX_RECORD_PREDICTED, (flags) | ABX_RECORD_MISPREDICTED }

/* The rest are no real branches: without the valid bit a wrong path, or erratum 1452. */
static const u32 flags_of[8][2] = {
	[TO_VALID >> TO_FLAGS_SHIFT]		 = EITHER_WAY(ABX_RECORD_NOT_SPECULATIVE),
	[(TO_VALID | TO_SPEC) >> TO_FLAGS_SHIFT] = EITHER_WAY(ABX_RECORD_SPECULATIVE),
};

/**
 * abx_lbr_read_stack() - read the real branches above the marker
 * @records: room for the depth
 * @complete: set if the marker was reached, so that nothing has been lost since
 *
 * Return: the number of records.
 */
unsigned int abx_lbr_read_stack(struct abx_record *records, bool *complete)
{
	struct abx_record *end = records + copy_registers(records), *raw, *record = records;
	unsigned int sign = boot_cpu_data.x86_virt_bits - 1;

	for (raw = records; raw < end; raw++) {
		u64 from = raw->from, to = raw->to;
		u32 flags = flags_of[to >> TO_FLAGS_SHIFT][!!(from & FROM_MISPREDICTED)];

		if (!flags)
			continue;
		record->flags = flags;
		record->from = sign_extend64(from, sign);
		record->to = sign_extend64(to, sign);
		record++;
	}
	if (record != end)
		abx_tally(AMD_BRS_EXT_DROPPED_RECORDS, end - record);
	*complete = end != records + abx_backend->depth;
	return record - records;
}

/* Nothing is recorded from a freeze to its thaw, which may be less than a stack ago. */
unsigned int abx_lbr_cut_at_thaw(const struct abx_record *records, unsigned int nr)
{
	const struct abx_record *older = records + 1, *end = records + nr;

	while (likely(older < end && abx_runs_on_to(older, older[-1].from)))
		older++;
	return older - records;
}
