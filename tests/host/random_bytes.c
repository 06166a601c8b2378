// SPDX-License-Identifier: GPL-2.0-only
/* Whatever a task puts in its code, the classifier stays within the bytes that it is given. */
#include <string.h>

#include "insn.h"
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

/* The copy ends where the sanitizer's guard begins. */
static enum brs_branch classify_exactly(const u8 *code, unsigned int size, bool is_64bit,
					struct brs_record *record)
{
	u8 *copy = memcpy(malloc(size + 1) + 1, code, size);
	enum brs_branch branch = brs_insn_classify(copy, size, is_64bit, record);

	free(copy - 1);
	return branch;
}

int main(void)
{
	unsigned long unfinished = 0, changed = 0, misplaced = 0, fused = 0;

	seed();
	for (int i = 0; i < CASES; i++) {
		struct brs_record given = { .from = FROM, .to = FROM + below(16) }, whole = given;
		u8 code[BRS_INSN_MAX_BYTES];
		bool is_64bit = below(2);
		enum brs_branch branch;

		for (unsigned int n = 0; n < sizeof(code); n++)
			code[n] = i % 100 || n > 20 ? likely_byte() : 0x66;
		branch = classify_exactly(code, sizeof(code), is_64bit, &whole);
		unfinished += branch == BRS_NEED_MORE;
		fused += whole.from != FROM;
		misplaced += whole.from != FROM && (branch != BRS_COND || whole.from - FROM > 15);

		for (unsigned int size = 0; size < sizeof(code); size++) {
			struct brs_record part = given;
			enum brs_branch early = classify_exactly(code, size, is_64bit, &part);

			if (early == BRS_NEED_MORE)
				changed += part.from != FROM;
			else
				changed += early != branch || part.from != whole.from;
		}
	}
	check(!unfinished, "%d random bytes are always enough to classify", BRS_INSN_MAX_BYTES);
	check(!changed, "with fewer bytes the classifier asks for more or answers the same");
	check(fused && !misplaced, "from moves only onto a conditional branch right behind it");
	return 0;
}
