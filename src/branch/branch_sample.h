/* SPDX-License-Identifier: GPL-2.0-only */
/* Make a sampler's sample from what the branch hardware holds. */
#ifndef ABX_BRANCH_SAMPLE_H
#define ABX_BRANCH_SAMPLE_H

#include "event/event.h"

void abx_branch_sample(struct perf_event *event, struct pt_regs *regs, bool has_records);

#endif
