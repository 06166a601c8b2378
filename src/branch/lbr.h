/* SPDX-License-Identifier: GPL-2.0-only */
/* LBRv2, and what exists only with it. */
#ifndef ABX_LBR_H
#define ABX_LBR_H

#include "branch/backend.h"
#include "event/event.h"

#ifdef CONFIG_AMD_BRS_EXT_LBR
extern const struct abx_kind abx_recorder_kind;
#define ABX_RECORDER_KIND	(&abx_recorder_kind)

const struct abx_backend *abx_lbr_probe(void);
bool abx_lbr_uses_marker(void);
unsigned int abx_lbr_read_stack(struct abx_record *records, bool *complete);
struct abx_filter abx_lbr_current_filter(void);
int abx_task_switch_attach(void);
void abx_task_switch_detach(void);
int abx_history_get(void);
void abx_history_put(void);
void abx_snapshot_init(void);
void abx_snapshot_exit(void);
#else
#define ABX_RECORDER_KIND	NULL

static inline const struct abx_backend *abx_lbr_probe(void) { return NULL; }
static inline bool abx_lbr_uses_marker(void) { return false; }
static inline int abx_task_switch_attach(void) { return 0; }
static inline void abx_task_switch_detach(void) { }
static inline int abx_history_get(void) { return 0; }
static inline void abx_history_put(void) { }
static inline void abx_snapshot_init(void) { }
static inline void abx_snapshot_exit(void) { }
#endif

#endif
