// SPDX-License-Identifier: GPL-2.0-only

#include "branch/branch.h"
#include "branch/buffers.h"
#include "event/wait.h"
#include "kernel/cpu_pmu.h"
#include "kernel/perf_core.h"

/* No saved history has this generation; see branch.h. */
#define NO_GENERATION	0

/* After this many samples without data, the hardware is taken to be at fault. */
#define NO_DATA_LIMIT	32

const struct abx_backend *abx_backend __ro_after_init;
struct abx_buffers __percpu *abx_buffers __ro_after_init;

DEFINE_PER_CPU(struct abx_branch_cpu, abx_branch_cpu);

/* The operations that run at every switch or sample avoid the cost of an indirect call. */
DEFINE_STATIC_CALL_NULL(abx_backend_read, *abx_backend->read);
DEFINE_STATIC_CALL_NULL(abx_backend_start, *abx_backend->start);
DEFINE_STATIC_CALL_NULL(abx_backend_stop, *abx_backend->stop);
DEFINE_STATIC_CALL_NULL(abx_backend_reset, *abx_backend->reset);

static __always_inline void stop(struct abx_branch_cpu *cpu)
{
	if (!cpu->running)
		return;
	cpu->running = false;
	static_call(abx_backend_stop)();
	if (cpu->needs & ABX_NEED_HISTORY)
		abx_backend->save(cpu->task, cpu->generation);
}

static void start(struct abx_branch_cpu *cpu)
{
	bool intact = false;

	/* The task may have run unrecorded since the stop, or under another filter. */
	if (cpu->needs & ABX_NEED_HISTORY)
		intact = abx_backend->restore(cpu->task, cpu->needs & ABX_NEED_UNBROKEN ?
							 NO_GENERATION : cpu->generation);
	cpu->generation++;
	cpu->running = true;
	cpu->used = true;
	static_call(abx_backend_start)(cpu->needs, intact);
}

static __always_inline void start_if_allowed(struct abx_branch_cpu *cpu)
{
	if (cpu->nr_users && !cpu->running && !cpu->paused)
		start(cpu);
}

static void release(struct abx_branch_cpu *cpu)
{
	stop(cpu);
	cpu->generation++;
	if (cpu->used && abx_backend->release)
		abx_backend->release();
	cpu->used = false;
}

/* What was recorded under one filter has gaps under a wider one, so start again. */
static __always_inline void set_needs(struct abx_branch_cpu *cpu, u32 needs)
{
	if ((needs ^ cpu->needs) & ~(ABX_NEED_ALL_TASKS | ABX_NEED_FAULTS))
		stop(cpu);
	cpu->needs = needs;
	start_if_allowed(cpu);
}

/* abx_coexist_admit() must have let @event in. */
void abx_branch_add(struct perf_event *event)
{
	struct abx_branch_cpu *cpu = this_cpu_ptr(&abx_branch_cpu);

	lockdep_assert_irqs_disabled();
	if (WARN_ON_ONCE(cpu->nr_users == ABX_MAX_USERS))
		return;
	cpu->users[cpu->nr_users++] = event;
	cpu->paused &= ~(ABX_PAUSE_LEAVING | ABX_PAUSE_GUEST);
	set_needs(cpu, cpu->needs | abx_request_of(event)->needs);
}

void abx_branch_del(struct perf_event *event)
{
	struct abx_branch_cpu *cpu = this_cpu_ptr(&abx_branch_cpu);
	unsigned int i;
	u32 needs = 0;

	lockdep_assert_irqs_disabled();
	if (WARN_ON_ONCE(!cpu->nr_users))
		return;
	if (unlikely(cpu->nr_users == ABX_MAX_USERS))
		abx_wait_released();
	cpu->nr_users--;
	for (i = 0; i < cpu->nr_users; i++) {
		if (cpu->users[i] == event)
			cpu->users[i] = cpu->users[cpu->nr_users];
		needs |= abx_request_of(cpu->users[i])->needs;
	}
	set_needs(cpu, needs);
}

/* Return: whether the hardware was running. */
bool abx_branch_pause(enum abx_pause reason)
{
	struct abx_branch_cpu *cpu = this_cpu_ptr(&abx_branch_cpu);
	bool was_running = cpu->running;

	cpu->paused |= reason;
	stop(cpu);
	/* The kernel's driver records on through a guest or an exec. */
	WRITE_ONCE(cpu->mixed, true);
	/* A guest with its own LBR leaves its stack and its filter behind. */
	if (reason == ABX_PAUSE_GUEST)
		cpu->generation++;
	return was_running;
}

void abx_branch_resume(enum abx_pause reason)
{
	struct abx_branch_cpu *cpu = this_cpu_ptr(&abx_branch_cpu);

	cpu->paused &= ~reason;
	start_if_allowed(cpu);
}

/* Pause, and leave nothing of ours in the registers. */
void abx_branch_yield(enum abx_pause reason)
{
	struct abx_branch_cpu *cpu = this_cpu_ptr(&abx_branch_cpu);

	cpu->paused |= reason;
	release(cpu);
}

/* Yield when the kernel is dying. Saving history would take a lock, so that is left out. */
void abx_branch_crash(void)
{
	raw_cpu_ptr(&abx_branch_cpu)->needs &= ~ABX_NEED_HISTORY;
	abx_branch_yield(ABX_PAUSE_POWER);
}

static noinline void switch_slowly(struct abx_branch_cpu *cpu, struct task_struct *next, bool stays)
{
	stop(cpu);
	WRITE_ONCE(cpu->mixed, true);
	cpu->task = next;
	cpu->paused &= ~(ABX_PAUSE_LEAVING | ABX_PAUSE_GUEST);
	if (stays)
		start_if_allowed(cpu);
	else
		cpu->paused |= ABX_PAUSE_LEAVING;
}

/* This runs before perf acts on the switch, and before current changes. */
void abx_branch_switch(struct task_struct *prev, struct task_struct *next)
{
	struct abx_branch_cpu *cpu = this_cpu_ptr(&abx_branch_cpu);
	bool stays;

	if (!cpu->nr_users) {
		cpu->task = next;
		return;
	}
	stays = cpu->needs & ABX_NEED_ALL_TASKS || abx_perf_may_keep_events(prev, next);
	if (stays && cpu->running && !(cpu->needs & ABX_NEED_HISTORY))
		abx_branch_hand_over(next);
	else
		switch_slowly(cpu, next, stays);
}

/* The hooks have just been attached or the CPU has come up, so their old state is stale. */
void abx_branch_begin(void)
{
	struct abx_branch_cpu *cpu = this_cpu_ptr(&abx_branch_cpu);

	cpu->paused &= ABX_PAUSE_POWER | ABX_PAUSE_FOREIGN | ABX_PAUSE_COUNTER;
	cpu->task = current;
	cpu->no_data = 0;
	cpu->mixed = true;
}

/*
 * Restart the hardware after an NMI has found it amiss. An irq_work runs only where
 * interrupts were enabled, so no snapshot is under way and no guest is being entered.
 */
static void repair(struct irq_work *work)
{
	struct abx_branch_cpu *cpu = container_of(work, struct abx_branch_cpu, repair);

	if (cpu->running)
		release(cpu);
	abx_branch_resume(ABX_PAUSE_GUEST);

	/* Enabling the PMU has the kernel's driver program its filter and record again. */
	if (cpu->paused & ABX_PAUSE_FOREIGN && cpu->mixed && abx_backend->sharing) {
		abx_cpu_pmu_disable();
		abx_backend->sharing->wipe();
		abx_cpu_pmu_enable();
	}
}

/* Read the stack that the kernel's own driver keeps. Return: as the back end's read. */
static noinline int read_foreign(struct abx_branch_cpu *cpu, struct abx_stack *stack, u32 needs)
{
	const struct abx_sharing *sharing = abx_backend->sharing;
	int nr = -ESTALE;

	if (cpu->paused != ABX_PAUSE_FOREIGN || !sharing ||
	    !sharing->covers(cpu->foreign_select, needs))
		return 0;
	if (!cpu->mixed)
		nr = sharing->read(stack, needs);
	if (nr < 0)
		WRITE_ONCE(cpu->mixed, true);
	return nr;
}

/* Return: the number of records put into @stack, which are neither typed nor filtered. */
unsigned int abx_branch_read(struct abx_stack *stack, const struct abx_request *request,
			     struct pt_regs *regs)
{
	struct abx_branch_cpu *cpu = this_cpu_ptr(&abx_branch_cpu);
	/* History joins records across time that went unrecorded. */
	bool with_history = !(request->needs & ABX_NEED_UNBROKEN) && cpu->task == current;
	int nr = static_call(abx_backend_read)(stack, with_history, regs);

	if (likely(nr > 0))
		return nr;
	if (cpu->paused & ABX_PAUSE_FOREIGN)
		nr = read_foreign(cpu, stack, request->needs);
	if (nr == -ENODATA && ++cpu->no_data == NO_DATA_LIMIT)
		abx_backend->explain_no_data();
	/* A vCPU that is preempted just after its exit may report that on another CPU. */
	if (nr < 0 || cpu->paused & ABX_PAUSE_GUEST)
		irq_work_queue(&cpu->repair);
	return max(nr, 0);
}

/* Somebody else may have turned LBR off. @gap: kernel code has run unrecorded since. */
void abx_branch_revive(bool gap)
{
	abx_backend->revive(gap);
	if (gap)
		raw_cpu_write(abx_branch_cpu.mixed, true);
}

int abx_branch_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(abx_branch_cpu, cpu).repair = ABX_HARD_IRQ_WORK(repair);
	if (!abx_backend)
		return 0;
	abx_buffers = alloc_percpu(struct abx_buffers);
	if (!abx_buffers)
		return -ENOMEM;
	static_call_update(abx_backend_read, abx_backend->read);
	static_call_update(abx_backend_start, abx_backend->start);
	static_call_update(abx_backend_stop, abx_backend->stop);
	static_call_update(abx_backend_reset, abx_backend->reset);
	return 0;
}

void abx_branch_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(abx_branch_cpu, cpu).repair);
	free_percpu(abx_buffers);
}
