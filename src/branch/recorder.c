// SPDX-License-Identifier: GPL-2.0-only
/* lbr_recorder: keeps LBR running, with no counter, for snapshots to read. */

#include "branch/branch.h"
#include "branch/lbr.h"
#include "branch/session.h"
#include "kernel/log.h"

static int recorder_check(struct perf_event *event, struct brs_request *request)
{
	if (!brs_records_always())
		return brs_refuse(-EOPNOTSUPP, "lbr_recorder needs LBRv2, which came with Zen4; sample with -b instead");
	if (event->attr.config)
		return brs_refuse(-EINVAL, "lbr_recorder takes no event code; leave config at 0");
	if (is_sampling_event(event))
		return brs_refuse(-EINVAL, "lbr_recorder has no counter to sample on; open it with 'perf stat'");
	return brs_session_check(event, request);
}

static int recorder_add(struct perf_event *event)
{
	if (!brs_branch_has_room())
		return -EAGAIN;
	brs_branch_add(brs_request_of(event)->wants, NULL);
	return 0;
}

static void recorder_del(struct perf_event *event)
{
	brs_branch_del(brs_request_of(event)->wants);
}

const struct brs_kind brs_recorder_kind = {
	.check	= recorder_check,
	.open	= brs_session_join,
	.close	= brs_session_leave,
	.add	= recorder_add,
	.del	= recorder_del,
};
