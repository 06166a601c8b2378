/* SPDX-License-Identifier: GPL-2.0-only */
/* IBS events, ours and the kernel's, and the raw data of their samples. */
#ifndef LIB_IBS_H
#define LIB_IBS_H

#include <amd_brs_ext/config.h>

#include "open.h"
#include "workloads/table.h"

#define IBS_CAP_L3MISSONLY	(1U << 11)
#define IBS_CAP_LDLAT		(1U << 12)
#define IBS_CAP_ZEN6		(1U << 13)

#define IBS_OP_L3MISSONLY	(1ULL << 16)
#define IBS_OP_ENABLE		(1ULL << 17)
#define IBS_OP_VALID		(1ULL << 18)
#define IBS_OP_COUNT_UOPS	(1ULL << 19)
#define IBS_OP_LDLAT_ENABLE	(1ULL << 63)

#define IBS_OP_CTL2		0xc001103e
#define IBS_FETCH_CTL2		0xc001103f

#define IBS_DATA_TAKEN		(1ULL << 35)
#define IBS_DATA_BRANCH		(1ULL << 37)
#define IBS_DATA_RIP_INVALID	(1ULL << 38)

#define IBS_DATA2_DRAM		3
#define IBS_DATA2_STREAMING	(1ULL << 8)
#define IBS_DATA2_REMOTE_SOCKET	(1ULL << 9)

#define IBS_DATA3_LOAD		(1ULL << 0)
#define IBS_DATA3_STORE		(1ULL << 1)
#define IBS_DATA3_L1_MISS	(1ULL << 7)
#define IBS_DATA3_JOINED_MISS	(1ULL << 16)
#define IBS_DATA3_LINEAR	(1ULL << 17)
#define IBS_DATA3_PHYSICAL	(1ULL << 18)
#define IBS_DATA3_L2_MISS	(1ULL << 20)
#define IBS_DATA3_PREFETCH	(1ULL << 21)
#define IBS_DATA3_LATENCY(data)	((data) >> 32 & 0xffff)

#define IBS_FETCH_LATENCY(ctl)	((ctl) >> 32 & 0xffff)
#define IBS_FETCH_ENABLE	(1ULL << 48)
#define IBS_FETCH_VALID		(1ULL << 49)
#define IBS_FETCH_ICACHE_MISS	(1ULL << 51)
#define IBS_FETCH_RAND_EN	(1ULL << 57)
#define IBS_FETCH_L2_MISS	(1ULL << 58)
#define IBS_FETCH_L3MISSONLY	(1ULL << 59)
#define IBS_FETCH_L3_MISS	(1ULL << 61)

/* A fetch sample ends earlier than an op sample. */
struct ibs_raw {
	uint32_t caps;
	uint64_t control, rip;
	union {
		struct {
			uint64_t data, data2, data3, linear, physical, target;
		} op;
		struct {
			uint64_t physical, extended;
		} fetch;
	};
} __attribute__((packed));

struct ibs_kind {
	const char *name, *stock_pmu;
	enum amd_brs_ext_source source;
	uint64_t min_period;
	unsigned int raw_size;
};

enum { OP_CYCLES, OP_UOPS, FETCHES, IBS_KINDS };
extern const struct ibs_kind ibs_kinds[IBS_KINDS];

/* Declares "kind". */
#define for_each_ibs_kind() \
	for (const struct ibs_kind *kind = ibs_kinds; kind < ibs_kinds + IBS_KINDS; kind++)

static inline bool is_fetch(const struct ibs_kind *kind)
{
	return kind->source == AMD_BRS_EXT_IBS_FETCHES;
}

/* From CPUID. */
uint32_t ibs_caps(void);
bool has_zen3_errata(void);

/* Disabled, in user and kernel mode, sampling IP, TID, period and raw data. */
struct perf_event_attr ibs_attr(const struct ibs_kind *kind, uint64_t period);

/* The same for the kernel's own driver. Open it on a CPU: old kernels cannot follow a task. */
struct perf_event_attr stock_ibs_attr(const struct ibs_kind *kind, uint64_t period);

/* The period that the hardware was counting when it took the sample. */
uint64_t ibs_max_count(const struct ibs_kind *kind, const struct sample *sample);

/* Take all samples; how many of them lay in the table's walk. */
unsigned long drain_walk(struct ring *ring);

/* Of the caller's own memory. Needs root. */
uint64_t physical_address(uint64_t address);

#endif
