/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ABX_GROUP_H
#define ABX_GROUP_H

#include "event/event.h"

bool abx_group_has_our_branches(struct perf_event *event);
int abx_group_check(struct perf_event *event, const struct abx_request *request);

#endif
