// SPDX-License-Identifier: GPL-2.0-only

#include <linux/kdebug.h>
#include <linux/kprobes.h>

#include "kernel/compat.h"
#include "kernel/symbols.h"
#include "kernel/traps.h"

static struct notifier_block *breakpoint_notifier;
static notifier_fn_t breakpoint_notify;
static void (*on_debug_trap)(void);

static int notify_debug_trap(struct notifier_block *block, unsigned long reason, void *data)
{
	if (reason == DIE_DEBUG)
		on_debug_trap();
	return breakpoint_notify(block, reason, data);
}

/*
 * A die notifier of our own would miss most breakpoints, because
 * hw_breakpoint_exceptions_notify() has the highest priority there is and stops
 * the chain. So that notifier is wrapped. Finding it takes CONFIG_KALLSYMS_ALL;
 * without that option @callback is never called.
 */
void abx_debug_trap_attach(void (*callback)(void))
{
	if (!breakpoint_notifier)
		breakpoint_notifier = abx_lookup("hw_breakpoint_exceptions_nb");
	if (!breakpoint_notifier)
		return;
	on_debug_trap = callback;
	breakpoint_notify = breakpoint_notifier->notifier_call;
	/* The wrapper must find both pointers set. */
	smp_store_release(&breakpoint_notifier->notifier_call, notify_debug_trap);
}

/* notify_die() runs under RCU, so a grace period sees the last call out. */
void abx_debug_trap_detach(void)
{
	if (breakpoint_notifier)
		WRITE_ONCE(breakpoint_notifier->notifier_call, breakpoint_notify);
}

static void (*on_crash)(void);

static int notify_panic(struct notifier_block *block, unsigned long action, void *data)
{
	on_crash();
	return NOTIFY_DONE;
}

static int before_crash_kernel(struct kprobe *probe, struct pt_regs *regs)
{
	on_crash();
	return 0;
}

static struct notifier_block panic_notifier = { .notifier_call = notify_panic };
static struct kprobe crash_probe = {
	.symbol_name = "machine_crash_shutdown",
	.pre_handler = before_crash_kernel,
};

static bool crash_probed;

/*
 * @callback runs on the CPU that panics. panic() starts a crash kernel before it
 * calls any notifier, hence the probe. A kernel without kdump lacks that function.
 */
void abx_crash_attach(void (*callback)(void))
{
	on_crash = callback;
	atomic_notifier_chain_register(&panic_notifier_list, &panic_notifier);
	crash_probed = !register_kprobe(&crash_probe);
}

void abx_crash_detach(void)
{
	if (crash_probed)
		unregister_kprobe(&crash_probe);
	atomic_notifier_chain_unregister(&panic_notifier_list, &panic_notifier);
}
