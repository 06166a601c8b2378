/* SPDX-License-Identifier: GPL-2.0-only */
/* The event lbr_recorder, which keeps LBR running with no counter, for snapshots to read. */
#ifndef ABX_RECORDER_H
#define ABX_RECORDER_H

#include "event/event.h"

extern const struct abx_kind abx_recorder_kind;

int abx_recorder_add(struct perf_event *event);

#endif
