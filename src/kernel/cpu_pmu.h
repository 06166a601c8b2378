/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's cpu PMU, which owns the core counters and lends them to us. */
#ifndef ABX_CPU_PMU_H
#define ABX_CPU_PMU_H

#include <linux/perf_event.h>

#include "kernel/symbols.h"

#define ABX_CORE_COUNTERS	6

/* event, umask, edge, inv and cmask */
#define ABX_CORE_CONFIG_MASK	0xfff84ffffULL

/* Event 3, retired floating-point operations, can add so much at once that it takes two. */
static inline unsigned int abx_counters_for(u64 config)
{
	return (config & AMD64_EVENTSEL_EVENT) == 3 ? 2 : 1;
}

extern struct pmu *abx_cpu_pmu;

/* Its callbacks as we found them, for those that adopt.c and coexist.c stand in for. */
extern struct pmu abx_cpu_pmu_own;

static inline void abx_cpu_pmu_disable(void)
{
	abx_unexported(perf_pmu_disable)(abx_cpu_pmu);
}

static inline void abx_cpu_pmu_enable(void)
{
	abx_unexported(perf_pmu_enable)(abx_cpu_pmu);
}

int abx_cpu_pmu_init(void);
int abx_cpu_pmu_encode(const struct perf_event_attr *attr, u32 type, u64 *hw_config, int *hw_flags);

#endif
