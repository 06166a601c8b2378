/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's cpu PMU, which owns the core counters and lends them to us. */
#ifndef BRS_CPU_PMU_H
#define BRS_CPU_PMU_H

#include <linux/perf_event.h>

#include "kernel/symbols.h"

#define BRS_CORE_COUNTERS	6

/* event, umask, edge, inv and cmask */
#define BRS_CORE_CONFIG_MASK	0xfff84ffffULL

/* Event 3, retired floating-point operations, can add so much at once that it takes two. */
static inline unsigned int brs_counters_for(u64 config)
{
	return (config & AMD64_EVENTSEL_EVENT) == 3 ? 2 : 1;
}

extern struct pmu *brs_cpu_pmu;

/* Its callbacks as we found them, for those that adopt.c and coexist.c stand in for. */
extern struct pmu brs_cpu_pmu_own;

static inline void brs_cpu_pmu_disable(void)
{
	brs_unexported(perf_pmu_disable)(brs_cpu_pmu);
}

static inline void brs_cpu_pmu_enable(void)
{
	brs_unexported(perf_pmu_enable)(brs_cpu_pmu);
}

int brs_cpu_pmu_init(void);
int brs_cpu_pmu_encode(const struct perf_event_attr *attr, u32 type, u64 *hw_config, int *hw_flags);

#endif
