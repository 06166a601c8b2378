/* SPDX-License-Identifier: GPL-2.0-only */
/* What a sample of a user-only event must not show. */
#ifndef LIB_LEAK_H
#define LIB_LEAK_H

#include <asm/perf_regs.h>

#include "lib/sample.h"

/* The kernel refuses to sample the data segment registers of a 64-bit task. */
#define ALL_REGISTERS	(((1ULL << PERF_REG_X86_64_MAX) - 1) & ~(0xfULL << PERF_REG_X86_DS))

/*
 * The name of a field that shows where the kernel was or what it touched, or NULL.
 * Branch records are left to check_stack().
 */
const char *kernel_field(const struct perf_event_attr *attr, const struct sample *sample);

/* The same for physical addresses. */
const char *physical_field(const struct sample *sample);

#endif
