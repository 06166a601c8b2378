// SPDX-License-Identifier: GPL-2.0-only
/* Has del_timer_sync() got its new name (6.2)? */
#include <linux/timer.h>

void probe(struct timer_list *timer)
{
	timer_delete_sync(timer);
}
