// SPDX-License-Identifier: GPL-2.0-only
/* IBS data registers, with their bits by number, against what perf should call them. */
#include "decode/ibs_memory.h"
#include "lib/report.h"

#define LOAD	(BIT(0) | BIT(17) | BIT(18))
#define MISS	(LOAD | BIT(7) | BIT(20))

static const struct abx_ibs_traits zen3 = { .early_zen3 = true }, zen4 = { .wide_source = true };
static const struct abx_ibs_traits zen6 = { .wide_source = true, .names_socket = true };

static const struct {
	const char *what;
	const struct abx_ibs_traits *cpu;
	u64 data2, data3, level, number;
	bool remote, modified;
} cases[] = {
	{ "an L1 hit", &zen3, 3, LOAD, PERF_MEM_LVL_L1, PERF_MEM_LVLNUM_L1, false, false },
	{ "an L2 hit", &zen4, 1, LOAD | BIT(7), PERF_MEM_LVL_L2, PERF_MEM_LVLNUM_L2, false, false },
	{ "local DRAM", &zen3, 3, MISS, PERF_MEM_LVL_LOC_RAM, PERF_MEM_LVLNUM_RAM, false, false },
	{ "remote DRAM", &zen4, 0x13, MISS, PERF_MEM_LVL_REM_RAM1,
	  PERF_MEM_LVLNUM_RAM, true, false },
	{ "Zen3's remote cache, with no hit state", &zen3, 4, MISS, PERF_MEM_LVL_REM_CCE2,
	  PERF_MEM_LVLNUM_ANY_CACHE, true, false },
	{ "a modified line in L3", &zen4, 1, MISS, PERF_MEM_LVL_L3,
	  PERF_MEM_LVLNUM_L3, false, true },
	{ "an owned line in a far CCX", &zen4, 0x25, MISS, PERF_MEM_LVL_REM_CCE2,
	  PERF_MEM_LVLNUM_ANY_CACHE, true, false },
	{ "CXL, by the source's upper bits", &zen4, 0x40, MISS, 0,
	  PERF_MEM_LVLNUM_CXL, false, false },
	{ "uncached I/O", &zen4, 7, LOAD | BIT(14), PERF_MEM_LVL_IO,
	  PERF_MEM_LVLNUM_IO, false, false },
	{ "a store's miss, which has no source", &zen4, 3, MISS ^ 3, PERF_MEM_LVL_NA,
	  PERF_MEM_LVLNUM_NA, false, false },
	{ "erratum 1293's source", &zen3, 3, MISS | BIT(16), PERF_MEM_LVL_LFB, PERF_MEM_LVLNUM_LFB,
	  false, false },
	{ "erratum 1293's L2 hit", &zen3, 3, LOAD | BIT(7) | BIT(21), PERF_MEM_LVL_NA,
	  PERF_MEM_LVLNUM_NA, false, false },
};

int main(void)
{
	union perf_mem_data_src got;

	for (unsigned int i = 0; i < ARRAY_SIZE(cases); i++) {
		got.val = abx_ibs_data_source(*cases[i].cpu, cases[i].data2, cases[i].data3);
		check((got.mem_lvl & ~PERF_MEM_LVL_HIT) == cases[i].level &&
		      got.mem_lvl_num == cases[i].number && got.mem_remote == cases[i].remote &&
		      (got.mem_snoop == PERF_MEM_SNOOP_HITM) == cases[i].modified,
		      "IBS data source: %s", cases[i].what);
	}

	got.val = abx_ibs_data_source(zen4, 0, (LOAD ^ 3) | BIT(2) | BIT(3) | BIT(15));
	check(got.mem_op == PERF_MEM_OP_STORE && got.mem_lock == PERF_MEM_LOCK_LOCKED &&
	      got.mem_dtlb == (PERF_MEM_TLB_L2 | PERF_MEM_TLB_MISS),
	      "IBS data source: a locked store that missed both TLBs");

	got.val = abx_ibs_data_source(zen6, BIT(9) | 0x13, MISS);
	check(got.mem_remote && got.mem_hops == PERF_MEM_HOPS_2,
	      "IBS data source: Zen6 names the other socket");
	got.val = abx_ibs_data_source(zen4, BIT(9) | 0x13, MISS);
	check(got.mem_remote && got.mem_hops == PERF_MEM_HOPS_1,
	      "IBS data source: that bit means nothing before Zen6");
	return 0;
}
