// SPDX-License-Identifier: GPL-2.0-only

#include <linux/kernel.h>

#include "decode/ibs_memory.h"

/* IbsOpData2 (APM vol. 2, 13.3). The fields are as Linux uses them. */
#define SOURCE_LOW	GENMASK_ULL(2, 0)
#define REMOTE_NODE	BIT_ULL(4)
#define LINE_OWNED	BIT_ULL(5)	/* If clear, the line was modified. */
#define SOURCE_HIGH	GENMASK_ULL(7, 6)
#define REMOTE_SOCKET	BIT_ULL(9)

/* perf has an old and a new way to name a level, and tools read either. */
#define OLD(level)	(PERF_MEM_S(LVL, level) | PERF_MEM_S(LVL, HIT))
#define NEW(level)	PERF_MEM_S(LVLNUM, level)
#define FAR(hops)	(PERF_MEM_S(REMOTE, REMOTE) | PERF_MEM_S(HOPS, hops))

#define UNKNOWN_LEVEL	(PERF_MEM_S(LVL, NA) | NEW(NA))
#define IO_LEVEL	(OLD(IO) | NEW(IO))

/* @far is 0 for this node. */
static u64 dram_level(u64 far)
{
	return NEW(RAM) | (far ? OLD(REM_RAM1) | far : OLD(LOC_RAM));
}

/* Return: 0 if the hardware names no source. */
static u64 narrow_source_level(u64 data2)
{
	switch (data2 & SOURCE_LOW) {
	case 2:		/* any cache on this node */
		return OLD(L3) | OLD(REM_CCE1) | NEW(ANY_CACHE) | PERF_MEM_S(HOPS, 0);
	case 3:
		return dram_level(data2 & REMOTE_NODE ? FAR(1) : 0);
	case 4:
		return OLD(REM_CCE2) | NEW(ANY_CACHE) | FAR(1);
	case 7:
		return IO_LEVEL;
	}
	return 0;
}

static unsigned int wide_source(u64 data2)
{
	return (data2 & SOURCE_HIGH) >> 3 | (data2 & SOURCE_LOW);
}

static u64 wide_source_level(struct abx_ibs_traits traits, u64 data2)
{
	bool other_socket = traits.names_socket && data2 & REMOTE_SOCKET;
	u64 far = other_socket ? FAR(2) : data2 & REMOTE_NODE ? FAR(1) : 0;

	switch (wide_source(data2)) {
	case 1:
		return OLD(L3) | NEW(L3);
	case 2:
		return OLD(REM_CCE1) | NEW(ANY_CACHE) | FAR(0);
	case 3:
		return dram_level(far);
	case 5:
		return OLD(REM_CCE2) | NEW(ANY_CACHE) | (far ?: FAR(1));
	case 6:
		return NEW(PMEM) | far;
	case 7:
		return IO_LEVEL;
	case 8:
		return NEW(CXL) | far;
	}
	return 0;
}

static u64 level(struct abx_ibs_traits traits, u64 data2, u64 data3)
{
	u64 beyond_l2 = traits.wide_source ? wide_source_level(traits, data2) :
					     narrow_source_level(data2);

	/* The miss bits mean nothing for an uncached access. */
	if (data3 & ABX_IBS_UNCACHED)
		return beyond_l2 == IO_LEVEL ? IO_LEVEL : OLD(UNC) | NEW(UNC);
	if (!(data3 & ABX_IBS_DC_MISS))
		return OLD(L1) | NEW(L1);
	if (!(data3 & ABX_IBS_L2_MISS) && !abx_ibs_hit_by_1293(traits, data3))
		return OLD(L2) | NEW(L2);
	if (beyond_l2)
		return beyond_l2;
	return data3 & ABX_IBS_JOINED_MISS ? OLD(LFB) | NEW(LFB) : UNKNOWN_LEVEL;
}

static u64 snoop(struct abx_ibs_traits traits, u64 data2, u64 data3)
{
	const u64 past_l2 = ABX_IBS_DC_MISS | ABX_IBS_L2_MISS;
	unsigned int source = wide_source(data2);
	bool from_cache = source == 1 || source == 2 || source == 5;

	if (traits.wide_source && (data3 & past_l2) == past_l2 && from_cache &&
	    !(data2 & LINE_OWNED))
		return PERF_MEM_S(SNOOP, HITM);
	return PERF_MEM_S(SNOOP, NA);
}

static u64 tlb(struct abx_ibs_traits traits, u64 data3)
{
	if (!(data3 & ABX_IBS_LINEAR_VALID) ||
	    (traits.tlb_needs_physical && !(data3 & ABX_IBS_PHYSICAL_VALID)))
		return PERF_MEM_S(TLB, NA);
	if (!(data3 & ABX_IBS_L1_TLB_MISS))
		return PERF_MEM_S(TLB, L1) | PERF_MEM_S(TLB, HIT);
	return PERF_MEM_S(TLB, L2) |
	       (data3 & ABX_IBS_L2_TLB_MISS ? PERF_MEM_S(TLB, MISS) : PERF_MEM_S(TLB, HIT));
}

/* Return: a union perf_mem_data_src, for an op that loads or stores. */
u64 abx_ibs_data_source(struct abx_ibs_traits traits, u64 data2, u64 data3)
{
	bool load = data3 & ABX_IBS_LOAD;

	if (!load || abx_ibs_hit_by_1293(traits, data3))
		data2 = 0;
	return (load ? PERF_MEM_S(OP, LOAD) : PERF_MEM_S(OP, STORE)) |
	       (data3 & ABX_IBS_LOCKED ? PERF_MEM_S(LOCK, LOCKED) : PERF_MEM_S(LOCK, NA)) |
	       level(traits, data2, data3) | snoop(traits, data2, data3) | tlb(traits, data3);
}
