// SPDX-License-Identifier: GPL-2.0-only

#include <linux/module.h>

#include "kernel/hook.h"

struct search {
	struct abx_hook *hook;
	int err;
};

static void attach_if_named(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;
	struct abx_hook *hook = search->hook;

	if (hook->attached || strcmp(tracepoint->name, hook->name))
		return;
	search->err = tracepoint_probe_register(tracepoint, hook->callback, NULL);
	if (!search->err)
		hook->attached = tracepoint;
}

/* Return: -ENOENT if the kernel image has no such tracepoint. */
int abx_hook_attach(struct abx_hook *hook)
{
	struct search search = { hook, -ENOENT };

	for_each_kernel_tracepoint(attach_if_named, &search);
	return search.err;
}

/* The same for a module's tracepoint. Detach before @module goes. */
int abx_hook_attach_in(struct abx_hook *hook, struct module *module)
{
	struct search search = { hook, -ENOENT };
	unsigned int i;

	for (i = 0; i < module->num_tracepoints; i++)
		attach_if_named(tracepoint_ptr_deref(&module->tracepoints_ptrs[i]), &search);
	return search.err;
}

/* The callback may still be running afterwards; unloading waits for it. */
void abx_hook_detach(struct abx_hook *hook)
{
	if (hook->attached)
		tracepoint_probe_unregister(hook->attached, hook->callback, NULL);
	hook->attached = NULL;
}
