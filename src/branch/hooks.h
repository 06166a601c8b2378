/* SPDX-License-Identifier: GPL-2.0-only */
/* What the events that use the branch hardware have in common. */
#ifndef ABX_HOOKS_H
#define ABX_HOOKS_H

#include "event/event.h"

int abx_hooks_check(const struct perf_event *event, struct abx_request *request);
int abx_hooks_join(const struct abx_request *request);
void abx_hooks_leave(const struct abx_request *request);
void abx_hooks_begin_on_cpu(void *unused);
void abx_hooks_exit(void);

#endif
