// SPDX-License-Identifier: GPL-2.0-only
/* IBS events. The kernel's driver runs the hardware, and we choose every period. */

#include <linux/bitfield.h>
#include <linux/device.h>

#include "decode/ibs_period.h"
#include "event/carrier.h"
#include "event/sample.h"
#include "event/tally.h"
#include "ibs/ibs.h"
#include "ibs/ibs_sample.h"
#include "kernel/compat.h"
#include "kernel/cpu_pmu.h"
#include "kernel/log.h"

#define FETCH_CTL_RAND_EN	BIT_ULL(57)
#define FETCH_CTL_L3MISSONLY	BIT_ULL(59)
#define OP_CTL_L3MISSONLY	BIT_ULL(16)
#define OP_CTL_COUNT_UOPS	BIT_ULL(19)
#define OP_CTL_LDLAT		GENMASK_ULL(62, 59)
#define OP_CTL_LDLAT_EN		BIT_ULL(63)

#define LDLAT_STEP		128
#define LDLAT_MAX		2048

/*
 * The driver has chosen the next MaxCnt before it calls us, so we plan one round
 * ahead. Task and IRQ code touch a plan only while its unit is stopped.
 */
struct plan {
	struct abx_ibs_round running;
	struct abx_ibs_round queued;
};

static DEFINE_PER_CPU(struct plan, plans[ABX_NR_UNITS]);
static struct abx_ibs_limits limits[ABX_NR_UNITS] __ro_after_init;
static u32 caps __ro_after_init;

u32 abx_ibs_caps(void)
{
	return caps;
}

/* Return: whether the kernel's driver has registered that unit. */
static bool find_unit(enum abx_unit unit, const char *name, u32 min, u32 max)
{
	struct device *device = bus_find_device_by_name(abx_cpu_pmu->dev->bus, NULL, name);

	if (!device)
		return false;
	abx_carriers_provide(unit, dev_get_drvdata(device), 1);
	put_device(device);
	limits[unit] = (struct abx_ibs_limits) { min, max };
	return true;
}

void abx_ibs_probe(void)
{
	u32 found = get_ibs_caps();
	bool long_count = found & ABX_IBS_HAS_LONG_COUNT && ABX_KERNEL_READS_LONG_IBS_COUNT;

	if (!find_unit(ABX_UNIT_IBS_FETCH, "ibs_fetch", ABX_IBS_FETCH_MIN, ABX_IBS_SHORT_MAX))
		found &= ~ABX_IBS_HAS_FETCH;
	if (!find_unit(ABX_UNIT_IBS_OP, "ibs_op", ABX_IBS_OP_MIN,
		       long_count ? ABX_IBS_LONG_MAX : ABX_IBS_SHORT_MAX))
		found &= ~(ABX_IBS_HAS_OP | ABX_IBS_HAS_UOPS);
	caps = found & (ABX_IBS_HAS_FETCH | ABX_IBS_HAS_OP) ? found : 0;
	abx_ibs_sample_init(caps);
}

static bool is_zen5(void)
{
	u8 model = boot_cpu_data.x86_model;

	return boot_cpu_data.x86 == 0x1a &&
	       (model <= 0x2f || (model >= 0x40 && model <= 0x4f) ||
		(model >= 0x60 && model <= 0x7f) || (model >= 0xd0 && model <= 0xd7));
}

static int check_ldlat(u64 options, struct abx_request *request)
{
	unsigned int cycles = FIELD_GET(AMD_BRS_EXT_LDLAT_MASK, options);

	if (!cycles)
		return 0;
	if (request->unit != ABX_UNIT_IBS_OP)
		return abx_refuse(-EINVAL, "ldlat applies to ops, not fetches; use ibs_op_cycles or ibs_op_uops");
	if (!(caps & ABX_IBS_HAS_LDLAT))
		return abx_refuse(-EOPNOTSUPP, "ldlat needs Zen5 or later; leave it out and sort by weight");
	if (cycles < LDLAT_STEP || cycles > LDLAT_MAX)
		return abx_refuse(-EINVAL, "ldlat=%u is out of range; use %d to %d", cycles,
				  LDLAT_STEP, LDLAT_MAX);

	request->min_load_latency = cycles;
	request->hw_config |= OP_CTL_LDLAT_EN | FIELD_PREP(OP_CTL_LDLAT, cycles / LDLAT_STEP - 1);
	/* On Zen5 alone the threshold works only together with this. */
	if (is_zen5())
		request->hw_config |= OP_CTL_L3MISSONLY;
	return 0;
}

static int check_options(u64 options, struct abx_request *request)
{
	bool fetch = request->unit == ABX_UNIT_IBS_FETCH;

	if (options & AMD_BRS_EXT_L3MISSONLY) {
		if (!(caps & ABX_IBS_HAS_L3MISS))
			return abx_refuse(-EOPNOTSUPP, "l3missonly needs Zen4 or later; leave it out");
		request->hw_config |= fetch ? FETCH_CTL_L3MISSONLY : OP_CTL_L3MISSONLY;
	}
	if (options & AMD_BRS_EXT_RAND_EN) {
		if (!fetch)
			return abx_refuse(-EINVAL, "rand_en applies to fetches, not ops; use ibs_fetches");
		request->hw_config |= FETCH_CTL_RAND_EN;
	}
	return check_ldlat(options, request);
}

static int ibs_check(struct perf_event *event, struct abx_request *request)
{
	unsigned int source = event->attr.config1 & AMD_BRS_EXT_SOURCE_MASK;
	bool fetch = source == AMD_BRS_EXT_IBS_FETCHES, uops = source == AMD_BRS_EXT_IBS_OP_UOPS;
	int err;

	if (!(caps & (fetch ? ABX_IBS_HAS_FETCH : uops ? ABX_IBS_HAS_UOPS : ABX_IBS_HAS_OP)))
		return abx_refuse(-EOPNOTSUPP, "this IBS event is not available here; run 'amd-brs-ext status' to see why");
	if (event->attr.config)
		return abx_refuse(-EINVAL, "IBS takes no event code; leave config at 0 and set the period with -c or -F");
	if (has_branch_stack(event))
		return abx_refuse(-EOPNOTSUPP, "IBS samples have no branch stack; add a core event with the term branch_type=any instead of -b");

	request->unit = fetch ? ABX_UNIT_IBS_FETCH : ABX_UNIT_IBS_OP;
	request->min_period = limits[request->unit].min;
	request->hw_config = uops ? OP_CTL_COUNT_UOPS : 0;
	err = check_options(event->attr.config1, request);
	if (!err)
		abx_ibs_sample_prepare(event, request);
	return err;
}

static struct plan *plan_of(struct perf_event *event)
{
	return this_cpu_ptr(&plans[abx_request_of(event)->unit]);
}

static struct abx_ibs_round plan_round(struct perf_event *event, s64 left)
{
	struct abx_ibs_round round;

	/* The driver reports a count only at the end of a round, so keep those short. */
	if (!is_sampling_event(event))
		event->hw.sample_period = ABX_IBS_SHORT_MAX;
	round = abx_ibs_plan_round(limits[abx_request_of(event)->unit], left,
				   &event->hw.sample_period);
	abx_tally(AMD_BRS_EXT_IBS_PERIOD_CEILS, round.raised);
	return round;
}

/* The driver takes sample_period for MaxCnt once period_left has run out. */
static void queue_round(struct abx_carrier *carrier, struct plan *plan)
{
	plan->queued = plan_round(carrier->event, plan->running.left - plan->running.length);
	carrier->counter->hw.sample_period = plan->queued.length;
}

static void ibs_load(struct abx_carrier *carrier)
{
	struct perf_event *event = carrier->event, *counter = carrier->counter;
	struct plan *plan = plan_of(event);

	/* The driver reads only the registers that the carrier asks for. */
	counter->attr.sample_type = abx_request_of(event)->needs_ibs_data ? PERF_SAMPLE_RAW : 0;

	plan->running = plan_round(event, local64_read(&event->hw.period_left));
	counter->hw.last_period = plan->running.length;
	local64_set(&counter->hw.period_left, plan->running.length);
	queue_round(carrier, plan);
}

/*
 * An NMI in the middle of the driver's stop can arm the unit again, and its next
 * NMI would be an unknown one. With the quiet period a second stop is undisturbed.
 */
static void stop_for_good(struct abx_carrier *carrier)
{
	bool fetch = abx_request_of(carrier->event)->unit == ABX_UNIT_IBS_FETCH;
	struct perf_event *counter = carrier->counter;

	if (!(abx_rdmsr(counter->hw.config_base) & (fetch ? IBS_FETCH_ENABLE : IBS_OP_ENABLE)))
		return;
	local64_set(&counter->hw.period_left, ABX_QUIET_PERIOD);
	counter->pmu->start(counter, PERF_EF_RELOAD);
	counter->pmu->stop(counter, PERF_EF_UPDATE);
}

static void ibs_unload(struct abx_carrier *carrier)
{
	struct abx_ibs_round *round = &plan_of(carrier->event)->running;
	struct perf_event *counter = carrier->counter;
	s64 unspent = local64_read(&counter->hw.period_left);

	/* The round ended during the stop, where the driver may count it a second time. */
	if (counter->hw.last_period == ABX_QUIET_PERIOD) {
		local64_sub(ABX_QUIET_PERIOD - unspent, &counter->count);
		unspent = 0;
	}
	stop_for_good(carrier);
	unspent = clamp_t(s64, unspent, 0, round->length);
	local64_set(&carrier->event->hw.period_left, round->left - round->length + unspent);
}

/* Frequency mode must go on measuring from the last sample. */
static void account_split(struct perf_event *event)
{
	u64 stamp = event->hw.freq_time_stamp;

	abx_sample_discard(event);
	event->hw.freq_time_stamp = stamp;
}

static void ibs_overflow(struct abx_carrier *carrier, struct perf_sample_data *data,
			 struct pt_regs *regs)
{
	struct perf_event *event = carrier->event;
	struct plan *plan = plan_of(event);
	bool ends_period = plan->running.ends_period;

	plan->running = plan->queued;
	if (abx_carrier_is_sampling(carrier)) {
		/* A sample stands for what was really counted, so that the periods add up. */
		event->hw.last_period = local64_read(&event->hw.prev_count);
		local64_set(&event->hw.period_left, plan->running.left);
		if (ends_period) {
			local64_set(&event->hw.prev_count, 0);
			abx_ibs_sample(event, data, regs);
		} else {
			account_split(event);
		}
	}
	queue_round(carrier, plan);
}

static const struct abx_carrier_ops carrier_ops = {
	.load		= ibs_load,
	.unload		= ibs_unload,
	.update		= abx_carrier_halt,
	.overflow	= ibs_overflow,
};

static int ibs_add(struct perf_event *event)
{
	return abx_carrier_add(event, &carrier_ops) ? 0 : -EAGAIN;
}

/* ibs_unload needs the unit to be still ours. */
static void ibs_del(struct perf_event *event)
{
	abx_carrier_halt(abx_carrier_of(event));
	abx_carrier_del(event);
}

const struct abx_kind abx_ibs_kind = {
	.options = AMD_BRS_EXT_L3MISSONLY | AMD_BRS_EXT_RAND_EN | AMD_BRS_EXT_LDLAT_MASK,
	.check	= ibs_check,
	.open	= abx_ibs_sample_open,
	.close	= abx_ibs_sample_close,
	.add	= ibs_add,
	.del	= ibs_del,
	.start	= abx_carrier_start,
	.stop	= abx_carrier_stop,
};
