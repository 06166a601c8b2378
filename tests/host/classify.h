/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CLASSIFY_H
#define CLASSIFY_H

#include "decode/insn.h"

/* With @size bytes of @code at the record's from, and nothing mapped behind them. */
static inline enum abx_branch classify(const u8 *code, unsigned int size, bool is_64bit,
				       struct abx_record *record)
{
	window = (typeof(window)) { .address = record->from, .size = size, .bytes = code };
	return abx_insn_classify(record, is_64bit, !abx_in_kernel(record->from));
}

#endif
