/* SPDX-License-Identifier: GPL-2.0-only */
/* Read the LBRv2 stack. These work in any context, with interrupts off. */
#ifndef ABX_LBR_STACK_H
#define ABX_LBR_STACK_H

#include "decode/record.h"

unsigned int abx_lbr_read_stack(struct abx_record *records, bool *complete);
unsigned int abx_lbr_cut_at_thaw(const struct abx_record *records, unsigned int nr);

#endif
