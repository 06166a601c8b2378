/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Wrappers around the callbacks with which perf runs the events of the cpu and IBS
 * PMUs. They send a sampler to its carrier, and pass every other call on, noting who
 * has which hardware. They are in place while any event of ours is open, and linger.
 *
 * A kprobe would not do: it can miss calls, and cannot keep a call from being made.
 */
#ifndef ABX_WRAPPERS_H
#define ABX_WRAPPERS_H

int abx_wrappers_get(void);
void abx_wrappers_put(void);
void abx_wrappers_begin_on_cpu(void);
void abx_wrappers_exit(void);

#endif
