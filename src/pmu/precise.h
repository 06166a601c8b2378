/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Refuse precise branch sampling, which AMD does not have.
 *
 * perf finds the best precision by asking for less until a request works, and such a
 * command must log nothing. So the refusal is logged only if the process has not
 * opened the same event without precision a moment later.
 */
#ifndef ABX_PRECISE_H
#define ABX_PRECISE_H

#include <linux/perf_event.h>

int abx_precise_refuse(const struct perf_event *event);
void abx_precise_stepped_down(const struct perf_event *event);
void abx_precise_exit(void);

#endif
