/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Parts of perf's user ABI that older headers lack. Unlike compat.h this needs
 * no kernel, so that the pure logic also compiles into host tests.
 */
#ifndef ABX_ABI_H
#define ABX_ABI_H

#include <linux/bits.h>
#include <linux/types.h>
#include <uapi/linux/perf_event.h>

#define ABX_SAMPLE_BRANCH_PRIV_SAVE	BIT_ULL(18)

/* perf indexes tables with the branch type, so types newer than the kernel become unknown. */
#define ABX_BR_IF_KNOWN(type)		(PERF_BR_MAX > (type) ? (type) : PERF_BR_UNKNOWN)
#define ABX_BR_ERET			ABX_BR_IF_KNOWN(11)
#define ABX_BR_IRQ			ABX_BR_IF_KNOWN(12)

#ifndef PERF_MEM_LVLNUM_UNC
#define PERF_MEM_LVLNUM_UNC		0
#endif
#ifndef PERF_MEM_LVLNUM_CXL
#define PERF_MEM_LVLNUM_CXL		PERF_MEM_LVLNUM_RAM
#endif
#ifndef PERF_MEM_LVLNUM_IO
#define PERF_MEM_LVLNUM_IO		0
#endif
#ifndef PERF_MEM_HOPS_SHIFT
#define PERF_MEM_HOPS_SHIFT		0
#define PERF_MEM_HOPS_0			0
#endif
/* Linux 5.16 has the field, and only the first of its values. */
#ifndef PERF_MEM_HOPS_1
#define PERF_MEM_HOPS_1			0
#define PERF_MEM_HOPS_2			0
#endif

/* struct perf_branch_entry, with its bit fields as one word. */
struct abx_record {
	u64 from;
	u64 to;
	u64 flags;
};

#define ABX_RECORD_MISPREDICTED		1
#define ABX_RECORD_PREDICTED		2
#define ABX_RECORD_TYPE_SHIFT		20
#define ABX_RECORD_NOT_SPECULATIVE	(2 << 24)
#define ABX_RECORD_SPECULATIVE		(3 << 24)
#define ABX_RECORD_TO_USER		BIT_ULL(30)
#define ABX_RECORD_TO_KERNEL		BIT_ULL(31)

#endif
