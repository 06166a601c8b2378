/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The hooks that keep branch records true. They are attached while an event that
 * uses the branch hardware is open, and linger for a second afterwards. Outside
 * that time the module has nothing on a hot path and nothing in a register.
 */
#ifndef ABX_HOOKS_H
#define ABX_HOOKS_H

#include "event/event.h"

int abx_hooks_get(const struct abx_request *request);
void abx_hooks_put(const struct abx_request *request);
void abx_hooks_begin_on_cpu(void *unused);
void abx_hooks_end_on_cpu(void *unused);
void abx_hooks_exit(void);

#endif
