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
		brs_branch_resume(BRS_PAUSE_IDLE);
	else if (brs_branch_pause(BRS_PAUSE_IDLE))
		brs_tally(AMD_BRS_EXT_IDLE_PAUSES, 1);
	local_irq_restore(flags);
}

static struct brs_hook idle_hook = { "cpu_idle", on_idle };

int brs_idle_attach(void)
{
	check_trace_callback_type_cpu_idle(on_idle);
	return brs_hook_attach(&idle_hook);
}

void brs_idle_detach(void)
{
	brs_hook_detach(&idle_hook);
}
