/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * LBRv2, from Zen4 on. The CPU records all the time into a stack whose entry 0 is
 * the newest. A reader goes down to the first empty entry and no further.
 */
#ifndef ABX_LBR_H
#define ABX_LBR_H

#include "branch/backend.h"
#include "decode/filter.h"

#ifdef CONFIG_AMD_BRS_EXT_LBR
const struct abx_backend *abx_lbr_probe(void);
bool abx_lbr_uses_marker(void);
#else
static inline const struct abx_backend *abx_lbr_probe(void) { return NULL; }
static inline bool abx_lbr_uses_marker(void) { return false; }
#endif

#endif
