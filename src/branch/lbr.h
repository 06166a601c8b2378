/* SPDX-License-Identifier: GPL-2.0-only */
/* LBRv2, and what exists only with it. */
#ifndef BRS_LBR_H
#define BRS_LBR_H

#include "branch/backend.h"
#include "event/event.h"

#ifdef CONFIG_AMD_BRS_EXT_LBR
extern const struct brs_kind brs_recorder_kind;
#define BRS_RECORDER_KIND	(&brs_recorder_kind)

const struct brs_backend *brs_lbr_probe(void);
bool brs_lbr_uses_marker(void);
unsigned int brs_lbr_read_stack(struct brs_record *records, bool *complete);
struct brs_filter brs_lbr_current_filter(void);
int brs_task_switch_attach(void);
void brs_task_switch_detach(void);
int brs_history_get(void);
void brs_history_put(void);
void brs_snapshot_init(void);
void brs_snapshot_exit(void);
#else
#define BRS_RECORDER_KIND	NULL

static inline const struct brs_backend *brs_lbr_probe(void) { return NULL; }
static inline bool brs_lbr_uses_marker(void) { return false; }
static inline int brs_task_switch_attach(void) { return 0; }
static inline void brs_task_switch_detach(void) { }
static inline int brs_history_get(void) { return 0; }
static inline void brs_history_put(void) { }
static inline void brs_snapshot_init(void) { }
static inline void brs_snapshot_exit(void) { }
#endif

#endif
