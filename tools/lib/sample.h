/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking a PERF_RECORD_SAMPLE apart. */
#ifndef LIB_SAMPLE_H
#define LIB_SAMPLE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* Debian 11's headers lack these. */
#ifndef PERF_SAMPLE_WEIGHT_TYPE
#define PERF_SAMPLE_WEIGHT_TYPE		(PERF_SAMPLE_WEIGHT | 1U << 24)
#define PERF_SAMPLE_DATA_PAGE_SIZE	(1U << 22)
#define PERF_SAMPLE_CODE_PAGE_SIZE	(1U << 23)

union perf_sample_weight {
	__u64 full;
};
#endif

struct sample_regs {
	uint64_t abi, nr;
	const uint64_t *values;
};

/* Fields that were not asked for are zero. Pointers lead into the record. */
struct sample {
	uint16_t misc;
	uint32_t pid, tid, cpu;
	uint64_t id, stream_id, ip, time, addr, period;
	uint64_t nr_read;		/* words, laid out by read_format */
	const uint64_t *read;
	uint64_t nr_callchain;
	const uint64_t *callchain;
	uint32_t raw_size;
	const void *raw;
	uint64_t nr_branches, hw_index;
	const struct perf_branch_entry *branches;
	struct sample_regs user_regs, intr_regs;
	uint64_t stack_size;		/* bytes that were filled */
	const void *stack;
	union perf_sample_weight weight;
	union perf_mem_data_src data_src;
	uint64_t transaction, phys_addr, cgroup, data_page_size, code_page_size;
	uint64_t aux_size;
	const void *aux;
};

/* False if the fields that @attr asks for do not fill the record exactly. */
bool sample_parse(const struct perf_event_attr *attr, const struct perf_event_header *record,
		  struct sample *sample);

#endif
