/* SPDX-License-Identifier: GPL-2.0-only */
/* LBR records outside a PMI, for other modules and for BPF programs. */
#ifndef ABX_SNAPSHOT_H
#define ABX_SNAPSHOT_H

#include <linux/perf_event.h>

#ifdef CONFIG_AMD_BRS_EXT_LBR
bool abx_kernel_serves_snapshots(void);
void abx_snapshot_init(bool kernel_has_driver);
void abx_snapshot_exit(void);
#else
static inline bool abx_kernel_serves_snapshots(void) { return false; }
static inline void abx_snapshot_init(bool kernel_has_driver) { }
static inline void abx_snapshot_exit(void) { }
#endif

#endif
