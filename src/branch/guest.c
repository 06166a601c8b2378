// SPDX-License-Identifier: GPL-2.0-only

#include <linux/module.h>

#include "branch/branch.h"
#include "branch/guest.h"
#include "kernel/cfi.h"
#include "kernel/hook.h"
#include "kernel/log.h"
#include "kernel/symbols.h"

struct kvm_vcpu;

static void on_entry(void *data, struct kvm_vcpu *vcpu)
{
	abx_branch_pause(ABX_PAUSE_GUEST);
}

static void on_entry_with_flag(void *data, struct kvm_vcpu *vcpu, bool force_immediate_exit)
{
	on_entry(data, vcpu);
}

static void on_exit(void *data, struct kvm_vcpu *vcpu, u32 isa)
{
	unsigned long flags;

	local_irq_save(flags);
	abx_branch_resume(ABX_PAUSE_GUEST);
	local_irq_restore(flags);
}

/* The tracepoint core serialises the notifier, and the lock in linger.c does the rest. */
static struct abx_hook entry_hook = { "kvm_entry" };
static struct abx_hook exit_hook = { "kvm_exit" };
static bool following_modules;

/*
 * KVM declares its tracepoints in a private header, and their arguments differ between
 * kernels. Our callbacks read none of them, so any type will do unless the kernel checks
 * it. In that case KVM's own callback @model, which serves perf, shows the right one.
 */
static bool choose_callback(struct abx_hook *hook, void *callback, const char *model)
{
	void *function = ABX_CHECKS_CALL_TYPES ? abx_lookup(model) : NULL;

	if (ABX_CHECKS_CALL_TYPES && !(function && abx_have_same_type(callback, function)))
		return false;
	hook->callback = callback;
	return true;
}

/* Return: -ENOENT if KVM is not in @module, or with NULL in the kernel image. */
static int attach_hooks(struct module *module)
{
	struct tracepoint *entry = abx_tracepoint_find(entry_hook.name, module);
	struct tracepoint *exit = abx_tracepoint_find(exit_hook.name, module);

	if (!entry || !exit)
		return -ENOENT;
	if (!choose_callback(&exit_hook, on_exit, "perf_trace_kvm_exit") ||
	    !(choose_callback(&entry_hook, on_entry, "perf_trace_kvm_entry") ||
	      choose_callback(&entry_hook, on_entry_with_flag, "perf_trace_kvm_entry")))
		return -EPROTO;
	return abx_hook_attach_to(&exit_hook, exit) ?: abx_hook_attach_to(&entry_hook, entry);
}

static void detach_hooks(void)
{
	abx_hook_detach(&entry_hook);
	abx_hook_detach(&exit_hook);
}

static int explain(int err)
{
	return abx_refuse(err, "KVM's entries and exits cannot be followed (error %d); do not record branches while guests run",
			  err);
}

/* This is also called for each loaded module when the notifier is registered or removed. */
static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = ((struct tp_module *)data)->mod;
	int err;

	if (strcmp(module->name, "kvm"))
		return NOTIFY_DONE;
	if (state == MODULE_STATE_GOING) {
		detach_hooks();
		return NOTIFY_OK;
	}
	err = attach_hooks(module);
	if (err)
		explain(err);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

/* The caller must detach after a failure too. */
int abx_guest_attach(void)
{
	/* KVM is either in the kernel image or in a module that may come and go. */
	int err = attach_hooks(NULL);

	if (err != -ENOENT)
		return err ? explain(err) : 0;
	err = register_tracepoint_module_notifier(&module_notifier);
	following_modules = !err;
	return err;
}

void abx_guest_detach(void)
{
	if (following_modules)
		unregister_tracepoint_module_notifier(&module_notifier);
	following_modules = false;
	detach_hooks();
}
