/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BRS_INSN_H
#define BRS_INSN_H

#include "record.h"

/* A fused pair: two instructions of the longest kind. */
#define BRS_INSN_MAX_BYTES	30

enum brs_branch brs_insn_classify(const u8 *code, unsigned int size, bool is_64bit,
				  struct brs_record *record);

#endif
