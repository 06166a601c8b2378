// SPDX-License-Identifier: GPL-2.0-only

#include <linux/device.h>

#include "branch/backend.h"
#include "event/carrier.h"
#include "ibs/ibs.h"
#include "kernel/cpu_pmu.h"
#include "pmu/stock_files.h"

struct stock_file {
	struct perf_pmu_events_attr file;
	const char *folder;
	enum abx_unit unit;
	u32 ibs_cap;		/* What the CPU needs for an IBS term, */
	u64 config, config1;	/* and the bits that the term sets. */
	bool added;
};

#define FILE(name, text) \
	.file = { .attr = __ATTR(name, 0444, perf_event_sysfs_show, NULL), .event_str = text }

#define TERM(for_unit, name, cap, text, ...) \
	{ FILE(name, text), .folder = "format", .unit = for_unit, .ibs_cap = cap, __VA_ARGS__ }

enum { BRANCHES, BRANCH_BRS };

static char depth_text[4];

static struct stock_file files[] = {
	[BRANCHES] = { FILE(branches, depth_text), .folder = "caps", .unit = ABX_UNIT_CORE },
	[BRANCH_BRS] = { FILE(branch_brs, "event=0xc4"), .folder = "events",
			 .unit = ABX_UNIT_CORE },
	TERM(ABX_UNIT_IBS_OP, l3missonly, ABX_IBS_HAS_L3MISS, "config:16", .config = BIT_ULL(16)),
	TERM(ABX_UNIT_IBS_OP, ldlat, ABX_IBS_HAS_LDLAT, "config1:0-11", .config1 = GENMASK(11, 0)),
	TERM(ABX_UNIT_IBS_OP, strmst, ABX_IBS_HAS_STRMST, "config1:12", .config1 = BIT(12)),
	TERM(ABX_UNIT_IBS_FETCH, l3missonly, ABX_IBS_HAS_L3MISS, "config:59",
	     .config = BIT_ULL(59)),
	TERM(ABX_UNIT_IBS_FETCH, fetchlat, ABX_IBS_HAS_FETCHLAT, "config1:0-10",
	     .config1 = GENMASK(10, 0)),
};

#define for_each_file(each) for ((each) = files; (each) < files + ARRAY_SIZE(files); (each)++)

static bool kernel_has_branch_driver __ro_after_init;

static bool exists(struct pmu *pmu, const struct stock_file *each)
{
	struct kernfs_node *folder = sysfs_get_dirent(pmu->dev->kobj.sd, each->folder);
	struct kernfs_node *file = folder ? sysfs_get_dirent(folder, each->file.attr.attr.name) :
					    NULL;

	sysfs_put(file);
	sysfs_put(folder);
	return file;
}

void abx_stock_files_probe(void)
{
	kernel_has_branch_driver = exists(abx_cpu_pmu, &files[BRANCHES]);
}

bool abx_kernel_has_branch_driver(void)
{
	return kernel_has_branch_driver;
}

/* Does @event use a term that we added? The kernel's driver would refuse or ignore it. */
bool abx_stock_files_in_use(const struct perf_event *event)
{
	const struct stock_file *each;

	for_each_file(each)
		if (READ_ONCE(each->added) && event->pmu == abx_carriers_pmu(each->unit) &&
		    (event->attr.config & each->config || event->attr.config1 & each->config1))
			return true;
	return false;
}

static bool applies(const struct stock_file *each)
{
	if (!abx_carriers_pmu(each->unit))
		return false;
	if (each == &files[BRANCH_BRS])
		return abx_backend->follows_counter;
	return (abx_ibs_caps() & each->ibs_cap) == each->ibs_cap;
}

int abx_stock_files_add(void)
{
	struct stock_file *each;
	int err;

	/* The macro for an attribute cannot spell a name with a dash. */
	files[BRANCH_BRS].file.attr.attr.name = "branch-brs";
	if (abx_backend)
		scnprintf(depth_text, sizeof(depth_text), "%u", abx_backend->depth);

	for_each_file(each) {
		struct pmu *pmu = abx_carriers_pmu(each->unit);

		if (!applies(each) || exists(pmu, each))
			continue;
		err = sysfs_add_file_to_group(&pmu->dev->kobj, &each->file.attr.attr, each->folder);
		if (err) {
			abx_stock_files_remove();
			return err;
		}
		WRITE_ONCE(each->added, true);
	}
	return 0;
}

void abx_stock_files_remove(void)
{
	struct stock_file *each;

	for_each_file(each)
		if (each->added)
			sysfs_remove_file_from_group(&abx_carriers_pmu(each->unit)->dev->kobj,
						     &each->file.attr.attr, each->folder);
}
