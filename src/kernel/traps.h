/* SPDX-License-Identifier: GPL-2.0-only */
/* Callbacks for debug exceptions and crashes, which no tracepoint reports. */
#ifndef ABX_TRAPS_H
#define ABX_TRAPS_H

void abx_debug_trap_attach(void (*callback)(void));
void abx_debug_trap_detach(void);
void abx_crash_attach(void (*callback)(void));
void abx_crash_detach(void);

#endif
