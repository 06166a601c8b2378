// SPDX-License-Identifier: GPL-2.0-only

#include <linux/module.h>
#include <linux/nospec.h>

#include "branch/fatal.h"
#include "branch/recorder.h"
#include "branch/sampler.h"
#include "event/tally.h"
#include "event/wait.h"
#include "ibs/ibs.h"
#include "kernel/cpu_pmu.h"
#include "kernel/log.h"
#include "kernel/perf_core.h"
#include "pmu/adopt.h"
#include "pmu/adopt_ibs.h"
#include "pmu/open.h"
#include "pmu/pmu.h"
#include "pmu/sysfs.h"

/* NULL where that part is left out of the build. */
#define LBR_KIND(kind)	PTR_IF(IS_ENABLED(CONFIG_AMD_BRS_EXT_LBR), &(kind))
#define IBS_KIND	PTR_IF(IS_ENABLED(CONFIG_AMD_BRS_EXT_IBS), &abx_ibs_kind)

static const struct abx_kind *const kinds[] = {
	[AMD_BRS_EXT_CORE]		= &abx_sampler_kind,
	[AMD_BRS_EXT_RECORDER]		= LBR_KIND(abx_recorder_kind),
	[AMD_BRS_EXT_IBS_OP_CYCLES]	= IBS_KIND,
	[AMD_BRS_EXT_IBS_OP_UOPS]	= IBS_KIND,
	[AMD_BRS_EXT_IBS_FETCHES]	= IBS_KIND,
	[AMD_BRS_EXT_TALLY]		= &abx_tally_kind,
	[AMD_BRS_EXT_FATAL_SIGNALS]	= LBR_KIND(abx_fatal_kind),
};

/* Core events cannot be passed on until the cpu PMU's event_init is wrapped. */
static bool ready;

static int read_options(const struct perf_event_attr *attr, struct abx_request *request)
{
	unsigned int source = attr->config1 & AMD_BRS_EXT_SOURCE_MASK;
	bool is_ibs = source >= AMD_BRS_EXT_IBS_OP_CYCLES && source <= AMD_BRS_EXT_IBS_FETCHES;
	u64 stray;

	if (source >= ARRAY_SIZE(kinds))
		return abx_refuse(-EINVAL, "there is no source %u; pick an event from 'perf list'",
				  source);
	request->kind = kinds[array_index_nospec(source, ARRAY_SIZE(kinds))];
	if (!request->kind)
		return abx_refuse(-EOPNOTSUPP, "source %u was left out of this build; reinstall without CONFIG_AMD_BRS_EXT_%s=n",
				  source, is_ibs ? "IBS" : "LBR");
	stray = attr->config1 & ~(AMD_BRS_EXT_SOURCE_MASK | request->kind->options);
	if (stray || attr->config2)
		return abx_refuse(-EINVAL, "config1 bits %#llx or config2 %#llx do not apply to this event; leave that option out",
				  stray, attr->config2);
	request->options = attr->config1;
	request->named = true;
	return 0;
}

static int pass_on_core_event(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;

	if (attr->config & ~ABX_CORE_CONFIG_MASK)
		return abx_refuse(-EINVAL, "config bits %#llx are reserved; set only event, umask, edge, inv and cmask",
				  attr->config & ~ABX_CORE_CONFIG_MASK);
	attr->config = attr->config ?: ABX_TAKEN_BRANCHES;
	if (attr->config1 && !abx_is_sampler(event))
		return abx_refuse(-EINVAL, "keep_history needs an event that samples branches; add -b or -j");
	return abx_pass_on(event, PERF_TYPE_RAW);
}

static void abx_event_destroy(struct perf_event *event)
{
	abx_request_close(abx_request_of(event));
}

static int abx_event_init(struct perf_event *event)
{
	struct abx_request request = {};
	struct pmu *sender;
	int err;

	if (event->parent && event->parent->pmu == event->pmu) {
		abx_event_reset(event);
		event->pmu_private = abx_request_of(event->parent);
		return 0;
	}
	if (event->attr.type != abx_pmu.type || !READ_ONCE(ready))
		return -ENOENT;
	/* The cpu PMU has refused to pass a sampler's group on to a child. This is its error. */
	if (event->parent)
		return -EINVAL;

	sender = abx_take_sender(event);
	err = sender ? abx_adopt_ibs_options(event, sender, &request) :
		       read_options(&event->attr, &request);
	if (err)
		return err;
	if (request.kind == &abx_sampler_kind)
		return pass_on_core_event(event);

	abx_event_reset(event);
	err = abx_request_check(event, &request) ?: abx_request_open(event, &request);
	if (!err)
		event->destroy = abx_event_destroy;
	return err;
}

static int abx_event_add(struct perf_event *event, int flags)
{
	abx_event_prepare_add(event, flags);
	return abx_request_of(event)->kind->add(event);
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
	return abx_check_period(event, abx_request_of(event), period);
}

/* Our PMU is in the software context, since before Linux 6.2 only one PMU may use the other. */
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
	int err;

	/* Where a guest can be given the PMU, perf must take our events off the CPU for it. */
	abx_pmu.capabilities = abx_cpu_pmu->capabilities & PERF_PMU_CAP_MEDIATED_VPMU;

	abx_wait_init(&abx_pmu);
	err = perf_pmu_register(&abx_pmu, KBUILD_MODNAME, -1);
	if (err)
		return err;
	abx_adopt_attach();
	abx_adopt_ibs_attach();
	WRITE_ONCE(ready, true);
	return 0;
}

/* Unregistering any PMU waits for every event_init that is under way, our wrappers included. */
void abx_pmu_unregister(void)
{
	abx_adopt_ibs_detach();
	abx_adopt_detach();
	abx_wait_exit();
	abx_perf_unregister(&abx_pmu);
}
