// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sleeping core takes no branches, so an NMI that BRS holds would wait for as
 * long as it sleeps. The cpu_idle tracepoint brackets every idle state, with
 * any cpuidle driver or none.
 */

#include <trace/events/power.h>

#include "branch/branch.h"
#include "branch/brs.h"
#include "event/tally.h"
#include "kernel/hook.h"

static void on_idle(void *data, unsigned int state, unsigned int cpu)
{
	unsigned long flags;

	local_irq_save(flags);
	if (state == (unsigned int)PWR_EVENT_EXIT)
		abx_branch_resume(ABX_PAUSE_IDLE);
	else if (abx_branch_pause(ABX_PAUSE_IDLE))
		abx_tally(AMD_BRS_EXT_IDLE_PAUSES, 1);
	local_irq_restore(flags);
}

static struct abx_hook idle_hook = { "cpu_idle", on_idle };

int abx_idle_attach(void)
{
	check_trace_callback_type_cpu_idle(on_idle);
	return abx_hook_attach(&idle_hook);
}

void abx_idle_detach(void)
{
	abx_hook_detach(&idle_hook);
}
