/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ABX_IBS_SAMPLE_H
#define ABX_IBS_SAMPLE_H

#include "event/event.h"

void abx_ibs_sample_init(u32 caps);
void abx_ibs_sample_prepare(struct perf_event *event, struct abx_request *request);
int abx_ibs_sample_open(const struct abx_request *request);
void abx_ibs_sample_close(const struct abx_request *request);
void abx_ibs_sample(struct perf_event *event, struct perf_sample_data *carried,
		    struct pt_regs *tagged);

#endif
