// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bitfield.h>

#include "event/carrier.h"
#include "ibs/ibs.h"
#include "ibs/ibs_registers.h"
#include "kernel/cpu_pmu.h"
#include "kernel/log.h"
#include "kernel/perf_core.h"
#include "pmu/adopt_ibs.h"
#include "pmu/parameter.h"
#include "pmu/pmu.h"
#include "pmu/stock_files.h"

/* In the kernel's requests config mirrors the control register, and these are in config1. */
#define STOCK_LDLAT	GENMASK_ULL(11, 0)
#define STOCK_STRMST	BIT_ULL(12)
#define STOCK_FETCHLAT	GENMASK_ULL(10, 0)

/* This one is in config2. */
#define STOCK_SWFILT	BIT_ULL(0)

/* The two core events that ibs_op can count. */
#define EVENT_CYCLES		0x76
#define EVENT_RETIRED_OPS	0xc1

#define OP_CONFIG	(OP_CTL_MAX_COUNT | OP_CTL_MAX_COUNT_HIGH | OP_CTL_L3MISSONLY | \
			 OP_CTL_COUNT_UOPS)
#define FETCH_CONFIG	(FETCH_CTL_MAX_COUNT | FETCH_CTL_RAND_EN | FETCH_CTL_L3MISSONLY)

static enum abx_unit unit_of(const struct pmu *pmu)
{
	return pmu == abx_carriers_pmu(ABX_UNIT_IBS_OP) ? ABX_UNIT_IBS_OP : ABX_UNIT_IBS_FETCH;
}

/* The kernel's driver ignores a term for which this CPU lacks the hardware. */
static u64 op_options(const struct perf_event_attr *attr)
{
	u64 options = attr->config & OP_CTL_COUNT_UOPS ? AMD_BRS_EXT_IBS_OP_UOPS :
							 AMD_BRS_EXT_IBS_OP_CYCLES;

	if (attr->config & OP_CTL_L3MISSONLY)
		options |= AMD_BRS_EXT_L3MISSONLY;
	if (abx_ibs_caps() & ABX_IBS_HAS_LDLAT)
		options |= AMD_BRS_EXT_LDLAT(attr->config1 & STOCK_LDLAT);
	if (abx_ibs_caps() & ABX_IBS_HAS_STRMST && attr->config1 & STOCK_STRMST)
		options |= AMD_BRS_EXT_STRMST;
	return options;
}

static u64 fetch_options(const struct perf_event_attr *attr)
{
	u64 options = AMD_BRS_EXT_IBS_FETCHES;

	if (attr->config & FETCH_CTL_L3MISSONLY)
		options |= AMD_BRS_EXT_L3MISSONLY;
	if (attr->config & FETCH_CTL_RAND_EN)
		options |= AMD_BRS_EXT_RAND_EN;
	if (abx_ibs_caps() & ABX_IBS_HAS_FETCHLAT)
		options |= AMD_BRS_EXT_FETCHLAT(attr->config1 & STOCK_FETCHLAT);
	return options;
}

/* As perf_ibs_init() does, make a period in config the event's own. */
static int take_period_from_config(struct perf_event *event, u64 period)
{
	if (!period)
		return 0;
	if (event->attr.sample_period || event->attr.freq)
		return abx_refuse(-EINVAL, "the IBS event has one period in config and another beside it; add the term period=0, or clear config");
	event->attr.sample_period = period;
	event->hw.sample_period = period;
	return 0;
}

/* Fill in the kind and the options of an event that @sender has passed on to our PMU. */
int abx_adopt_ibs_options(struct perf_event *event, struct pmu *sender,
			  struct abx_request *request)
{
	struct perf_event_attr *attr = &event->attr;
	bool fetch = unit_of(sender) == ABX_UNIT_IBS_FETCH;
	u64 reserved = attr->config & ~(fetch ? FETCH_CONFIG : OP_CONFIG);

	attr->type = sender->type;
	if (reserved)
		return abx_refuse(-EINVAL, "config bits %#llx are reserved; use the terms that 'perf list' shows",
				  reserved);
	request->kind = &abx_ibs_kind;
	request->options = fetch ? fetch_options(attr) : op_options(attr);
	return take_period_from_config(event, (attr->config & OP_CTL_MAX_COUNT) << 4 |
					      (attr->config & OP_CTL_MAX_COUNT_HIGH));
}

static bool excludes_a_mode(const struct perf_event_attr *attr)
{
	return attr->exclude_user || attr->exclude_kernel || attr->exclude_hv;
}

/* perf_try_init_event() and perf_event_alloc() refuse these after the driver has said yes. */
static bool is_refused_later(struct perf_event *event)
{
	return (event->pmu->capabilities & PERF_PMU_CAP_NO_EXCLUDE &&
		(excludes_a_mode(&event->attr) || event->attr.exclude_idle)) ||
	       (event->hw.target && event->pmu->task_ctx_nr == perf_invalid_context);
}

/* After -EINVAL, perf asks again without exclude_guest and exclude_host. */
static bool works_rephrased(struct perf_event *event, const struct pmu *driver)
{
	struct perf_event_attr *attr = &event->attr;
	bool exclude_guest = attr->exclude_guest, exclude_host = attr->exclude_host;
	bool works;

	attr->exclude_guest = false;
	attr->exclude_host = false;
	works = !driver->event_init(event);
	attr->exclude_guest = exclude_guest;
	attr->exclude_host = exclude_host;
	return works;
}

/*
 * cycles:pp cannot be told from the cycles:P of a plain perf record, which steps down
 * through refusals. Adopting it would change that command, so it takes adopt=all.
 */
static bool may_adopt(struct perf_event *event, bool forwarded)
{
	return abx_perf_is_from_user(event) &&
	       abx_adopt_mode() >= (forwarded ? ABX_ADOPT_ALL : ABX_ADOPT_REFUSED);
}

static int wrap_ibs_event_init(struct perf_event *event)
{
	const struct pmu *driver = abx_carriers_driver(unit_of(event->pmu));
	u64 period = event->attr.sample_period, hw_period = event->hw.sample_period;
	int err;

	if (event->parent || event->attr.type != event->pmu->type ||
	    !may_adopt(event, abx_take_sender(event)))
		return driver->event_init(event);
	if (is_refused_later(event) || abx_stock_files_in_use(event))
		return abx_pass_on(event, abx_pmu.type);

	err = driver->event_init(event);
	if (err != -EINVAL || !excludes_a_mode(&event->attr) || works_rephrased(event, driver))
		return err;
	/* With its own software filter the driver can exclude a mode, so the fault is another. */
	if (event->attr.config2 & STOCK_SWFILT)
		return err;
	event->attr.sample_period = period;
	event->hw.sample_period = hw_period;
	return abx_pass_on(event, abx_pmu.type);
}

/* Find the precise events that forward_event_to_ibs() knows, and their config for ibs_op. */
static bool has_ibs_twin(const struct perf_event_attr *attr, u64 *config)
{
	*config = attr->config == EVENT_RETIRED_OPS ? OP_CTL_COUNT_UOPS : 0;
	if (attr->precise_ip > 2)
		return false;
	if (attr->type == PERF_TYPE_HARDWARE)
		return attr->config == PERF_COUNT_HW_CPU_CYCLES;
	return attr->type == PERF_TYPE_RAW &&
	       (attr->config == EVENT_CYCLES || attr->config == EVENT_RETIRED_OPS);
}

/*
 * The cpu PMU's driver has declined a precise event, which is IBS's to serve. From Linux
 * 6.4 on it has addressed the event to ibs_op by now. Before, perf would offer it to one
 * PMU after another with its old type, and we could not pass it on from there.
 */
void abx_adopt_ibs_forward(struct perf_event *event)
{
	struct pmu *ibs_op = abx_carriers_pmu(ABX_UNIT_IBS_OP);
	u64 config;

	if (!ibs_op)
		return;
	if (has_ibs_twin(&event->attr, &config) && may_adopt(event, true)) {
		event->attr.type = ibs_op->type;
		event->attr.config = config;
	}
	if (event->attr.type == ibs_op->type)
		event->pmu_private = abx_cpu_pmu;
}

static void set_wrappers(bool on)
{
	enum abx_unit unit;

	for (unit = ABX_UNIT_IBS_OP; unit <= ABX_UNIT_IBS_FETCH; unit++)
		if (abx_carriers_pmu(unit))
			WRITE_ONCE(abx_carriers_pmu(unit)->event_init,
				   on ? wrap_ibs_event_init :
					abx_carriers_driver(unit)->event_init);
}

void abx_adopt_ibs_attach(void)
{
	set_wrappers(true);
}

void abx_adopt_ibs_detach(void)
{
	set_wrappers(false);
}
