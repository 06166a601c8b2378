// SPDX-License-Identifier: GPL-2.0-only
/*
 * What an IBS sample says. Addresses, page sizes and the nature of the
 * instruction are the guest's own. There are no caches: hits are drawn by lot,
 * except that a line which another CPU writes may be found in that CPU's cache.
 */
#include "ibs.h"
#include "exec/exec-all.h"

FIELD(DATA, TAG_TO_RETIRE, 16, 16)
FIELD(DATA, RETURN, 34, 1)
FIELD(DATA, TAKEN, 35, 1)
FIELD(DATA, MISSED, 36, 1)
FIELD(DATA, BRANCH, 37, 1)
FIELD(DATA, RIP_INVALID, 38, 1)
FIELD(DATA, FUSED, 39, 1)

FIELD(DATA2, REMOTE_NODE, 4, 1)
FIELD(DATA2, OWNED, 5, 1)
FIELD(DATA2, STREAMING, 8, 1)
FIELD(DATA2, REMOTE_SOCKET, 9, 1)

FIELD(DATA3, LOAD, 0, 1)
FIELD(DATA3, STORE, 1, 1)
FIELD(DATA3, PAGE, 4, 2)
FIELD(DATA3, CACHE_MISS, 7, 1)
FIELD(DATA3, MISALIGNED, 8, 1)
FIELD(DATA3, LOCKED, 15, 1)
FIELD(DATA3, JOINED, 16, 1)
FIELD(DATA3, LINEAR_VALID, 17, 1)
FIELD(DATA3, PHYSICAL_VALID, 18, 1)
FIELD(DATA3, L2_MISS, 20, 1)
FIELD(DATA3, PREFETCH, 21, 1)
FIELD(DATA3, WIDTH, 22, 4)
FIELD(DATA3, OPEN_MISSES, 26, 6)
FIELD(DATA3, LATENCY, 32, 16)

#define SOURCE_SAME_CCX		1
#define SOURCE_LOCAL_CACHE	2
#define SOURCE_DRAM		3
#define SOURCE_IO		7

#define FETCH_BLOCK		32
#define FETCH_CYCLES		4
#define PIPELINE_CYCLES		12

enum level { LEVEL_L1, LEVEL_L2, LEVEL_L3, LEVEL_DRAM };
enum page { PAGE_4K, PAGE_2M, PAGE_1G };

struct place {
	bool mapped;
	uint64_t physical;
	enum page page;
	enum level level;
	unsigned int latency;
	bool modified;		/* in the cache of the CPU that has the line */
};

/* The CPUs that have been seen to store to a line. Only tagged stores are seen. */
static struct written_line {
	uint64_t number, writers;
} written_lines[1024];

static bool is_written_elsewhere(struct amd_pmu *pmu, uint64_t physical)
{
	uint64_t number = physical / 64, self = BIT_ULL(env_cpu(pmu->env)->cpu_index % 64);
	struct written_line *line = &written_lines[number % ARRAY_SIZE(written_lines)];

	if (pmu->step.access & R_ACCESS_STORE_MASK) {
		line->writers = (line->number == number ? line->writers : 0) | self;
		line->number = number;
	}
	return line->number == number && line->writers & ~self;
}

static struct place visit(struct amd_pmu *pmu, uint64_t address, MMUAccessType type)
{
	static const enum level lots[] = {
		LEVEL_L1, LEVEL_L1, LEVEL_L1, LEVEL_L1, LEVEL_L2, LEVEL_L3, LEVEL_DRAM, LEVEL_DRAM
	};
	int index = cpu_mmu_index(env_cpu(pmu->env), type == MMU_INST_FETCH);
	struct place place = { .level = lots[pmu_random(pmu) % ARRAY_SIZE(lots)] };
	CPUTLBEntryFull *tlb;
	void *host;

	if (!(probe_access_full_mmu(pmu->env, address, 0, type, index, &host, &tlb) &
	      TLB_INVALID_MASK)) {
		place.mapped = true;
		place.physical = deposit64(tlb->phys_addr, 0, TARGET_PAGE_BITS, address);
		place.page = tlb->lg_page_size >= 30 ? PAGE_1G :
			     tlb->lg_page_size >= 21 ? PAGE_2M : PAGE_4K;
	}

	if (type != MMU_INST_FETCH && place.mapped && is_written_elsewhere(pmu, place.physical) &&
	    place.level != LEVEL_L1) {
		place.level = LEVEL_L3;
		place.modified = true;
	}
	if (place.level == LEVEL_L2)
		place.latency = 8 + pmu_random(pmu) % 8;
	if (place.level == LEVEL_L3)
		place.latency = 40 + pmu_random(pmu) % 24;
	/* Multiples of 32, so that some lie exactly on a filter's threshold. */
	if (place.level == LEVEL_DRAM) {
		unsigned int spread = pmu_one_in(pmu, 4) ? 80 : 12;

		place.latency = 128 + 32 * (pmu_random(pmu) % spread);
	}
	return place;
}

static bool is_dropped_by_mode(struct amd_pmu *pmu, bool no_user, bool no_kernel)
{
	return pmu->step.pc >> 63 ? no_kernel : no_user;
}

bool ibs_sample_fetch(struct amd_pmu *pmu)
{
	uint64_t pc = pmu->step.pc & (SWITCH(ibs_fetch_block) ? -FETCH_BLOCK : -1);
	struct place place = visit(pmu, pc, MMU_INST_FETCH);
	struct ibs *ibs = &pmu->ibs;
	uint64_t control = ibs->fetch.control;
	uint64_t control2 = ibs->fetch.control2;
	bool missed = place.level >= LEVEL_L2;
	unsigned int page = place.page;

	if ((control & R_FETCH_L3_MISS_ONLY_MASK) && place.level != LEVEL_DRAM)
		return false;
	if (is_dropped_by_mode(pmu, control2 & R_FETCH2_NO_USER_MASK,
			       control2 & R_FETCH2_NO_KERNEL_MASK) ||
	    FETCH_CYCLES + place.latency < 128 * FIELD_EX64(control2, FETCH2, THRESHOLD))
		return false;

	ibs->fetch_linear = pc;
	ibs->fetch_physical = place.physical;
	if (pmu_profile->ibs_errata) {
		missed = pmu_one_in(pmu, 2);	/* 1238 */
		page += page != PAGE_4K;	/* 1347: the value 1 means 16K */
		if (pmu_one_in(pmu, SWITCH(erratum_1197)))
			ibs->fetch_linear = 0;
	}

	control |= R_FETCH_COMPLETED_MASK;
	control = FIELD_DP64(control, FETCH, LATENCY, FETCH_CYCLES + place.latency);
	control = FIELD_DP64(control, FETCH, CACHE_MISS, missed);
	control = FIELD_DP64(control, FETCH, PHYSICAL_VALID, place.mapped);
	control = FIELD_DP64(control, FETCH, PAGE, page);
	control = FIELD_DP64(control, FETCH, L2_MISS, place.level >= LEVEL_L3);
	if (pmu_profile->ibs_caps & IBS_CAP_ZEN4) {
		control = FIELD_DP64(control, FETCH, OP_CACHE_MISS, missed);
		control = FIELD_DP64(control, FETCH, L3_MISS, place.level == LEVEL_DRAM);
	}
	ibs->fetch.control = control;
	return true;
}

static bool passes_filters(uint64_t control, uint32_t access, const struct place *place)
{
	if ((control & R_OP_L3_MISS_ONLY_MASK) && place->level != LEVEL_DRAM)
		return false;
	return !(control & R_OP_LATENCY_FILTER_MASK) ||
	       ((access & R_ACCESS_LOAD_MASK) &&
		place->latency >= (FIELD_EX64(control, OP, THRESHOLD) + 1) * 128);
}

/* MOVNTI, MOVNTQ, MOVNTDQ, MOVNTPS and MOVNTPD, in their legacy encodings. */
static bool is_streaming_store(struct amd_pmu *pmu)
{
	uint8_t code[4], *opcode = code;

	if (!(pmu->step.access & R_ACCESS_STORE_MASK) ||
	    cpu_memory_rw_debug(env_cpu(pmu->env), pmu->step.pc, code, sizeof(code), false))
		return false;
	opcode += *opcode == 0x66;
	opcode += *opcode >> 4 == 4;
	return opcode[0] == 0x0f && (opcode[1] == 0xc3 || opcode[1] == 0xe7 || opcode[1] == 0x2b);
}

static bool passes_zen6_filters(struct amd_pmu *pmu, uint64_t control2)
{
	return !is_dropped_by_mode(pmu, control2 & R_OP2_NO_USER_MASK,
				   control2 & R_OP2_NO_KERNEL_MASK) &&
	       (!(control2 & R_OP2_STREAMING_ONLY_MASK) || is_streaming_store(pmu));
}

static uint64_t data_source(struct amd_pmu *pmu, const struct place *place)
{
	uint32_t caps = pmu_profile->ibs_caps;

	if (place->level == LEVEL_L3)
		return (caps & IBS_CAP_ZEN4 ? SOURCE_SAME_CCX : SOURCE_LOCAL_CACHE) |
		       (place->modified ? 0 : R_DATA2_OWNED_MASK);
	if (place->level != LEVEL_DRAM)
		return 0;
	if (!pmu_one_in(pmu, SWITCH(remote_memory)))
		return SOURCE_DRAM;
	return SOURCE_DRAM | R_DATA2_REMOTE_NODE_MASK |
	       (caps & IBS_CAP_ZEN6 ? R_DATA2_REMOTE_SOCKET_MASK : 0);
}

static void describe_access(struct amd_pmu *pmu, const struct place *place)
{
	uint32_t access = pmu->step.access;
	unsigned int log_size = FIELD_EX32(access, ACCESS, LOG_SIZE);
	bool load = access & R_ACCESS_LOAD_MASK, missed = place->level >= LEVEL_L2;
	uint64_t data = R_DATA3_LINEAR_VALID_MASK;
	struct ibs *ibs = &pmu->ibs;

	ibs->linear = pmu->step.address;
	if (place->mapped)
		ibs->physical = place->physical;
	if (load)
		ibs->data2 = data_source(pmu, place);
	else if (pmu_profile->ibs_caps & IBS_CAP_ZEN6 && is_streaming_store(pmu))
		ibs->data2 = R_DATA2_STREAMING_MASK;

	data = FIELD_DP64(data, DATA3, LOAD, load);
	data = FIELD_DP64(data, DATA3, STORE, FIELD_EX32(access, ACCESS, STORE));
	data = FIELD_DP64(data, DATA3, LOCKED, FIELD_EX32(access, ACCESS, LOCKED));
	data = FIELD_DP64(data, DATA3, PREFETCH, FIELD_EX32(access, ACCESS, PREFETCH));
	data = FIELD_DP64(data, DATA3, WIDTH, log_size + 1);
	data = FIELD_DP64(data, DATA3, MISALIGNED, ibs->linear % 64 + BIT(log_size) > 64);
	data = FIELD_DP64(data, DATA3, PHYSICAL_VALID, place->mapped);
	/* Zen5's page size and the older L1 TLB hit bits have the same values. */
	data = FIELD_DP64(data, DATA3, PAGE, place->page);
	data = FIELD_DP64(data, DATA3, CACHE_MISS, missed);
	data = FIELD_DP64(data, DATA3, JOINED, missed && pmu_one_in(pmu, 8));
	data = FIELD_DP64(data, DATA3, L2_MISS, place->level >= LEVEL_L3);
	data = FIELD_DP64(data, DATA3, OPEN_MISSES, missed);
	data = FIELD_DP64(data, DATA3, LATENCY, load ? place->latency : 0);

	/* Erratum 1293. No true sample has this source, so tests can tell. */
	if (pmu_profile->ibs_errata && (data & (R_DATA3_JOINED_MASK | R_DATA3_PREFETCH_MASK))) {
		ibs->data2 = SOURCE_IO;
		data |= R_DATA3_L2_MISS_MASK | R_DATA3_OPEN_MISSES_MASK;
	}
	ibs->data3 = data;
}

static void describe_branch(struct ibs *ibs, const struct branch *branch)
{
	uint64_t data = ibs->data | R_DATA_BRANCH_MASK;

	data = FIELD_DP64(data, DATA, RETURN, branch->kind == KIND_RETURN);
	data = FIELD_DP64(data, DATA, TAKEN, branch->taken);
	data = FIELD_DP64(data, DATA, MISSED, branch->missed);
	ibs->data = FIELD_DP64(data, DATA, FUSED, branch->fused != 0);
	ibs->target = branch->to;
}

/* Address registers that do not apply keep what an earlier sample left, whoever's it was. */
bool ibs_sample_op(struct amd_pmu *pmu, const struct branch *branch)
{
	struct ibs *ibs = &pmu->ibs;
	struct place place = {};

	if (pmu->step.access)
		place = visit(pmu, pmu->step.address, MMU_DATA_LOAD);
	if (!passes_filters(ibs->op.control, pmu->step.access, &place) ||
	    !passes_zen6_filters(pmu, ibs->op.control2))
		return false;

	/* The low field is completion to retirement. */
	ibs->data = FIELD_DP64(2, DATA, TAG_TO_RETIRE, PIPELINE_CYCLES + place.latency);
	ibs->data2 = 0;
	ibs->data3 = 0;
	if (pmu_one_in(pmu, SWITCH(ibs_rip_invalid)))
		ibs->data |= R_DATA_RIP_INVALID_MASK;
	else
		ibs->rip = pmu->step.pc;
	if (pmu->step.access)
		describe_access(pmu, &place);
	if (branch)
		describe_branch(ibs, branch);
	return true;
}
