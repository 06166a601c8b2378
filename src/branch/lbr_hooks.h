/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The hooks of LBRv2. Its entries name no task and no program, so the stack is
 * emptied whenever either changes. perf would not tell us of that: between threads
 * with equivalent contexts, and for a CPU's events, it calls neither del nor add.
 */
#ifndef ABX_LBR_HOOKS_H
#define ABX_LBR_HOOKS_H

int abx_lbr_hooks_attach(void);
void abx_lbr_hooks_detach(void);

#endif
