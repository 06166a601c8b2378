// SPDX-License-Identifier: GPL-2.0-only
/* Core events. With a branch stack they ride a carrier; without, the cpu PMU gets them. */

#include "branch/branch.h"
#include "branch/sampler.h"
#include "branch/hooks.h"
#include "branch/text.h"
#include "event/carrier.h"
#include "event/sample.h"
#include "event/tally.h"
#include "kernel/compat.h"
#include "kernel/cpu_pmu.h"
#include "kernel/log.h"

#define TAKEN_BRANCHES	0xc4

/* For an event that only counts: the longest that a counter holds. */
#define COUNTING_PERIOD	(BIT_ULL(47) - 1)

static_assert(sizeof(struct abx_record) == sizeof(struct perf_branch_entry));
static_assert(offsetof(struct abx_stack, records) == offsetof(struct perf_branch_stack, entries));

/* Only the NMI uses it. */
static DEFINE_PER_CPU(struct abx_stack, sample_stack);

/* perf then offers the event to the PMU of the new type. */
static int forward(struct perf_event_attr *attr)
{
	if (attr->config1)
		return abx_refuse(-EINVAL, "keep_history needs an event that samples branches; add -b or -j");
	attr->sample_type &= ~PERF_SAMPLE_BRANCH_STACK;
	attr->branch_sample_type = 0;
	attr->type = PERF_TYPE_RAW;
	return -ENOENT;
}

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
	struct perf_event_attr *attr = &event->attr;
	struct abx_filter *filter = &request->filter;
	int err;

	if (attr->config & ~ABX_CORE_CONFIG_MASK)
		return abx_refuse(-EINVAL, "config bits %#llx are reserved; set only event, umask, edge, inv and cmask",
				  attr->config & ~ABX_CORE_CONFIG_MASK);
	attr->config = attr->config ?: TAKEN_BRANCHES;

	/* perf asks for a branch stack on the counting members of a sampled group too. */
	if (!has_branch_stack(event) || (!is_sampling_event(event) && event->group_leader != event))
		return forward(attr);

	err = abx_hooks_check(event, request);
	if (err)
		return err;
	if (attr->precise_ip)
		return abx_refuse(-EOPNOTSUPP, "branch sampling is not precise; leave out the :p modifier");
	if (!is_sampling_event(event) && !abx_records_always())
		return abx_refuse(-EOPNOTSUPP, "BRS records only after an overflow and cannot serve snapshots; give the event a period");
	if (is_sampling_event(event)) {
		request->needs |= ABX_NEED_PMI;
		if (filter->kernel && !abx_backend->samples_kernel)
			err = do_without_kernel_branches(request);
		if (err)
			return err;
	}

	request->unit = ABX_UNIT_CORE;
	request->min_period = is_sampling_event(event) ? abx_backend->min_period : COUNTING_PERIOD;
	request->classifies = abx_backend->fuses || filter->save_type ||
			      !abx_filter_is_gapless(filter);
	err = abx_cpu_pmu_encode(attr, PERF_TYPE_RAW, &request->hw_config, &request->hw_flags);
	if (err)
		return abx_refuse(err, "the cpu PMU refuses event %#llx (error %d); check it with 'perf stat'",
				  attr->config, err);
	return 0;
}

/* Frequency mode starts from a period of 1, and may come back to it. */
static void pass_period(struct abx_carrier *carrier)
{
	struct hw_perf_event *hw = &carrier->event->hw;

	hw->sample_period = max(hw->sample_period, abx_request_of(carrier->event)->min_period);
	carrier->counter->hw.sample_period = hw->sample_period;
}

static void copy_progress(struct hw_perf_event *to, struct hw_perf_event *from)
{
	to->last_period = from->last_period;
	local64_set(&to->period_left, local64_read(&from->period_left));
}

static void sampler_load(struct abx_carrier *carrier)
{
	pass_period(carrier);
	copy_progress(&carrier->counter->hw, &carrier->event->hw);
}

static void sampler_unload(struct abx_carrier *carrier)
{
	if (unlikely(carrier->counter->hw.last_period == ABX_QUIET_PERIOD))
		local64_set(&carrier->event->hw.period_left, 0);
	else
		copy_progress(&carrier->event->hw, &carrier->counter->hw);
}

static void sampler_update(struct abx_carrier *carrier)
{
	abx_carrier_read(carrier->event);
	sampler_unload(carrier);
}

/* A late NMI often hits the kernel, of which a user-only event must show nothing. */
static struct pt_regs *user_regs(struct pt_regs *regs, const struct abx_stack *stack)
{
	struct pt_regs *frame = abx_sample_user_frame(regs);
	const struct abx_record *record = stack->records;

	for (; !frame && record < stack->records + stack->nr; record++) {
		if (!abx_in_kernel(record->to))
			frame = abx_sample_blank_frame(record->to);
		else if (!abx_in_kernel(record->from))
			frame = abx_sample_blank_frame(record->from);
	}
	return frame;
}

static void sample(struct perf_event *event, struct pt_regs *regs)
{
	const struct abx_request *request = abx_request_of(event);
	struct abx_stack *stack = this_cpu_ptr(&sample_stack);
	bool in_user_mode = user_mode(regs);
	struct perf_sample_data data;
	unsigned int nr = 0;

	/* History joins records across time that went unrecorded. */
	if (!event->attr.exclude_host)
		nr = abx_branch_read(stack, request->needs & ABX_NEED_HISTORY &&
				     !abx_filter_is_gapless(&request->filter));
	stack->nr = nr;

	if (event->attr.exclude_kernel && !in_user_mode)
		regs = user_regs(regs, stack);
	if (!regs || abx_sample_on_wrong_side(event)) {
		abx_tally(AMD_BRS_EXT_DROPPED_RECORDS, nr);
		abx_sample_discard(event);
		return;
	}

	if (request->classifies)
		abx_text_classify(stack, request->filter.kernel, in_user_mode);
	abx_filter_apply(&request->filter, stack);
	abx_tally(AMD_BRS_EXT_RECORDS, stack->nr);
	abx_tally(AMD_BRS_EXT_DROPPED_RECORDS, nr - stack->nr);
	abx_tally(AMD_BRS_EXT_EMPTY_SAMPLES, !stack->nr);

	perf_sample_data_init(&data, 0, event->hw.last_period);
	abx_sample_set_branches(&data, event, (struct perf_branch_stack *)stack);
	abx_sample_deliver(event, &data, regs);
}

static void sampler_overflow(struct abx_carrier *carrier, struct perf_sample_data *data,
			     struct pt_regs *regs)
{
	struct perf_event *event = carrier->event;

	if (!abx_carrier_is_sampling(carrier))
		return;
	sampler_unload(carrier);
	event->hw.last_period = data->period;
	sample(event, regs);
	pass_period(carrier);
}

static const struct abx_carrier_ops carrier_ops = {
	.load		= sampler_load,
	.unload		= sampler_unload,
	.update		= sampler_update,
	.overflow	= sampler_overflow,
};

/* The counter does not run until the cpu PMU is enabled again. */
static int sampler_add(struct perf_event *event)
{
	struct abx_carrier *carrier;

	if (!abx_branch_has_room())
		return -EAGAIN;

	abx_cpu_pmu_disable();
	carrier = abx_carrier_add(event, &carrier_ops);
	if (carrier)
		abx_branch_add(abx_request_of(event)->needs, carrier->counter);
	abx_cpu_pmu_enable();
	return carrier ? 0 : -EAGAIN;
}

static void sampler_del(struct perf_event *event)
{
	/* It may have been evicted, which perf does not know. */
	if (event->hw.idx < 0)
		return;
	/* BRS has to be off before its counter stops. */
	abx_branch_del(abx_request_of(event)->needs);
	abx_carrier_del(event);
}

const struct abx_kind abx_sampler_kind = {
	.options = AMD_BRS_EXT_KEEP_HISTORY,
	.check	= sampler_check,
	.open	= abx_hooks_join,
	.close	= abx_hooks_leave,
	.add	= sampler_add,
	.del	= sampler_del,
	.start	= abx_carrier_start,
	.stop	= abx_carrier_stop,
	.read	= abx_carrier_read,
};
