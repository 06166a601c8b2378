/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Samplers: core events with a branch stack. To perf they are events of the cpu
 * PMU, so its scheduler gives out their counters. Each counts on a carrier.
 */
#ifndef ABX_SAMPLER_H
#define ABX_SAMPLER_H

#include "event/event.h"

#define ABX_TAKEN_BRANCHES	0xc4

extern const struct abx_kind abx_sampler_kind;

bool abx_sampler_can_replace_kernel(const struct perf_event *event);
void abx_sampler_prepare(struct perf_event *event, struct abx_request *request);
void abx_sampler_reset(struct perf_event *event);
int abx_sampler_add(struct perf_event *event);
void abx_sampler_del(struct perf_event *event);

#endif
