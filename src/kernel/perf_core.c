// SPDX-License-Identifier: GPL-2.0-only

#include <linux/kmemleak.h>
#include <linux/slab.h>

#include "kernel/perf_core.h"
#include "kernel/symbols.h"

static void visit_context(struct perf_event_context *ctx, abx_event_visitor visit, void *data)
{
	struct perf_event *event;

	list_for_each_entry_rcu(event, &ctx->event_list, event_entry, true)
		if (event->state == PERF_EVENT_STATE_ACTIVE)
			visit(event, data);
}

/**
 * abx_perf_visit_active() - visit the events that are on the local CPU
 * @local: a kernel counter of this CPU. Before Linux 6.2 only the events that
 *	   share its kind of context are visited.
 * @visit: called for each event
 * @data: passed to @visit
 *
 * find_get_context() puts a CPU's events into the context that is embedded in
 * struct perf_cpu_context, which also points to the running task's.
 *
 * Context: interrupts off.
 */
void abx_perf_visit_active(struct perf_event *local, abx_event_visitor visit, void *data)
{
	struct perf_cpu_context *cpuctx = container_of(local->ctx, struct perf_cpu_context, ctx);

	visit_context(&cpuctx->ctx, visit, data);
	if (cpuctx->task_ctx)
		visit_context(cpuctx->task_ctx, visit, data);
}

/*
 * Visit the members of the group that @newcomer is about to join.
 * perf_try_init_event() holds the group's mutex only for a hardware PMU, but
 * perf_group_attach() and perf_group_detach() hold the spinlock as well.
 */
void abx_perf_visit_group(struct perf_event *newcomer, abx_event_visitor visit, void *data)
{
	struct perf_event *sibling, *leader = newcomer->group_leader;
	struct perf_event_context *ctx;

	if (leader == newcomer)
		return;
	rcu_read_lock();
	for (;;) {
		ctx = READ_ONCE(leader->ctx);
		raw_spin_lock_irq(&ctx->lock);
		if (ctx == leader->ctx)
			break;
		raw_spin_unlock_irq(&ctx->lock);
	}
	visit(leader, data);
	for_each_sibling_event(sibling, leader)
		visit(sibling, data);
	raw_spin_unlock_irq(&ctx->lock);
	rcu_read_unlock();
}

/*
 * During event_init an event has no owner yet. But perf_event_alloc() has given it one
 * of perf's own two overflow handlers, unless a caller in the kernel brought its own.
 */
bool abx_perf_is_from_user(const struct perf_event *event)
{
	return abx_is_output_handler(event->overflow_handler);
}

/*
 * As in perf_remove_from_owner(), an owner that is seen under RCU has not been
 * freed. perf_event_create_kernel_counter() puts -1 in that field.
 */
void abx_perf_find_owner(struct perf_event *event, struct abx_owner *owner)
{
	struct task_struct *task;

	*owner = (struct abx_owner) { .name = "unknown" };
	if (!event)
		return;
	rcu_read_lock();
	task = READ_ONCE((event->parent ?: event)->owner);
	if (IS_ERR(task)) {
		strscpy(owner->name, "kernel", sizeof(owner->name));
	} else if (task) {
		memcpy(owner->name, task->comm, sizeof(owner->name) - 1);
		owner->pid = task_tgid_nr(task);
	}
	rcu_read_unlock();
}

/*
 * Take the events off the local CPU and put them on again, with interrupts off.
 * Before Linux 6.2, perf_pmu_resched() serves the one kind of context that its
 * PMU lives in. Since then ctx_resched() takes NULL to mean every PMU.
 */
void abx_perf_reschedule(struct pmu *hardware, struct pmu *software)
{
	if (ABX_TASK_CONTEXTS == 1) {
		abx_unexported(perf_pmu_resched)(NULL);
		return;
	}
	abx_unexported(perf_pmu_resched)(hardware);
	abx_unexported(perf_pmu_resched)(software);
}

/*
 * perf_try_init_event() holds the group's mutex around a hardware PMU's
 * event_init, and that mutex nests inside the CPU hotplug lock, which attaching
 * a tracepoint takes. The mutex only keeps the list of siblings still, and perf
 * holds a reference to the context, so event_init may drop it for a while.
 *
 * Return: the context to lock again, or NULL if perf holds none.
 */
struct perf_event_context *abx_perf_unlock_group(struct perf_event *newcomer)
{
	struct perf_event_context *ctx = newcomer->group_leader->ctx;

	if (newcomer->group_leader == newcomer || newcomer->pmu->task_ctx_nr == perf_sw_context)
		return NULL;
	lockdep_assert_held(&ctx->mutex);
	mutex_unlock(&ctx->mutex);
	return ctx;
}

void abx_perf_relock_group(struct perf_event_context *ctx)
{
	if (ctx)
		mutex_lock_nested(&ctx->mutex, SINGLE_DEPTH_NESTING);
}

/**
 * abx_perf_outlive_module() - keep a task's context from pointing into the module
 * @event: of a loadable software PMU, during event_init
 *
 * Before Linux 6.2, alloc_perf_context() stores the PMU of a task's first event.
 * The context outlives that event, is copied at fork(), and goes through the PMU
 * at every switch. So a task's events name a copy of our PMU that is never
 * freed. All that a context uses of the copy belongs to the kernel: the empty
 * callbacks that perf_pmu_register() filled in, the CPU context that all
 * software PMUs share, and the first software PMU's disable count.
 *
 * Return: 0, or -ENOMEM.
 */
int abx_perf_outlive_module(struct perf_event *event)
{
	static struct pmu *lasting;
	struct pmu *copy;

	if (ABX_TASK_CONTEXTS == 1 || !event->hw.target)
		return 0;
	if (!READ_ONCE(lasting)) {
		copy = kmemdup(event->pmu, sizeof(*copy), GFP_KERNEL);
		if (!copy)
			return -ENOMEM;
		abx_borrow_disable_count(copy);
		kmemleak_not_leak(copy);
		if (cmpxchg(&lasting, NULL, copy))
			kfree(copy);
	}
	event->pmu = READ_ONCE(lasting);
	return 0;
}

/*
 * perf_pmu_unregister() frees the timers that rotate waiting events without
 * cancelling them. They can be armed long after the last event has gone, since
 * root may set perf_event_mux_interval_ms to anything.
 */
void abx_perf_unregister(struct pmu *pmu)
{
	int cpu;

	for_each_possible_cpu(cpu)
		abx_cancel_rotation(pmu, cpu);
	perf_pmu_unregister(pmu);
}
