// SPDX-License-Identifier: GPL-2.0-only

#include "branch/coexist.h"
#include "branch/hooks.h"
#include "branch/needs.h"
#include "branch/recorder.h"
#include "event/wait.h"
#include "kernel/log.h"

static int recorder_check(struct perf_event *event, struct abx_request *request)
{
	if (!abx_records_always())
		return abx_refuse(-EOPNOTSUPP, "lbr_recorder needs LBRv2, which came with Zen4; sample with -b instead");
	if (event->attr.config)
		return abx_refuse(-EINVAL, "lbr_recorder takes no event code; leave config at 0");
	if (is_sampling_event(event))
		return abx_refuse(-EINVAL, "lbr_recorder has no counter to sample on; open it with 'perf stat'");
	return abx_needs_check(event, request);
}

int abx_recorder_add(struct perf_event *event)
{
	int err = abx_coexist_admit(event);

	if (err)
		return err;
	abx_wait_over(abx_request_of(event));
	abx_branch_add(event);
	return 0;
}

const struct abx_kind abx_recorder_kind = {
	.check	= recorder_check,
	.open	= abx_hooks_get,
	.close	= abx_hooks_put,
	.add	= abx_recorder_add,
	.del	= abx_branch_del,
};
