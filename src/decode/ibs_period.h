/* SPDX-License-Identifier: GPL-2.0-only */
/* Split an event's period into rounds that IBS can count. This uses no kernel state. */
#ifndef ABX_IBS_PERIOD_H
#define ABX_IBS_PERIOD_H

#include <linux/types.h>

/* MaxCnt has no low four bits. */
#define ABX_IBS_GRAIN		0x10

#define ABX_IBS_FETCH_MIN	0x10
#define ABX_IBS_OP_MIN		0x90
#define ABX_IBS_SHORT_MAX	0xffff0
#define ABX_IBS_LONG_MAX	0x7fffff0

struct abx_ibs_limits {
	u32 min;
	u32 max;
};

/* One run of the hardware, from being armed to its interrupt. */
struct abx_ibs_round {
	s64 left;		/* of the period, when the round begins */
	u32 length;		/* MaxCnt */
	bool ends_period;
	bool raised;		/* the period had to be raised to the minimum */
};

struct abx_ibs_round abx_ibs_plan_round(struct abx_ibs_limits limits, s64 left, u64 *period);

#endif
