/* SPDX-License-Identifier: GPL-2.0-only */
/* Instruction-Based Sampling, on carriers of the kernel's ibs_op and ibs_fetch. */
#ifndef BRS_IBS_H
#define BRS_IBS_H

#include "event/event.h"

/* CPUID 8000_001B EAX */
#define BRS_IBS_HAS_FETCH	BIT(1)
#define BRS_IBS_HAS_OP		BIT(2)
#define BRS_IBS_HAS_UOPS	BIT(4)
#define BRS_IBS_HAS_LONG_COUNT	BIT(6)
#define BRS_IBS_HAS_L3MISS	BIT(11)
#define BRS_IBS_HAS_LDLAT	BIT(12)

#ifdef CONFIG_AMD_BRS_EXT_IBS
extern const struct brs_kind brs_ibs_kind;
#define BRS_IBS_KIND	(&brs_ibs_kind)

void brs_ibs_probe(void);
u32 brs_ibs_caps(void);
void brs_ibs_exit(void);
#else
#define BRS_IBS_KIND	NULL

static inline void brs_ibs_probe(void) { }
static inline u32 brs_ibs_caps(void) { return 0; }
static inline void brs_ibs_exit(void) { }
#endif

#endif
