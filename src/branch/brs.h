/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BRS_BRS_H
#define BRS_BRS_H

#include "branch/backend.h"

#ifdef CONFIG_AMD_BRS_EXT_BRS
const struct brs_backend *brs_brs_probe(void);
int brs_idle_attach(void);
void brs_idle_detach(void);
#else
static inline const struct brs_backend *brs_brs_probe(void) { return NULL; }
static inline int brs_idle_attach(void) { return 0; }
static inline void brs_idle_detach(void) { }
#endif

#endif
