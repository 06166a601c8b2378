// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tell what kind of branch an x86 instruction is. It knows branches and the
 * arithmetic that a Zen core fuses with a following conditional one, and
 * nothing else, which is what makes it cheap. Uses no kernel state.
 */

#include <linux/compiler.h>

#include "insn.h"

#define MAX_INSN_BYTES	15

/* An opcode's class is an enum brs_branch or one of these. */
enum {
	OTHER = BRS_UNTYPED,
	FUSABLE = BRS_NEED_MORE + 1,
	PREFIX,
	ESCAPE,		/* the next byte decides */
	GROUP,		/* the ModRM byte decides */
};

#define CLASS_MASK	0x1f
#define MODRM		0x20
#define IMM8		0x40	/* on a branch, the displacement */
#define IMM		0x80	/* 32 bits, or 16 with the operand-size prefix */

#define ARITHMETIC(base)					\
	[(base) ... (base) + 3]	= FUSABLE | MODRM,		\
	[(base) + 4]		= FUSABLE | IMM8,		\
	[(base) + 5]		= FUSABLE | IMM

static const u8 opcodes[256] = {
	ARITHMETIC(0x00), ARITHMETIC(0x08), ARITHMETIC(0x10), ARITHMETIC(0x18),
	ARITHMETIC(0x20), ARITHMETIC(0x28), ARITHMETIC(0x30), ARITHMETIC(0x38),
	[0x0f]		= ESCAPE,
	[0x26]		= PREFIX,
	[0x2e]		= PREFIX,
	[0x36]		= PREFIX,
	[0x3e]		= PREFIX,
	[0x40 ... 0x4f]	= PREFIX,			/* REX; in 32-bit code inc, dec */
	[0x64 ... 0x67]	= PREFIX,
	[0x70 ... 0x7f]	= BRS_COND | IMM8,
	[0x80]		= FUSABLE | MODRM | IMM8,
	[0x81]		= FUSABLE | MODRM | IMM,
	[0x82 ... 0x83]	= FUSABLE | MODRM | IMM8,
	[0x84 ... 0x85]	= FUSABLE | MODRM,		/* test */
	[0x9a]		= BRS_CALL,			/* far */
	[0xa8]		= FUSABLE | IMM8,
	[0xa9]		= FUSABLE | IMM,
	[0xc2 ... 0xc3]	= BRS_RET,
	[0xca ... 0xcb]	= BRS_RET,			/* far */
	[0xcc ... 0xce]	= BRS_INT,
	[0xcf]		= BRS_IRET,
	[0xe0 ... 0xe3]	= BRS_COND | IMM8,		/* loop, jrcxz */
	[0xe8]		= BRS_CALL | IMM,
	[0xe9]		= BRS_JUMP | IMM,
	[0xea]		= BRS_JUMP,			/* far */
	[0xeb]		= BRS_JUMP | IMM8,
	[0xf0]		= PREFIX,
	[0xf2 ... 0xf3]	= PREFIX,
	[0xf6 ... 0xf7]	= GROUP,
	[0xfe ... 0xff]	= GROUP,
};

struct insn {
	unsigned int length;	/* valid for direct branches and fusable instructions */
	s32 displacement;
	bool direct;
};

static unsigned int escaped_opcode(u8 second)
{
	switch (second) {
	case 0x80 ... 0x8f:
		return BRS_COND | IMM;
	case 0x05:
	case 0x34:
		return BRS_SYSCALL;
	case 0x07:
	case 0x35:
		return BRS_SYSRET;
	}
	return OTHER;
}

static unsigned int group_opcode(u8 opcode, u8 modrm)
{
	unsigned int member = modrm >> 3 & 7;

	if (member < 2 && opcode >= 0xfe)			/* inc, dec */
		return FUSABLE | MODRM;
	if (member < 2)						/* test */
		return FUSABLE | MODRM | (opcode == 0xf6 ? IMM8 : IMM);
	if (opcode == 0xff && member < 6)
		return member < 4 ? BRS_IND_CALL : BRS_IND_JUMP;
	return OTHER;
}

/* The length of ModRM, SIB and displacement. Reads the SIB only if there is one. */
static unsigned int operand_length(const u8 *modrm, unsigned int size, bool address_16bit)
{
	unsigned int mode = *modrm >> 6, base = *modrm & 7, length = 1;

	if (mode == 3)
		return 1;
	if (address_16bit)
		return 1 + (!mode && base == 6 ? 2 : mode);
	if (base == 4) {
		if (size < ++length)
			return length;
		base = modrm[1] & 7;
	}
	if (mode == 1)
		return length + 1;
	return mode == 2 || base == 5 ? length + 4 : length;
}

/* Return: the class of the one instruction at @code, or BRS_NEED_MORE. */
static __always_inline unsigned int decode(const u8 *code, unsigned int size, bool is_64bit,
					   struct insn *insn)
{
	bool operand_16bit = false, address_16bit = false, rex_w = false;
	unsigned int at = 0, entry, immediate;
	u8 opcode;

	for (;;) {
		if (at == size)
			return BRS_NEED_MORE;
		opcode = code[at++];
		entry = opcodes[opcode];
		if (entry != PREFIX)
			break;
		if (!is_64bit && opcode >> 4 == 4) {
			entry = FUSABLE;
			break;
		}
		if (at == MAX_INSN_BYTES)
			return OTHER;
		operand_16bit |= opcode == 0x66;
		address_16bit |= opcode == 0x67 && !is_64bit;
		rex_w = opcode >> 3 == 0x48 >> 3;
	}

	if (entry == ESCAPE || entry == GROUP) {
		if (at == size)
			return BRS_NEED_MORE;
		entry = entry == ESCAPE ? escaped_opcode(code[at++]) : group_opcode(opcode, code[at]);
	}
	if (entry & MODRM) {
		if (at == size)
			return BRS_NEED_MORE;
		at += operand_length(code + at, size - at, address_16bit);
	}

	insn->direct = entry & (IMM8 | IMM);
	if (insn->direct) {
		immediate = entry & IMM8 ? 1 : operand_16bit && !rex_w ? 2 : 4;
		at += immediate;
	}
	if (at > MAX_INSN_BYTES)
		return OTHER;
	if (at > size)
		return BRS_NEED_MORE;
	insn->length = at;

	if (insn->direct) {
		code += at - immediate;
		if (immediate == 1)
			insn->displacement = (s8)*code;
		else if (immediate == 2)
			insn->displacement = (s16)(code[0] | code[1] << 8);
		else
			__builtin_memcpy(&insn->displacement, code, sizeof(s32));
	}
	return entry & CLASS_MASK;
}

/**
 * brs_insn_classify() - name the branch that made a record
 * @code: the bytes at record->from; none past those needed is read
 * @size: how many there are
 * @is_64bit: the mode that they ran in
 * @record: its from is moved onto the branch of a fused pair
 *
 * A direct branch counts only if it leads to record->to. That tells it from an
 * interrupt that arrived just before it, and from code rewritten since.
 *
 * Return: the kind of branch, BRS_NO_BRANCH or BRS_NEED_MORE.
 */
enum brs_branch brs_insn_classify(const u8 *code, unsigned int size, bool is_64bit,
				  struct brs_record *record)
{
	struct insn insn = {};
	unsigned int class = decode(code, size, is_64bit, &insn);
	u64 from = record->from, target;

	if (class == FUSABLE) {
		from += insn.length;
		class = decode(code + insn.length, size - insn.length, is_64bit, &insn);
		if (class != BRS_COND && class != BRS_NEED_MORE)
			return BRS_NO_BRANCH;
	}
	if (class == OTHER)
		return BRS_NO_BRANCH;
	if (class == BRS_NEED_MORE || !insn.direct)
		return class;

	target = from + insn.length + insn.displacement;
	if (record->to != (is_64bit ? target : (u32)target))
		return BRS_NO_BRANCH;
	record->from = from;
	return class;
}
