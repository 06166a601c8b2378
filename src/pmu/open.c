// SPDX-License-Identifier: GPL-2.0-only

#include <linux/slab.h>

#include "kernel/log.h"
#include "kernel/perf_core.h"
#include "pmu/group.h"
#include "pmu/open.h"
#include "pmu/wrappers.h"

int abx_check_period(const struct perf_event *event, const struct abx_request *request,
		     u64 period)
{
	if (event->attr.freq || period >= request->min_period)
		return 0;
	return abx_refuse(-EINVAL, "a period of %llu is too small for this hardware; use %llu or more, or a frequency",
			  period, request->min_period);
}

/* The caller has set the request's kind, options and named. This fills in the rest. */
int abx_request_check(struct perf_event *event, struct abx_request *request)
{
	const struct perf_event_attr *attr = &event->attr;
	int err = request->kind->check(event, request);

	if (err)
		return err;
	if (request->unit && attr->exclude_user && attr->exclude_kernel)
		return abx_refuse(-EINVAL, "the event excludes both user and kernel mode; allow one");
	if (request->unit && attr->exclude_host && attr->exclude_guest)
		return abx_refuse(-EINVAL, "the event excludes both host and guest; allow one");
	if ((attr->sample_regs_user | attr->sample_regs_intr) & PERF_REG_EXTENDED_MASK)
		return abx_refuse(-EOPNOTSUPP, "vector registers cannot be sampled; ask for general ones only");
	if (is_sampling_event(event))
		err = abx_check_period(event, request, attr->sample_period);
	return err ?: abx_group_check(event, request);
}

static int take_hooks(const struct abx_request *request)
{
	int err = abx_wrappers_get();

	if (err || !request->kind->open)
		return err;
	err = request->kind->open(request);
	if (err)
		abx_wrappers_put();
	return err;
}

/* Attach what the event needs, and make a copy of @checked its pmu_private. */
int abx_request_open(struct perf_event *event, const struct abx_request *checked)
{
	struct abx_request *request = kmemdup(checked, sizeof(*checked), GFP_KERNEL);
	struct perf_event_context *group;
	int err = request ? 0 : -ENOMEM;

	if (!err && checked->unit != ABX_UNIT_CORE)
		err = abx_perf_outlive_module(event);
	if (!err) {
		group = abx_perf_unlock_group(event);
		err = take_hooks(request);
		abx_perf_relock_group(group);
	}
	if (err) {
		kfree(request);
		return abx_refuse(err, "the event could not be set up (error %d); check that memory is free",
				  err);
	}
	event->pmu_private = request;
	return 0;
}

/* Only the event that opened the request closes it. It outlives those that inherit from it. */
void abx_request_close(struct abx_request *request)
{
	if (request->kind->close)
		request->kind->close(request);
	abx_wrappers_put();
	kfree(request);
}
