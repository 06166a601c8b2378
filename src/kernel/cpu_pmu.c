// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bitfield.h>
#include <linux/cpu.h>

#include "kernel/compat.h"
#include "kernel/cpu_pmu.h"

struct pmu *abx_cpu_pmu __ro_after_init;
struct pmu abx_cpu_pmu_own __ro_after_init;
unsigned int abx_nr_counters __ro_after_init;

/* As amd_core_pmu_init() counts them. */
static unsigned int count_counters(void)
{
	if (abx_kernel_has_perfmon_v2())
		return FIELD_GET(CPUID_PERFMON_EBX_COUNTERS, cpuid_ebx(CPUID_PERFMON));
	return boot_cpu_has(X86_FEATURE_PERFCTR_CORE) ? AMD64_NUM_COUNTERS_CORE :
							AMD64_NUM_COUNTERS;
}

int abx_cpu_pmu_init(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.disabled = 1,
		.exclude_guest = 1,
	};
	struct perf_event *event;

	/* A task's event would switch on perf's scheduler hooks, so this is a CPU's. */
	cpus_read_lock();
	event = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL, NULL, NULL);
	cpus_read_unlock();
	if (IS_ERR(event))
		return PTR_ERR(event);
	abx_cpu_pmu = event->pmu;
	abx_cpu_pmu_own = *abx_cpu_pmu;
	abx_nr_counters = count_counters();
	return perf_event_release_kernel(event);
}

/**
 * abx_cpu_pmu_init_plain() - have the driver accept an event without its branch stack
 * @event: its attr is as before when this returns
 * @type: how the driver is to read attr.config
 * @hw_config: receives the event select
 * @hw_flags: receives the driver's notes, such as the need for a second counter
 *
 * x86_pmu_event_init() also checks that the group fits the counters. The event
 * itself never gets one, so it keeps none of the flags: one of them would make
 * x86_pmu_event_idx() offer user space somebody else's counter for RDPMC.
 *
 * Return: 0, with the driver's event->destroy set, or the driver's refusal.
 */
int abx_cpu_pmu_init_plain(struct perf_event *event, u32 type, u64 *hw_config, int *hw_flags)
{
	struct perf_event_attr *attr = &event->attr;
	u64 fields = attr->sample_type, filter = attr->branch_sample_type;
	int err;

	swap(attr->type, type);
	attr->sample_type &= ~PERF_SAMPLE_BRANCH_STACK;
	attr->branch_sample_type = 0;
	event->hw.flags = 0;
	err = abx_cpu_pmu_own.event_init(event);
	attr->type = type;
	attr->sample_type = fields;
	attr->branch_sample_type = filter;

	*hw_config = event->hw.config;
	*hw_flags = event->hw.flags;
	event->hw.flags = 0;
	return err;
}
