/* SPDX-License-Identifier: GPL-2.0-only */
/* Instruction-Based Sampling, on carriers of the kernel's ibs_op and ibs_fetch. */
#ifndef ABX_IBS_H
#define ABX_IBS_H

#include "event/event.h"

/* CPUID 8000_001B EAX */
#define ABX_IBS_HAS_FETCH	BIT(1)
#define ABX_IBS_HAS_OP		BIT(2)
#define ABX_IBS_HAS_UOPS	BIT(4)
#define ABX_IBS_HAS_LONG_COUNT	BIT(6)
#define ABX_IBS_HAS_L3MISS	BIT(11)
#define ABX_IBS_HAS_LDLAT	BIT(12)

#ifdef CONFIG_AMD_BRS_EXT_IBS
extern const struct abx_kind abx_ibs_kind;
#define ABX_IBS_KIND	(&abx_ibs_kind)

void abx_ibs_probe(void);
u32 abx_ibs_caps(void);
void abx_ibs_exit(void);
#else
#define ABX_IBS_KIND	NULL

static inline void abx_ibs_probe(void) { }
static inline u32 abx_ibs_caps(void) { return 0; }
static inline void abx_ibs_exit(void) { }
#endif

#endif
