/* SPDX-License-Identifier: GPL-2.0-only */
/* The request that tests/programs/snapshot.c sends to snapshot_test.ko. */
#ifndef SNAPSHOT_TEST_H
#define SNAPSHOT_TEST_H

#include <linux/ioctl.h>
#include <linux/perf_event.h>
#include <linux/types.h>

#define SNAPSHOT_TEST_RUN	_IOWR('s', 0, struct snapshot_test)

/* The snapshot follows a ladder: jumps of RUNG_BYTES, each to the next. */
#define RUNG_BYTES	2
#define LONG_LADDER	20
#define SHORT_LADDER	5

enum snapshot_context {
	FROM_TASK,
	FROM_NMI,		/* one that no counter caused */
	FROM_PMI,
};

enum snapshot_setup {
	AS_FOUND,		/* the long ladder */
	EMPTIED,		/* the short ladder, on an empty stack */
	STOPPED,		/* the long ladder, with LBR off as a debug exception leaves it */
};

/* A register that the CPU lacks reads as 0. */
struct lbr_state {
	__u64 debug_ctl, extn_ctl, select;
};

struct snapshot_test {
	__u32 context, setup, max;

	__u32 count;
	__u64 ladder_end;
	__u64 in_nmi;
	struct lbr_state before, after;
	struct perf_branch_entry entries[24];
};

#endif
