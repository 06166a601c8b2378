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
#include "branch/session.h"
#include "kernel/log.h"
#include "kernel/nmi.h"

/* Outermost: the tracepoint and NMI locks are taken under it. */
static DEFINE_MUTEX(lock);
static unsigned int members;

BRS_DEFINE_NMI(last_nmi, 0);

/* Turn the event's branch filter and keep_history into the request's filter and wants. */
int brs_session_check(const struct perf_event *event, struct brs_request *request)
{
	const struct perf_event_attr *attr = &event->attr;
	struct brs_filter *filter = &request->filter;
	u64 unknown = brs_filter_parse(filter, attr->branch_sample_type);
	bool keep_history = attr->config1 & AMD_BRS_EXT_KEEP_HISTORY;

	if (!brs_backend)
		return brs_refuse(-EOPNOTSUPP, "neither BRS nor LBRv2 is available on this CPU in this build; run 'amd-brs-ext status' to see why");
	if (unknown & PERF_SAMPLE_BRANCH_CALL_STACK)
		return brs_refuse(-EOPNOTSUPP, "AMD branch hardware has no call-stack mode; use --call-graph fp or dwarf");
	if (unknown)
		return brs_refuse(-EOPNOTSUPP, "branch filter bits %#llx are not supported; use any, any_call, any_ret, ind_call, call, cond, ind_jmp, u, k or save_type",
				  unknown);
	if (keep_history && !brs_records_always())
		return brs_refuse(-EOPNOTSUPP, "BRS records only after an overflow and has no history; leave out keep_history");

	/* perf fills these in for a user's sampler, but for no other event. */
	if (!(attr->branch_sample_type & PERF_SAMPLE_BRANCH_PLM_ALL)) {
		filter->user = !attr->exclude_user;
		filter->kernel = !attr->exclude_kernel;
	}
	if (!filter->user && !filter->kernel)
		return brs_refuse(-EINVAL, "the branch filter allows neither user nor kernel branches; add u or k");

	request->wants = filter->branches |
			 (filter->user ? BRS_WANT_USER : 0) |
			 (filter->kernel ? BRS_WANT_KERNEL : 0) |
			 (keep_history ? BRS_WANT_HISTORY : 0) |
			 (event->hw.target ? 0 : BRS_WANT_ALL_TASKS);
	if (!keep_history || brs_filter_is_gapless(filter))
		request->wants |= BRS_WANT_UNBROKEN;
	return 0;
}

/* With interrupts off. Also for a CPU that comes up, since it may have missed the call. */
void brs_session_begin_on_cpu(void *unused)
{
	brs_branch_begin();
	brs_coexist_take_stock();
}

static void end_on_cpu(void *unused)
{
	brs_branch_give_up(BRS_PAUSE_LEAVING);
}

static void detach_hooks(void)
{
	brs_guest_detach();
	brs_task_switch_detach();
	brs_idle_detach();
	if (brs_backend->after_nmi)
		brs_nmi_put(&last_nmi);
}

static int begin(void)
{
	int err = brs_backend->after_nmi ? brs_nmi_get(&last_nmi, brs_backend->after_nmi) : 0;

	if (err)
		return err;
	err = brs_records_always() ? brs_task_switch_attach() : brs_idle_attach();
	if (!err)
		err = brs_guest_attach();
	if (err) {
		detach_hooks();
		return err;
	}
	brs_coexist_attach();
	on_each_cpu(brs_session_begin_on_cpu, NULL, true);
	return 0;
}

static void end(void)
{
	on_each_cpu(end_on_cpu, NULL, true);
	brs_coexist_detach();
	detach_hooks();
}

int brs_session_join(const struct brs_request *request)
{
	bool history = request->wants & BRS_WANT_HISTORY;
	int err = history ? brs_history_get() : 0;

	if (err)
		return err;
	mutex_lock(&lock);
	if (!members)
		err = begin();
	if (!err)
		members++;
	mutex_unlock(&lock);
	if (err && history)
		brs_history_put();
	return err;
}

void brs_session_leave(const struct brs_request *request)
{
	mutex_lock(&lock);
	if (!--members)
		end();
	mutex_unlock(&lock);
	if (request->wants & BRS_WANT_HISTORY)
		brs_history_put();
}

void brs_session_exit(void)
{
	brs_nmi_exit(&last_nmi);
	tracepoint_synchronize_unregister();
}
