// SPDX-License-Identifier: GPL-2.0-only
/* Makes the cpu PMU break one assumption of amd_brs_ext, as an untried kernel might. */
#include <linux/module.h>
#include <linux/perf_event.h>

static char *fault = "";
module_param(fault, charp, 0444);

static struct pmu *cpu_pmu, own;

static int bent_event_init(struct perf_event *event)
{
	int err;

	/* So did amd_pmu_hw_config() until Linux 6.4, and so do EL8 and EL9.2. */
	if (event->attr.precise_ip && !strcmp(fault, "no_forwarding"))
		return -ENOENT;

	err = own.event_init(event);
	if (!err && !strcmp(fault, "private"))
		event->pmu_private = &own;
	if (!err && !strcmp(fault, "select"))
		event->hw.config ^= 1;
	if (!err && !strcmp(fault, "marks"))
		event->hw.last_cpu = 0;
	return err;
}

static int bent_add(struct perf_event *event, int flags)
{
	if (!strcmp(fault, "placing"))
		event->hw.idx = -1;
	return own.add(event, flags);
}

static int __init bent_pmu_init(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.disabled = 1,
	};
	struct perf_event *event = perf_event_create_kernel_counter(&attr, 0, NULL, NULL, NULL);

	if (IS_ERR(event))
		return PTR_ERR(event);
	cpu_pmu = event->pmu;
	own = *cpu_pmu;
	perf_event_release_kernel(event);

	WRITE_ONCE(cpu_pmu->event_init, bent_event_init);
	WRITE_ONCE(cpu_pmu->add, bent_add);
	if (!strcmp(fault, "callback"))
		WRITE_ONCE(cpu_pmu->check_period, NULL);
	return 0;
}

/* The suite opens no event while it unloads this. */
static void __exit bent_pmu_exit(void)
{
	WRITE_ONCE(cpu_pmu->event_init, own.event_init);
	WRITE_ONCE(cpu_pmu->add, own.add);
	WRITE_ONCE(cpu_pmu->check_period, own.check_period);
	synchronize_rcu();
}

module_init(bent_pmu_init);
module_exit(bent_pmu_exit);

MODULE_DESCRIPTION("Break an assumption of amd_brs_ext");
MODULE_LICENSE("GPL");
