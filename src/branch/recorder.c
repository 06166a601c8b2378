// SPDX-License-Identifier: GPL-2.0-only
/* lbr_recorder: keeps LBR running, with no counter, for snapshots to read. */

#include "branch/branch.h"
#include "branch/lbr.h"
#include "branch/hooks.h"
#include "kernel/log.h"

static int recorder_check(struct perf_event *event, struct abx_request *request)
{
	if (!abx_records_always())
		return abx_refuse(-EOPNOTSUPP, "lbr_recorder needs LBRv2, which came with Zen4; sample with -b instead");
	if (event->attr.config)
		return abx_refuse(-EINVAL, "lbr_recorder takes no event code; leave config at 0");
	if (is_sampling_event(event))
		return abx_refuse(-EINVAL, "lbr_recorder has no counter to sample on; open it with 'perf stat'");
	return abx_hooks_check(event, request);
}

static int recorder_add(struct perf_event *event)
{
	if (!abx_branch_has_room())
		return -EAGAIN;
	abx_branch_add(abx_request_of(event)->needs, NULL);
	return 0;
}

static void recorder_del(struct perf_event *event)
{
	abx_branch_del(abx_request_of(event)->needs);
}

const struct abx_kind abx_recorder_kind = {
	.check	= recorder_check,
	.open	= abx_hooks_join,
	.close	= abx_hooks_leave,
	.add	= recorder_add,
	.del	= recorder_del,
};
