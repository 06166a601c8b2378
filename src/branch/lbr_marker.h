/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Emptying the newest entry is far cheaper than wiping the stack, and as good if
 * that entry then sinks like any other. No manual says that it does, so it is
 * tried on the CPU at load.
 */
#ifndef ABX_LBR_MARKER_H
#define ABX_LBR_MARKER_H

#include <linux/types.h>

bool abx_lbr_marker_works(unsigned int depth);

#endif
