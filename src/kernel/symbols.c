// SPDX-License-Identifier: GPL-2.0-only

#include <linux/kallsyms.h>
#include <linux/kprobes.h>

#include "kernel/log.h"
#include "kernel/symbols.h"

DEFINE_STATIC_CALL_NULL(abx_kallsyms_lookup_name, kallsyms_lookup_name);
DEFINE_STATIC_CALL_NULL(abx_perf_event_overflow, perf_event_overflow);
DEFINE_STATIC_CALL_NULL(abx_perf_event_account_interrupt, perf_event_account_interrupt);
DEFINE_STATIC_CALL_NULL(abx_perf_callchain, perf_callchain);
DEFINE_STATIC_CALL_NULL(abx_perf_misc_flags, perf_misc_flags);
DEFINE_STATIC_CALL_NULL(abx_perf_pmu_disable, perf_pmu_disable);
DEFINE_STATIC_CALL_NULL(abx_perf_pmu_enable, perf_pmu_enable);
DEFINE_STATIC_CALL_NULL(abx_perf_pmu_resched, perf_pmu_resched);

static void *output_forward __ro_after_init;
static void *output_backward __ro_after_init;

void *abx_lookup(const char *name)
{
	return (void *)abx_unexported(kallsyms_lookup_name)(name);
}

static int bind(struct static_call_key *key, void *trampoline, const char *name)
{
	void *function = abx_lookup(name);

	if (!function)
		return abx_refuse(-ENOENT, "this kernel has no function %s; use one that the manual lists",
				  name);
	__static_call_update(key, trampoline, function);
	return 0;
}

#define BIND(name) bind(&STATIC_CALL_KEY(abx_##name), STATIC_CALL_TRAMP_ADDR(abx_##name), #name)

int abx_symbols_init(void)
{
	struct kprobe probe = {
		.symbol_name = "kallsyms_lookup_name",
		.flags = KPROBE_FLAG_DISABLED,
	};
	int err = register_kprobe(&probe);

	if (err)
		return abx_refuse(err, "a kprobe cannot find %s (error %d); use a kernel with CONFIG_KALLSYMS",
				  probe.symbol_name, err);
	__static_call_update(&STATIC_CALL_KEY(abx_kallsyms_lookup_name),
			     STATIC_CALL_TRAMP_ADDR(abx_kallsyms_lookup_name), probe.addr);
	unregister_kprobe(&probe);

	output_forward = abx_lookup("perf_event_output_forward");
	output_backward = abx_lookup("perf_event_output_backward");
	return BIND(perf_event_overflow) ?: BIND(perf_event_account_interrupt) ?:
	       BIND(perf_callchain) ?: BIND(perf_misc_flags) ?: BIND(perf_pmu_disable) ?:
	       BIND(perf_pmu_enable) ?: BIND(perf_pmu_resched);
}

bool abx_is_output_handler(perf_overflow_handler_t handler)
{
	return handler == output_forward || handler == output_backward;
}

/* Is there such a slot, still empty, and can it be emptied again at unload? */
bool abx_symbols_find_bpf_slot(struct abx_bpf_slot *slot)
{
	/* A verifier with this function copies the slot's target into programs. */
	if (abx_lookup("bpf_jit_supports_percpu_insn"))
		return false;

	slot->key = abx_lookup("__SCK__perf_snapshot_branch_stack");
	slot->trampoline = abx_lookup("__SCT__perf_snapshot_branch_stack");
	slot->empty = abx_lookup("__static_call_return0");
	return slot->key && slot->trampoline && slot->key->func == slot->empty;
}
