// SPDX-License-Identifier: GPL-2.0-only

#include <linux/module.h>

#include "branch/sampler.h"
#include "branch/snapshot.h"
#include "kernel/cpu_pmu.h"
#include "kernel/log.h"
#include "pmu/adopt.h"
#include "pmu/adopt_ibs.h"
#include "pmu/group.h"
#include "pmu/open.h"
#include "pmu/parameter.h"
#include "pmu/pmu.h"
#include "pmu/precise.h"

/* The last put may let the module go while this still runs, which abx_exit() allows for. */
static void destroy_sampler(struct perf_event *event)
{
	struct abx_request *request = abx_request_of(event);

	request->driver_destroy(event);
	abx_request_close(request);
	module_put(THIS_MODULE);
}

static int init_counter(struct perf_event *event, bool named, u64 *hw_config, int *hw_flags)
{
	int err = abx_cpu_pmu_init_plain(event, named ? PERF_TYPE_RAW : event->attr.type,
					 hw_config, hw_flags);

	abx_event_reset(event);
	abx_sampler_reset(event);
	return err;
}

static int explain_refusal(struct perf_event *event, int err)
{
	if (err == -EINVAL && abx_group_explain_counters(event, true))
		return err;
	/* After -ENOENT perf would offer the event to every PMU, and so to us again. */
	return abx_refuse(err == -ENOENT ? -EOPNOTSUPP : err,
			  "the cpu PMU refuses event %#llx of type %u (error %d); pick one that 'perf stat' counts",
			  event->attr.config, event->attr.type, err);
}

static int open_sampler(struct perf_event *event, bool named)
{
	struct abx_request request = {
		.kind = &abx_sampler_kind,
		.options = named ? event->attr.config1 : 0,
		.named = named,
	};
	int err = abx_request_check(event, &request);

	if (err)
		return err;
	err = init_counter(event, named, &request.hw_config, &request.hw_flags);
	if (err)
		return explain_refusal(event, err);
	abx_sampler_prepare(event, &request);

	request.driver_destroy = event->destroy;
	event->destroy = NULL;
	err = abx_request_open(event, &request);
	if (err) {
		request.driver_destroy(event);
		return err;
	}
	event->destroy = destroy_sampler;
	if (named)
		event->attr.type = abx_pmu.type;
	return 0;
}

/* The cpu PMU names no module for perf to hold, so each sampler holds ours by hand. */
static int serve(struct perf_event *event, bool named)
{
	int err;

	if (!abx_is_sampler(event)) {
		/* With these bits the kernel's driver would claim the branch hardware. */
		event->attr.sample_type &= ~PERF_SAMPLE_BRANCH_STACK;
		event->attr.branch_sample_type = 0;
		return abx_group_init_foreign(event);
	}
	if (event->attr.precise_ip)
		return abx_precise_refuse(event);
	if (!try_module_get(THIS_MODULE))
		return -EOPNOTSUPP;
	err = open_sampler(event, named);
	if (err)
		module_put(THIS_MODULE);
	return err;
}

static int inherit_sampler(struct perf_event *event)
{
	struct abx_request *request = abx_request_of(event->parent);
	u64 hw_config;
	int hw_flags;
	int err = init_counter(event, request->named, &hw_config, &hw_flags);

	if (!err)
		event->pmu_private = request;
	return err;
}

/*
 * Is this one of the events that retsnoop, bcc and bpfsnoop open only to keep LBR
 * running? All ask for kernel branches on a CPU, and have no use for the samples.
 */
static bool is_for_snapshots(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (!(attr->branch_sample_type & PERF_SAMPLE_BRANCH_KERNEL))
		return false;
	if (!is_sampling_event(event) || !(attr->sample_type & PERF_SAMPLE_IP))
		return true;
	return attr->type == PERF_TYPE_HARDWARE && !event->hw.target &&
	       !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_USER);
}

/* The two drivers cannot both run the registers, so a group stays with the one that it has. */
static bool goes_to_us_first(struct perf_event *event)
{
	enum abx_group_driver driver = abx_group_branch_driver(event);

	if (driver != ABX_GROUP_NO_DRIVER)
		return driver == ABX_GROUP_OUR_DRIVER;
	return abx_adopt_mode() == ABX_ADOPT_ALL && abx_sampler_can_replace_kernel(event) &&
	       !(abx_kernel_serves_snapshots() && is_for_snapshots(event));
}

static int adopt(struct perf_event *event)
{
	unsigned int attach_state = event->attach_state;
	int err;

	/* Some IBS drivers would take a precise request and never fill its stack. */
	if (event->attr.precise_ip && abx_is_sampler(event))
		return abx_precise_refuse(event);
	if (goes_to_us_first(event))
		return serve(event, false);

	err = abx_cpu_pmu_own.event_init(event);
	if (err != -EOPNOTSUPP && err != -EINVAL)
		return err;
	/* The driver notes what a branch stack needs from perf before it refuses one. */
	event->attach_state = attach_state;
	return serve(event, false);
}

static int wrap_event_init(struct perf_event *event)
{
	u32 type = event->attr.type;
	bool named;
	int err;

	if (event->parent && event->parent->pmu == abx_cpu_pmu && abx_request_of(event->parent))
		return inherit_sampler(event);
	if (event->parent ||
	    (type != PERF_TYPE_RAW && type != PERF_TYPE_HARDWARE && type != PERF_TYPE_HW_CACHE))
		return abx_cpu_pmu_own.event_init(event);

	named = abx_take_sender(event) == &abx_pmu;
	if (has_branch_stack(event) && (named || abx_adopt_mode() != ABX_ADOPT_NONE)) {
		err = named ? serve(event, true) : adopt(event);
		if (!err)
			abx_precise_stepped_down(event);
	} else {
		err = abx_group_init_foreign(event);
	}
	if (err == -ENOENT && event->attr.precise_ip)
		abx_adopt_ibs_forward(event);
	return err;
}

void abx_adopt_attach(void)
{
	WRITE_ONCE(abx_cpu_pmu->event_init, wrap_event_init);
}

void abx_adopt_detach(void)
{
	WRITE_ONCE(abx_cpu_pmu->event_init, abx_cpu_pmu_own.event_init);
}
