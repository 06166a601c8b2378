/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BRS_GROUP_H
#define BRS_GROUP_H

#include "event/event.h"

bool brs_group_has_our_branches(struct perf_event *event);
int brs_group_check(struct perf_event *event, const struct brs_request *request);

#endif
