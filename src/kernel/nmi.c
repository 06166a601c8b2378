// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mutex.h>

#include "kernel/nmi.h"

/* Removal takes a grace period, which neither close() nor the next open should wait for. */
#define REMOVAL_DELAY	(HZ / 10)

/* Guards users and registered of every struct abx_nmi. */
static DEFINE_MUTEX(lock);

int abx_nmi_get(struct abx_nmi *nmi, nmi_handler_t handler)
{
	int err = 0;

	mutex_lock(&lock);
	if (!nmi->registered) {
		nmi->action.handler = handler;
		INIT_LIST_HEAD(&nmi->action.list);
		err = __register_nmi_handler(NMI_LOCAL, &nmi->action);
	}
	if (!err) {
		nmi->registered = true;
		nmi->users++;
	}
	mutex_unlock(&lock);
	return err;
}

void abx_nmi_put(struct abx_nmi *nmi)
{
	mutex_lock(&lock);
	if (!--nmi->users)
		schedule_delayed_work(&nmi->removal, REMOVAL_DELAY);
	mutex_unlock(&lock);
}

void abx_nmi_remove_unused(struct work_struct *work)
{
	struct abx_nmi *nmi = container_of(work, struct abx_nmi, removal.work);

	mutex_lock(&lock);
	if (nmi->registered && !nmi->users) {
		unregister_nmi_handler(NMI_LOCAL, nmi->action.name);
		nmi->registered = false;
	}
	mutex_unlock(&lock);
}

void abx_nmi_exit(struct abx_nmi *nmi)
{
	flush_delayed_work(&nmi->removal);
}
