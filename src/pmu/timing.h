/* SPDX-License-Identifier: GPL-2.0-only */
/* Time the kinds of register access for "amd-brs-ext cost", which cannot make them itself. */
#ifndef ABX_TIMING_H
#define ABX_TIMING_H

#include <linux/types.h>

ssize_t abx_timing_show(char *page);

#endif
