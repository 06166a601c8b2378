/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BRS_IBS_SAMPLE_H
#define BRS_IBS_SAMPLE_H

#include "event/event.h"

void brs_ibs_sample_init(u32 caps);
void brs_ibs_sample_prepare(struct perf_event *event, struct brs_request *request);
int brs_ibs_sample_open(const struct brs_request *request);
void brs_ibs_sample_close(const struct brs_request *request);
void brs_ibs_sample(struct perf_event *event, struct perf_sample_data *carried,
		    struct pt_regs *tagged);

#endif
