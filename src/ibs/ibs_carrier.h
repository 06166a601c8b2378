/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An IBS event's carrier. The kernel's driver runs the hardware, and we choose every
 * period. The functions that the comments name are in arch/x86/events/amd/ibs.c.
 */
#ifndef ABX_IBS_CARRIER_H
#define ABX_IBS_CARRIER_H

#include "decode/ibs_period.h"
#include "event/event.h"

void abx_ibs_carrier_init(enum abx_unit unit, struct abx_ibs_limits limits, u32 caps);
void abx_ibs_carrier_exit(void);
int abx_ibs_add(struct perf_event *event);
void abx_ibs_del(struct perf_event *event);

#endif
