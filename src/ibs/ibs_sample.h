/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Make an IBS event's sample.
 *
 * The carrier asks the kernel's driver for no register beyond the IP. With
 * PERF_SAMPLE_RAW, that driver checks the caller's rights in NMI from Linux 6.14 to
 * 6.19, which can be fatal. The registers hold still until perf_ibs_handle_irq()
 * rearms the unit after our callback, so we read the few that a sample needs.
 */
#ifndef ABX_IBS_SAMPLE_H
#define ABX_IBS_SAMPLE_H

#include "event/event.h"

void abx_ibs_sample_init(u32 caps);
void abx_ibs_sample_exit(void);
void abx_ibs_sample_prepare(struct perf_event *event, struct abx_request *request);
int abx_ibs_sample_open(const struct abx_request *request);
void abx_ibs_sample_close(const struct abx_request *request);
void abx_ibs_sample(struct perf_event *event, struct pt_regs *tagged);

#endif
