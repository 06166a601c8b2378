/* SPDX-License-Identifier: GPL-2.0-only */
/* Random numbers that SEED in the environment repeats. */
#ifndef SEEDED_H
#define SEEDED_H

#include <linux/types.h>
#include <stdlib.h>

#include "lib/report.h"

static inline void seed(void)
{
	const char *text = getenv("SEED") ?: "1";

	note("SEED=%s", text);
	srand48(atol(text));
}

static inline u64 random_bits(void)
{
	return (u64)mrand48() << 32 ^ (u32)mrand48();
}

static inline u64 below(u64 limit)
{
	return random_bits() % limit;
}

#endif
