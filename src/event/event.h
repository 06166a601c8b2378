/* SPDX-License-Identifier: GPL-2.0-only */
/* An event of our PMU, and the kinds that it can be of. */
#ifndef ABX_EVENT_H
#define ABX_EVENT_H

#include <linux/perf_event.h>
#include <amd_brs_ext/config.h>

#include "decode/filter.h"

/* The hardware that interrupts for an event. */
enum abx_unit {
	ABX_UNIT_NONE,
	ABX_UNIT_CORE,
	ABX_UNIT_IBS_OP,
	ABX_UNIT_IBS_FETCH,
	ABX_NR_UNITS
};

/* All that is decided at open. Never changes, and inherited events share it. */
struct abx_request {
	const struct abx_kind *kind;
	enum abx_unit unit;
	u64 min_period;
	u64 hw_config;		/* for the carrier */
	int hw_flags;

	u32 needs;		/* of the branch hardware; 0 if it is not used */
	struct abx_filter filter;
	bool classifies;	/* the code behind each record must be read */

	bool needs_ibs_data;
	bool needs_nmi_regs;
	bool sees_physical;
	u16 min_load_latency;
};

/* start, stop and read may run in NMI. All but check, add and del are optional. */
struct abx_kind {
	u64 options;		/* the bits of config1 that apply */

	/* Fill the request or refuse it, and take nothing. */
	int (*check)(struct perf_event *event, struct abx_request *request);
	int (*open)(const struct abx_request *request);
	void (*close)(const struct abx_request *request);

	int (*add)(struct perf_event *event);
	void (*del)(struct perf_event *event);
	void (*start)(struct perf_event *event);
	void (*stop)(struct perf_event *event, int flags);
	void (*read)(struct perf_event *event);
};

static inline const struct abx_request *abx_request_of(const struct perf_event *event)
{
	return event->pmu_private;
}

#endif
