// SPDX-License-Identifier: GPL-2.0-only

#include <linux/irq_work.h>
#include <linux/static_call.h>

#include "branch/branch.h"
#include "kernel/compat.h"

#define NO_GENERATION	0

/* This many samples without data are no accident. */
#define NO_DATA_LIMIT	32

const struct brs_backend *brs_backend __ro_after_init;

/*
 * Task, IRQ and idle code change this, with interrupts off. The NMI only peeks
 * at paused and task, where an old value costs a record and no more. It learns
 * whether the hardware is ours from the back end, and leaves repairs to restart.
 */
struct branch_cpu {
	u32 users[BRS_MAX_USERS];	/* what each event on the CPU wants */
	unsigned int nr_users;
	u32 wants;			/* all of that together */
	struct perf_event *counter;	/* for a back end that follows one */
	unsigned int paused;		/* enum brs_pause */
	bool running;
	bool used;			/* since the registers were last released */
	struct task_struct *task;	/* whose branches the stack takes; never followed */
	u64 generation;			/* changes before a stopped stack does */
	unsigned int no_data;		/* samples this session; the NMI counts them */
	struct irq_work restart;
};

static DEFINE_PER_CPU(struct branch_cpu, branch_cpu);

/* What runs at every switch or sample is called directly. */
DEFINE_STATIC_CALL_NULL(brs_backend_read, *brs_backend->read);
DEFINE_STATIC_CALL_NULL(brs_backend_start, *brs_backend->start);
DEFINE_STATIC_CALL_NULL(brs_backend_stop, *brs_backend->stop);
DEFINE_STATIC_CALL_NULL(brs_backend_reset, *brs_backend->reset);

static __always_inline void stop(struct branch_cpu *cpu)
{
	if (!cpu->running)
		return;
	cpu->running = false;
	static_call(brs_backend_stop)();
	if (cpu->wants & BRS_WANT_HISTORY)
		brs_backend->save(cpu->task, cpu->generation);
}

static void start(struct branch_cpu *cpu)
{
	bool intact = false;

	/* The task may have run unrecorded since, or under another filter. */
	if (cpu->wants & BRS_WANT_HISTORY)
		intact = brs_backend->restore(cpu->task, cpu->wants & BRS_WANT_UNBROKEN ?
							 NO_GENERATION : cpu->generation);
	cpu->generation++;
	cpu->running = true;
	cpu->used = true;
	static_call(brs_backend_start)(cpu->wants, cpu->counter ? cpu->counter->hw.idx : -1,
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
	if (cpu->used && brs_backend->release)
		brs_backend->release();
	cpu->used = false;
}

/* What was recorded under one filter has gaps under a wider one, so start again. */
static __always_inline void set_wants(struct branch_cpu *cpu, u32 wants)
{
	if ((wants ^ cpu->wants) & ~BRS_WANT_ALL_TASKS)
		stop(cpu);
	cpu->wants = wants;
	start_if_allowed(cpu);
}

bool brs_branch_has_room(void)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);

	return cpu->nr_users < BRS_MAX_USERS && !(cpu->paused & BRS_PAUSE_FOREIGN);
}

void brs_branch_add(u32 wants, struct perf_event *counter)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);

	lockdep_assert_irqs_disabled();
	cpu->users[cpu->nr_users++] = wants;
	cpu->counter = counter;
	cpu->paused &= ~(BRS_PAUSE_LEAVING | BRS_PAUSE_GUEST);
	set_wants(cpu, cpu->wants | wants);
}

void brs_branch_del(u32 wants)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);
	unsigned int i = 0;

	lockdep_assert_irqs_disabled();
	cpu->nr_users--;
	while (i < cpu->nr_users && cpu->users[i] != wants)
		i++;
	cpu->users[i] = cpu->users[cpu->nr_users];

	for (wants = 0, i = 0; i < cpu->nr_users; i++)
		wants |= cpu->users[i];
	set_wants(cpu, wants);
}

/* Return: whether the hardware was running. */
bool brs_branch_pause(enum brs_pause reason)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);
	bool was_running = cpu->running;

	cpu->paused |= reason;
	stop(cpu);
	/* A guest with its own LBR leaves its stack and its filter behind. */
	if (reason == BRS_PAUSE_GUEST)
		cpu->generation++;
	return was_running;
}

void brs_branch_resume(enum brs_pause reason)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);

	cpu->paused &= ~reason;
	start_if_allowed(cpu);
}

/* Pause and leave nothing in the registers. Return: whether any event loses by it. */
bool brs_branch_give_up(enum brs_pause reason)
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

	for (n = 0; n < BRS_TASK_CONTEXTS; n++) {
		struct perf_event_context *old = brs_task_context(prev, n);
		struct perf_event_context *new = brs_task_context(next, n);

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
	cpu->paused &= ~(BRS_PAUSE_LEAVING | BRS_PAUSE_GUEST);
	if (stays)
		start_if_allowed(cpu);
	else
		cpu->paused |= BRS_PAUSE_LEAVING;
}

/* Called before perf acts on the switch, and before current changes. */
void brs_branch_switch(struct task_struct *prev, struct task_struct *next)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);
	bool stays;

	if (!cpu->nr_users) {
		cpu->task = next;
		return;
	}
	stays = cpu->wants & BRS_WANT_ALL_TASKS || may_keep_events(prev, next);
	if (stays && cpu->running && !(cpu->wants & BRS_WANT_HISTORY)) {
		cpu->task = next;
		static_call(brs_backend_reset)();
	} else {
		switch_slowly(cpu, next, stays);
	}
}

/* The hooks have just been attached, or the CPU has come up: forget what they said. */
void brs_branch_begin(void)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);

	cpu->paused &= BRS_PAUSE_POWER;
	cpu->task = current;
	cpu->no_data = 0;
}

/* With interrupts enabled, no snapshot is under way and no guest is being entered. */
static void restart(struct irq_work *work)
{
	struct branch_cpu *cpu = container_of(work, struct branch_cpu, restart);

	if (cpu->running)
		release(cpu);
	brs_branch_resume(BRS_PAUSE_GUEST);
}

unsigned int brs_branch_read(struct brs_stack *stack, bool with_history)
{
	struct branch_cpu *cpu = this_cpu_ptr(&branch_cpu);
	int nr = static_call(brs_backend_read)(stack, with_history && cpu->task == current);

	if (likely(nr > 0))
		return nr;
	if (nr == -ENODATA && ++cpu->no_data == NO_DATA_LIMIT)
		brs_backend->explain_no_data();
	/* A vCPU that is preempted just after its exit may report it on another CPU. */
	if (nr < 0 || cpu->paused & BRS_PAUSE_GUEST)
		irq_work_queue(&cpu->restart);
	return 0;
}

void brs_branch_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(branch_cpu, cpu).restart = BRS_HARD_IRQ_WORK(restart);
	if (!brs_backend)
		return;
	static_call_update(brs_backend_read, brs_backend->read);
	static_call_update(brs_backend_start, brs_backend->start);
	static_call_update(brs_backend_stop, brs_backend->stop);
	static_call_update(brs_backend_reset, brs_backend->reset);
}

void brs_branch_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(branch_cpu, cpu).restart);
}
