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

static void on_entry(void *data, BRS_KVM_ENTRY_ARGS(struct kvm_vcpu *vcpu))
{
	brs_branch_pause(BRS_PAUSE_GUEST);
}

static void on_exit(void *data, struct kvm_vcpu *vcpu, u32 isa)
{
	unsigned long flags;

	local_irq_save(flags);
	brs_branch_resume(BRS_PAUSE_GUEST);
	local_irq_restore(flags);
}

/* The tracepoint core serialises the notifier, and the session does the rest. */
static struct brs_hook entry_hook = { "kvm_entry", on_entry };
static struct brs_hook exit_hook = { "kvm_exit", on_exit };
static bool following_modules;

static void detach_hooks(void)
{
	brs_hook_detach(&entry_hook);
	brs_hook_detach(&exit_hook);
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
	err = brs_hook_attach_in(&exit_hook, module) ?: brs_hook_attach_in(&entry_hook, module);
	if (err)
		brs_explain("KVM's entries and exits cannot be followed (error %d); do not record branches while guests run",
			    err);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

/* Detach after a failure too. */
int brs_guest_attach(void)
{
	int err;

	/* KVM is either in the kernel image or in a module that may come and go. */
	err = brs_hook_attach(&exit_hook) ?: brs_hook_attach(&entry_hook);
	if (err != -ENOENT)
		return err;
	err = register_tracepoint_module_notifier(&module_notifier);
	following_modules = !err;
	return err;
}

void brs_guest_detach(void)
{
	if (following_modules)
		unregister_tracepoint_module_notifier(&module_notifier);
	following_modules = false;
	detach_hooks();
}
