// SPDX-License-Identifier: GPL-2.0-only
/* Core events. With a branch stack they ride a carrier; without, the cpu PMU gets them. */

#include "branch/branch.h"
#include "branch/sampler.h"
#include "branch/session.h"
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

static_assert(sizeof(struct brs_record) == sizeof(struct perf_branch_entry));
static_assert(offsetof(struct brs_stack, records) == offsetof(struct perf_branch_stack, entries));

/* Only the NMI uses it. */
static DEFINE_PER_CPU(struct brs_stack, sample_stack);

/* perf then offers the event to the PMU of the new type. */
static int forward(struct perf_event_attr *attr)
{
	if (attr->config1)
		return brs_refuse(-EINVAL, "keep_history needs an event that samples branches; add -b or -j");
	attr->sample_type &= ~PERF_SAMPLE_BRANCH_STACK;
	attr->branch_sample_type = 0;
	attr->type = PERF_TYPE_RAW;
	return -ENOENT;
}

/* Without freeze, the way to the PMI handler pushes every kernel branch off the stack. */
static int do_without_kernel_branches(struct brs_request *request)
{
	if (!request->filter.user)
		return brs_refuse(-EOPNOTSUPP, "this CPU cannot freeze LBR, so kernel branches cannot be sampled; use -j any,u");
	brs_explain("this CPU cannot freeze LBR, so only user branches are recorded; ask for just those with -j any,u");
	request->filter.kernel = false;
	request->wants &= ~BRS_WANT_KERNEL;
	return 0;
}

static int sampler_check(struct perf_event *event, struct brs_request *request)
{
	struct perf_event_attr *attr = &event->attr;
	struct brs_filter *filter = &request->filter;
	int err;

	if (attr->config & ~BRS_CORE_CONFIG_MASK)
		return brs_refuse(-EINVAL, "config bits %#llx are reserved; set only event, umask, edge, inv and cmask",
				  attr->config & ~BRS_CORE_CONFIG_MASK);
	attr->config = attr->config ?: TAKEN_BRANCHES;

	/* perf asks for a branch stack on the counting members of a sampled group too. */
	if (!has_branch_stack(event) || (!is_sampling_event(event) && event->group_leader != event))
		return forward(attr);

	err = brs_session_check(event, request);
	if (err)
		return err;
	if (attr->precise_ip)
		return brs_refuse(-EOPNOTSUPP, "branch sampling is not precise; leave out the :p modifier");
	if (!is_sampling_event(event) && !brs_records_always())
		return brs_refuse(-EOPNOTSUPP, "BRS records only after an overflow and cannot serve snapshots; give the event a period");
	if (is_sampling_event(event)) {
		request->wants |= BRS_WANT_PMI;
		if (filter->kernel && !brs_backend->samples_kernel)
			err = do_without_kernel_branches(request);
		if (err)
			return err;
	}

	request->unit = BRS_UNIT_CORE;
	request->min_period = is_sampling_event(event) ? brs_backend->min_period : COUNTING_PERIOD;
	request->classifies = brs_backend->fuses || filter->save_type ||
			      !brs_filter_is_gapless(filter);
	err = brs_cpu_pmu_encode(attr, PERF_TYPE_RAW, &request->hw_config, &request->hw_flags);
	if (err)
		return brs_refuse(err, "the cpu PMU refuses event %#llx (error %d); check it with 'perf stat'",
				  attr->config, err);
	return 0;
}

/* Frequency mode starts from a period of 1, and may come back to it. */
static void pass_period(struct brs_carrier *carrier)
{
	struct hw_perf_event *hw = &carrier->event->hw;

	hw->sample_period = max(hw->sample_period, brs_request_of(carrier->event)->min_period);
	carrier->counter->hw.sample_period = hw->sample_period;
}

static void copy_progress(struct hw_perf_event *to, struct hw_perf_event *from)
{
	to->last_period = from->last_period;
	local64_set(&to->period_left, local64_read(&from->period_left));
}

static void sampler_load(struct brs_carrier *carrier)
{
	pass_period(carrier);
	copy_progress(&carrier->counter->hw, &carrier->event->hw);
}

static void sampler_unload(struct brs_carrier *carrier)
{
	if (unlikely(carrier->counter->hw.last_period == BRS_QUIET_PERIOD))
		local64_set(&carrier->event->hw.period_left, 0);
	else
		copy_progress(&carrier->event->hw, &carrier->counter->hw);
}

static void sampler_update(struct brs_carrier *carrier)
{
	brs_carrier_read(carrier->event);
	sampler_unload(carrier);
}

/* A late NMI often hits the kernel, of which a user-only event must show nothing. */
static struct pt_regs *user_regs(struct pt_regs *regs, const struct brs_stack *stack)
{
	struct pt_regs *frame = brs_sample_user_frame(regs);
	const struct brs_record *record = stack->records;

	for (; !frame && record < stack->records + stack->nr; record++) {
		if (!brs_in_kernel(record->to))
			frame = brs_sample_blank_frame(record->to);
		else if (!brs_in_kernel(record->from))
			frame = brs_sample_blank_frame(record->from);
	}
	return frame;
}

static void sample(struct perf_event *event, struct pt_regs *regs)
{
	const struct brs_request *request = brs_request_of(event);
	struct brs_stack *stack = this_cpu_ptr(&sample_stack);
	bool in_user_mode = user_mode(regs);
	struct perf_sample_data data;
	unsigned int nr = 0;

	/* History joins records across time that went unrecorded. */
	if (!event->attr.exclude_host)
		nr = brs_branch_read(stack, request->wants & BRS_WANT_HISTORY &&
				     !brs_filter_is_gapless(&request->filter));
	stack->nr = nr;

	if (event->attr.exclude_kernel && !in_user_mode)
		regs = user_regs(regs, stack);
	if (!regs || brs_sample_on_wrong_side(event)) {
		brs_tally(AMD_BRS_EXT_DROPPED_RECORDS, nr);
		brs_sample_discard(event);
		return;
	}

	if (request->classifies)
		brs_text_classify(stack, request->filter.kernel, in_user_mode);
	brs_filter_apply(&request->filter, stack);
	brs_tally(AMD_BRS_EXT_RECORDS, stack->nr);
	brs_tally(AMD_BRS_EXT_DROPPED_RECORDS, nr - stack->nr);
	brs_tally(AMD_BRS_EXT_EMPTY_SAMPLES, !stack->nr);

	perf_sample_data_init(&data, 0, event->hw.last_period);
	brs_sample_set_branches(&data, event, (struct perf_branch_stack *)stack);
	brs_sample_deliver(event, &data, regs);
}

static void sampler_overflow(struct brs_carrier *carrier, struct perf_sample_data *data,
			     struct pt_regs *regs)
{
	struct perf_event *event = carrier->event;

	if (!brs_carrier_is_sampling(carrier))
		return;
	sampler_unload(carrier);
	event->hw.last_period = data->period;
	sample(event, regs);
	pass_period(carrier);
}

static const struct brs_carrier_ops carrier_ops = {
	.load		= sampler_load,
	.unload		= sampler_unload,
	.update		= sampler_update,
	.overflow	= sampler_overflow,
};

/* The counter does not run until the cpu PMU is enabled again. */
static int sampler_add(struct perf_event *event)
{
	struct brs_carrier *carrier;

	if (!brs_branch_has_room())
		return -EAGAIN;

	brs_cpu_pmu_disable();
	carrier = brs_carrier_add(event, &carrier_ops);
	if (carrier)
		brs_branch_add(brs_request_of(event)->wants, carrier->counter);
	brs_cpu_pmu_enable();
	return carrier ? 0 : -EAGAIN;
}

static void sampler_del(struct perf_event *event)
{
	/* It may have been evicted, which perf does not know. */
	if (event->hw.idx < 0)
		return;
	/* BRS has to be off before its counter stops. */
	brs_branch_del(brs_request_of(event)->wants);
	brs_carrier_del(event);
}

const struct brs_kind brs_sampler_kind = {
	.options = AMD_BRS_EXT_KEEP_HISTORY,
	.check	= sampler_check,
	.open	= brs_session_join,
	.close	= brs_session_leave,
	.add	= sampler_add,
	.del	= sampler_del,
	.start	= brs_carrier_start,
	.stop	= brs_carrier_stop,
	.read	= brs_carrier_read,
};
