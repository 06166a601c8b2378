// SPDX-License-Identifier: GPL-2.0-only

#include <linux/irq_work.h>

#include "event/wait.h"
#include "kernel/cpu_pmu.h"
#include "kernel/log.h"
#include "kernel/perf_core.h"
#include "kernel/skip.h"

#define PATIENCE	HZ

/* perf record opens an event on every CPU, and one line serves for all of them. */
#define REPEAT_TIME	(10 * HZ)

struct complaint {
	enum abx_obstacle obstacle;
	struct abx_owner waiter, holder;
};

/* Task and IRQ code use this, with interrupts off. The NMI never does. */
struct wait_cpu {
	bool has_waiters;	/* And perf will not try them again by itself. */
	bool rescheduling;	/* What is released now will be taken again at once. */
	struct irq_work reschedule;
	struct timer_list overdue;

	struct complaint complaint;
	struct irq_work complain;

	/* For one of the kernel's own IBS events that waits for one of ours. */
	u64 foreign_id;
	unsigned long foreign_seen;
	struct abx_starvation foreign;

	/* For those that have just left their unit; see abx_wait_keep_unit(). */
	u8 kept_units;
	struct abx_owner kept_for[ABX_NR_UNITS];
	struct irq_work give_up_units;
};

static DEFINE_PER_CPU(struct wait_cpu, wait_cpu);
static struct pmu *software_pmu __ro_after_init;

static void reschedule(struct irq_work *work)
{
	struct wait_cpu *cpu = container_of(work, struct wait_cpu, reschedule);

	cpu->has_waiters = false;
	cpu->rescheduling = true;
	abx_perf_reschedule(abx_cpu_pmu, software_pmu);
	cpu->rescheduling = false;
}

/* Another try shows whether the event is still waiting. */
static void check_overdue(struct timer_list *timer)
{
	unsigned long flags;

	local_irq_save(flags);
	if (__this_cpu_read(wait_cpu.has_waiters))
		irq_work_queue(&this_cpu_ptr(&wait_cpu)->reschedule);
	local_irq_restore(flags);
}

static bool is_repeat(const struct complaint *complaint)
{
	static DEFINE_RAW_SPINLOCK(lock);
	static struct complaint last;
	static unsigned long when;
	bool repeat;

	raw_spin_lock(&lock);
	repeat = when && time_before(jiffies, when + REPEAT_TIME) &&
		 last.obstacle == complaint->obstacle && last.waiter.pid == complaint->waiter.pid &&
		 last.holder.pid == complaint->holder.pid;
	last = *complaint;
	when = jiffies ?: 1;
	raw_spin_unlock(&lock);
	return repeat;
}

static void complain(struct irq_work *work)
{
	struct complaint *complaint = &container_of(work, struct wait_cpu, complain)->complaint;
	struct abx_owner *waiter = &complaint->waiter, *holder = &complaint->holder;

	if (is_repeat(complaint))
		return;
	abx_make_printable(waiter->name);
	abx_make_printable(holder->name);
	switch (complaint->obstacle) {
	case ABX_KERNEL_DRIVER:
		abx_explain("%s[%d] gets no samples, since %s[%d] holds the branch hardware through the kernel's own driver; stop that program, or set adopt=all and restart it",
			    waiter->name, waiter->pid, holder->name, holder->pid);
		break;
	case ABX_TOO_MANY_USERS:
		abx_explain("%s[%d] gets no samples, since %s[%d] and others fill all places at the branch hardware; stop one of them",
			    waiter->name, waiter->pid, holder->name, holder->pid);
		break;
	case ABX_IBS_UNIT_BUSY:
		abx_explain("%s[%d] gets no samples, since %s[%d] holds the IBS unit; stop that program",
			    waiter->name, waiter->pid, holder->name, holder->pid);
		break;
	}
}

/* @is_final: the event will not be tried again, so there is no point in patience. */
static void starve(struct abx_starvation *starvation, bool is_final, struct perf_event *event,
		   enum abx_obstacle obstacle, struct perf_event *holder)
{
	struct wait_cpu *cpu = this_cpu_ptr(&wait_cpu);
	unsigned long since = READ_ONCE(starvation->since);

	if (READ_ONCE(starvation->explained))
		return;
	if (!since) {
		since = jiffies ?: 1;
		WRITE_ONCE(starvation->since, since);
	}
	if (!is_final && time_before(jiffies, since + PATIENCE)) {
		timer_reduce(&cpu->overdue, since + PATIENCE);
		return;
	}
	WRITE_ONCE(starvation->explained, true);
	cpu->complaint.obstacle = obstacle;
	abx_perf_find_owner(event, &cpu->complaint.waiter);
	abx_perf_find_owner(holder, &cpu->complaint.holder);
	if (!holder && obstacle == ABX_IBS_UNIT_BUSY &&
	    abx_wait_unit_is_kept(abx_request_of(event)->unit))
		cpu->complaint.holder = cpu->kept_for[abx_request_of(event)->unit];
	irq_work_queue(&cpu->complain);
}

/**
 * abx_wait() - make an event wait, in its add
 * @event: one of ours
 * @obstacle: what it waits for
 * @holder: the event that is in its way, or NULL if that is not known
 *
 * Return: the error for add to return.
 */
int abx_wait(struct perf_event *event, enum abx_obstacle obstacle, struct perf_event *holder)
{
	bool skipped = abx_skip_group(event);

	if (skipped || !ABX_PERF_ROTATES_SOFTWARE)
		__this_cpu_write(wait_cpu.has_waiters, true);
	/* perf disables a pinned group that fails in any other way. */
	starve(&abx_request_of(event)->starvation, !skipped && event->group_leader->attr.pinned,
	       event, obstacle, holder);
	return -EAGAIN;
}

/* @event is on the CPU and has lost the branch hardware. Have its add called again. */
void abx_wait_evict(struct perf_event *event, struct perf_event *holder)
{
	struct wait_cpu *cpu = this_cpu_ptr(&wait_cpu);

	starve(&abx_request_of(event)->starvation, false, event, ABX_KERNEL_DRIVER, holder);
	if (!cpu->rescheduling)
		irq_work_queue(&cpu->reschedule);
}

/*
 * The kernel's own IBS @event found its unit taken by our @holder. perf tries it
 * again at every rotation, so a pause between two calls means that it has run.
 */
void abx_wait_foreign(struct perf_event *event, struct perf_event *holder)
{
	struct wait_cpu *cpu = this_cpu_ptr(&wait_cpu);

	if (cpu->foreign_id != event->id)
		cpu->foreign = (struct abx_starvation) {};
	else if (time_after(jiffies, cpu->foreign_seen + PATIENCE / 10))
		cpu->foreign.since = 0;
	cpu->foreign_id = event->id;
	cpu->foreign_seen = jiffies;
	starve(&cpu->foreign, event->group_leader->attr.pinned, event, ABX_IBS_UNIT_BUSY, holder);
}

/* Something that an event may be waiting for has come free on the local CPU. */
void abx_wait_released(void)
{
	struct wait_cpu *cpu = this_cpu_ptr(&wait_cpu);

	if (unlikely(cpu->has_waiters) && !cpu->rescheduling)
		irq_work_queue(&cpu->reschedule);
}

/*
 * The kernel's own IBS event @holder, which watches the whole CPU, has left @unit. That may
 * be for good, or because ctx_resched() takes every PMU's events off and on again; an event
 * of ours that is added first would then take the unit from under a running profiler. So
 * the unit is kept until interrupts are enabled, by when the holder is back if it ever is.
 */
void abx_wait_keep_unit(enum abx_unit unit, struct perf_event *holder)
{
	struct wait_cpu *cpu = this_cpu_ptr(&wait_cpu);

	cpu->kept_units |= BIT(unit);
	abx_perf_find_owner(holder, &cpu->kept_for[unit]);
	irq_work_queue(&cpu->give_up_units);
}

void abx_wait_unit_taken(enum abx_unit unit)
{
	this_cpu_ptr(&wait_cpu)->kept_units &= ~BIT(unit);
}

bool abx_wait_unit_is_kept(enum abx_unit unit)
{
	return __this_cpu_read(wait_cpu.kept_units) & BIT(unit);
}

static void give_up_units(struct irq_work *work)
{
	struct wait_cpu *cpu = container_of(work, struct wait_cpu, give_up_units);

	if (!cpu->kept_units)
		return;
	cpu->kept_units = 0;
	abx_wait_released();
}

void abx_wait_init(struct pmu *our_pmu)
{
	int cpu;

	software_pmu = our_pmu;
	for_each_possible_cpu(cpu) {
		struct wait_cpu *each = per_cpu_ptr(&wait_cpu, cpu);

		each->reschedule = ABX_HARD_IRQ_WORK(reschedule);
		each->complain = ABX_HARD_IRQ_WORK(complain);
		each->give_up_units = ABX_HARD_IRQ_WORK(give_up_units);
		timer_setup(&each->overdue, check_overdue, TIMER_PINNED);
	}
}

void abx_wait_exit(void)
{
	int cpu;

	/* The timer of a CPU that went offline runs on another, so all of them go first. */
	for_each_possible_cpu(cpu)
		timer_delete_sync(&per_cpu(wait_cpu, cpu).overdue);
	for_each_possible_cpu(cpu) {
		irq_work_sync(&per_cpu(wait_cpu, cpu).give_up_units);
		irq_work_sync(&per_cpu(wait_cpu, cpu).reschedule);
		irq_work_sync(&per_cpu(wait_cpu, cpu).complain);
	}
}
