// SPDX-License-Identifier: GPL-2.0-only
/* Read the code behind a record, from any context, whatever has become of it. */

#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "insn.h"
#include "text.h"

#define WORD		sizeof(u64)
#define MAX_WORDS	(DIV_ROUND_UP(BRS_INSN_MAX_BYTES, WORD) + 1)

/* Words are aligned, so each is either all there or not at all. */
static __always_inline bool read_user_word(u64 *word, u64 address)
{
	const u64 __user *source = (const u64 __user *)address;

	if (!user_access_begin(source, WORD))
		return false;
	unsafe_get_user(*word, source, fault);
	user_access_end();
	return true;
fault:
	user_access_end();
	return false;
}

static __always_inline bool read_kernel_word(u64 *word, u64 address)
{
	/* A task that jumps to a kernel address chooses a from: keep clear of devices. */
	if (address < __START_KERNEL_map || address >= MODULES_END)
		return false;
	__get_kernel_nofault(word, address, u64, fault);
	return true;
fault:
	return false;
}

static __always_inline bool read_word(u64 *word, u64 address)
{
	return brs_in_kernel(address) ? read_kernel_word(word, address) :
					read_user_word(word, address);
}

/* Return: BRS_NEED_MORE if the instruction cannot be read. */
static __always_inline enum brs_branch read_and_classify(struct brs_record *record, bool is_64bit)
{
	unsigned int skip = record->from % WORD, nr = 0;
	u64 address = record->from - skip;
	enum brs_branch branch;
	u64 words[MAX_WORDS];

	/* Two words are nearly always enough, but touch the next page only if needed. */
	if (!PAGE_ALIGNED(address + WORD) && !read_word(&words[nr++], address))
		return BRS_NEED_MORE;
	do {
		if (!read_word(&words[nr], address + nr * WORD))
			return BRS_NEED_MORE;
		nr++;
		branch = brs_insn_classify((u8 *)words + skip, nr * WORD - skip, is_64bit, record);
	} while (branch == BRS_NEED_MORE && nr < MAX_WORDS);
	return branch;
}

/* Interrupts and faults leave no trace in the code: go by where the record leads. */
static enum brs_branch allow_for_interrupts(const struct brs_record *record, enum brs_branch branch)
{
	if (!brs_in_kernel(record->from))
		return branch == BRS_SYSCALL || branch == BRS_INT ? branch : BRS_IRQ;
	if (!brs_in_kernel(record->to))
		return branch == BRS_SYSRET ? branch : BRS_IRET;
	return branch == BRS_NO_BRANCH ? BRS_UNTYPED : branch;
}

/* The kernel's own copy also knows whether current's page tables are the ones loaded. */
static bool can_read_user(u64 address)
{
	u8 byte;

	return !copy_from_user_nmi(&byte, (const void __user *)address, 1);
}

/**
 * brs_text_classify() - set each record's kind, and undo fusion
 * @records: made by the current task
 * @nr: how many
 * @kernel: if false, records with an end in the kernel are left alone
 */
void brs_text_classify(struct brs_record *records, unsigned int nr, bool kernel)
{
	bool user_64bit = user_64bit_mode(task_pt_regs(current)), user_readable = false;
	struct brs_record *record;

	pagefault_disable();
	for (record = records; record < records + nr; record++) {
		bool touches_kernel = brs_in_kernel(record->from | record->to);
		bool from_kernel = brs_in_kernel(record->from);
		enum brs_branch branch = BRS_NEED_MORE;

		if (touches_kernel && !kernel)
			continue;
		if (!user_readable && !from_kernel)
			user_readable = can_read_user(record->from);
		if (user_readable || from_kernel)
			branch = read_and_classify(record, user_64bit || record->from > U32_MAX);
		if (touches_kernel)
			branch = allow_for_interrupts(record, branch);
		record->branch = branch == BRS_NEED_MORE ? BRS_NO_BRANCH : branch;
	}
	pagefault_enable();
}
