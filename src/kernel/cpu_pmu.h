/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel's cpu PMU, which owns the core counters. The functions that the
 * comments name are in arch/x86/events/core.c, unless they say otherwise.
 */
#ifndef ABX_CPU_PMU_H
#define ABX_CPU_PMU_H

#include <linux/perf_event.h>

#include "kernel/symbols.h"

/* CPUID has four bits for their number. */
#define ABX_MAX_COUNTERS	15

/* The fields of an event select that name an event: event, umask, edge, inv and cmask. */
#define ABX_CORE_CONFIG_MASK	0xfff84ffffULL

/* CPUID Fn8000_0022, extended performance monitoring and debug (APM vol. 3, appendix E). */
#define CPUID_PERFMON			0x80000022
#define CPUID_PERFMON_EAX_V2		BIT(0)
#define CPUID_PERFMON_EAX_LBR		BIT(1)
#define CPUID_PERFMON_EAX_FREEZE	BIT(2)
#define CPUID_PERFMON_EBX_COUNTERS	GENMASK(3, 0)
#define CPUID_PERFMON_EBX_DEPTH		GENMASK(9, 4)

extern struct pmu *abx_cpu_pmu;
extern unsigned int abx_nr_counters;

/* The PMU as we found it, with its own callbacks in the place of our wrappers. */
extern struct pmu abx_cpu_pmu_own;

/* Event 3, retired floating-point operations, takes an even counter and the next. */
static inline unsigned int abx_counters_for(u64 config)
{
	return (config & AMD64_EVENTSEL_EVENT) == 3 ? 2 : 1;
}

/* The LBR Select value that amd_pmu_lbr_setup_filter() chose for one of the kernel's events. */
static inline u32 abx_kernel_lbr_select(const struct perf_event *event)
{
	return event->hw.branch_reg.config;
}

static inline void abx_cpu_pmu_disable(void)
{
	abx_unexported(perf_pmu_disable)(abx_cpu_pmu);
}

static inline void abx_cpu_pmu_enable(void)
{
	abx_unexported(perf_pmu_enable)(abx_cpu_pmu);
}

int abx_cpu_pmu_init(void);
int abx_cpu_pmu_init_plain(struct perf_event *event, u32 type, u64 *hw_config, int *hw_flags);

#endif
