/* SPDX-License-Identifier: GPL-2.0-only */
/* What the events that use the branch hardware have in common. */
#ifndef BRS_SESSION_H
#define BRS_SESSION_H

#include "event/event.h"

int brs_session_check(const struct perf_event *event, struct brs_request *request);
int brs_session_join(const struct brs_request *request);
void brs_session_leave(const struct brs_request *request);
void brs_session_begin_on_cpu(void *unused);
void brs_session_exit(void);

#endif
