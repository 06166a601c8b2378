/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The large per-CPU buffers of the branch code. The static per-CPU data of all modules
 * must fit into PERCPU_MODULE_RESERVE, 8 KiB of which KVM needs a good part. So these
 * are allocated at load, by abx_branch_init().
 */
#ifndef ABX_BUFFERS_H
#define ABX_BUFFERS_H

#include <linux/percpu.h>
#include <linux/ptrace.h>

#include "decode/record.h"

struct abx_buffers {
	/* Only the NMI uses these two, for one sample at a time. */
	struct abx_stack sample;
	struct pt_regs origin;

	/* Task code uses this with interrupts off, and the NMI never does. */
	struct abx_stack fatal;

	/*
	 * Any context may use this, with interrupts off and LBR stopped. An NMI that takes
	 * a snapshot meanwhile finds LBR off, and returns before it gets here.
	 */
	struct abx_stack snapshot;

	/* A task's restored history. The rules of struct lbr_cpu apply. */
	struct abx_record older[ABX_MAX_DEPTH];
};

extern struct abx_buffers __percpu *abx_buffers;

static inline struct abx_buffers *abx_local_buffers(void)
{
	return this_cpu_ptr(abx_buffers);
}

#endif
