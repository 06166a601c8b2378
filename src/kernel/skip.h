/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Have perf pass over a group without holding that against the others.
 *
 * When a group of the cpu PMU fails to start, merge_sched_in() concludes that the
 * counters are full. It tries no further group, starts to rotate all of them,
 * and disables a pinned one for good. That is wrong for a group that only waits
 * for the branch hardware or an IBS unit, and it would make the kernel's own
 * events share their time with one that cannot run.
 *
 * perf draws that conclusion only if the leader is inactive afterwards. So the
 * leader is shown as off from the cancelling of its transaction until the PMU is
 * enabled. perf holds the context's lock, with interrupts off, for all that time.
 */
#ifndef ABX_SKIP_H
#define ABX_SKIP_H

#include <linux/perf_event.h>

bool abx_skip_group(struct perf_event *event);
void abx_skip_cancel_txn(void);
void abx_skip_end(void);

#endif
