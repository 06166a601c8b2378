/* SPDX-License-Identifier: GPL-2.0-only */
#include <sys/param.h>

#define ARRAY_SIZE(array)		(sizeof(array) / sizeof((array)[0]))
#define min(a, b)			MIN(a, b)
#define min_t(type, a, b)		MIN((type)(a), (type)(b))
#define clamp_t(type, value, low, high)	MIN(MAX((type)(value), (type)(low)), (type)(high))
