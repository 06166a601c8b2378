/* SPDX-License-Identifier: GPL-2.0-only */
/* The filters by kind of branch, under the names that perf record -j knows. */
#ifndef LIB_FILTERS_H
#define LIB_FILTERS_H

#include <linux/perf_event.h>
#include <stdint.h>

static const struct named_filter {
	const char *name;
	uint64_t bits;
} type_filters[] = {
	{ "any", PERF_SAMPLE_BRANCH_ANY },
	{ "any_call", PERF_SAMPLE_BRANCH_ANY_CALL },
	{ "any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN },
	{ "ind_call", PERF_SAMPLE_BRANCH_IND_CALL },
	{ "call", PERF_SAMPLE_BRANCH_CALL },
	{ "cond", PERF_SAMPLE_BRANCH_COND },
	{ "ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP },
	{ "call,cond", PERF_SAMPLE_BRANCH_CALL | PERF_SAMPLE_BRANCH_COND },
	{}
};

#endif
