/* SPDX-License-Identifier: GPL-2.0-only */
/* Work out what an event needs from the branch hardware. */
#ifndef ABX_NEEDS_H
#define ABX_NEEDS_H

#include "event/event.h"

int abx_needs_check(const struct perf_event *event, struct abx_request *request);

#endif
