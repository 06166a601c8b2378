/* SPDX-License-Identifier: GPL-2.0-only */
/* Say in perf's terms where an op's data came from. This uses no kernel state. */
#ifndef ABX_IBS_MEMORY_H
#define ABX_IBS_MEMORY_H

#include "decode/abi.h"

/* IbsOpData3 (APM vol. 2, 13.3). */
#define ABX_IBS_LOAD		BIT_ULL(0)
#define ABX_IBS_STORE		BIT_ULL(1)
#define ABX_IBS_L1_TLB_MISS	BIT_ULL(2)
#define ABX_IBS_L2_TLB_MISS	BIT_ULL(3)
#define ABX_IBS_DC_MISS		BIT_ULL(7)
#define ABX_IBS_UNCACHED	BIT_ULL(14)
#define ABX_IBS_LOCKED		BIT_ULL(15)
#define ABX_IBS_JOINED_MISS	BIT_ULL(16)
#define ABX_IBS_LINEAR_VALID	BIT_ULL(17)
#define ABX_IBS_PHYSICAL_VALID	BIT_ULL(18)
#define ABX_IBS_L2_MISS		BIT_ULL(20)
#define ABX_IBS_PREFETCH	BIT_ULL(21)
#define ABX_IBS_OPEN_MISSES	GENMASK_ULL(31, 26)
#define ABX_IBS_MISS_LATENCY	GENMASK_ULL(47, 32)

/* How this CPU's data registers differ. */
struct abx_ibs_traits {
	bool wide_source;	/* from Zen4: five bits of DataSrc, and a usable hit state */
	bool tlb_needs_physical;
	bool names_socket;	/* from Zen6 */
	bool early_zen3;	/* errata 1238 and 1293 */
};

/* Erratum 1293: OpData2, the L2 miss bit and the open misses cannot be trusted. */
static inline bool abx_ibs_hit_by_1293(struct abx_ibs_traits traits, u64 data3)
{
	return traits.early_zen3 && data3 & (ABX_IBS_JOINED_MISS | ABX_IBS_PREFETCH);
}

u64 abx_ibs_data_source(struct abx_ibs_traits traits, u64 data2, u64 data3);

#endif
