/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints by name, since few of them are exported. Callers serialise. */
#ifndef ABX_HOOK_H
#define ABX_HOOK_H

#include <linux/tracepoint.h>

struct abx_hook {
	const char *name;
	void *callback;
	struct tracepoint *attached;
};

struct tracepoint *abx_tracepoint_find(const char *name, struct module *module);
int abx_hook_attach_to(struct abx_hook *hook, struct tracepoint *tracepoint);
int abx_hook_attach(struct abx_hook *hook);
void abx_hook_detach(struct abx_hook *hook);

#endif
