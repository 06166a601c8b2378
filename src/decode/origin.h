/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Work out from the branches that followed an overflow where the overflow fell.
 * This uses no kernel state.
 */
#ifndef ABX_ORIGIN_H
#define ABX_ORIGIN_H

#include "decode/record.h"

/* A call chain in perf's form: the kernel's part and then the user's, each after a marker. */
struct abx_chain {
	u64 *ips;
	unsigned int nr;
	unsigned int room;
};

u64 abx_origin_ip(const struct abx_stack *stack, bool user_only);
void abx_origin_chain(const struct abx_stack *stack, struct abx_chain *chain, bool in_kernel);

#endif
