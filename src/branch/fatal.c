// SPDX-License-Identifier: GPL-2.0-only

#include <linux/signal.h>

#include "branch/buffers.h"
#include "branch/fatal.h"
#include "branch/history.h"
#include "branch/hooks.h"
#include "branch/lbr_stack.h"
#include "branch/needs.h"
#include "branch/recorder.h"
#include "branch/text.h"
#include "event/sample.h"
#include "event/tally.h"
#include "kernel/log.h"

static int fatal_check(struct perf_event *event, struct abx_request *request)
{
	int err;

	if (!abx_records_always())
		return abx_refuse(-EOPNOTSUPP, "fatal_signals needs LBRv2, which came with Zen4; BRS cannot look back from a crash");
	if (event->attr.config)
		return abx_refuse(-EINVAL, "fatal_signals takes no event code; leave config at 0");
	err = abx_needs_check(event, request);
	if (err)
		return err;
	if (!request->filter.user || event->attr.exclude_user)
		return abx_refuse(-EINVAL, "fatal_signals reports user branches only; use -j any,u");

	/* The way to the signal would push every user branch off the stack. */
	request->filter.kernel = false;
	request->needs = (request->needs & ~ABX_NEED_KERNEL) | ABX_NEED_FAULTS;
	return 0;
}

/* Return: the number of records, which is 0 unless the stack is ours and the task's. */
static unsigned int read_live(struct abx_record *records, const struct task_struct *task)
{
	struct abx_branch_cpu *cpu = this_cpu_ptr(&abx_branch_cpu);
	bool complete;

	return cpu->running && cpu->task == task ? abx_lbr_read_stack(records, &complete) : 0;
}

/* A task that stops twice on the way has no record the second time, and keeps the first. */
void abx_fatal_save(struct task_struct *task)
{
	struct abx_stack *stack = &abx_local_buffers()->fatal;
	unsigned int nr = read_live(stack->records, task);
	struct abx_history *saved = nr ? abx_history_claim(task, ABX_BEFORE_FAULT) : NULL;

	if (!saved)
		return;
	saved->nr = nr;
	saved->ip = task_pt_regs(task)->ip;
	saved->sp = task_pt_regs(task)->sp;
	memcpy(saved->records, stack->records, nr * sizeof(*stack->records));
}

/* Saved records count only if the task has not been back in user mode since. */
static unsigned int read_saved(struct abx_record *records, const struct pt_regs *regs)
{
	struct abx_history *saved = abx_history_find(current, ABX_BEFORE_FAULT);

	if (!saved || saved->ip != regs->ip || saved->sp != regs->sp)
		return 0;
	memcpy(records, saved->records, saved->nr * sizeof(*records));
	return saved->nr;
}

/* The address is the task's own business, but a user-only sample shows none in the kernel. */
static u64 fault_address(struct perf_event *event, int signal, const struct kernel_siginfo *info)
{
	u64 address;

	if (!abx_siginfo_has_address(signal, info))
		return 0;
	address = (u64)(unsigned long)info->si_addr;
	return event->attr.exclude_kernel && abx_in_kernel(address) ? 0 : address;
}

static void sample(struct perf_event *event, u64 address)
{
	struct abx_stack *stack = &abx_local_buffers()->fatal;
	struct pt_regs *regs = task_pt_regs(current);
	struct perf_sample_data data;

	stack->nr = read_live(stack->records, current) ?: read_saved(stack->records, regs);
	abx_text_classify(stack, false, false);
	abx_filter_apply(&abx_request_of(event)->filter, stack);
	abx_tally(AMD_BRS_EXT_RECORDS, stack->nr);
	abx_tally(AMD_BRS_EXT_EMPTY_SAMPLES, !stack->nr);

	/* From Linux 6.1 on, perf_sample_data_init() leaves the field alone for an address of 0. */
	perf_sample_data_init(&data, address, 1);
	data.addr = address;
	abx_sample_filled(&data, PERF_SAMPLE_ADDR, 0);
	if (has_branch_stack(event))
		abx_sample_set_branches(&data, event, (struct perf_branch_stack *)stack);
	abx_sample_deliver(event, &data, regs);
}

/* @signal dumps core by default, and is being delivered to current. Interrupts are off. */
void abx_fatal_deliver(int signal, const struct kernel_siginfo *info)
{
	struct abx_branch_cpu *cpu = this_cpu_ptr(&abx_branch_cpu);
	unsigned int i;

	for (i = 0; i < cpu->nr_users; i++) {
		struct perf_event *event = cpu->users[i];

		if (abx_request_of(event)->kind != &abx_fatal_kind || event->hw.state)
			continue;
		local64_inc(&event->count);
		if (is_sampling_event(event))
			sample(event, fault_address(event, signal, info));
	}
}

/* There is no counter to stop, so the state is all that a throttle changes. */
static void fatal_start(struct perf_event *event)
{
	WRITE_ONCE(event->hw.state, 0);
}

static void fatal_stop(struct perf_event *event, int flags)
{
	WRITE_ONCE(event->hw.state, PERF_HES_STOPPED);
}

const struct abx_kind abx_fatal_kind = {
	.check	= fatal_check,
	.open	= abx_hooks_get,
	.close	= abx_hooks_put,
	.add	= abx_recorder_add,
	.del	= abx_branch_del,
	.start	= fatal_start,
	.stop	= fatal_stop,
};
