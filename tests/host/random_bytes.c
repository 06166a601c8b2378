// SPDX-License-Identifier: GPL-2.0-only
/* Whatever a task puts in its code, and wherever that ends, the classifier holds. */
#include "classify.h"
#include "seeded.h"

#define CASES	100000
#define FROM	0x400000

/* Plain random bytes would seldom get past a prefix or into a fused pair. */
static u8 likely_byte(void)
{
	static const u8 telling[] = { 0x0f, 0x66, 0x67, 0x48, 0xf3, 0x2e, 0x39, 0x81, 0x83, 0xf7,
				      0xff, 0x74, 0x84, 0x04, 0x05, 0x00, 0x00, 0x00 };

	return below(3) ? telling[below(sizeof(telling))] : below(256);
}

int main(void)
{
	unsigned long too_far = 0, changed = 0, misplaced = 0, fused = 0;

	seed();
	for (int i = 0; i < CASES; i++) {
		struct abx_record given = { .from = FROM, .to = FROM + below(16) }, whole = given;
		u8 code[2 * ABX_INSN_REACH];
		bool is_64bit = below(2);
		enum abx_branch branch;
		unsigned int needed;

		for (unsigned int n = 0; n < sizeof(code); n++)
			code[n] = i % 100 ? likely_byte() : 0x66;
		branch = classify(code, sizeof(code), is_64bit, &whole);
		needed = window.wanted;
		too_far += needed > ABX_INSN_REACH || branch > ABX_NO_BRANCH;
		fused += whole.from != FROM;
		misplaced += whole.from != FROM &&
			     (branch != ABX_COND || whole.from - FROM >= needed);

		for (unsigned int size = 0; size <= needed; size++) {
			struct abx_record part = given;
			enum abx_branch got = classify(code, size, is_64bit, &part);

			if (size < needed)
				changed += got != ABX_NO_BRANCH || part.from != FROM;
			else
				changed += got != branch || part.from != whole.from;
		}
	}
	check(!too_far, "the classifier stays within %d random bytes", ABX_INSN_REACH);
	check(!changed, "code that is unmapped half way is no branch, and its record is left alone");
	check(fused && !misplaced, "from moves only onto a conditional branch behind it");
	return 0;
}
