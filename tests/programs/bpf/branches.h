/* SPDX-License-Identifier: GPL-2.0-only */
/* What the BPF programs of branches.c leave for their loader. */
#ifndef BPF_BRANCHES_H
#define BPF_BRANCHES_H

#include <asm/unistd.h>
#include <linux/perf_event.h>

#define CAPTURE_ENTRIES	32
#define ENTRY_BYTES	((int)sizeof(struct perf_branch_entry))
#define CAPTURES	64
#define MARKED_SYSCALL	__NR_getsid

struct capture {
	__s64 result;			/* of the helper: bytes, or minus an errno */
	__s64 size;			/* what BPF_F_GET_BRANCH_RECORDS_SIZE says */
	union {
		struct perf_branch_entry entries[CAPTURE_ENTRIES];
		__u64 event[3 * CAPTURE_ENTRIES];	/* the start of a struct perf_event */
	};
	__u8 opcodes[CAPTURE_ENTRIES];	/* the first byte at each kernel "from" */
};

/* What a profiler has seen. The loader sets the range. */
struct profile {
	__u64 start, end;
	__u64 samples, with_stack, in_range;
};

#endif
