// SPDX-License-Identifier: GPL-2.0-only

#include <linux/device.h>

#include "branch/lbr.h"
#include "ibs/ibs.h"
#include "kernel/compat.h"
#include "pmu/holders.h"
#include "pmu/stock_files.h"
#include "pmu/sysfs.h"
#include "pmu/timing.h"

/* What the CPU must have for a name to be shown. */
enum need { ALWAYS, LBR, IBS_OP, IBS_UOPS, IBS_FETCH, IBS_L3MISS, IBS_LDLAT, IBS_STRMST,
	    IBS_FETCHLAT };

#define TEXT(file, need, text)							\
	(&((struct perf_pmu_events_attr[]) { {					\
		.attr = __ATTR(file, 0444, perf_event_sysfs_show, NULL),	\
		.id = need,							\
		.event_str = text,						\
	} })->attr.attr)

/* The numbers are those of <amd_brs_ext/config.h>. */
static struct attribute *formats[] = {
	TEXT(event,		ALWAYS,		"config:0-7,32-35"),
	TEXT(umask,		ALWAYS,		"config:8-15"),
	TEXT(edge,		ALWAYS,		"config:18"),
	TEXT(inv,		ALWAYS,		"config:23"),
	TEXT(cmask,		ALWAYS,		"config:24-31"),
	TEXT(source,		ALWAYS,		"config1:0-7"),
	TEXT(keep_history,	ALWAYS,		"config1:8"),
	TEXT(l3missonly,	IBS_L3MISS,	"config1:9"),
	TEXT(rand_en,		IBS_FETCH,	"config1:10"),
	TEXT(strmst,		IBS_STRMST,	"config1:11"),
	TEXT(ldlat,		IBS_LDLAT,	"config1:16-27"),
	TEXT(fetchlat,		IBS_FETCHLAT,	"config1:32-42"),
	NULL
};

/* perf matches a bare name against every PMU, so none of these may be one it knows. */
static struct attribute *events[] = {
	TEXT(taken_branches,		ALWAYS,		"event=0xc4"),
	TEXT(core_cycles,		ALWAYS,		"event=0x76"),
	TEXT(retired_insns,		ALWAYS,		"event=0xc0"),
	TEXT(retired_branches,		ALWAYS,		"event=0xc2"),
	TEXT(mispredicted_branches,	ALWAYS,		"event=0xc3"),
	TEXT(lbr_recorder,		LBR,		"source=1"),
	TEXT(fatal_signals,		LBR,		"source=6"),
	TEXT(ibs_op_cycles,		IBS_OP,		"source=2"),
	TEXT(ibs_op_uops,		IBS_UOPS,	"source=3"),
	TEXT(ibs_fetches,		IBS_FETCH,	"source=4"),
	TEXT(brs_ext_samples,		ALWAYS,		"source=5,event=0"),
	TEXT(brs_ext_empty_samples,	ALWAYS,		"source=5,event=1"),
	TEXT(brs_ext_records,		ALWAYS,		"source=5,event=2"),
	TEXT(brs_ext_dropped_records,	ALWAYS,		"source=5,event=3"),
	TEXT(brs_ext_idle_pauses,	ALWAYS,		"source=5,event=4"),
	TEXT(brs_ext_history_saves,	ALWAYS,		"source=5,event=5"),
	TEXT(brs_ext_history_restores,	ALWAYS,		"source=5,event=6"),
	TEXT(brs_ext_restores_skipped,	ALWAYS,		"source=5,event=7"),
	TEXT(brs_ext_ibs_period_ceils,	ALWAYS,		"source=5,event=8"),
	NULL
};

static umode_t text_mode(struct kobject *kobj, struct attribute *attr, int index)
{
	static const u32 ibs_needs[] = {
		[IBS_OP]	= ABX_IBS_HAS_OP,
		[IBS_UOPS]	= ABX_IBS_HAS_UOPS,
		[IBS_FETCH]	= ABX_IBS_HAS_FETCH,
		[IBS_L3MISS]	= ABX_IBS_HAS_L3MISS,
		[IBS_LDLAT]	= ABX_IBS_HAS_LDLAT,
		[IBS_STRMST]	= ABX_IBS_HAS_STRMST,
		[IBS_FETCHLAT]	= ABX_IBS_HAS_FETCHLAT,
	};
	enum need need = container_of(attr, struct perf_pmu_events_attr, attr.attr)->id;

	if (need == LBR)
		return abx_records_always() ? attr->mode : 0;
	return need == ALWAYS || abx_ibs_caps() & ibs_needs[need] ? attr->mode : 0;
}

static ssize_t branches_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%u\n", abx_backend ? abx_backend->depth : 0);
}

static ssize_t backend_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%s\n", abx_backend ? abx_backend->name : "none");
}

static ssize_t ibs_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%#x\n", abx_ibs_caps());
}

static ssize_t lbr_reset_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%s\n", abx_lbr_uses_marker() ? "marker" : "wipe");
}

/* cpu/caps/branches no longer tells, since the module adds it. */
static ssize_t kernel_driver_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%d\n", abx_kernel_has_branch_driver());
}

static DEVICE_ATTR_RO(branches);
static DEVICE_ATTR_RO(kernel_driver);
static DEVICE_ATTR_RO(backend);
static DEVICE_ATTR_RO(ibs);
static DEVICE_ATTR_RO(lbr_reset);

static struct attribute *caps[] = {
	&dev_attr_branches.attr,
	&dev_attr_backend.attr,
	&dev_attr_kernel_driver.attr,
	&dev_attr_ibs.attr,
	&dev_attr_lbr_reset.attr,
	NULL
};

static umode_t cap_mode(struct kobject *kobj, struct attribute *attr, int index)
{
	return attr != &dev_attr_lbr_reset.attr || abx_records_always() ? attr->mode : 0;
}

static ssize_t holders_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return abx_holders_show(page);
}

static ssize_t access_ns_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return abx_timing_show(page);
}

/* Only root may read these. They are not in caps, all of which perf reads at every start. */
static struct device_attribute dev_attr_holders = __ATTR(holders, 0400, holders_show, NULL);
static struct device_attribute dev_attr_access_ns = __ATTR(access_ns, 0400, access_ns_show, NULL);

static struct attribute *reports[] = {
	&dev_attr_holders.attr,
	&dev_attr_access_ns.attr,
	NULL
};

static const struct attribute_group reports_group = {
	.attrs = reports,
};

static const struct attribute_group format_group = {
	.name = "format",
	.attrs = formats,
	.is_visible = text_mode,
};

static const struct attribute_group events_group = {
	.name = "events",
	.attrs = events,
	.is_visible = text_mode,
};

static const struct attribute_group caps_group = {
	.name = "caps",
	.attrs = caps,
	.is_visible = cap_mode,
};

/* There is no cpus or cpumask file, with which perf would take us for a core or uncore PMU. */
const struct attribute_group *abx_sysfs_groups[] = {
	&format_group,
	&events_group,
	&caps_group,
	&reports_group,
	NULL
};
