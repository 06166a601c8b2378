/* SPDX-License-Identifier: GPL-2.0-only */
/* The 64-bit workloads, in the order of their enum in edges.h. */
#include "lap.h"

	.section .data.rel.ro, "aw"
	.balign 8
	.globl workloads
workloads:
	workload laps_a
	workload laps_b
	workload laps_c
	workload laps_syscall, with_syscall=1
