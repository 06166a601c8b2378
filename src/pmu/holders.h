/* SPDX-License-Identifier: GPL-2.0-only */
/* Find the processes whose events are on the branch hardware or an IBS unit. */
#ifndef ABX_HOLDERS_H
#define ABX_HOLDERS_H

#include <linux/types.h>

ssize_t abx_holders_show(char *page);
bool abx_holders_have_branch_hardware(void);

#endif
