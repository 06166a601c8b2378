/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the module relies on inside perf's core. Each comment names the function
 * in kernel/events/core.c that it rests on.
 */
#ifndef ABX_PERF_CORE_H
#define ABX_PERF_CORE_H

#include "kernel/compat.h"

/* Return: the PMU whose transaction group_sched_in() opens for the event's group. */
static inline struct pmu *abx_perf_group_pmu(const struct perf_event *event)
{
	return abx_context_pmu(event->group_leader);
}

/*
 * perf_event_context_sched_out() leaves a task's events on the CPU for the next
 * task only if the two contexts were cloned from one.
 */
static inline bool abx_perf_may_keep_events(struct task_struct *prev, struct task_struct *next)
{
	unsigned int n;

	for (n = 0; n < ABX_TASK_CONTEXTS; n++) {
		struct perf_event_context *old = abx_task_context(prev, n);
		struct perf_event_context *new = abx_task_context(next, n);

		if (old && new &&
		    (READ_ONCE(old->parent_ctx) ?: old) == (READ_ONCE(new->parent_ctx) ?: new))
			return true;
	}
	return false;
}

/* The process that opened an event. Its pid is 0 for one of the kernel's own. */
struct abx_owner {
	char name[TASK_COMM_LEN];
	pid_t pid;
};

typedef void (*abx_event_visitor)(struct perf_event *event, void *data);

void abx_perf_visit_active(struct perf_event *local, abx_event_visitor visit, void *data);
void abx_perf_visit_group(struct perf_event *newcomer, abx_event_visitor visit, void *data);
bool abx_perf_is_from_user(const struct perf_event *event);
void abx_perf_find_owner(struct perf_event *event, struct abx_owner *owner);
void abx_perf_reschedule(struct pmu *hardware, struct pmu *software);

struct perf_event_context *abx_perf_unlock_group(struct perf_event *newcomer);
void abx_perf_relock_group(struct perf_event_context *ctx);

int abx_perf_outlive_module(struct perf_event *event);
void abx_perf_unregister(struct pmu *pmu);

#endif
