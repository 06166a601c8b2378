/* SPDX-License-Identifier: GPL-2.0-only */
/* The registers that BRS and LBRv2 share. Each gives the control register its own layout. */
#ifndef ABX_REGISTERS_H
#define ABX_REGISTERS_H

#include "kernel/compat.h"

#define MSR_BRANCH_CONTROL	0xc000010f
#define MSR_BRANCH_FROM(i)	(0xc0010300 + 2 * (i))
#define MSR_BRANCH_TO(i)	(0xc0010301 + 2 * (i))

/* A hypervisor may pass on a CPUID bit without the registers. */
static inline bool abx_has_control_register(void)
{
	u64 value;

	return !abx_rdmsr_safe(MSR_BRANCH_CONTROL, &value);
}

#endif
