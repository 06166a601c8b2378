// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>

#include "json.h"
#include "report.h"

void line(const char *label, const char *format, ...)
{
	va_list args;

	printf("%-13s", label);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
	/* What selftest printed before a machine locks up is the bug report. */
	fflush(stdout);
}

void identify(const struct machine *m)
{
	const struct cpu_facts *cpu = &m->cpu;

	line("CPU:", "%s (family %Xh, model %02Xh, stepping %u%s%s)", cpu->brand, cpu->family,
	     cpu->model, cpu->stepping, *cpu->microcode ? ", microcode " : "", cpu->microcode);
	line("Kernel:", "%s, %s", m->kernel.name.release,
	     cpu->virtual ? "in a virtual machine" : "on bare metal");
}

void identify_in_json(const struct machine *m)
{
	const struct cpu_facts *cpu = &m->cpu;

	json_string("version", VERSION);
	json_begin("cpu", '{');
	json_string("brand", cpu->brand);
	json_number("family", cpu->family);
	json_number("model", cpu->model);
	json_number("stepping", cpu->stepping);
	json_string("microcode", *cpu->microcode ? cpu->microcode : NULL);
	json_bool("virtual", cpu->virtual);
	json_string("branch_hardware", cpu->brs ? "brs" : cpu->lbr ? "lbrv2" : "none");
	json_bool("lbr_freeze", cpu->freeze);
	json_bool("ibs", cpu->ibs);
	json_end('}');

	json_begin("kernel", '{');
	json_string("release", m->kernel.name.release);
	json_bool("branch_driver", m->kernel.branches);
	json_bool("ibs_driver", m->kernel.ibs);
	json_bool("headers", m->kernel.headers);
	json_bool("needs_signature", m->kernel.needs_signature);
	json_number("perf_event_paranoid", m->kernel.paranoid);
	json_end('}');
}
