// SPDX-License-Identifier: GPL-2.0-only
/* Has the panic notifier chain got a header of its own (5.14)? */
#include <linux/panic_notifier.h>
