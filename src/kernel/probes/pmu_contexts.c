// SPDX-License-Identifier: GPL-2.0-only
/* Do all PMUs share one context per task, each rotated on its own (6.2)? */
#include <linux/perf_event.h>

struct pmu *probe(struct perf_event *event)
{
	return event->pmu_ctx->pmu;
}
