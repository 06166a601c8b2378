/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ABX_TEXT_H
#define ABX_TEXT_H

#include "decode/record.h"

void abx_text_note_handler(u64 address);
void abx_text_classify(struct abx_stack *stack, bool kernel, bool mapped);

#endif
