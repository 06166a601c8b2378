// SPDX-License-Identifier: GPL-2.0-only

#include "branch/branch_sample.h"
#include "branch/sampler_carrier.h"
#include "branch/turns.h"
#include "event/sample.h"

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
	if (abx_request_of(carrier->event)->takes_turns)
		abx_turn_load(carrier);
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

static void sampler_overflow(struct abx_carrier *carrier, struct perf_sample_data *data,
			     struct pt_regs *regs)
{
	enum abx_turn_outcome outcome = ABX_TURN_CAPTURED;
	struct perf_event *event = carrier->event;

	if (!abx_carrier_is_sampling(carrier))
		return;
	if (abx_request_of(event)->takes_turns)
		outcome = abx_turn_overflow(carrier, &data->period);
	local64_set(&event->hw.period_left, local64_read(&carrier->counter->hw.period_left));
	event->hw.last_period = data->period;
	if (likely(outcome != ABX_TURN_POSTPONED))
		abx_branch_sample(event, regs, outcome == ABX_TURN_CAPTURED);
	else
		abx_sample_postpone(event);
	pass_period(carrier);
}

const struct abx_carrier_ops abx_sampler_carrier_ops = {
	.load		= sampler_load,
	.unload		= sampler_unload,
	.update		= sampler_update,
	.overflow	= sampler_overflow,
};
