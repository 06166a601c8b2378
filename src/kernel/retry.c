// SPDX-License-Identifier: GPL-2.0-only
/*
 * Make perf schedule our events on a CPU afresh, so that one that waits gets
 * another try and one that has lost its hardware is seen to wait. There is no
 * call for that, but perf does it whenever a pinned event arrives.
 */

#include <linux/workqueue.h>
#include <amd_brs_ext/config.h>

#include "kernel/compat.h"
#include "kernel/retry.h"

#define RETRY_MS	4

struct retry {
	struct delayed_work work;
	int cpu;
};

static DEFINE_PER_CPU(struct retry, retries);
static const struct pmu *our_pmu __ro_after_init;

static void reschedule(struct work_struct *work)
{
	struct retry *retry = container_of(work, struct retry, work.work);
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.pinned = 1,
		.exclude_guest = 1,
	};
	struct perf_event *event;

	/* With a context for each PMU, only the newcomer's own is rescheduled. */
	if (ABX_PERF_RETRIES) {
		attr.type = our_pmu->type;
		attr.config = AMD_BRS_EXT_SAMPLES;
		attr.config1 = AMD_BRS_EXT_TALLY;
	}
	event = perf_event_create_kernel_counter(&attr, retry->cpu, NULL, NULL, NULL);
	if (!IS_ERR(event))
		perf_event_release_kernel(event);
}

/* For the local CPU. It only arms a timer, so the scheduler's locks may be held. */
void abx_retry_soon(void)
{
	queue_delayed_work(ABX_UNBOUND_WQ, &this_cpu_ptr(&retries)->work,
			   msecs_to_jiffies(RETRY_MS));
}

void abx_retry_init(const struct pmu *pmu)
{
	int cpu;

	our_pmu = pmu;
	for_each_possible_cpu(cpu) {
		INIT_DELAYED_WORK(&per_cpu(retries, cpu).work, reschedule);
		per_cpu(retries, cpu).cpu = cpu;
	}
}

void abx_retry_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		cancel_delayed_work_sync(&per_cpu(retries, cpu).work);
}
