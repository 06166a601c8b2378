// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "kernel/compat.h"
#include "kernel/log.h"
#include "pmu/precise.h"

#define GRACE		(HZ / 2)
#define MAX_PENDING	16

/* perf's probes for missing features also succeed, but with other fields. */
struct refusal {
	pid_t process;		/* 0 in a free slot. */
	u64 config;
	u64 fields;
	unsigned long due;
};

static DEFINE_MUTEX(lock);
static struct refusal pending[MAX_PENDING];

#define for_each_slot(slot) for ((slot) = pending; (slot) < pending + MAX_PENDING; (slot)++)

static void explain_overdue(struct work_struct *work);
static DECLARE_DELAYED_WORK(explanation, explain_overdue);

static void explain_overdue(struct work_struct *work)
{
	struct refusal *slot;

	mutex_lock(&lock);
	for_each_slot(slot) {
		if (!slot->process)
			continue;
		if (time_before(jiffies, slot->due)) {
			schedule_delayed_work(&explanation, GRACE / 4);
			continue;
		}
		abx_explain("branch sampling is not precise, which process %d asked for; leave out the p modifiers, or write P",
			    slot->process);
		slot->process = 0;
	}
	mutex_unlock(&lock);
}

/* With every slot taken, the log is about to get that line many times over. */
int abx_precise_refuse(const struct perf_event *event)
{
	struct refusal *slot, *chosen = NULL;

	mutex_lock(&lock);
	for_each_slot(slot)
		if (slot->process == current->tgid || (!slot->process && !chosen))
			chosen = slot;
	if (chosen) {
		*chosen = (struct refusal) {
			.process = current->tgid,
			.config = event->attr.config,
			.fields = event->attr.sample_type & ~ABX_SAMPLE_OWN_CALLCHAIN,
			.due = jiffies + GRACE,
		};
		schedule_delayed_work(&explanation, GRACE);
	}
	mutex_unlock(&lock);
	return -EOPNOTSUPP;
}

/* A request with a branch stack has been accepted, by either driver. */
void abx_precise_stepped_down(const struct perf_event *event)
{
	struct refusal *slot;

	mutex_lock(&lock);
	for_each_slot(slot)
		if (slot->process == current->tgid && slot->config == event->attr.config &&
		    slot->fields == (event->attr.sample_type & ~ABX_SAMPLE_OWN_CALLCHAIN))
			slot->process = 0;
	mutex_unlock(&lock);
}

void abx_precise_exit(void)
{
	cancel_delayed_work_sync(&explanation);
}
