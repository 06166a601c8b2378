/* SPDX-License-Identifier: GPL-2.0-only */
/* A group runs all at once or not at all, so one that never could is refused. */
#ifndef ABX_GROUP_H
#define ABX_GROUP_H

#include "event/event.h"

/* Which driver runs the branch hardware for a group's members. */
enum abx_group_driver {
	ABX_GROUP_NO_DRIVER,
	ABX_GROUP_OUR_DRIVER,
	ABX_GROUP_KERNEL_DRIVER,
};

enum abx_group_driver abx_group_branch_driver(struct perf_event *newcomer);
int abx_group_check(struct perf_event *newcomer, const struct abx_request *request);
int abx_group_init_foreign(struct perf_event *newcomer);
bool abx_group_explain_counters(struct perf_event *newcomer, bool is_ours);

#endif
