/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * BRS holds the NMI back for 16 branches, by which time the task may be in another
 * function. The records tell where the overflow fell, and that gets the blame.
 */
#ifndef ABX_REWIND_H
#define ABX_REWIND_H

#include <linux/perf_event.h>

#include "decode/record.h"

struct pt_regs *abx_rewind(struct perf_event *event, struct perf_sample_data *data,
			   const struct abx_stack *stack, struct pt_regs *regs);

#endif
