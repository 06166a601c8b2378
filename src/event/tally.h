/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts of the driver's own work, readable as events. */
#ifndef BRS_TALLY_H
#define BRS_TALLY_H

#include <linux/percpu.h>

#include "event/event.h"

/* Any context adds, with a single instruction. */
DECLARE_PER_CPU(u64, brs_tallies[AMD_BRS_EXT_NR_TALLIES]);

extern const struct brs_kind brs_tally_kind;

static inline void brs_tally(enum amd_brs_ext_tally tally, u64 amount)
{
	this_cpu_add(brs_tallies[tally], amount);
}

#endif
