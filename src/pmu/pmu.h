/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ABX_PMU_H
#define ABX_PMU_H

#include <linux/perf_event.h>

extern struct pmu abx_pmu;
extern const struct attribute_group *abx_sysfs_groups[];

int abx_pmu_register(void);
void abx_pmu_unregister(void);

#endif
