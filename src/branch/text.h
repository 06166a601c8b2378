/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BRS_TEXT_H
#define BRS_TEXT_H

#include "decode/record.h"

void brs_text_classify(struct brs_stack *stack, bool kernel, bool mapped);

#endif
