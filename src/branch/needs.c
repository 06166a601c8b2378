// SPDX-License-Identifier: GPL-2.0-only

#include "branch/backend.h"
#include "branch/needs.h"
#include "kernel/log.h"

/* Turn the event's branch filter and keep_history into the request's filter and needs. */
int abx_needs_check(const struct perf_event *event, struct abx_request *request)
{
	const struct perf_event_attr *attr = &event->attr;
	struct abx_filter *filter = &request->filter;
	u64 unknown = abx_filter_parse(filter, attr->branch_sample_type);
	bool keep_history = request->options & AMD_BRS_EXT_KEEP_HISTORY;

	if (!abx_backend)
		return abx_refuse(-EOPNOTSUPP, "neither BRS nor LBRv2 is available on this CPU in this build; run 'amd-brs-ext status' to see why");
	if (unknown & PERF_SAMPLE_BRANCH_CALL_STACK)
		return abx_refuse(-EOPNOTSUPP, "AMD branch hardware has no call-stack mode; use --call-graph fp or dwarf");
	if (unknown)
		return abx_refuse(-EOPNOTSUPP, "branch filter bits %#llx are not supported; use any, any_call, any_ret, ind_call, call, cond, ind_jmp, u, k or save_type",
				  unknown);
	if (keep_history && !abx_records_always())
		return abx_refuse(-EOPNOTSUPP, "BRS records only after an overflow and has no history; leave out keep_history");

	/* perf_copy_attr() fills in the privilege bits only for a request with a branch stack. */
	if (!(attr->branch_sample_type & PERF_SAMPLE_BRANCH_PLM_ALL)) {
		filter->user = !attr->exclude_user;
		filter->kernel = !attr->exclude_kernel;
	}
	if (!filter->user && !filter->kernel)
		return abx_refuse(-EINVAL, "the branch filter allows neither user nor kernel branches; add u or k");

	request->needs = filter->branches |
			 (filter->user ? ABX_NEED_USER : 0) |
			 (filter->kernel ? ABX_NEED_KERNEL : 0) |
			 (keep_history ? ABX_NEED_HISTORY : 0) |
			 (event->hw.target ? 0 : ABX_NEED_ALL_TASKS);
	if (!keep_history || abx_filter_is_gapless(filter))
		request->needs |= ABX_NEED_UNBROKEN;
	return 0;
}
