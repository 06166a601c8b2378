// SPDX-License-Identifier: GPL-2.0-only

#include <linux/cpu.h>
#include <linux/slab.h>

#include "kernel/cpu_pmu.h"

struct pmu *abx_cpu_pmu __ro_after_init;
struct pmu abx_cpu_pmu_own __ro_after_init;

int abx_cpu_pmu_init(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.disabled = 1,
		.exclude_guest = 1,
	};
	struct perf_event *event;

	/* Not a task's event, which would switch on perf's scheduler hooks. */
	cpus_read_lock();
	event = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL, NULL, NULL);
	cpus_read_unlock();
	if (IS_ERR(event))
		return PTR_ERR(event);
	abx_cpu_pmu = event->pmu;
	abx_cpu_pmu_own = *abx_cpu_pmu;
	return perf_event_release_kernel(event);
}

/**
 * abx_cpu_pmu_encode() - ask the cpu PMU how it would program a counter
 * @attr: gives the event and where it counts
 * @type: how to read attr->config
 * @hw_config: the event select
 * @hw_flags: the driver's own notes, such as the need for a second counter
 *
 * Return: 0, or the cpu PMU's refusal.
 */
int abx_cpu_pmu_encode(const struct perf_event_attr *attr, u32 type, u64 *hw_config, int *hw_flags)
{
	struct perf_event *scratch = kzalloc(sizeof(*scratch), GFP_KERNEL);
	int err;

	if (!scratch)
		return -ENOMEM;
	scratch->attr.type = type;
	scratch->attr.config = attr->config;
	scratch->attr.exclude_user = attr->exclude_user;
	scratch->attr.exclude_kernel = attr->exclude_kernel;
	scratch->attr.exclude_host = attr->exclude_host;
	scratch->attr.exclude_guest = attr->exclude_guest;
	scratch->cpu = -1;
	scratch->pmu = abx_cpu_pmu;
	scratch->group_leader = scratch;

	err = abx_cpu_pmu_own.event_init(scratch);
	*hw_config = scratch->hw.config;
	*hw_flags = scratch->hw.flags;
	if (!err)
		scratch->destroy(scratch);
	kfree(scratch);
	return err;
}
