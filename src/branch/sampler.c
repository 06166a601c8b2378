// SPDX-License-Identifier: GPL-2.0-only

#include "branch/coexist.h"
#include "branch/hooks.h"
#include "branch/needs.h"
#include "branch/sampler.h"
#include "branch/sampler_carrier.h"
#include "branch/turns.h"
#include "event/sample.h"
#include "kernel/counters.h"
#include "kernel/log.h"

/* For an event that only counts: the longest period that a counter holds. */
#define COUNTING_PERIOD	(BIT_ULL(47) - 1)

/* Without freeze, the way to the PMI handler pushes every kernel branch off the stack. */
static int do_without_kernel_branches(struct abx_request *request)
{
	if (!request->filter.user)
		return abx_refuse(-EOPNOTSUPP, "this CPU cannot freeze LBR, so kernel branches cannot be sampled; use -j any,u");
	abx_explain("this CPU cannot freeze LBR, so only user branches are recorded; ask for just those with -j any,u");
	request->filter.kernel = false;
	request->needs &= ~ABX_NEED_KERNEL;
	return 0;
}

static int sampler_check(struct perf_event *event, struct abx_request *request)
{
	int err = abx_needs_check(event, request);

	if (err)
		return err;
	request->unit = ABX_UNIT_CORE;
	if (!is_sampling_event(event)) {
		request->min_period = COUNTING_PERIOD;
		if (!abx_records_always())
			return abx_refuse(-EOPNOTSUPP, "BRS records only after an overflow and cannot serve snapshots; give the event a period");
		return 0;
	}
	request->min_period = abx_backend->min_period;
	request->needs |= ABX_NEED_PMI;
	if (request->filter.kernel && !abx_backend->samples_kernel)
		return do_without_kernel_branches(request);
	return 0;
}

/* Would a sampler give all that the kernel's own driver gives for this request? */
bool abx_sampler_can_replace_kernel(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	struct abx_filter filter;

	if (!abx_backend || abx_filter_parse(&filter, attr->branch_sample_type))
		return false;
	return (filter.user || filter.kernel) && (!filter.kernel || abx_backend->samples_kernel) &&
	       !(attr->exclude_user && attr->exclude_kernel) &&
	       !(attr->exclude_host && attr->exclude_guest);
}

/* Complete the request, now that the cpu PMU has said which event is counted. */
void abx_sampler_prepare(struct perf_event *event, struct abx_request *request)
{
	bool counts_branches = (request->hw_config & ABX_CORE_CONFIG_MASK) == ABX_TAKEN_BRANCHES;
	bool gapless = abx_filter_is_gapless(&request->filter);
	u64 fields = event->attr.sample_type;
	bool chains = fields & PERF_SAMPLE_CALLCHAIN;

	request->takes_turns = abx_backend->follows_counter;
	request->may_profile = chains && !counts_branches;

	/*
	 * For taken branches the delay of BRS moves no blame, and converters need the
	 * IP and call chain that go with the newest record. Where perf takes the
	 * register dumps from the same frame as the IP, they are left true instead.
	 */
	request->rewinds = abx_backend->follows_counter && !counts_branches &&
			   (chains || fields & PERF_SAMPLE_IP) &&
			   (ABX_CAN_FILL_REGS || !(fields & ABX_SAMPLE_DUMPS));
	if (request->rewinds && chains)
		event->attr.sample_type |= ABX_SAMPLE_OWN_CALLCHAIN;

	request->classifies = abx_backend->from_may_be_early || request->filter.save_type ||
			      !gapless || (request->rewinds && chains);
	request->classifies_kernel = request->filter.kernel ||
				     (request->rewinds && !event->attr.exclude_kernel);
	request->keeps_empty = !gapless || event->attr.exclude_host ||
			       fields & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_READ);
}

/* Clear what the cpu PMU's event_init has written where we keep our own state. */
void abx_sampler_reset(struct perf_event *event)
{
	*abx_turn_of(event) = (struct abx_turn) {};
}

/* perf has disabled the cpu PMU, so the counter does not run until all is in place. */
int abx_sampler_add(struct perf_event *event)
{
	struct abx_carrier *carrier;
	int err = abx_coexist_admit(event);

	if (err)
		return err;
	carrier = abx_carrier_bind(event, &abx_sampler_carrier_ops);
	if (!carrier)
		return -EAGAIN;
	if (abx_request_of(event)->takes_turns)
		abx_turn_place(carrier);
	abx_counter_guard(carrier->counter, event);
	err = abx_carrier_add(carrier);
	if (err)
		abx_turn_leave(carrier);
	else
		abx_branch_add(event);
	return err;
}

void abx_sampler_del(struct perf_event *event)
{
	if (abx_request_of(event)->takes_turns)
		abx_turn_leave(abx_carrier_of(event));
	abx_branch_del(event);
	abx_carrier_del(event);
}

const struct abx_kind abx_sampler_kind = {
	.options = AMD_BRS_EXT_KEEP_HISTORY,
	.check	= sampler_check,
	.open	= abx_hooks_get,
	.close	= abx_hooks_put,
	.add	= abx_sampler_add,
	.del	= abx_sampler_del,
	.start	= abx_carrier_start,
	.stop	= abx_carrier_stop,
	.read	= abx_carrier_read,
};
