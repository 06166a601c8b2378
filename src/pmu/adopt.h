/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * "perf record -b", like every AutoFDO and BOLT recipe, names the cpu PMU and stops
 * at its refusal. So that PMU's event_init is wrapped, and the requests for a
 * branch stack that it turns down become samplers. They remain its events, with
 * the attr that the caller wrote. Core events that name amd_brs_ext come the same way.
 */
#ifndef ABX_ADOPT_H
#define ABX_ADOPT_H

#include "event/event.h"

/* perf asks for a branch stack on the counting members of a sampled group too. */
static inline bool abx_is_sampler(struct perf_event *event)
{
	return has_branch_stack(event) &&
	       (is_sampling_event(event) || event->group_leader == event);
}

void abx_adopt_attach(void);
void abx_adopt_detach(void);

#endif
