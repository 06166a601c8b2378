/* SPDX-License-Identifier: GPL-2.0-only */
/* Which records an event may see, on either back end. */
#ifndef BRS_FILTER_H
#define BRS_FILTER_H

#include "decode/record.h"

struct brs_filter {
	u16 branches;		/* a bit for each enum brs_branch */
	bool user;
	bool kernel;
	bool save_type;
	bool save_priv;
};

/* Does it promise that no branch is missing between two neighbours? */
static inline bool brs_filter_is_gapless(const struct brs_filter *filter)
{
	return filter->branches == BRS_ANY_BRANCH;
}

u64 brs_filter_parse(struct brs_filter *filter, u64 branch_sample_type);
void brs_filter_apply(const struct brs_filter *filter, struct brs_stack *stack);

#endif
