// SPDX-License-Identifier: GPL-2.0-only
/*
 * A guest's records carry no mark, and the NMI that ends its run is handled
 * before KVM reports the exit. So the hardware is off from entry to exit.
 */

#include <linux/module.h>

#include "branch/branch.h"
#include "branch/guest.h"
#include "kernel/compat.h"
#include "kernel/hook.h"
#include "kernel/log.h"

static void on_entry(void *data, ABX_KVM_ENTRY_ARGS(struct kvm_vcpu *vcpu))
{
	abx_branch_pause(ABX_PAUSE_GUEST);
}

static void on_exit(void *data, struct kvm_vcpu *vcpu, u32 isa)
{
	unsigned long flags;

	local_irq_save(flags);
	abx_branch_resume(ABX_PAUSE_GUEST);
	local_irq_restore(flags);
}

/* The tracepoint core serialises the notifier, and the lock in linger.c does the rest. */
static struct abx_hook entry_hook = { "kvm_entry", on_entry };
static struct abx_hook exit_hook = { "kvm_exit", on_exit };
static bool following_modules;

static void detach_hooks(void)
{
	abx_hook_detach(&entry_hook);
	abx_hook_detach(&exit_hook);
}

/* Also called for the modules that are there when it is registered, or unregistered. */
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
	err = abx_hook_attach_in(&exit_hook, module) ?: abx_hook_attach_in(&entry_hook, module);
	if (err)
		abx_explain("KVM's entries and exits cannot be followed (error %d); do not record branches while guests run",
			    err);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

/* Detach after a failure too. */
int abx_guest_attach(void)
{
	int err;

	/* KVM is either in the kernel image or in a module that may come and go. */
	err = abx_hook_attach(&exit_hook) ?: abx_hook_attach(&entry_hook);
	if (err != -ENOENT)
		return err;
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
