/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints by name, since few of them are exported. Callers serialise. */
#ifndef BRS_HOOK_H
#define BRS_HOOK_H

#include <linux/tracepoint.h>

struct brs_hook {
	const char *name;
	void *callback;
	struct tracepoint *attached;
};

int brs_hook_attach(struct brs_hook *hook);
int brs_hook_attach_in(struct brs_hook *hook, struct module *module);
void brs_hook_detach(struct brs_hook *hook);

#endif
