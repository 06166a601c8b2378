// SPDX-License-Identifier: GPL-2.0-only

#include <linux/export.h>
#include <amd_brs_ext/snapshot.h>

#include "branch/backend.h"
#include "branch/buffers.h"
#include "branch/lbr_registers.h"
#include "branch/lbr_select.h"
#include "branch/lbr_stack.h"
#include "branch/snapshot.h"
#include "branch/text.h"
#include "decode/filter.h"
#include "kernel/symbols.h"

/* The public header cannot include ours, so it repeats these two values. */
static_assert(AMD_BRS_EXT_MSR_CONTROL == MSR_BRANCH_CONTROL);
static_assert(AMD_BRS_EXT_LBR_ENABLE == CONTROL_LBR_ENABLE);

/* The key starts as true, so that the compiler puts no jump before a caller's snapshot. */
struct static_key_true amd_brs_ext_has_lbr = STATIC_KEY_TRUE_INIT;
EXPORT_SYMBOL_GPL(amd_brs_ext_has_lbr);

static struct abx_bpf_slot bpf_slot;
static bool serves_bpf __ro_after_init;
static bool kernel_serves_bpf __ro_after_init;

unsigned int amd_brs_ext_read_stopped(struct perf_branch_entry *entries, unsigned int max)
{
	struct abx_filter filter = abx_lbr_current_filter();
	struct abx_stack *stack = &abx_local_buffers()->snapshot;
	bool complete;

	stack->nr = abx_lbr_read_stack(stack->records, &complete);
	abx_text_classify(stack, filter.kernel, false);
	abx_filter_apply(&filter, stack);
	max = min_t(u64, max, stack->nr);
	memcpy(entries, stack->records, max * sizeof(*entries));
	return max;
}
EXPORT_SYMBOL_GPL(amd_brs_ext_read_stopped);

static notrace int bpf_snapshot(struct perf_branch_entry *entries, unsigned int max)
{
	return amd_brs_ext_snapshot(entries, max);
}

/* Does bpf_get_branch_snapshot() lead to the kernel's LBR driver, and serve only its events? */
bool abx_kernel_serves_snapshots(void)
{
	return kernel_serves_bpf;
}

void abx_snapshot_init(bool kernel_has_driver)
{
	if (!abx_records_always()) {
		static_branch_disable(&amd_brs_ext_has_lbr);
		return;
	}
	serves_bpf = abx_symbols_find_bpf_slot(&bpf_slot);
	kernel_serves_bpf = kernel_has_driver && !serves_bpf;
	if (serves_bpf)
		__static_call_update(bpf_slot.key, bpf_slot.trampoline, bpf_snapshot);
}

void abx_snapshot_exit(void)
{
	if (!serves_bpf)
		return;
	__static_call_update(bpf_slot.key, bpf_slot.trampoline, bpf_slot.empty);

	/* A BPF program runs under RCU, or under tasks-trace RCU if it may sleep. */
	synchronize_rcu();
	synchronize_rcu_tasks_trace();
}
