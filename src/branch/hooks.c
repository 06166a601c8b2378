// SPDX-License-Identifier: GPL-2.0-only
/*
 * A session lasts while any sampler or recorder is open. Outside one, branch sampling
 * has no hook on a hot path and nothing in a register.
 */

#include <linux/mutex.h>
#include <linux/smp.h>
#include <linux/tracepoint.h>

#include "branch/branch.h"
#include "branch/brs.h"
#include "branch/coexist.h"
#include "branch/guest.h"
#include "branch/lbr.h"
#include "branch/hooks.h"
#include "kernel/log.h"
#include "kernel/nmi.h"

/* Outermost: the tracepoint and NMI locks are taken under it. */
static DEFINE_MUTEX(lock);
static unsigned int members;

ABX_DEFINE_NMI(last_nmi, 0);

/* Turn the event's branch filter and keep_history into the request's filter and wants. */
int abx_hooks_check(const struct perf_event *event, struct abx_request *request)
{
	const struct perf_event_attr *attr = &event->attr;
	struct abx_filter *filter = &request->filter;
	u64 unknown = abx_filter_parse(filter, attr->branch_sample_type);
	bool keep_history = attr->config1 & AMD_BRS_EXT_KEEP_HISTORY;

	if (!abx_backend)
		return abx_refuse(-EOPNOTSUPP, "neither BRS nor LBRv2 is available on this CPU in this build; run 'amd-brs-ext status' to see why");
	if (unknown & PERF_SAMPLE_BRANCH_CALL_STACK)
		return abx_refuse(-EOPNOTSUPP, "AMD branch hardware has no call-stack mode; use --call-graph fp or dwarf");
	if (unknown)
		return abx_refuse(-EOPNOTSUPP, "branch filter bits %#llx are not supported; use any, any_call, any_ret, ind_call, call, cond, ind_jmp, u, k or save_type",
				  unknown);
	if (keep_history && !abx_records_always())
		return abx_refuse(-EOPNOTSUPP, "BRS records only after an overflow and has no history; leave out keep_history");

	/* perf fills these in for a user's sampler, but for no other event. */
	if (!(attr->branch_sample_type & PERF_SAMPLE_BRANCH_PLM_ALL)) {
		filter->user = !attr->exclude_user;
		filter->kernel = !attr->exclude_kernel;
	}
	if (!filter->user && !filter->kernel)
		return abx_refuse(-EINVAL, "the branch filter allows neither user nor kernel branches; add u or k");

	request->needs = filter->branches |
			 (filter->user ? ABX_NEED_USER : 0) |
			 (filter->kernel ? ABX_NEED_KERNEL : 0) |
			 (keep_history ? ABX_NEED_HISTORY : 0) |
			 (event->hw.target ? 0 : ABX_NEED_ALL_TASKS);
	if (!keep_history || abx_filter_is_gapless(filter))
		request->needs |= ABX_NEED_UNBROKEN;
	return 0;
}

/* With interrupts off. Also for a CPU that comes up, since it may have missed the call. */
void abx_hooks_begin_on_cpu(void *unused)
{
	abx_branch_begin();
	abx_coexist_scan();
}

static void end_on_cpu(void *unused)
{
	abx_branch_yield(ABX_PAUSE_LEAVING);
}

static void detach_hooks(void)
{
	abx_guest_detach();
	abx_task_switch_detach();
	abx_idle_detach();
	if (abx_backend->after_nmi)
		abx_nmi_put(&last_nmi);
}

static int begin(void)
{
	int err = abx_backend->after_nmi ? abx_nmi_get(&last_nmi, abx_backend->after_nmi) : 0;

	if (err)
		return err;
	err = abx_records_always() ? abx_task_switch_attach() : abx_idle_attach();
	if (!err)
		err = abx_guest_attach();
	if (err) {
		detach_hooks();
		return err;
	}
	abx_coexist_attach();
	on_each_cpu(abx_hooks_begin_on_cpu, NULL, true);
	return 0;
}

static void end(void)
{
	on_each_cpu(end_on_cpu, NULL, true);
	abx_coexist_detach();
	detach_hooks();
}

int abx_hooks_join(const struct abx_request *request)
{
	bool history = request->needs & ABX_NEED_HISTORY;
	int err = history ? abx_history_get() : 0;

	if (err)
		return err;
	mutex_lock(&lock);
	if (!members)
		err = begin();
	if (!err)
		members++;
	mutex_unlock(&lock);
	if (err && history)
		abx_history_put();
	return err;
}

void abx_hooks_leave(const struct abx_request *request)
{
	mutex_lock(&lock);
	if (!--members)
		end();
	mutex_unlock(&lock);
	if (request->needs & ABX_NEED_HISTORY)
		abx_history_put();
}

void abx_hooks_exit(void)
{
	abx_nmi_exit(&last_nmi);
	tracepoint_synchronize_unregister();
}
