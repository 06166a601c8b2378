/* SPDX-License-Identifier: GPL-2.0-only */
/* Every kernel symbol that the module needs and the kernel does not export. */
#ifndef ABX_SYMBOLS_H
#define ABX_SYMBOLS_H

#include <linux/perf_event.h>
#include <linux/static_call.h>

#include "kernel/compat.h"

/* A static call is a direct one, so IBT and kCFI have nothing to object to. */
DECLARE_STATIC_CALL(abx_perf_event_overflow, perf_event_overflow);
DECLARE_STATIC_CALL(abx_perf_event_account_interrupt, perf_event_account_interrupt);
DECLARE_STATIC_CALL(abx_perf_callchain, perf_callchain);
DECLARE_STATIC_CALL(abx_perf_misc_flags, perf_misc_flags);
DECLARE_STATIC_CALL(abx_perf_pmu_disable, perf_pmu_disable);
DECLARE_STATIC_CALL(abx_perf_pmu_enable, perf_pmu_enable);
DECLARE_STATIC_CALL(abx_perf_pmu_resched, perf_pmu_resched);

#define abx_unexported(name)	static_call(abx_##name)

/* Return: the PERF_RECORD_MISC_ mode that perf would give to a sample with these registers. */
static inline unsigned int abx_cpu_mode(struct perf_event *event, struct pt_regs *regs)
{
#ifdef HAVE_MISC_FLAGS_EVENT
	return abx_unexported(perf_misc_flags)(event, regs) & PERF_RECORD_MISC_CPUMODE_MASK;
#else
	return abx_unexported(perf_misc_flags)(regs) & PERF_RECORD_MISC_CPUMODE_MASK;
#endif
}

/* The static call behind bpf_get_branch_snapshot(). */
struct abx_bpf_slot {
	struct static_call_key *key;
	void *trampoline;
	void *empty;
};

int abx_symbols_init(void);
void *abx_lookup(const char *name);
bool abx_is_output_handler(perf_overflow_handler_t handler);
bool abx_symbols_find_bpf_slot(struct abx_bpf_slot *slot);

#endif
