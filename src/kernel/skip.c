// SPDX-License-Identifier: GPL-2.0-only

#include "kernel/cpu_pmu.h"
#include "kernel/perf_core.h"
#include "kernel/skip.h"

/* Task and IRQ code use this, with interrupts off and the cpu PMU disabled. */
struct skips {
	struct perf_event *failed;	/* Its group's transaction is about to be cancelled. */
	struct list_head *hidden;	/* A stack, linked through our events' active_entry.next. */
};

static DEFINE_PER_CPU(struct skips, skips);

/*
 * @event is one of ours, and its add is about to fail.
 * Return: false if its group is not the cpu PMU's, and so will be treated as usual.
 */
bool abx_skip_group(struct perf_event *event)
{
	if (abx_perf_group_pmu(event) != abx_cpu_pmu)
		return false;
	__this_cpu_write(skips.failed, event);
	return true;
}

/* Call before the cpu PMU's cancel_txn. */
void abx_skip_cancel_txn(void)
{
	struct skips *mine = this_cpu_ptr(&skips);
	struct perf_event *event = mine->failed;

	mine->failed = NULL;
	if (!event || event->group_leader->state != PERF_EVENT_STATE_INACTIVE)
		return;
	WRITE_ONCE(event->group_leader->state, PERF_EVENT_STATE_OFF);
	event->active_entry.next = mine->hidden;
	mine->hidden = &event->active_entry;
}

/* Call before the cpu PMU's pmu_enable. */
void abx_skip_end(void)
{
	struct list_head *entry;

	while (unlikely(entry = __this_cpu_read(skips.hidden))) {
		struct perf_event *event = list_entry(entry, struct perf_event, active_entry);

		__this_cpu_write(skips.hidden, entry->next);
		INIT_LIST_HEAD(entry);
		WRITE_ONCE(event->group_leader->state, PERF_EVENT_STATE_INACTIVE);
	}
}
