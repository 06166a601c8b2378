/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Read the code behind each record, to learn the kind of branch and to undo fusion.
 * This works in any context, also if the code has been unmapped or rewritten since.
 */
#ifndef ABX_TEXT_H
#define ABX_TEXT_H

#include "decode/record.h"

void abx_text_note_handler(u64 address);
void abx_text_classify(struct abx_stack *stack, bool kernel, bool mapped);

#endif
