/* SPDX-License-Identifier: GPL-2.0-only */
/* What the module keeps for each of its events, and the kinds of event there are. */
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

/* For how long an event has been kept from its hardware. See wait.h. */
struct abx_starvation {
	unsigned long since;	/* In jiffies, or 0 if it is being served. */
	bool explained;
};

#define ABX_NOTED_PROCESSES	32

/* An event's pmu_private points to this. Inherited events share their parent's. */
struct abx_request {
	/* These are decided at open, and never change afterwards. */
	const struct abx_kind *kind;
	u64 options;		/* As in config1, even if the request named another PMU. */
	bool named;		/* The caller named amd_brs_ext; the event was not adopted. */
	enum abx_unit unit;
	u64 min_period;
	u64 hw_config;		/* The carrier's control register. */
	u64 hw_config2;		/* Its second one, for IBS on Zen6. */
	int hw_flags;
	void (*driver_destroy)(struct perf_event *event);

	u32 needs;		/* ABX_NEED_* and kinds of branch; 0 without branch hardware. */
	struct abx_filter filter;
	bool classifies;	/* The code behind each record must be read. */
	bool classifies_kernel;	/* So must that behind the records with an end in the kernel. */
	bool takes_turns;	/* It gets records only while it has counter 0. */
	bool rewinds;		/* Its samples are moved back to the overflow. */
	bool may_profile;	/* With a BPF program it would be a CPU profiler. */
	bool keeps_empty;	/* It has a use for every sample that has no record. */

	bool needs_ibs_data;
	bool needs_nmi_regs;
	bool sees_physical;
	u16 min_latency;

	/*
	 * Any CPU may write the rest, from any context and with no lock. A lost
	 * update delays a log line or drops a sample that has no record.
	 */
	struct abx_starvation starvation;
	bool has_had_stack;
	unsigned int withheld;			/* Samples that were dropped before that. */
	pid_t had_stack[ABX_NOTED_PROCESSES];	/* Processes, plus 1, hashed by their number. */
};

/*
 * The callbacks from add to read are perf's, and run with interrupts off. start,
 * stop and read may also run in NMI. All but check, add and del are optional.
 */
struct abx_kind {
	u64 options;		/* The bits of config1 that apply. */

	/* Fill in the request or refuse it, and take no resource. */
	int (*check)(struct perf_event *event, struct abx_request *request);
	int (*open)(const struct abx_request *request);
	void (*close)(const struct abx_request *request);

	int (*add)(struct perf_event *event);
	void (*del)(struct perf_event *event);
	void (*start)(struct perf_event *event);
	void (*stop)(struct perf_event *event, int flags);
	void (*read)(struct perf_event *event);
};

/* Return: NULL for an event of the cpu PMU that the module does not serve. */
static inline struct abx_request *abx_request_of(const struct perf_event *event)
{
	return event->pmu_private;
}

static inline unsigned int abx_source_of(const struct abx_request *request)
{
	return request->options & AMD_BRS_EXT_SOURCE_MASK;
}

#endif
