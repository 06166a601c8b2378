/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * NMI handlers that watch every NMI and claim none. They rest on nmi_handle(),
 * which calls all NMI_LOCAL handlers whatever each returns: those flagged
 * NMI_FLAG_FIRST before perf's, and the others after it. Callers serialise.
 */
#ifndef ABX_NMI_H
#define ABX_NMI_H

#include <linux/preempt.h>
#include <asm/nmi.h>

/* Has this NMI interrupted an IRQ or a softirq? __nmi_enter() counts as one IRQ itself. */
static inline bool abx_nmi_hit_interrupt(void)
{
	return hardirq_count() > HARDIRQ_OFFSET || in_serving_softirq();
}

static inline int abx_nmi_attach(struct nmiaction *action, nmi_handler_t handler)
{
	int err;

	action->handler = handler;
	INIT_LIST_HEAD(&action->list);
	err = __register_nmi_handler(NMI_LOCAL, action);
	if (err)
		action->handler = NULL;
	return err;
}

static inline void abx_nmi_detach(struct nmiaction *action)
{
	if (action->handler)
		unregister_nmi_handler(NMI_LOCAL, action->name);
	action->handler = NULL;
}

#endif
