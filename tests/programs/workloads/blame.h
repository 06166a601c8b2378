/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A loop that calls a long function with no branch, one with a branch that cannot be
 * predicted, and a short one with many jumps. All keep frame pointers.
 */
#ifndef WORKLOADS_BLAME_H
#define WORKLOADS_BLAME_H

#include <stdint.h>

/* Roughly, in instructions. */
#define BLAME_ROUND	500

enum culprit { CULPRIT_LONG, CULPRIT_ERRATIC, CULPRIT_JUMPY, NR_CULPRITS };

struct blame_function {
	uint64_t start, end;
	uint64_t returns_to;
};

extern const struct blame_function blame_functions[NR_CULPRITS];

void run_blame(unsigned long rounds);

static inline bool is_in(enum culprit culprit, uint64_t ip)
{
	return ip >= blame_functions[culprit].start && ip < blame_functions[culprit].end;
}

#endif
