// SPDX-License-Identifier: GPL-2.0-only

#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#include "branch/text.h"
#include "kernel/compat.h"
#include "decode/insn.h"

/*
 * A task can put any kernel address into a record, by jumping there and faulting.
 * Only kernel text is read, so that it cannot make us touch a device's memory.
 */
#define KERNEL_TEXT_SPAN	(MODULES_END - ABX_INSN_REACH - __START_KERNEL_map)

static __always_inline bool in_kernel_text(u64 address)
{
	return address - __START_KERNEL_map < KERNEL_TEXT_SPAN;
}

static __always_inline enum abx_branch classify_user(struct abx_record *record, bool is_64bit)
{
	enum abx_branch branch;

	if (!user_access_begin((const void __user *)record->from, ABX_INSN_REACH))
		return ABX_NO_BRANCH;
	branch = abx_insn_classify(record, is_64bit, true);
	user_access_end();
	return branch;
}

/* An interrupt or a fault leaves no trace in the code, so the record's target decides. */
static __always_inline enum abx_branch classify_kernel(struct abx_record *record)
{
	enum abx_branch branch = abx_insn_classify(record, true, false);

	if (unlikely(!abx_in_kernel(record->to)))
		return branch == ABX_SYSRET ? branch : ABX_IRET;
	return branch == ABX_NO_BRANCH ? ABX_UNTYPED : branch;
}

/*
 * The handler of the last signal that was delivered on this CPU. Task code writes it
 * with interrupts off, and any context reads it. Only the last one matters, since a
 * stack ends at the newest entry to a handler.
 */
static DEFINE_PER_CPU(u64, signal_handler);

void abx_text_note_handler(u64 address)
{
	this_cpu_write(signal_handler, address);
}

/*
 * A signal handler returns to a few instructions that call sigreturn. They are the
 * same in every C library and vDSO, because debuggers and unwinders look for them.
 */
static __always_inline bool is_sigreturn(u64 code)
{
	return code == 0x0f0000000fc0c748 ||		/* mov $15, %rax; syscall */
	       code << 8 == 0x050f0000000fb800 ||	/* mov $15, %eax; syscall */
	       code << 8 == 0x80cd000000adb800 ||	/* mov $173, %eax; int $0x80 */
	       code == 0x80cd00000077b858;		/* pop %eax; mov $119, %eax; int $0x80 */
}

/*
 * Did the kernel, at @record, resume user mode anywhere but where it left off? A
 * user-only stack does not show where that was, so go by what can cause it. One
 * cause is a frozen stack, which misses user code until the NMI and its IRET.
 */
static __always_inline bool is_detour(const struct abx_stack *stack, struct abx_record *record,
				      bool mapped)
{
	const u64 __user *before = (const u64 __user *)record[1].to;
	u64 code;

	if (record->to == this_cpu_read(signal_handler))
		return true;
	if (unlikely(stack->freezes) &&
	    (!in_kernel_text(record->from) || classify_kernel(record) != ABX_SYSRET))
		return true;
	if (record + 1 == stack->records + stack->nr || abx_in_kernel(record[1].to))
		return false;
	if (likely(mapped) ? __get_user(code, before) :
			     copy_from_user_nmi(&code, before, sizeof(code)))
		return true;
	return is_sigreturn(code);
}

/*
 * Classify a record that neither of the fast loops takes. An NMI may have hit a switch
 * of address spaces, which copy_from_user_nmi() detects; @mapped notes that it has not.
 */
static noinline enum abx_branch classify_with_care(struct abx_record *record, bool *mapped)
{
	bool is_64bit = record->from > U32_MAX || user_64bit_mode(task_pt_regs(current));
	enum abx_branch branch = ABX_NO_BRANCH;
	u8 byte;

	if (abx_in_kernel(record->from))
		return ABX_NO_BRANCH;
	if (*mapped || !copy_from_user_nmi(&byte, (const void __user *)record->from, 1)) {
		*mapped = true;
		branch = classify_user(record, is_64bit);
	}
	if (!abx_in_kernel(record->to))
		return branch;
	return branch == ABX_SYSCALL || branch == ABX_INT ? branch : ABX_IRQ;
}

/* Most records lie in long runs of one mode, which get loops of their own. */
struct run {
	struct abx_record *record, *end;	/* What is left of the stack. */
	u8 *branch;
	u32 contents;
};

/* Take the records that have both ends in user code, which must be 64-bit and mapped. */
static noinline void classify_user_run(struct run *run)
{
	struct abx_record *record = run->record, *end = record + 1;
	u8 *branches = run->branch;

	while (end < run->end && !abx_in_kernel(end->from | end->to))
		end++;

	/* The loop above has checked the other addresses, ahead of this call's barrier. */
	if (!user_access_begin((const void __user *)record->from, 1)) {
		run->contents |= BIT(ABX_NO_BRANCH);
		*run->branch++ = ABX_NO_BRANCH;
		run->record++;
		return;
	}
	do {
		enum abx_branch branch = abx_insn_classify(record, true, true);

		if (unlikely(branch == ABX_NO_BRANCH))
			run->contents |= BIT(ABX_NO_BRANCH);
		*branches++ = branch;
	} while (++record < end);
	user_access_end();
	run->record = record;
	run->branch = branches;
}

/* Take the records that start in kernel text. */
static noinline void classify_kernel_run(struct run *run)
{
	struct abx_record *record = run->record, *end = run->end;
	u8 *branches = run->branch;

	do {
		*branches++ = classify_kernel(record);
	} while (++record < end && in_kernel_text(record->from));
	run->record = record;
	run->branch = branches;
}

/**
 * abx_text_classify() - set each record's kind, and undo fusion
 * @stack: made by the current task
 * @kernel: if false, records with an end in the kernel are left untyped, except
 *	    that a return to a new place in user mode is typed ABX_NO_BRANCH
 * @mapped: the task was interrupted in user mode, so its page tables are loaded
 */
void abx_text_classify(struct abx_stack *stack, bool kernel, bool mapped)
{
	bool is_64bit = user_64bit_mode(task_pt_regs(current));
	struct run run = {
		.record = stack->records,
		.end = stack->records + stack->nr,
		.branch = stack->branches,
		.contents = ABX_ANY_BRANCH | (kernel ? ABX_MAY_TOUCH_KERNEL : 0),
	};

	pagefault_disable();
	while (run.record < run.end) {
		struct abx_record *record = run.record;
		bool touches_kernel = abx_in_kernel(record->from | record->to);
		enum abx_branch branch = ABX_UNTYPED;

		if (likely(!touches_kernel && mapped && is_64bit)) {
			classify_user_run(&run);
			continue;
		}
		if (kernel && in_kernel_text(record->from)) {
			classify_kernel_run(&run);
			continue;
		}
		if (kernel || !touches_kernel)
			branch = classify_with_care(record, &mapped);
		else if (!abx_in_kernel(record->to) && is_detour(stack, record, mapped))
			branch = ABX_NO_BRANCH;
		run.contents |= BIT(branch) | (touches_kernel ? ABX_MAY_TOUCH_KERNEL : 0);
		*run.branch++ = branch;
		run.record++;
	}
	pagefault_enable();
	stack->contents = run.contents;
}
