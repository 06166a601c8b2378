// SPDX-License-Identifier: GPL-2.0-only
/*
 * "perf record -b", like every AutoFDO and BOLT recipe, names the cpu PMU and
 * stops at its refusal. We stand in for that PMU's event_init, and send on to
 * our own PMU the branch-stack requests that it turns down.
 */

#include <linux/moduleparam.h>
#include <linux/uaccess.h>
#include <asm/syscall.h>

#include "kernel/cpu_pmu.h"
#include "kernel/log.h"
#include "pmu/adopt.h"
#include "pmu/group.h"
#include "pmu/pmu.h"

static bool adopt = true;
module_param(adopt, bool, 0644);
MODULE_PARM_DESC(adopt, "Serve branch-stack requests that the cpu PMU refuses (default: on)");

/*
 * A generic event can name its PMU in the top half of config, and is then offered
 * to no other. perf has cleared those bits, so only the caller's copy shows them.
 */
static bool is_tied_to_cpu_pmu(const struct perf_event_attr *attr)
{
	struct perf_event_attr __user *given;
	unsigned long arguments[6];
	u64 config;

	if (attr->type == PERF_TYPE_RAW)
		return false;
	syscall_get_arguments(current, task_pt_regs(current), arguments);
	given = (void __user *)arguments[0];
	return !copy_from_user_nofault(&config, &given->config, sizeof(config)) &&
	       config == ((u64)PERF_TYPE_RAW << 32 | attr->config);
}

/* perf offers the event again to whichever PMU its new type names. */
static int take_over(struct perf_event_attr *attr, int refusal)
{
	u64 hw_config;
	int hw_flags;

	/* To our PMU, event 0 would mean taken branches. */
	if (abx_cpu_pmu_encode(attr, attr->type, &hw_config, &hw_flags) ||
	    !(hw_config & ABX_CORE_CONFIG_MASK))
		return abx_refuse(refusal, "this CPU has no event %#llx of type %u to sample branches on; pick one from 'perf list'",
				  attr->config, attr->type);
	if (is_tied_to_cpu_pmu(attr))
		return abx_refuse(refusal, "the top half of config ties this request to the cpu PMU, which refuses it; clear those bits");

	attr->type = abx_pmu.type;
	attr->config = hw_config & ABX_CORE_CONFIG_MASK;
	attr->config1 = 0;
	attr->config2 = 0;
	return -ENOENT;
}

static int watch_event_init(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;
	bool adoptable = READ_ONCE(adopt) && has_branch_stack(event);
	int err;

	/* perf finds the best precision by stepping down through refusals. */
	if (event->parent || attr->precise_ip ||
	    (attr->type != PERF_TYPE_RAW && attr->type != PERF_TYPE_HARDWARE &&
	     attr->type != PERF_TYPE_HW_CACHE))
		return abx_cpu_pmu_own.event_init(event);

	/* The two drivers cannot share the registers, so a group stays with one. */
	if (adoptable && abx_group_has_our_branches(event))
		return take_over(attr, -EINVAL);

	err = abx_group_check(event, NULL);
	if (err)
		return err;
	err = abx_cpu_pmu_own.event_init(event);
	if (!adoptable || (err != -EOPNOTSUPP && err != -EINVAL))
		return err;

	/* It notes that call-stack mode needs memory for each task before it refuses that mode. */
	event->attach_state &= ~PERF_ATTACH_TASK_DATA;
	return take_over(attr, err);
}

void abx_adopt_attach(void)
{
	WRITE_ONCE(abx_cpu_pmu->event_init, watch_event_init);
}

/* Unregistering any PMU waits for every event_init that is under way. */
void abx_adopt_detach(void)
{
	WRITE_ONCE(abx_cpu_pmu->event_init, abx_cpu_pmu_own.event_init);
}
