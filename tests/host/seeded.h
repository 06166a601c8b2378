/* SPDX-License-Identifier: GPL-2.0-only */
/* Random numbers that SEED in the environment repeats. */
#ifndef SEEDED_H
#define SEEDED_H

#include "lib/random.h"
#include "lib/report.h"

static inline void seed(void)
{
	const char *text = getenv("SEED") ?: "1";

	note("SEED=%s", text);
	srand48(atol(text));
}

#endif
