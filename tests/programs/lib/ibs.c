// SPDX-License-Identifier: GPL-2.0-only
#include <cpuid.h>
#include <fcntl.h>
#include <unistd.h>

#include "ibs.h"
#include "report.h"

const struct ibs_kind ibs_kinds[IBS_KINDS] = {
	[OP_CYCLES] = { "ibs_op_cycles", "ibs_op", AMD_BRS_EXT_IBS_OP_CYCLES, 0x90, 68 },
	[OP_UOPS] = { "ibs_op_uops", "ibs_op", AMD_BRS_EXT_IBS_OP_UOPS, 0x90, 68 },
	[FETCHES] = { "ibs_fetches", "ibs_fetch", AMD_BRS_EXT_IBS_FETCHES, 0x10, 36 },
};

uint32_t ibs_caps(void)
{
	unsigned int caps = 0, unused;

	__get_cpuid(0x8000001b, &caps, &unused, &unused, &unused);
	return caps;
}

/* Family 19h, models 0 to 0Fh. */
bool has_zen3_errata(void)
{
	unsigned int signature, unused;

	__cpuid(1, signature, unused, unused, unused);
	return signature >> 16 == 0xa0;
}

static struct perf_event_attr unfiltered_attr(uint32_t type, uint64_t config, uint64_t period)
{
	struct perf_event_attr attr = counting_attr(type, config);

	attr.exclude_kernel = 0;
	attr.exclude_hv = 0;
	attr.sample_period = period;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW;
	return attr;
}

struct perf_event_attr ibs_attr(const struct ibs_kind *kind, uint64_t period)
{
	struct perf_event_attr attr = unfiltered_attr(our_type(), 0, period);

	attr.config1 = kind->source;
	return attr;
}

struct perf_event_attr stock_ibs_attr(const struct ibs_kind *kind, uint64_t period)
{
	int type = pmu_type(kind->stock_pmu);

	require(type >= 0, "find the PMU %s", kind->stock_pmu);
	return unfiltered_attr(type, kind == &ibs_kinds[OP_UOPS] ? IBS_OP_COUNT_UOPS : 0, period);
}

uint64_t ibs_max_count(const struct ibs_kind *kind, const struct sample *sample)
{
	const struct ibs_raw *raw = sample->raw;

	return (raw->control & 0xffff) << 4 | (is_fetch(kind) ? 0 : raw->control & 0x7f00000);
}

unsigned long drain_walk(struct ring *ring)
{
	unsigned long samples = 0;
	struct sample sample;

	while (ring_next(ring, &sample))
		samples += step_insn_at(sample.ip) != STEP_INSNS;
	return samples;
}

uint64_t physical_address(uint64_t address)
{
	static int pagemap;
	uint64_t entry = 0;

	pagemap = pagemap ?: open("/proc/self/pagemap", O_RDONLY);
	require(pread(pagemap, &entry, sizeof(entry), address / PAGE_BYTES * sizeof(entry)) > 0,
		"read the page map");
	return (entry & ((1ULL << 55) - 1)) * PAGE_BYTES + address % PAGE_BYTES;
}
