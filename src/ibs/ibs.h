/* SPDX-License-Identifier: GPL-2.0-only */
/* Instruction-Based Sampling, on carriers of the kernel's ibs_op and ibs_fetch. */
#ifndef ABX_IBS_H
#define ABX_IBS_H

#include "event/event.h"

/* CPUID Fn8000_001B EAX (APM vol. 3, appendix E). Bits 13 to 16 are as Linux uses them. */
#define ABX_IBS_HAS_FETCH	BIT(1)
#define ABX_IBS_HAS_OP		BIT(2)
#define ABX_IBS_HAS_UOPS	BIT(4)
#define ABX_IBS_HAS_TARGET	BIT(5)
#define ABX_IBS_HAS_LONG_COUNT	BIT(6)
#define ABX_IBS_HAS_FETCH_EXTD	BIT(9)
#define ABX_IBS_HAS_DATA4	BIT(10)
#define ABX_IBS_HAS_L3MISS	BIT(11)
#define ABX_IBS_HAS_LDLAT	BIT(12)
#define ABX_IBS_HAS_CTL2	BIT(13)
#define ABX_IBS_HAS_FETCHLAT	BIT(14)
#define ABX_IBS_HAS_MODE_FILTER	BIT(15)
#define ABX_IBS_HAS_STRMST	BIT(16)	/* And the bit for a remote socket. */
#define ABX_IBS_HAS_PAGE_SIZES	BIT(19)

extern const struct abx_kind abx_ibs_kind;

#ifdef CONFIG_AMD_BRS_EXT_IBS
void abx_ibs_probe(void);
u32 abx_ibs_caps(void);
void abx_ibs_exit(void);
#else
static inline void abx_ibs_probe(void) { }
static inline u32 abx_ibs_caps(void) { return 0; }
static inline void abx_ibs_exit(void) { }
#endif

#endif
