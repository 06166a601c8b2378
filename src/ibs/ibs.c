// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bitfield.h>
#include <linux/device.h>

#include "event/carrier.h"
#include "ibs/ibs.h"
#include "ibs/ibs_carrier.h"
#include "ibs/ibs_registers.h"
#include "ibs/ibs_sample.h"
#include "kernel/compat.h"
#include "kernel/cpu_pmu.h"
#include "kernel/log.h"

#define LATENCY_STEP	128
#define LDLAT_MAX	2048
#define FETCHLAT_MAX	1920

static u32 caps __ro_after_init;

u32 abx_ibs_caps(void)
{
	return caps;
}

/* Return: whether the kernel's driver has registered that unit. */
static bool find_unit(enum abx_unit unit, const char *name, u32 found, u32 min, u32 max)
{
	struct device *device = bus_find_device_by_name(abx_cpu_pmu->dev->bus, NULL, name);

	if (!device)
		return false;
	abx_carriers_provide(unit, dev_get_drvdata(device), 1);
	put_device(device);
	abx_ibs_carrier_init(unit, (struct abx_ibs_limits) { min, max }, found);
	return true;
}

void abx_ibs_probe(void)
{
	u32 found = get_ibs_caps();
	bool long_count = found & ABX_IBS_HAS_LONG_COUNT && ABX_KERNEL_READS_LONG_IBS_COUNT;

	if (!find_unit(ABX_UNIT_IBS_FETCH, "ibs_fetch", found, ABX_IBS_FETCH_MIN,
		       ABX_IBS_SHORT_MAX))
		found &= ~ABX_IBS_HAS_FETCH;
	if (!find_unit(ABX_UNIT_IBS_OP, "ibs_op", found, ABX_IBS_OP_MIN,
		       long_count ? ABX_IBS_LONG_MAX : ABX_IBS_SHORT_MAX))
		found &= ~(ABX_IBS_HAS_OP | ABX_IBS_HAS_UOPS);
	caps = found & (ABX_IBS_HAS_FETCH | ABX_IBS_HAS_OP) ? found : 0;
	abx_ibs_sample_init(caps);
}

void abx_ibs_exit(void)
{
	abx_ibs_sample_exit();
	if (caps)
		abx_ibs_carrier_exit();
}

static bool is_zen5(void)
{
	u8 model = boot_cpu_data.x86_model;

	return boot_cpu_data.x86 == 0x1a &&
	       (model <= 0x2f || (model >= 0x40 && model <= 0x4f) ||
		(model >= 0x60 && model <= 0x7f) || (model >= 0xd0 && model <= 0xd7));
}

static int take_latency(struct abx_request *request, const char *term, unsigned int cycles,
			unsigned int most)
{
	if (cycles < LATENCY_STEP || cycles > most)
		return abx_refuse(-EINVAL, "%s=%u is out of range; use %d to %u", term, cycles,
				  LATENCY_STEP, most);
	request->min_latency = cycles;
	return 0;
}

static int check_op_options(u64 options, struct abx_request *request)
{
	unsigned int cycles = FIELD_GET(AMD_BRS_EXT_LDLAT_MASK, options);

	if (options & (AMD_BRS_EXT_RAND_EN | AMD_BRS_EXT_FETCHLAT_MASK))
		return abx_refuse(-EINVAL, "rand_en and fetchlat apply to fetches, not ops; use ibs_fetches");
	if (options & AMD_BRS_EXT_L3MISSONLY)
		request->hw_config |= OP_CTL_L3MISSONLY;
	if (options & AMD_BRS_EXT_STRMST) {
		if (!(caps & ABX_IBS_HAS_STRMST))
			return abx_refuse(-EOPNOTSUPP, "strmst needs Zen6 or later; leave it out");
		request->hw_config2 |= OP_CTL2_STRMST;
	}
	if (!cycles)
		return 0;
	if (!(caps & ABX_IBS_HAS_LDLAT))
		return abx_refuse(-EOPNOTSUPP, "ldlat needs Zen5 or later; leave it out and sort by weight");
	request->hw_config |= OP_CTL_LDLAT_EN | FIELD_PREP(OP_CTL_LDLAT, cycles / LATENCY_STEP - 1);
	/* On Zen5 alone the threshold works only together with this. */
	if (is_zen5())
		request->hw_config |= OP_CTL_L3MISSONLY;
	return take_latency(request, "ldlat", cycles, LDLAT_MAX);
}

static int check_fetch_options(u64 options, struct abx_request *request)
{
	unsigned int cycles = FIELD_GET(AMD_BRS_EXT_FETCHLAT_MASK, options);

	if (options & (AMD_BRS_EXT_LDLAT_MASK | AMD_BRS_EXT_STRMST))
		return abx_refuse(-EINVAL, "ldlat and strmst apply to ops, not fetches; use ibs_op_cycles or ibs_op_uops");
	if (options & AMD_BRS_EXT_L3MISSONLY)
		request->hw_config |= FETCH_CTL_L3MISSONLY;
	if (options & AMD_BRS_EXT_RAND_EN)
		request->hw_config |= FETCH_CTL_RAND_EN;
	if (!cycles)
		return 0;
	if (!(caps & ABX_IBS_HAS_FETCHLAT))
		return abx_refuse(-EOPNOTSUPP, "fetchlat needs Zen6 or later; leave it out");
	request->hw_config2 |= FIELD_PREP(FETCH_CTL2_LATENCY, cycles / LATENCY_STEP);
	return take_latency(request, "fetchlat", cycles, FETCHLAT_MAX);
}

/*
 * This spares interrupts and no more: an op in user mode can still carry a kernel
 * address. A round that the filter drops goes uncounted, so only samplers use it.
 */
static u64 mode_filter(const struct perf_event *event, bool fetch)
{
	if (!(caps & ABX_IBS_HAS_MODE_FILTER) || !event->attr.sample_period)
		return 0;
	if (event->attr.exclude_kernel)
		return fetch ? FETCH_CTL2_NO_KERNEL : OP_CTL2_NO_KERNEL;
	if (event->attr.exclude_user)
		return fetch ? FETCH_CTL2_NO_USER : OP_CTL2_NO_USER;
	return 0;
}

static int ibs_check(struct perf_event *event, struct abx_request *request)
{
	unsigned int source = abx_source_of(request);
	bool fetch = source == AMD_BRS_EXT_IBS_FETCHES, uops = source == AMD_BRS_EXT_IBS_OP_UOPS;
	int err;

	if (!(caps & (fetch ? ABX_IBS_HAS_FETCH : uops ? ABX_IBS_HAS_UOPS : ABX_IBS_HAS_OP)))
		return abx_refuse(-EOPNOTSUPP, "this IBS event is not available here; run 'amd-brs-ext status' to see why");
	if (request->named && event->attr.config)
		return abx_refuse(-EINVAL, "IBS takes no event code; leave config at 0 and set the period with -c or -F");
	if (has_branch_stack(event))
		return abx_refuse(-EOPNOTSUPP, "IBS samples have no branch stack; add a core event with the term branch_type=any instead of -b");
	if (request->options & AMD_BRS_EXT_L3MISSONLY && !(caps & ABX_IBS_HAS_L3MISS))
		return abx_refuse(-EOPNOTSUPP, "l3missonly needs Zen4 or later; leave it out");

	request->unit = fetch ? ABX_UNIT_IBS_FETCH : ABX_UNIT_IBS_OP;
	request->min_period = fetch ? ABX_IBS_FETCH_MIN : ABX_IBS_OP_MIN;
	request->hw_config = uops ? OP_CTL_COUNT_UOPS : 0;
	request->hw_config2 = mode_filter(event, fetch);
	err = fetch ? check_fetch_options(request->options, request) :
		      check_op_options(request->options, request);
	if (!err)
		abx_ibs_sample_prepare(event, request);
	return err;
}

const struct abx_kind abx_ibs_kind = {
	.options = AMD_BRS_EXT_L3MISSONLY | AMD_BRS_EXT_RAND_EN | AMD_BRS_EXT_STRMST |
		   AMD_BRS_EXT_LDLAT_MASK | AMD_BRS_EXT_FETCHLAT_MASK,
	.check	= ibs_check,
	.open	= abx_ibs_sample_open,
	.close	= abx_ibs_sample_close,
	.add	= abx_ibs_add,
	.del	= abx_ibs_del,
	.start	= abx_carrier_start,
	.stop	= abx_carrier_stop,
};
