/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps of opening and closing that all of our events share, whichever PMU they are of. */
#ifndef ABX_OPEN_H
#define ABX_OPEN_H

#include "event/event.h"

int abx_check_period(const struct perf_event *event, const struct abx_request *request,
		     u64 period);
int abx_request_check(struct perf_event *event, struct abx_request *request);
int abx_request_open(struct perf_event *event, const struct abx_request *checked);
void abx_request_close(struct abx_request *request);

/* Every event starts off its CPU, and then its add says whether it is to run. */
static inline void abx_event_reset(struct perf_event *event)
{
	event->hw.flags = 0;
	event->hw.idx = -1;
	event->hw.state = PERF_HES_STOPPED;
}

static inline void abx_event_prepare_add(struct perf_event *event, int flags)
{
	event->hw.state = flags & PERF_EF_START ? 0 : PERF_HES_STOPPED;
}

#endif
