/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A set of hooks that is attached while it has users, and for a second longer.
 *
 * Attaching patches kernel text and interrupts every CPU, and perf checks the
 * caller's rights only after it has initialised an event. Without the delay, a
 * loop of refused opens would disturb the whole machine.
 */
#ifndef ABX_LINGER_H
#define ABX_LINGER_H

#include <linux/atomic.h>
#include <linux/workqueue.h>

struct abx_linger {
	int (*attach)(void);
	void (*detach)(void);		/* Also called after attach has failed half way. */
	atomic_t users;
	bool attached;
	struct delayed_work expiry;
};

void abx_linger_expire(struct work_struct *work);

#define ABX_DEFINE_LINGER(name, attach_function, detach_function)			\
	static struct abx_linger name = {						\
		.attach = attach_function,						\
		.detach = detach_function,						\
		.expiry = __DELAYED_WORK_INITIALIZER(name.expiry, abx_linger_expire, 0), \
	}

int abx_linger_get(struct abx_linger *linger);
void abx_linger_put(struct abx_linger *linger);
void abx_linger_exit(struct abx_linger *linger);

#endif
