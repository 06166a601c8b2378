// SPDX-License-Identifier: GPL-2.0-only

#include <linux/irq_work.h>
#include <linux/static_call.h>

#include "branch/branch.h"
#include "kernel/compat.h"

#define NO_GENERATION	0

/* This many samples without data are no accident. */
#define NO_DATA_LIMIT	32

const struct abx_backend *abx_backend __ro_after_init;

/*
 * Task, IRQ and idle code change this, with interrupts off. The NMI only peeks
 * at paused and task, where an old value costs a record and no more. It learns
 * whether the hardware is ours from the back end, and leaves repairs to restart.
 */
struct branch_cpu {
	u32 users[ABX_MAX_USERS];	/* what each event on the CPU wants */
	unsigned int nr_users;
	u32 needs;			/* all of that together */
	struct perf_event *counter;	/* for a back end that follows one */
	unsigned int paused;		/* enum abx_pause */
	bool running;
	bool used;			/* since the registers were last released */
	struct task_struct *task;	/* whose branches the stack takes; never followed */
	u64 generation;			/* changes before a stopped stack does */
	unsigned int no_data;		/* samples this session; the NMI counts them */
	struct irq_work restart;
};

static DEFINE_PER_CPU(struct branch_cpu, branch_cpu);

/* What runs at every switch or sample is called directly. */
DEFINE_STATIC_CALL_NULL(abx_backend_read, *abx_backend->read);
DEFINE_STATIC_CALL_NULL(abx_backend_start, *abx_backend->start);
DEFINE_STATIC_CALL_NULL(abx_backend_stop, *abx_backend->stop);
DEFINE_STATIC_CALL_NULL(abx_backend_reset, *abx_backend->reset);

static __always_inline void stop(struct branch_cpu *cpu)
{
	if (!cpu->running)
		return;
	cpu->running = false;
	static_call(abx_backend_stop)();
	if (cpu->needs & ABX_NEED_HISTORY)
		abx_backend->save(cpu->task, cpu->generation);
}

static void start(struct branch_cpu *cpu)
{
	bool intact = false;

	/* The task may have run unrecorded since, or under another filter. */
	if (cpu->needs & ABX_NEED_HISTORY)
		intact = abx_backend->restore(cpu->task, cpu->needs & ABX_NEED_UNBROKEN ?
							 NO_GENERATION : cpu->generation);
	cpu->generation++;
	cpu->running = true;
	cpu->used = true;
	static_call(abx_backend_start)(cpu->needs, cpu->counter ? cpu->counter->hw.idx : -1,
				       intact);
}

static __always_inline void start_if_allowed(struct branch_cpu *cpu)
{
	if (cpu->nr_users && !cpu->running && !cpu->paused)
		start(cpu);
}

static void release(struct branch_cpu *cpu)
{
	stop(cpu);
	cpu->generation++;
	if (cpu->used && abx_backend->release)
		abx_backend->release();
	cpu->used = false;
}

/* What was recorded under one filter has gaps under a wider one, so start again. */
static __always_inline void set_needs(struct branch_cpu *cpu, u32 needs)
{
	if ((needs ^ cpu->needs) & ~ABX_NEED_ALL_TASKS)
		stop(cpu);
	cpu->needs = needs;
	start_if_allowed(cpu);
}

bool abx_branch_has_room(void)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);

	return cpu->nr_users < ABX_MAX_USERS && !(cpu->paused & ABX_PAUSE_FOREIGN);
}

void abx_branch_add(u32 needs, struct perf_event *counter)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);

	lockdep_assert_irqs_disabled();
	cpu->users[cpu->nr_users++] = needs;
	cpu->counter = counter;
	cpu->paused &= ~(ABX_PAUSE_LEAVING | ABX_PAUSE_GUEST);
	set_needs(cpu, cpu->needs | needs);
}

void abx_branch_del(u32 needs)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);
	unsigned int i = 0;

	lockdep_assert_irqs_disabled();
	cpu->nr_users--;
	while (i < cpu->nr_users && cpu->users[i] != needs)
		i++;
	cpu->users[i] = cpu->users[cpu->nr_users];

	for (needs = 0, i = 0; i < cpu->nr_users; i++)
		needs |= cpu->users[i];
	set_needs(cpu, needs);
}

/* Return: whether the hardware was running. */
bool abx_branch_pause(enum abx_pause reason)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);
	bool was_running = cpu->running;

	cpu->paused |= reason;
	stop(cpu);
	/* A guest with its own LBR leaves its stack and its filter behind. */
	if (reason == ABX_PAUSE_GUEST)
		cpu->generation++;
	return was_running;
}

void abx_branch_resume(enum abx_pause reason)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);

	cpu->paused &= ~reason;
	start_if_allowed(cpu);
}

/* Pause and leave nothing in the registers. Return: whether any event loses by it. */
bool abx_branch_yield(enum abx_pause reason)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);

	cpu->paused |= reason;
	release(cpu);
	return cpu->nr_users;
}

/* perf leaves events in place only between contexts that were cloned from one. */
static bool may_keep_events(struct task_struct *prev, struct task_struct *next)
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

static noinline void switch_slowly(struct branch_cpu *cpu, struct task_struct *next, bool stays)
{
	stop(cpu);
	cpu->task = next;
	cpu->paused &= ~(ABX_PAUSE_LEAVING | ABX_PAUSE_GUEST);
	if (stays)
		start_if_allowed(cpu);
	else
		cpu->paused |= ABX_PAUSE_LEAVING;
}

/* Called before perf acts on the switch, and before current changes. */
void abx_branch_switch(struct task_struct *prev, struct task_struct *next)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);
	bool stays;

	if (!cpu->nr_users) {
		cpu->task = next;
		return;
	}
	stays = cpu->needs & ABX_NEED_ALL_TASKS || may_keep_events(prev, next);
	if (stays && cpu->running && !(cpu->needs & ABX_NEED_HISTORY)) {
		cpu->task = next;
		static_call(abx_backend_reset)();
	} else {
		switch_slowly(cpu, next, stays);
	}
}

/* The hooks have just been attached, or the CPU has come up: forget what they said. */
void abx_branch_begin(void)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);

	cpu->paused &= ABX_PAUSE_POWER;
	cpu->task = current;
	cpu->no_data = 0;
}

/* With interrupts enabled, no snapshot is under way and no guest is being entered. */
static void restart(struct irq_work *work)
{
	struct branch_cpu *cpu = container_of(work, struct branch_cpu, restart);

	if (cpu->running)
		release(cpu);
	abx_branch_resume(ABX_PAUSE_GUEST);
}

unsigned int abx_branch_read(struct abx_stack *stack, bool with_history)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);
	int nr = static_call(abx_backend_read)(stack, with_history && cpu->task == current);

	if (likely(nr > 0))
		return nr;
	if (nr == -ENODATA && ++cpu->no_data == NO_DATA_LIMIT)
		abx_backend->explain_no_data();
	/* A vCPU that is preempted just after its exit may report it on another CPU. */
	if (nr < 0 || cpu->paused & ABX_PAUSE_GUEST)
		irq_work_queue(&cpu->restart);
	return 0;
}

void abx_branch_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(branch_cpu, cpu).restart = ABX_HARD_IRQ_WORK(restart);
	if (!abx_backend)
		return;
	static_call_update(abx_backend_read, abx_backend->read);
	static_call_update(abx_backend_start, abx_backend->start);
	static_call_update(abx_backend_stop, abx_backend->stop);
	static_call_update(abx_backend_reset, abx_backend->reset);
}

void abx_branch_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(branch_cpu, cpu).restart);
}
