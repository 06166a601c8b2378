// SPDX-License-Identifier: GPL-2.0-only

#include <linux/hashtable.h>
#include <linux/irq_work.h>
#include <linux/slab.h>

#include "branch/backend.h"
#include "branch/history.h"

/*
 * The histories are hashed by task. Readers hold RCU or have interrupts off, and no
 * NMI looks here. Writers take the lock, which nests inside the scheduler's locks.
 */
static DEFINE_HASHTABLE(histories, 12);
static DEFINE_RAW_SPINLOCK(histories_lock);

/* The number of open events that need histories. The last one frees them all. */
static DEFINE_MUTEX(users_lock);
static unsigned int users;

/*
 * Nothing may be allocated in the middle of a switch, so each CPU keeps one
 * history ready. The switch takes it, and the irq_work, which runs before the
 * next switch, replaces it. The NMI touches neither.
 */
struct spare {
	struct abx_history *history;
	struct irq_work refill;
};

static DEFINE_PER_CPU(struct spare, spare);

static struct abx_history *allocate(gfp_t gfp)
{
	struct abx_history *history;

	return kzalloc(struct_size(history, records, abx_backend->depth), gfp);
}

static void refill(struct irq_work *work)
{
	struct spare *mine = container_of(work, struct spare, refill);

	if (!READ_ONCE(mine->history))
		WRITE_ONCE(mine->history, allocate(GFP_ATOMIC | __GFP_NOWARN));
}

struct abx_history *abx_history_find(const struct task_struct *task, enum abx_history_kind kind)
{
	struct abx_history *history;

	hash_for_each_possible_rcu(histories, history, node, (unsigned long)task, true)
		if (history->task == task && history->kind == kind)
			return history;
	return NULL;
}

/* Find or make the task's history. Return: NULL if memory is short; its records are then lost. */
struct abx_history *abx_history_claim(const struct task_struct *task, enum abx_history_kind kind)
{
	struct abx_history *history = abx_history_find(task, kind);
	struct spare *mine = this_cpu_ptr(&spare);

	if (history)
		return history;

	history = xchg(&mine->history, NULL);
	irq_work_queue(&mine->refill);
	if (history) {
		history->task = task;
		history->kind = kind;
		raw_spin_lock(&histories_lock);
		hash_add_rcu(histories, &history->node, (unsigned long)task);
		raw_spin_unlock(&histories_lock);
	}
	return history;
}

static void discard(struct abx_history *history)
{
	unsigned long flags;
	bool ours;

	raw_spin_lock_irqsave(&histories_lock, flags);
	ours = hash_hashed(&history->node);
	hash_del_rcu(&history->node);
	raw_spin_unlock_irqrestore(&histories_lock, flags);
	if (ours)
		kfree_rcu(history, rcu);
}

void abx_history_forget(const struct task_struct *task)
{
	enum abx_history_kind kind;

	rcu_read_lock();
	for (kind = 0; kind < ABX_NR_HISTORY_KINDS; kind++) {
		struct abx_history *history = abx_history_find(task, kind);

		if (history)
			discard(history);
	}
	rcu_read_unlock();
}

static void tear_down(void)
{
	struct abx_history *history;
	unsigned int bucket;
	int cpu;

	rcu_read_lock();
	hash_for_each_rcu(histories, bucket, history, node)
		discard(history);
	rcu_read_unlock();

	for_each_possible_cpu(cpu) {
		irq_work_sync(&per_cpu(spare, cpu).refill);
		kfree(xchg(&per_cpu(spare, cpu).history, NULL));
	}
}

static int set_up(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		init_irq_work(&per_cpu(spare, cpu).refill, refill);
		per_cpu(spare, cpu).history = allocate(GFP_KERNEL);
		if (!per_cpu(spare, cpu).history)
			return -ENOMEM;
	}
	return 0;
}

int abx_history_get(void)
{
	int err = 0;

	mutex_lock(&users_lock);
	if (!users)
		err = set_up();
	if (err)
		tear_down();
	else
		users++;
	mutex_unlock(&users_lock);
	return err;
}

void abx_history_put(void)
{
	mutex_lock(&users_lock);
	if (!--users)
		tear_down();
	mutex_unlock(&users_lock);
}
