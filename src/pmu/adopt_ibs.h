/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tools look for the PMUs ibs_op and ibs_fetch by name. Their event_init is wrapped,
 * and what they would refuse however perf rephrased it is passed on to our PMU.
 */
#ifndef ABX_ADOPT_IBS_H
#define ABX_ADOPT_IBS_H

#include "event/event.h"

#ifdef CONFIG_AMD_BRS_EXT_IBS
void abx_adopt_ibs_forward(struct perf_event *event);
int abx_adopt_ibs_options(struct perf_event *event, struct pmu *sender,
			  struct abx_request *request);
void abx_adopt_ibs_attach(void);
void abx_adopt_ibs_detach(void);
#else
static inline void abx_adopt_ibs_forward(struct perf_event *event) { }
static inline int abx_adopt_ibs_options(struct perf_event *event, struct pmu *sender,
					struct abx_request *request) { return -ENOENT; }
static inline void abx_adopt_ibs_attach(void) { }
static inline void abx_adopt_ibs_detach(void) { }
#endif

#endif
