/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BRS_PMU_H
#define BRS_PMU_H

#include <linux/perf_event.h>

extern struct pmu brs_pmu;
extern const struct attribute_group *brs_sysfs_groups[];

int brs_pmu_register(void);
void brs_pmu_unregister(void);

#endif
