// SPDX-License-Identifier: GPL-2.0-only
/* Has the unbound system workqueue got its new name (6.17)? */
#include <linux/workqueue.h>

struct workqueue_struct *probe(void)
{
	return system_dfl_wq;
}
