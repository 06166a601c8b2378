// SPDX-License-Identifier: GPL-2.0-only

#include <linux/stringify.h>

#include "branch/backend.h"
#include "branch/lbr_registers.h"
#include "branch/lbr_stack.h"
#include "event/tally.h"

#define EITHER_WAY(flags) { (flags) | ABX_RECORD_PREDICTED, (flags) | ABX_RECORD_MISPREDICTED }

/*
 * A record's flags, by the top three bits of its target and the top bit of its source.
 * The rest are no real branches: without the valid bit a wrong path, or erratum 1452.
 */
static const u32 flags_of[8][2] = {
	[TO_VALID >> TO_FLAGS_SHIFT]		 = EITHER_WAY(ABX_RECORD_NOT_SPECULATIVE),
	[(TO_VALID | TO_SPEC) >> TO_FLAGS_SHIFT] = EITHER_WAY(ABX_RECORD_SPECULATIVE),
};

/* Store the address in EDX:EAX with its sign extended. Every CPU with LBRv2 has BMI2. */
#define STORE_ADDRESS(offset)					\
	"shlx %[unused_bits], %%edx, %%edx\n\t"			\
	"sarx %[unused_bits], %%edx, %%edx\n\t"			\
	"mov %%eax, .Lrecord + " #offset "(%[records])\n\t"	\
	"mov %%edx, .Lrecord + " #offset " + 4(%[records])\n\t"

/*
 * Turn the registers into records, down to the first empty entry. Each taken branch
 * would shift a stack that is still recording, so this code takes none until its end.
 * @all_real is cleared if some record has got no flags.
 * Return: the number of records.
 */
static __always_inline unsigned int copy_registers(struct abx_record *records, bool *all_real)
{
	u32 msr = MSR_BRANCH_TO(0), common_flags = ~0U;
	u64 top_bits;

	asm volatile(".set .Lrecord, 0\n\t"
		     ".rept " __stringify(ABX_MAX_DEPTH) "\n\t"
		     "rdmsr\n\t"
		     "test %[in_use], %%edx\n\t"
		     "jz 1f\n\t"
		     "shrx %[flags_shift], %%edx, %k[top_bits]\n\t"
		     STORE_ADDRESS(8)
		     "dec %%ecx\n\t"
		     "rdmsr\n\t"
		     "shld $1, %%edx, %k[top_bits]\n\t"
		     STORE_ADDRESS(0)
		     "mov (%[flags_of], %[top_bits], 4), %%eax\n\t"
		     "mov %%rax, .Lrecord + 16(%[records])\n\t"
		     "and %%eax, %[common_flags]\n\t"
		     "add $3, %%ecx\n\t"
		     "cmp %[end], %%ecx\n\t"
		     "je 1f\n\t"
		     ".set .Lrecord, .Lrecord + %c[size]\n\t"
		     ".endr\n"
		     "1:"
		     : "+&c" (msr), [common_flags] "+&r" (common_flags), [top_bits] "=&r" (top_bits)
		     : [records] "r" (records), [end] "r" (MSR_BRANCH_TO(abx_backend->depth)),
		       [flags_of] "r" (flags_of), [flags_shift] "r" (TO_FLAGS_SHIFT - 32),
		       [unused_bits] "r" (64 - boot_cpu_data.x86_virt_bits),
		       [in_use] "i" ((s32)((TO_VALID | TO_SPEC) >> 32)),
		       [size] "i" (sizeof(*records))
		     : "rax", "rdx", "cc", "memory");
	/* That bit is set in ABX_RECORD_SPECULATIVE too. */
	*all_real = common_flags & ABX_RECORD_NOT_SPECULATIVE;
	return (msr - MSR_BRANCH_TO(0)) / 2;
}

static noinline unsigned int drop_unreal(struct abx_record *records, unsigned int nr)
{
	unsigned int i, kept = 0;

	for (i = 0; i < nr; i++)
		if (records[i].flags)
			records[kept++] = records[i];
	abx_tally(AMD_BRS_EXT_DROPPED_RECORDS, nr - kept);
	return kept;
}

/**
 * abx_lbr_read_stack() - read the real branches above the marker
 * @records: room for the depth
 * @complete: set if the marker was reached, so that nothing has been lost since
 *
 * Return: the number of records.
 */
unsigned int abx_lbr_read_stack(struct abx_record *records, bool *complete)
{
	bool all_real;
	unsigned int nr = copy_registers(records, &all_real);

	*complete = nr != abx_backend->depth;
	return likely(all_real) ? nr : drop_unreal(records, nr);
}

/* Nothing is recorded from a freeze to its thaw, which may be less than a stack ago. */
unsigned int abx_lbr_cut_at_thaw(const struct abx_record *records, unsigned int nr)
{
	const struct abx_record *older = records + 1, *end = records + nr;

	while (likely(older < end && abx_runs_on_to(older, older[-1].from)))
		older++;
	return older - records;
}
