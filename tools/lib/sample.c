// SPDX-License-Identifier: GPL-2.0-only
#include <stddef.h>

#include "sample.h"

struct cursor {
	const char *next, *end;
	bool overrun;
};

static const void *take(struct cursor *cursor, uint64_t count, size_t size)
{
	static const uint64_t zero;
	const void *start = cursor->next;

	if (count > (cursor->end - cursor->next) / size) {
		cursor->overrun = true;
		return &zero;
	}
	cursor->next += count * size;
	return start;
}

static uint64_t word_if(struct cursor *cursor, bool present)
{
	return present ? *(const uint64_t *)take(cursor, 1, sizeof(uint64_t)) : 0;
}

static uint64_t word(struct cursor *cursor)
{
	return word_if(cursor, true);
}

static void take_counts(struct cursor *cursor, uint64_t format, struct sample *sample)
{
	int times = __builtin_popcountll(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
						   PERF_FORMAT_TOTAL_TIME_RUNNING));
	int each = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
	bool group = format & PERF_FORMAT_GROUP;
	uint64_t words;

	sample->read = (const uint64_t *)cursor->next;
	words = times + each * (group ? word(cursor) : 1);
	take(cursor, words, sizeof(uint64_t));
	sample->nr_read = group + words;
}

static void take_regs(struct cursor *cursor, uint64_t mask, struct sample_regs *regs)
{
	regs->abi = word(cursor);
	regs->nr = regs->abi ? __builtin_popcountll(mask) : 0;
	regs->values = take(cursor, regs->nr, sizeof(uint64_t));
}

bool sample_parse(const struct perf_event_attr *attr, const struct perf_event_header *record,
		  struct sample *sample)
{
	struct cursor cursor = {
		.next = (const char *)(record + 1),
		.end = (const char *)record + record->size,
	};
	uint64_t type = attr->sample_type, ids, size;

	*sample = (struct sample) { .misc = record->misc };
	sample->id = word_if(&cursor, type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = word_if(&cursor, type & PERF_SAMPLE_IP);
	ids = word_if(&cursor, type & PERF_SAMPLE_TID);
	sample->pid = ids;
	sample->tid = ids >> 32;
	sample->time = word_if(&cursor, type & PERF_SAMPLE_TIME);
	sample->addr = word_if(&cursor, type & PERF_SAMPLE_ADDR);
	if (type & PERF_SAMPLE_ID)
		sample->id = word(&cursor);
	sample->stream_id = word_if(&cursor, type & PERF_SAMPLE_STREAM_ID);
	sample->cpu = word_if(&cursor, type & PERF_SAMPLE_CPU);
	sample->period = word_if(&cursor, type & PERF_SAMPLE_PERIOD);
	if (type & PERF_SAMPLE_READ)
		take_counts(&cursor, attr->read_format, sample);

	sample->nr_callchain = word_if(&cursor, type & PERF_SAMPLE_CALLCHAIN);
	sample->callchain = take(&cursor, sample->nr_callchain, sizeof(uint64_t));
	if (type & PERF_SAMPLE_RAW) {
		sample->raw_size = *(const uint32_t *)take(&cursor, 1, sizeof(uint32_t));
		sample->raw = take(&cursor, sample->raw_size, 1);
	}
	if (type & PERF_SAMPLE_BRANCH_STACK) {
		sample->nr_branches = word(&cursor);
		sample->hw_index = word_if(&cursor,
					   attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX);
		sample->branches = take(&cursor, sample->nr_branches, sizeof(*sample->branches));
	}
	if (type & PERF_SAMPLE_REGS_USER)
		take_regs(&cursor, attr->sample_regs_user, &sample->user_regs);
	size = word_if(&cursor, type & PERF_SAMPLE_STACK_USER);
	sample->stack = take(&cursor, size, 1);
	sample->stack_size = word_if(&cursor, size);

	sample->weight.full = word_if(&cursor, type & PERF_SAMPLE_WEIGHT_TYPE);
	sample->data_src.val = word_if(&cursor, type & PERF_SAMPLE_DATA_SRC);
	sample->transaction = word_if(&cursor, type & PERF_SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		take_regs(&cursor, attr->sample_regs_intr, &sample->intr_regs);
	sample->phys_addr = word_if(&cursor, type & PERF_SAMPLE_PHYS_ADDR);
	sample->cgroup = word_if(&cursor, type & PERF_SAMPLE_CGROUP);
	sample->data_page_size = word_if(&cursor, type & PERF_SAMPLE_DATA_PAGE_SIZE);
	sample->code_page_size = word_if(&cursor, type & PERF_SAMPLE_CODE_PAGE_SIZE);
	sample->aux_size = word_if(&cursor, type & PERF_SAMPLE_AUX);
	sample->aux = take(&cursor, sample->aux_size, 1);
	return !cursor.overrun && cursor.next == cursor.end;
}
