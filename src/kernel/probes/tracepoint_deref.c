// SPDX-License-Identifier: GPL-2.0-only
/* Must a module's list of tracepoints be read through an accessor (4.19)? */
#include <linux/module.h>
#include <linux/tracepoint.h>

struct tracepoint *probe(struct module *module)
{
	return tracepoint_ptr_deref(module->tracepoints_ptrs);
}
