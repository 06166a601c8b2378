// SPDX-License-Identifier: GPL-2.0-only
/* Does a PMU's per-CPU variable point to its context rather than hold it (6.15)? */
#include <linux/perf_event.h>

struct hrtimer *probe(struct pmu *pmu)
{
	return &(*per_cpu_ptr(pmu->cpu_pmu_context, 0))->hrtimer;
}
