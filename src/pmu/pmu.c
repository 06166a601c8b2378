// SPDX-License-Identifier: GPL-2.0-only
/* The PMU that perf sees. It checks what all events share and leaves the rest to their kind. */

#include <linux/delay.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/slab.h>

#include "branch/lbr.h"
#include "branch/sampler.h"
#include "event/event.h"
#include "event/tally.h"
#include "ibs/ibs.h"
#include "kernel/compat.h"
#include "kernel/cpu_pmu.h"
#include "kernel/log.h"
#include "kernel/retry.h"
#include "pmu/group.h"
#include "pmu/pmu.h"

/* NULL where that part is left out of the build. */
static const struct abx_kind *const kinds[] = {
	[AMD_BRS_EXT_CORE]		= &abx_sampler_kind,
	[AMD_BRS_EXT_RECORDER]		= ABX_RECORDER_KIND,
	[AMD_BRS_EXT_IBS_OP_CYCLES]	= ABX_IBS_KIND,
	[AMD_BRS_EXT_IBS_OP_UOPS]	= ABX_IBS_KIND,
	[AMD_BRS_EXT_IBS_FETCHES]	= ABX_IBS_KIND,
	[AMD_BRS_EXT_TALLY]		= &abx_tally_kind,
};

static int check_period(const struct perf_event *event, const struct abx_request *request,
			u64 period)
{
	if (event->attr.freq || period >= request->min_period)
		return 0;
	return abx_refuse(-EINVAL, "a period of %llu is too small for this hardware; use %llu or more, or a frequency",
			  period, request->min_period);
}

static int check(struct perf_event *event, struct abx_request *request)
{
	const struct perf_event_attr *attr = &event->attr;
	unsigned int source = attr->config1 & AMD_BRS_EXT_SOURCE_MASK;
	u64 stray;
	int err;

	if (source >= ARRAY_SIZE(kinds))
		return abx_refuse(-EINVAL, "there is no source %u; pick an event from 'perf list'",
				  source);
	request->kind = kinds[array_index_nospec(source, ARRAY_SIZE(kinds))];
	if (!request->kind)
		return abx_refuse(-EOPNOTSUPP, "source %u was left out of this build; reinstall without CONFIG_AMD_BRS_EXT_%s=n",
				  source, source == AMD_BRS_EXT_RECORDER ? "LBR" : "IBS");
	stray = attr->config1 & ~(AMD_BRS_EXT_SOURCE_MASK | request->kind->options);
	if (stray || attr->config2)
		return abx_refuse(-EINVAL, "config1 bits %#llx or config2 %#llx do not apply to this event; leave that option out",
				  stray, attr->config2);

	err = request->kind->check(event, request);
	if (err)
		return err;

	if (request->unit && attr->exclude_user && attr->exclude_kernel)
		return abx_refuse(-EINVAL, "the event excludes both user and kernel mode; allow one");
	if (request->unit && attr->exclude_host && attr->exclude_guest)
		return abx_refuse(-EINVAL, "the event excludes both host and guest; allow one");
	if ((attr->sample_regs_user | attr->sample_regs_intr) & PERF_REG_EXTENDED_MASK)
		return abx_refuse(-EOPNOTSUPP, "vector registers cannot be sampled; ask for general ones only");
	if (is_sampling_event(event))
		err = check_period(event, request, attr->sample_period);
	return err ?: abx_group_check(event, request);
}

/*
 * A task's software context outlives its events and calls the PMU that created
 * it at every switch. If that were ours, unloading would crash the machine.
 */
static int let_perf_create_context(struct task_struct *task)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	struct perf_event *dummy;

	if (ABX_TASK_CONTEXTS == 1 || !task || abx_task_context(task, perf_sw_context))
		return 0;
	dummy = perf_event_create_kernel_counter(&attr, -1, task, NULL, NULL);
	if (IS_ERR(dummy))
		return PTR_ERR(dummy);
	return perf_event_release_kernel(dummy);
}

/* A set-id exec can remove that context again before perf looks for it. */
static void stay_loaded_if_context_is_ours(struct task_struct *task)
{
	struct perf_event_context *ctx;

	rcu_read_lock();
	ctx = abx_task_context(task, perf_sw_context);
	if (ctx && abx_context_creator(ctx) == &abx_pmu) {
		abx_explain("a task's perf context now points into this module; it stays loaded until reboot");
		__module_get(THIS_MODULE);
	}
	rcu_read_unlock();
}

static void abx_event_destroy(struct perf_event *event)
{
	const struct abx_request *request = abx_request_of(event);

	if (event->hw.target)
		stay_loaded_if_context_is_ours(event->hw.target);
	if (request->kind->close)
		request->kind->close(request);
	kfree(request);
}

static int open(struct perf_event *event, const struct abx_request *checked)
{
	struct abx_request *request;
	int err;

	err = let_perf_create_context(event->hw.target);
	if (err)
		return err;
	request = kmemdup(checked, sizeof(*checked), GFP_KERNEL);
	if (!request)
		return -ENOMEM;
	err = request->kind->open ? request->kind->open(request) : 0;
	if (err) {
		kfree(request);
		return err;
	}
	event->pmu_private = request;
	event->destroy = abx_event_destroy;
	return 0;
}

static int abx_event_init(struct perf_event *event)
{
	struct abx_request request = {};
	int err;

	if (event->attr.type != abx_pmu.type)
		return -ENOENT;

	/* An adopted event comes with what the cpu PMU wrote before it refused. */
	event->hw.flags = 0;
	event->hw.idx = -1;
	event->hw.state = PERF_HES_STOPPED;

	/* A parent outlives its children, so they need no references of their own. */
	if (event->parent) {
		event->pmu_private = event->parent->pmu_private;
		return 0;
	}

	err = check(event, &request);
	if (err)
		return err;
	err = open(event, &request);
	if (err)
		return abx_refuse(err, "the event could not be set up (error %d); check that memory is free and the task alive",
				  err);
	return 0;
}

static int abx_event_add(struct perf_event *event, int flags)
{
	int err;

	event->hw.state = flags & PERF_EF_START ? 0 : PERF_HES_STOPPED;
	err = abx_request_of(event)->kind->add(event);
	if (err && !ABX_PERF_RETRIES)
		abx_retry_soon();
	return err;
}

static void abx_event_del(struct perf_event *event, int flags)
{
	abx_request_of(event)->kind->del(event);
}

static void abx_event_start(struct perf_event *event, int flags)
{
	if (abx_request_of(event)->kind->start)
		abx_request_of(event)->kind->start(event);
}

static void abx_event_stop(struct perf_event *event, int flags)
{
	if (abx_request_of(event)->kind->stop)
		abx_request_of(event)->kind->stop(event, flags);
}

static void abx_event_read(struct perf_event *event)
{
	if (abx_request_of(event)->kind->read)
		abx_request_of(event)->kind->read(event);
}

static int abx_event_check_period(struct perf_event *event, u64 period)
{
	return check_period(event, abx_request_of(event), period);
}

/* In the software context, because before Linux 6.2 only one PMU may use the other. */
struct pmu abx_pmu = {
	.module		= THIS_MODULE,
	.task_ctx_nr	= perf_sw_context,
	.attr_groups	= abx_sysfs_groups,
	.event_init	= abx_event_init,
	.add		= abx_event_add,
	.del		= abx_event_del,
	.start		= abx_event_start,
	.stop		= abx_event_stop,
	.read		= abx_event_read,
	.check_period	= abx_event_check_period,
};

int abx_pmu_register(void)
{
	/* Where a guest can be given the counters, perf must take our events off them. */
	abx_pmu.capabilities = abx_cpu_pmu->capabilities & PERF_PMU_CAP_MEDIATED_VPMU;

	abx_retry_init(&abx_pmu);
	return perf_pmu_register(&abx_pmu, KBUILD_MODNAME, -1);
}

void abx_pmu_unregister(void)
{
	abx_retry_exit();

	/* Not every kernel cancels the timer that rotates waiting events. */
	if (ABX_PERF_RETRIES)
		msleep(2 * abx_pmu.hrtimer_interval_ms);
	perf_pmu_unregister(&abx_pmu);
}
