/* SPDX-License-Identifier: GPL-2.0-only */
/* Statistics of the module's own work, which users count as events named brs_ext_*. */
#ifndef ABX_TALLY_H
#define ABX_TALLY_H

#include <linux/percpu.h>

#include "event/event.h"

/* Any context may add to these. That is one instruction, so an NMI cannot split it. */
DECLARE_PER_CPU(u64, abx_tallies[AMD_BRS_EXT_NR_TALLIES]);

extern const struct abx_kind abx_tally_kind;

static inline void abx_tally(enum amd_brs_ext_tally tally, u64 amount)
{
	this_cpu_add(abx_tallies[tally], amount);
}

#endif
