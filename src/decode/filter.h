/* SPDX-License-Identifier: GPL-2.0-only */
/* Decide which records an event may see, on either back end. This uses no kernel state. */
#ifndef ABX_FILTER_H
#define ABX_FILTER_H

#include "decode/record.h"

struct abx_filter {
	u16 branches;		/* a bit for each enum abx_branch */
	bool user;
	bool kernel;
	bool save_type;
	bool save_priv;
};

/* Does the filter promise that no branch is missing between two neighbours? */
static inline bool abx_filter_is_gapless(const struct abx_filter *filter)
{
	return filter->branches == ABX_ANY_BRANCH;
}

u64 abx_filter_parse(struct abx_filter *filter, u64 branch_sample_type);
void abx_filter_apply(const struct abx_filter *filter, struct abx_stack *stack);

#endif
