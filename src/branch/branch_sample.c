// SPDX-License-Identifier: GPL-2.0-only

#include "branch/branch_sample.h"
#include "branch/buffers.h"
#include "branch/coexist.h"
#include "branch/rewind.h"
#include "branch/snapshot.h"
#include "branch/text.h"
#include "event/sample.h"
#include "event/tally.h"
#include "event/wait.h"
#include "kernel/frames.h"
#include "kernel/log.h"

/* So many samples in a row without a record are no accident. */
#define WITHHELD_LIMIT	100

static_assert(sizeof(struct abx_record) == sizeof(struct perf_branch_entry));
static_assert(offsetof(struct abx_stack, records) == offsetof(struct perf_branch_stack, entries));

/* A late NMI often hits the kernel, of which a user-only event must show nothing. */
static struct pt_regs *user_regs(struct pt_regs *regs, const struct abx_stack *stack)
{
	struct pt_regs *frame = abx_user_frame(regs);
	const struct abx_record *record = stack->records;

	for (; !frame && record < stack->records + stack->nr; record++) {
		if (!abx_in_kernel(record->to))
			frame = abx_blank_frame(record->to);
		else if (!abx_in_kernel(record->from))
			frame = abx_blank_frame(record->from);
	}
	return frame;
}

static __always_inline pid_t *stack_note(struct abx_request *request)
{
	return &request->had_stack[(unsigned int)current->tgid % ABX_NOTED_PROCESSES];
}

static __always_inline void note_stack(struct abx_request *request)
{
	abx_wait_over(request);
	if (likely(READ_ONCE(*stack_note(request)) == current->tgid + 1))
		return;
	WRITE_ONCE(*stack_note(request), current->tgid + 1);
	WRITE_ONCE(request->has_had_stack, true);
}

/* If the hardware gives no data at all, the back end has said so already. */
static void explain_withholding(struct abx_request *request)
{
	unsigned int withheld = READ_ONCE(request->withheld) + 1;

	if (withheld > WITHHELD_LIMIT || __this_cpu_read(abx_branch_cpu.no_data))
		return;
	WRITE_ONCE(request->withheld, withheld);
	if (withheld == WITHHELD_LIMIT)
		abx_explain("an event gets no samples, since its first %d had no branch record; add -g to keep such samples, or record kernel branches too",
			    WITHHELD_LIMIT);
}

/*
 * A sample with no record still says where the time went. But llvm-profgen guesses
 * a file's format from a process's first sample, and finds no profile at all if
 * that one is empty. So a plain recording gets them only after a stack.
 */
static bool has_use_for_empty(struct perf_event *event, struct abx_request *request)
{
	/* The event is about to be taken off the CPU, to wait for the hardware. */
	if (abx_coexist_keeps_out(event))
		return false;
	if (request->keeps_empty || abx_has_bpf(event))
		return true;
	if (!READ_ONCE(request->has_had_stack)) {
		explain_withholding(request);
		return false;
	}
	return current->flags & PF_KTHREAD || READ_ONCE(*stack_note(request)) == current->tgid + 1;
}

/* Return: the registers to deliver the sample with, or NULL to drop it. */
static __always_inline struct pt_regs *fill(struct perf_event *event, struct perf_sample_data *data,
					    struct abx_stack *stack, struct pt_regs *regs)
{
	struct abx_request *request = abx_request_of(event);
	bool in_user_mode = user_mode(regs);

	if (event->attr.exclude_kernel && !in_user_mode)
		regs = user_regs(regs, stack);
	if (!regs || abx_sample_on_wrong_side(event, regs))
		return NULL;

	if (request->classifies)
		abx_text_classify(stack, request->classifies_kernel, in_user_mode);
	if (request->rewinds)
		regs = abx_rewind(event, data, stack, regs);
	abx_filter_apply(&request->filter, stack);

	if (likely(stack->nr))
		note_stack(request);
	else if (has_use_for_empty(event, request))
		abx_tally(AMD_BRS_EXT_EMPTY_SAMPLES, 1);
	else
		return NULL;
	abx_sample_set_branches(data, event, (struct perf_branch_stack *)stack);
	return regs;
}

/* This runs in NMI. Without @has_records, what the hardware holds is not this event's. */
void abx_branch_sample(struct perf_event *event, struct pt_regs *regs, bool has_records)
{
	struct abx_stack *stack = &abx_local_buffers()->sample;
	struct perf_sample_data data;
	unsigned int nr = 0;

	if (has_records && !event->attr.exclude_host)
		nr = abx_branch_read(stack, abx_request_of(event), regs);
	stack->nr = nr;

	perf_sample_data_init(&data, 0, event->hw.last_period);
	regs = fill(event, &data, stack, regs);
	if (unlikely(!regs)) {
		abx_tally(AMD_BRS_EXT_DROPPED_RECORDS, nr);
		abx_sample_discard(event);
		return;
	}
	abx_tally(AMD_BRS_EXT_RECORDS, stack->nr);
	abx_tally(AMD_BRS_EXT_DROPPED_RECORDS, nr - stack->nr);
	abx_sample_deliver(event, &data, regs);

	/* The kernel's snapshot leaves LBR off unless its own driver is using it. */
	if (unlikely(abx_has_bpf(event)) && abx_kernel_serves_snapshots())
		abx_branch_revive(false);
}
