/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tell what kind of branch an x86 instruction is. It knows branches and the
 * arithmetic that a Zen core fuses with a following conditional one, and nothing
 * else, which is what makes it cheap. It uses no kernel state.
 *
 * It reads the code where it lies, a byte at a time and none that it does not
 * need. All of it is inline, because nothing may be called during a user access.
 */
#ifndef ABX_INSN_H
#define ABX_INSN_H

#include <linux/uaccess.h>

#include "decode/record.h"

/* No two instructions span this many bytes, not even invalid ones. */
#define ABX_INSN_REACH		64

#define INSN_MAX_PREFIXES	14

/* An opcode's entry is an enum abx_branch with its displacement, or one of the kinds below. */
#define INSN_BRANCH		0x000f
#define INSN_IMM8		0x0010
#define INSN_IMM		0x0020	/* 32 bits, or 16 with the operand-size prefix */
#define INSN_MODRM		0x0040
#define INSN_NO_BRANCH_YET	0x8000

#define INSN_OTHER		ABX_UNTYPED
#define INSN_FUSABLE		(INSN_NO_BRANCH_YET | 0x0100)
#define INSN_ESCAPE		(INSN_NO_BRANCH_YET | 0x0200)	/* the next byte decides */
#define INSN_GROUP		(INSN_NO_BRANCH_YET | 0x0400)	/* the ModRM byte decides */
#define INSN_PREFIX		(INSN_NO_BRANCH_YET | 0x0800)

/* Which prefix. */
#define INSN_OPERAND_SIZE	0x0001
#define INSN_ADDRESS_SIZE	0x0002
#define INSN_REX		0x0004	/* in 32-bit code inc or dec */
#define INSN_REX_W		0x0008

#define INSN_ARITHMETIC(base)					\
	[(base) ... (base) + 3]	= INSN_FUSABLE | INSN_MODRM,	\
	[(base) + 4]		= INSN_FUSABLE | INSN_IMM8,	\
	[(base) + 5]		= INSN_FUSABLE | INSN_IMM

static const u16 insn_opcodes[256] = {
	INSN_ARITHMETIC(0x00), INSN_ARITHMETIC(0x08), INSN_ARITHMETIC(0x10), INSN_ARITHMETIC(0x18),
	INSN_ARITHMETIC(0x20), INSN_ARITHMETIC(0x28), INSN_ARITHMETIC(0x30), INSN_ARITHMETIC(0x38),
	[0x0f]		= INSN_ESCAPE,
	[0x26]		= INSN_PREFIX,
	[0x2e]		= INSN_PREFIX,
	[0x36]		= INSN_PREFIX,
	[0x3e]		= INSN_PREFIX,
	[0x40 ... 0x47]	= INSN_PREFIX | INSN_REX,
	[0x48 ... 0x4f]	= INSN_PREFIX | INSN_REX | INSN_REX_W,
	[0x64 ... 0x65]	= INSN_PREFIX,
	[0x66]		= INSN_PREFIX | INSN_OPERAND_SIZE,
	[0x67]		= INSN_PREFIX | INSN_ADDRESS_SIZE,
	[0x70 ... 0x7f]	= ABX_COND | INSN_IMM8,
	[0x80]		= INSN_FUSABLE | INSN_MODRM | INSN_IMM8,
	[0x81]		= INSN_FUSABLE | INSN_MODRM | INSN_IMM,
	[0x82 ... 0x83]	= INSN_FUSABLE | INSN_MODRM | INSN_IMM8,
	[0x84 ... 0x85]	= INSN_FUSABLE | INSN_MODRM,		/* test */
	[0x9a]		= ABX_CALL,				/* far */
	[0xa8]		= INSN_FUSABLE | INSN_IMM8,
	[0xa9]		= INSN_FUSABLE | INSN_IMM,
	[0xc2 ... 0xc3]	= ABX_RET,
	[0xca ... 0xcb]	= ABX_RET,				/* far */
	[0xcc ... 0xce]	= ABX_INT,
	[0xcf]		= ABX_IRET,
	[0xe0 ... 0xe3]	= ABX_COND | INSN_IMM8,			/* loop, jrcxz */
	[0xe8]		= ABX_CALL | INSN_IMM,
	[0xe9]		= ABX_JUMP | INSN_IMM,
	[0xea]		= ABX_JUMP,				/* far */
	[0xeb]		= ABX_JUMP | INSN_IMM8,
	[0xf0]		= INSN_PREFIX,
	[0xf2 ... 0xf3]	= INSN_PREFIX,
	[0xf6 ... 0xf7]	= INSN_GROUP,
	[0xfe ... 0xff]	= INSN_GROUP,
};

/* One instruction, as far as it has been read. */
struct insn_cursor {
	u64 at;
	unsigned int prefixes;
	bool is_64bit;
	bool user;
};

#define insn_peek(value, insn, fault)							\
	do {										\
		const typeof(value) *source = (void *)(insn)->at;			\
											\
		if ((insn)->user)							\
			unsafe_get_user(value, (typeof(value) __user __force *)source, fault); \
		else									\
			__get_kernel_nofault(&(value), source, typeof(value), fault);	\
	} while (0)

static __always_inline unsigned int insn_escaped_opcode(u8 second)
{
	if (likely(second >> 4 == 8))
		return ABX_COND | INSN_IMM;
	if (second == 0x05 || second == 0x34)
		return ABX_SYSCALL;
	return second == 0x07 || second == 0x35 ? ABX_SYSRET : INSN_OTHER;
}

static __always_inline unsigned int insn_group_opcode(u8 opcode, u8 modrm)
{
	unsigned int member = modrm >> 3 & 7;

	if (member >= 2 && opcode == 0xff)
		return member < 4 ? ABX_IND_CALL : member < 6 ? ABX_IND_JUMP : INSN_OTHER;
	if (member >= 2)
		return INSN_OTHER;
	if (opcode >= 0xfe)							/* inc, dec */
		return INSN_FUSABLE | INSN_MODRM;
	return INSN_FUSABLE | INSN_MODRM | (opcode == 0xf6 ? INSN_IMM8 : INSN_IMM);	/* test */
}

/* Step over prefixes and opcode. Return: the entry of a branch, a fusable or another. */
static __always_inline unsigned int insn_read_opcode(struct insn_cursor *insn)
{
	unsigned int entry, nr_prefixes = 0;
	u8 opcode, next;

	insn->prefixes = 0;
	insn_peek(opcode, insn, unreadable);
	insn->at++;
	entry = insn_opcodes[opcode];
	if (likely(entry < INSN_NO_BRANCH_YET))
		return entry;

	while (entry >= INSN_PREFIX) {
		if (!insn->is_64bit && entry & INSN_REX)
			return INSN_FUSABLE;
		if (++nr_prefixes > INSN_MAX_PREFIXES)
			return INSN_OTHER;
		insn->prefixes = (insn->prefixes & ~INSN_REX_W) | entry;
		insn_peek(opcode, insn, unreadable);
		insn->at++;
		entry = insn_opcodes[opcode];
	}
	if (entry < INSN_ESCAPE)
		return entry;

	insn_peek(next, insn, unreadable);
	if (entry == INSN_GROUP)
		return insn_group_opcode(opcode, next);
	insn->at++;
	return insn_escaped_opcode(next);
unreadable:
	return INSN_OTHER;
}

static __always_inline bool insn_has_short_immediate(const struct insn_cursor *insn)
{
	return unlikely((insn->prefixes & (INSN_OPERAND_SIZE | INSN_REX_W)) == INSN_OPERAND_SIZE);
}

/* Step over ModRM, SIB and displacement. */
static __always_inline bool insn_skip_operand(struct insn_cursor *insn)
{
	unsigned int mode;
	u8 base;

	insn_peek(base, insn, unreadable);
	insn->at++;
	mode = base >> 6;
	if (mode == 3)
		return true;
	if (unlikely(insn->prefixes & INSN_ADDRESS_SIZE && !insn->is_64bit)) {
		insn->at += !mode && (base & 7) == 6 ? 2 : mode;
		return true;
	}
	if ((base & 7) == 4) {
		insn_peek(base, insn, unreadable);
		insn->at++;
	}
	if (mode == 1)
		insn->at++;
	else if (mode == 2 || (base & 7) == 5)
		insn->at += 4;
	return true;
unreadable:
	return false;
}

/* Is @entry a branch, and if a direct one, does it lead to @to? The low 32 bits suffice. */
static __always_inline bool insn_can_reach(struct insn_cursor *insn, unsigned int entry, u32 to)
{
	u32 target;
	s32 far;
	s8 near;

	if (entry & INSN_IMM8) {
		insn_peek(near, insn, unreadable);
		target = insn->at + sizeof(near) + near;
	} else if (entry & INSN_IMM) {
		/* A 16-bit jump would lead into the lowest 64 KiB, where no code runs. */
		if (insn_has_short_immediate(insn))
			return false;
		insn_peek(far, insn, unreadable);
		target = insn->at + sizeof(far) + far;
	} else if (entry != INSN_OTHER) {
		return true;
	} else {
		return false;
	}
	if (likely(target == to))
		return true;
unreadable:
	return false;
}

/**
 * abx_insn_classify() - name the branch that made a record
 * @record: its from is moved onto the branch of a fused pair
 * @is_64bit: the mode that the code ran in
 * @user: it is user code, and the caller has begun a user access
 *
 * A direct branch counts only if it leads to record->to. That tells it from an
 * interrupt that arrived just before it, and from code rewritten since.
 *
 * Return: the kind of branch; ABX_NO_BRANCH also if the code cannot be read.
 */
static __always_inline enum abx_branch abx_insn_classify(struct abx_record *record, bool is_64bit,
							 bool user)
{
	struct insn_cursor insn = { .at = record->from, .is_64bit = is_64bit, .user = user };
	unsigned int entry = insn_read_opcode(&insn);
	u64 branch_at, to = record->to;

	if (!(entry & INSN_NO_BRANCH_YET)) {
		if (unlikely(!insn_can_reach(&insn, entry, to)))
			return ABX_NO_BRANCH;
		return entry & INSN_BRANCH;
	}

	if (entry & INSN_MODRM && !insn_skip_operand(&insn))
		return ABX_NO_BRANCH;
	if (entry & INSN_IMM8)
		insn.at++;
	else if (entry & INSN_IMM)
		insn.at += insn_has_short_immediate(&insn) ? 2 : 4;

	branch_at = insn.at;
	entry = insn_read_opcode(&insn);
	if ((entry & INSN_BRANCH) != ABX_COND || !insn_can_reach(&insn, entry, to))
		return ABX_NO_BRANCH;
	record->from = branch_at;
	return ABX_COND;
}

#endif
