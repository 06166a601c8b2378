/* SPDX-License-Identifier: GPL-2.0-only */
/* Ways to crash that leave a backtrace nothing to show. Each names its guilty branch. */
#ifndef WORKLOADS_CRASHES_H
#define WORKLOADS_CRASHES_H

#include <stdint.h>

#define STALE_POINTER	0x57a1e000
#define SMASHED_ADDRESS	0x41414141

void call_null(void);
void tail_call_stale(void);
void smash_return(void);
/* Sleep in a page fault on @page, after which the handler sends SIGBUS. */
void touch_after_jump(const void *page);

extern const char call_null_branch[], tail_call_branch[], smashed_return_branch[];
extern const char jump_before_touch[];

#endif
