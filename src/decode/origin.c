// SPDX-License-Identifier: GPL-2.0-only

#include <linux/kernel.h>
#include <linux/string.h>

#include "decode/origin.h"

/**
 * abx_origin_ip() - find the code that ran when the capture began
 * @stack: the records of one capture
 * @user_only: for an overflow in the kernel, find where user mode went on afterwards
 *
 * No branch was taken between the overflow and the oldest record's source.
 *
 * Return: an address, or 0 if the records do not tell.
 */
u64 abx_origin_ip(const struct abx_stack *stack, bool user_only)
{
	const struct abx_record *record = stack->records + stack->nr;

	while (record-- > stack->records) {
		if (!user_only || !abx_in_kernel(record->from))
			return record->from;
		if (!abx_in_kernel(record->to))
			return record->to;
	}
	return 0;
}

/* One part of a call chain, as it is being taken back. */
struct frames {
	const u64 *callers;		/* The return addresses at the NMI, innermost first. */
	unsigned int nr_callers;
	unsigned int nr_gone;		/* So many of them were pushed after the overflow. */
	u64 restored[ABX_MAX_DEPTH];	/* Those popped since the overflow, outermost first. */
	unsigned int nr_restored;
};

/* An unwinder misses the caller of a function with no frame, so the address must match. */
static void undo_call(struct frames *frames, u64 from)
{
	if (frames->nr_restored)
		frames->nr_restored--;
	else if (frames->nr_gone < frames->nr_callers &&
		 frames->callers[frames->nr_gone] - (from + 1) < ABX_MAX_INSN_BYTES)
		frames->nr_gone++;
}

/* The chain of an interrupt handler leads through the very address that was interrupted. */
static void undo_interrupt(struct frames *frames, u64 from)
{
	unsigned int i;

	if (frames->nr_restored) {
		frames->nr_restored--;
		return;
	}
	for (i = frames->nr_gone; i < frames->nr_callers; i++) {
		if (frames->callers[i] == from) {
			frames->nr_gone = i + 1;
			return;
		}
	}
}

static void undo_branches(struct frames *frames, const struct abx_stack *stack, bool kernel)
{
	unsigned int i;

	for (i = 0; i < stack->nr; i++) {
		const struct abx_record *record = &stack->records[i];
		enum abx_branch branch = stack->branches[i];

		if (abx_in_kernel(record->to) != kernel)
			continue;
		if (abx_in_kernel(record->from) != kernel) {
			/* Before an entry from user mode, the kernel's stack was empty. */
			if (kernel) {
				frames->nr_restored = 0;
				frames->nr_gone = frames->nr_callers;
			}
		} else if (branch == ABX_CALL || branch == ABX_IND_CALL) {
			undo_call(frames, record->from);
		} else if (branch == ABX_RET || branch == ABX_IRET) {
			frames->restored[frames->nr_restored++] = record->to;
		} else if (branch == ABX_UNTYPED && kernel) {
			undo_interrupt(frames, record->from);
		}
	}
}

/* Put @nr_new entries in the place of @nr_old, and drop what no longer fits at the end. */
static void splice(struct abx_chain *chain, unsigned int at, unsigned int nr_old, const u64 *new,
		   unsigned int nr_new)
{
	unsigned int nr_tail = chain->nr - at - nr_old;

	nr_new = min(nr_new, chain->room - at);
	nr_tail = min(nr_tail, chain->room - at - nr_new);
	memmove(chain->ips + at + nr_new, chain->ips + at + nr_old, nr_tail * sizeof(u64));
	memcpy(chain->ips + at, new, nr_new * sizeof(u64));
	chain->nr = at + nr_new + nr_tail;
}

/* Rewind the @nr entries at @at, of which the first is the IP and the rest are callers. */
static void rewind_part(const struct abx_stack *stack, struct abx_chain *chain, unsigned int at,
			unsigned int nr, u64 ip)
{
	struct frames frames = { .callers = chain->ips + at + 1, .nr_callers = nr ? nr - 1 : 0 };
	u64 head[ABX_MAX_DEPTH + 1] = { ip };
	unsigned int nr_head = 1;

	undo_branches(&frames, stack, abx_in_kernel(ip));
	while (frames.nr_restored)
		head[nr_head++] = frames.restored[--frames.nr_restored];
	splice(chain, at, nr ? 1 + frames.nr_gone : 0, head, nr_head);
}

/**
 * abx_origin_chain() - turn the call chain at the NMI into that at the overflow
 * @stack: the typed records between the two
 * @chain: is not empty, and has a kernel part only if @in_kernel
 * @in_kernel: the overflow fell in the kernel, and the chain is to show that
 */
void abx_origin_chain(const struct abx_stack *stack, struct abx_chain *chain, bool in_kernel)
{
	const u64 kernel_marker = PERF_CONTEXT_KERNEL;
	u64 user_ip = abx_origin_ip(stack, true);
	unsigned int end = 0;	/* Of the kernel's part. */

	if (chain->ips[0] == kernel_marker)
		for (end = 1; end < chain->nr && chain->ips[end] < (u64)PERF_CONTEXT_MAX; end++)
			;
	if (user_ip && end + 1 < chain->nr && chain->ips[end] == (u64)PERF_CONTEXT_USER)
		rewind_part(stack, chain, end + 1, chain->nr - end - 1, user_ip);
	if (!in_kernel)
		return;
	if (!end)
		splice(chain, end++, 0, &kernel_marker, 1);
	rewind_part(stack, chain, 1, end - 1, abx_origin_ip(stack, false));
}
