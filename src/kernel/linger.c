// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mutex.h>

#include "kernel/compat.h"
#include "kernel/linger.h"

#define LINGER_TIME	HZ

/*
 * Serialises every attach and detach. The tracepoint and CPU hotplug locks nest
 * inside it, and perf's context mutex inside those, so no caller may hold one.
 */
static DEFINE_MUTEX(lock);

int abx_linger_get(struct abx_linger *linger)
{
	int err = 0;

	mutex_lock(&lock);
	if (!linger->attached)
		err = linger->attach();
	linger->attached = !err;
	if (err)
		linger->detach();
	else
		atomic_inc(&linger->users);
	mutex_unlock(&lock);
	return err;
}

/* This takes no lock, because perf may free an event under a context's mutex. */
void abx_linger_put(struct abx_linger *linger)
{
	if (atomic_dec_and_test(&linger->users))
		mod_delayed_work(ABX_UNBOUND_WQ, &linger->expiry, LINGER_TIME);
}

void abx_linger_expire(struct work_struct *work)
{
	struct abx_linger *linger = container_of(work, struct abx_linger, expiry.work);

	mutex_lock(&lock);
	if (linger->attached && !atomic_read(&linger->users)) {
		linger->detach();
		linger->attached = false;
	}
	mutex_unlock(&lock);
}

/* Detach at once. The module is being unloaded, so no user is left. */
void abx_linger_exit(struct abx_linger *linger)
{
	flush_delayed_work(&linger->expiry);
	WARN_ON_ONCE(linger->attached);
}
