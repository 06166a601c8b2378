/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Zen3 Branch Sampling. When counter 0 overflows, the CPU holds the NMI back,
 * records the next 16 branches of any kind, and then lets the NMI go.
 */
#ifndef ABX_BRS_H
#define ABX_BRS_H

#include "branch/backend.h"

#ifdef CONFIG_AMD_BRS_EXT_BRS
const struct abx_backend *abx_brs_probe(void);
#else
static inline const struct abx_backend *abx_brs_probe(void) { return NULL; }
#endif

#endif
