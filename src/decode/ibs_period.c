// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bits.h>
#include <linux/kernel.h>

#include "decode/ibs_period.h"

/* A longer period is cut to this, which lasts for decades and cannot overflow a sum. */
#define LONGEST_PERIOD	BIT_ULL(62)

/**
 * abx_ibs_plan_round() - choose the next MaxCnt
 * @limits: the unit's
 * @left: what the round before left of its period: its left minus its length
 * @period: the event's, for when a new one begins; raised if below the minimum
 *
 * What MaxCnt cannot express carries into the next period, be it a remainder or
 * the excess of a round that had to be longer, so no count is lost or made up.
 *
 * Return: a round whose length the hardware defines.
 */
struct abx_ibs_round abx_ibs_plan_round(struct abx_ibs_limits limits, s64 left, u64 *period)
{
	struct abx_ibs_round round = { .raised = *period < limits.min };
	s64 length;

	if (round.raised)
		*period = limits.min;
	if (left < ABX_IBS_GRAIN)
		left += min_t(u64, *period, LONGEST_PERIOD);

	/* When splitting, leave enough for a legal last round. */
	length = left & -ABX_IBS_GRAIN;
	if (length > limits.max)
		length -= limits.min;

	round.left = left;
	round.length = clamp_t(s64, length, limits.min, limits.max);
	round.ends_period = left - round.length < ABX_IBS_GRAIN;
	return round;
}
