/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ABX_BRS_H
#define ABX_BRS_H

#include "branch/backend.h"

#ifdef CONFIG_AMD_BRS_EXT_BRS
const struct abx_backend *abx_brs_probe(void);
int abx_idle_attach(void);
void abx_idle_detach(void);
#else
static inline const struct abx_backend *abx_brs_probe(void) { return NULL; }
static inline int abx_idle_attach(void) { return 0; }
static inline void abx_idle_detach(void) { }
#endif

#endif
