/* SPDX-License-Identifier: GPL-2.0-only */
/* The hardware filter of LBRv2, to and from what events need. */
#ifndef ABX_LBR_SELECT_H
#define ABX_LBR_SELECT_H

#include "decode/filter.h"

u32 abx_lbr_select_for(u32 needs);
struct abx_filter abx_lbr_current_filter(void);

#endif
