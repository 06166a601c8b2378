/* SPDX-License-Identifier: GPL-2.0-only */
/* Random numbers that srand48() repeats. */
#ifndef LIB_RANDOM_H
#define LIB_RANDOM_H

#include <stdint.h>
#include <stdlib.h>

static inline uint64_t random_bits(void)
{
	return (uint64_t)mrand48() << 32 ^ (uint32_t)mrand48();
}

static inline uint64_t below(uint64_t limit)
{
	return random_bits() % limit;
}

static inline bool one_in(unsigned int n)
{
	return !below(n);
}

#endif
