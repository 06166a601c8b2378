// SPDX-License-Identifier: GPL-2.0-only
/* The man page documents these fields. Add to them, and change none. */
#include <stdio.h>

#include "advice.h"
#include "json.h"
#include "status.h"

static void print_module(const struct module_facts *module)
{
	static const char * const values[] = {
		[ADOPT_NONE] = "N", [ADOPT_REFUSED] = "Y", [ADOPT_ALL] = "all",
	};

	json_begin("module", '{');
	json_bool("installed", module->installed || module->loaded);
	json_bool("loaded", module->loaded);
	json_string("backend", module->brs ? "brs" : module->lbr ? "lbrv2" : "none");
	json_bool("ibs", module->ibs);
	json_string("adopt", module->loaded ? values[module->adopt] : NULL);
	json_end('}');
}

static void print_holders(const struct module_facts *module)
{
	if (module->nr_holders < 0) {
		json_string("holders", NULL);
		return;
	}
	json_begin("holders", '[');
	for (int i = 0; i < module->nr_holders; i++) {
		json_begin(NULL, '{');
		json_string("unit", module->holders[i].unit);
		json_string("driver", module->holders[i].driver);
		json_number("pid", module->holders[i].pid);
		json_string("name", module->holders[i].name);
		json_end('}');
	}
	json_end(']');
}

enum exit_status status_in_json(const struct machine *m)
{
	static const char * const reaches[] = {
		[REACH_NOTHING] = "none", [REACH_OWN_TASKS] = "user", [REACH_KERNEL] = "kernel",
		[REACH_ALL_CPUS] = "all",
	};
	static const char * const drivers[] = {
		[DRIVER_NONE] = "none", [DRIVER_KERNEL] = "kernel", [DRIVER_MODULE] = "module",
	};
	struct advice advice = advise(m);
	char perf[32];

	snprintf(perf, sizeof(perf), "%u.%u", m->perf_major, m->perf_minor);
	json_begin(NULL, '{');
	identify_in_json(m);
	print_module(&m->module);
	json_string("plain_driver", drivers[plain_driver(m)]);
	json_bool("adopt_all_helps", adopt_all_helps(m));
	print_holders(&m->module);
	json_string("permissions", reaches[m->reach]);
	json_string("perf", m->perf_major ? perf : NULL);
	json_string("next", advice.next);
	json_number("exit_status", advice.status);
	json_end('}');
	return advice.status;
}
