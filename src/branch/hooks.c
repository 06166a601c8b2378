// SPDX-License-Identifier: GPL-2.0-only

#include <linux/smp.h>
#include <linux/tracepoint.h>

#include "branch/branch.h"
#include "branch/brs_idle.h"
#include "branch/guest.h"
#include "branch/history.h"
#include "branch/hooks.h"
#include "kernel/linger.h"
#include "kernel/nmi.h"

static struct nmiaction last_nmi = { .name = KBUILD_MODNAME "_last" };

/* Interrupts are off. A CPU that comes up calls this too, since it may have missed the attach. */
void abx_hooks_begin_on_cpu(void *unused)
{
	abx_branch_begin();
	if (abx_backend->follows_counter)
		abx_brs_idle_begin();
}

void abx_hooks_end_on_cpu(void *unused)
{
	abx_branch_yield(ABX_PAUSE_LEAVING);
}

static int attach(void)
{
	int err = abx_backend->after_nmi ? abx_nmi_attach(&last_nmi, abx_backend->after_nmi) : 0;

	err = err ?: abx_backend->attach() ?: abx_guest_attach();
	if (!err)
		on_each_cpu(abx_hooks_begin_on_cpu, NULL, true);
	return err;
}

static void detach(void)
{
	on_each_cpu(abx_hooks_end_on_cpu, NULL, true);
	abx_guest_detach();
	abx_backend->detach();
	abx_nmi_detach(&last_nmi);
}

ABX_DEFINE_LINGER(hooks, attach, detach);

static bool saves_records(const struct abx_request *request)
{
	return request->needs & (ABX_NEED_HISTORY | ABX_NEED_FAULTS);
}

int abx_hooks_get(const struct abx_request *request)
{
	int err = abx_linger_get(&hooks);

	if (err || !saves_records(request))
		return err;
	err = abx_history_get();
	if (err)
		abx_linger_put(&hooks);
	return err;
}

void abx_hooks_put(const struct abx_request *request)
{
	if (saves_records(request))
		abx_history_put();
	abx_linger_put(&hooks);
}

void abx_hooks_exit(void)
{
	abx_linger_exit(&hooks);
	tracepoint_synchronize_unregister();
}
