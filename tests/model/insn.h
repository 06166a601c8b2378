/* SPDX-License-Identifier: GPL-2.0-only */
/* What translated code tells the model about an instruction, packed in 32 bits. */
#ifndef AMD_PMU_INSN_H
#define AMD_PMU_INSN_H

#include "hw/registerfields.h"

/* A branch's kind is also the number of its bit in LBR Select. */
enum insn_kind {
	KIND_PLAIN,
	KIND_STRING,
	KIND_CONDITIONAL,
	KIND_CALL,
	KIND_INDIRECT_CALL,
	KIND_RETURN,
	KIND_INDIRECT_JUMP,
	KIND_JUMP,
	KIND_FAR,
};

FIELD(INSN, KIND, 0, 4)
FIELD(INSN, SIZE, 4, 4)
FIELD(INSN, BEFORE, 8, 4)	/* size of the fusible instruction just before, or 0 */
FIELD(INSN, FUSIBLE, 12, 1)
FIELD(INSN, TAKEN, 13, 1)
FIELD(INSN, STEPPED, 14, 1)

FIELD(ACCESS, LOG_SIZE, 0, 3)
FIELD(ACCESS, LOAD, 3, 1)
FIELD(ACCESS, STORE, 4, 1)
FIELD(ACCESS, LOCKED, 5, 1)
FIELD(ACCESS, PREFETCH, 6, 1)

#endif
