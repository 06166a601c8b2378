// SPDX-License-Identifier: GPL-2.0-only
/* The IBS period rules, on random periods that may change after every round. */
#include "decode/ibs_period.h"
#include "seeded.h"

#define CASES	20000
#define ROUNDS	200

static const struct abx_ibs_limits units[] = {
	{ 0x10, 0xffff0 },	/* fetch */
	{ 0x90, 0xffff0 },	/* op */
	{ 0x90, 0x7fffff0 },	/* op, with the long count */
};

static unsigned long illegal, badly_raised, drifted, needlessly_split, splits, carries;

/* Mostly near the limits, where the rules bite. */
static u64 random_period(struct abx_ibs_limits limits)
{
	switch (below(4)) {
	case 0:
		return 1 + below(3 * limits.min);
	case 1:
		return (1 + below(4)) * limits.max - 0x100 + below(0x200);
	case 2:
		return 1 + below(8ULL * limits.max);
	}
	return 1 + below(0x10000);
}

static bool is_legal(struct abx_ibs_limits limits, u32 length)
{
	return !(length % 0x10) && length >= limits.min && length <= limits.max;
}

static void run(struct abx_ibs_limits limits, bool varies)
{
	u64 period = random_period(limits);
	s64 left = 0, asked = 0, counted = 0;
	bool begins = true;

	for (int i = 0; i < ROUNDS; i++) {
		u64 wished = varies ? random_period(limits) : period;
		struct abx_ibs_round round;

		period = wished;
		round = abx_ibs_plan_round(limits, left, &period);
		illegal += !is_legal(limits, round.length);
		badly_raised += round.raised != (wished < limits.min) ||
				period != (round.raised ? limits.min : wished);

		asked += begins ? period : 0;
		counted += round.length;
		left = round.left - round.length;
		begins = round.ends_period;
		drifted += begins && (asked - counted < 0 || asked - counted >= 0x10);
		needlessly_split += !begins && round.left <= limits.max;
		splits += !begins;
		carries += begins && left;
	}
}

/* perf may stop a round anywhere, and takes periods up to 2^63. */
static bool survives_any_start(void)
{
	for (int i = 0; i < CASES; i++) {
		struct abx_ibs_limits limits = units[below(3)];
		u64 period = random_bits() >> 1 >> below(63);
		s64 left = below(2) ? (s64)below(0x200) - limits.min : (s64)(random_bits() >> 1);

		if (!is_legal(limits, abx_ibs_plan_round(limits, left, &period).length))
			return false;
	}
	return true;
}

int main(void)
{
	seed();
	for (int i = 0; i < CASES; i++)
		run(units[below(3)], below(2));

	check(!illegal, "MaxCnt is a multiple of 0x10 within the unit's limits");
	check(!badly_raised, "just the periods below the minimum are raised to it, and reported");
	check(carries && !drifted, "the remainder carries, so the rounds add up to the periods");
	check(splits && !needlessly_split, "just the periods that MaxCnt cannot hold are split");
	check(survives_any_start(), "MaxCnt is legal after a stop at any point, with any period");
	return 0;
}
