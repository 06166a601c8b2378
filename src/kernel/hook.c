// SPDX-License-Identifier: GPL-2.0-only

#include <linux/module.h>

#include "kernel/compat.h"
#include "kernel/hook.h"

struct search {
	const char *name;
	struct tracepoint *found;
};

static void note_if_named(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if (!search->found && !strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

/* Search @module, or with NULL the kernel image. Return: NULL if there is no such name. */
struct tracepoint *abx_tracepoint_find(const char *name, struct module *module)
{
	struct search search = { name };
	unsigned int i;

	if (!module)
		for_each_kernel_tracepoint(note_if_named, &search);
	for (i = 0; module && i < module->num_tracepoints; i++)
		note_if_named(abx_module_tracepoint(module, i), &search);
	return search.found;
}

/* If @tracepoint belongs to a module, the caller must detach before that module goes. */
int abx_hook_attach_to(struct abx_hook *hook, struct tracepoint *tracepoint)
{
	int err = tracepoint_probe_register(tracepoint, hook->callback, NULL);

	if (!err)
		hook->attached = tracepoint;
	return err;
}

/* Return: -ENOENT if the kernel image has no such tracepoint. */
int abx_hook_attach(struct abx_hook *hook)
{
	struct tracepoint *tracepoint = abx_tracepoint_find(hook->name, NULL);

	return tracepoint ? abx_hook_attach_to(hook, tracepoint) : -ENOENT;
}

/* The callback may still be running when this returns. abx_hooks_exit() waits for it. */
void abx_hook_detach(struct abx_hook *hook)
{
	if (hook->attached)
		tracepoint_probe_unregister(hook->attached, hook->callback, NULL);
	hook->attached = NULL;
}
