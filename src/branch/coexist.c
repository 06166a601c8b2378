// SPDX-License-Identifier: GPL-2.0-only

#include "branch/coexist.h"
#include "event/wait.h"
#include "kernel/counters.h"

/* In settled_select: none of the kernel's events was there. */
#define NOBODY	U32_MAX

/* Must @event wait for the kernel's driver? */
bool abx_coexist_keeps_out(const struct perf_event *event)
{
	struct abx_branch_cpu *cpu = this_cpu_ptr(&abx_branch_cpu);
	const struct abx_sharing *sharing = abx_backend->sharing;

	return cpu->paused & ABX_PAUSE_FOREIGN && !abx_is_cpu_profiler(event) &&
	       !(sharing && sharing->covers(cpu->foreign_select, abx_request_of(event)->needs));
}

int __abx_coexist_admit(struct perf_event *event)
{
	struct abx_branch_cpu *cpu = this_cpu_ptr(&abx_branch_cpu);

	if (abx_coexist_keeps_out(event))
		return abx_wait(event, ABX_KERNEL_DRIVER, cpu->foreign);
	if (cpu->nr_users == ABX_MAX_USERS)
		return abx_wait(event, ABX_TOO_MANY_USERS, cpu->users[0]);
	return 0;
}

/* Call before the kernel's driver adds @foreign, which has a branch stack. */
void abx_coexist_arrive(struct perf_event *foreign)
{
	struct abx_branch_cpu *cpu = this_cpu_ptr(&abx_branch_cpu);

	if (!(cpu->paused & ABX_PAUSE_FOREIGN)) {
		cpu->foreign = foreign;
		cpu->foreign_select = 0;
		cpu->settled_select = NOBODY;
	}
	cpu->foreign_select |= abx_kernel_lbr_select(foreign);
	abx_branch_yield(ABX_PAUSE_FOREIGN);
}

/*
 * An arrival takes effect at once, but a departure only here. perf often removes
 * all events and adds them again in one go, and one of ours that comes earlier
 * in its order must not get the hardware for that moment.
 *
 * The driver wipes its stack at a context switch, but not after an exec, a guest
 * or a change of filter. From any of those until the stack is seen empty, it is
 * mixed. A sample that finds it so has no records, and has it wiped.
 */
void __abx_coexist_settle(void)
{
	struct abx_branch_cpu *cpu = this_cpu_ptr(&abx_branch_cpu);
	struct perf_event *holder = abx_counters_find_branch_user(&cpu->foreign_select);
	u32 select = holder ? cpu->foreign_select : NOBODY;
	unsigned int i;

	cpu->foreign = holder;
	if (!holder || select != cpu->settled_select) {
		cpu->settled_select = select;
		WRITE_ONCE(cpu->mixed, true);
		abx_wait_released();
	}
	if (!holder) {
		abx_branch_resume(ABX_PAUSE_FOREIGN);
		return;
	}
	for (i = 0; i < cpu->nr_users; i++)
		if (abx_coexist_keeps_out(cpu->users[i]))
			abx_wait_evict(cpu->users[i], holder);
	if (cpu->nr_users && cpu->mixed && abx_backend->sharing &&
	    abx_backend->sharing->is_empty())
		WRITE_ONCE(cpu->mixed, false);
}

/* The list of counters has just been rebuilt: see whether the kernel's driver is at work. */
void abx_coexist_scan(void)
{
	struct abx_branch_cpu *cpu = this_cpu_ptr(&abx_branch_cpu);

	cpu->foreign = abx_counters_find_branch_user(&cpu->foreign_select);
	if (cpu->foreign) {
		cpu->settled_select = cpu->foreign_select;
		abx_branch_pause(ABX_PAUSE_FOREIGN);
	} else {
		abx_branch_resume(ABX_PAUSE_FOREIGN);
	}
}
