// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "cli.h"

static const char help[] =
	"Usage: amd-brs-ext status | selftest | --help | --version\n"
	"\n"
	"  status     say what this machine allows, what the amd_brs_ext module adds\n"
	"             here, and the next command to type\n"
	"  selftest   check the loaded module against this CPU; takes a few seconds\n"
	"\n"
	"Exit status:\n"
	"  0  ready to record, or no check failed\n"
	"  1  a step is needed first, and the last line names it\n"
	"  2  bad usage\n"
	"  3  the module adds nothing on this machine (status)\n"
	"  4  a check failed (selftest)\n";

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

static enum exit_status misused(const char *problem, const char *word)
{
	fprintf(stderr, "amd-brs-ext: %s '%s'; try 'amd-brs-ext --help'\n", problem, word);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	enum exit_status (*command)(const struct machine *m);
	struct machine machine;

	if (argc < 2) {
		fputs(help, stderr);
		return EXIT_USAGE;
	}
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h")) {
			fputs(help, stdout);
			return EXIT_OK;
		}
		if (!strcmp(argv[i], "--version")) {
			puts("amd-brs-ext " VERSION);
			return EXIT_OK;
		}
	}

	if (!strcmp(argv[1], "status"))
		command = status;
	else if (!strcmp(argv[1], "selftest"))
		command = selftest;
	else
		return misused("unknown command", argv[1]);
	if (argc > 2)
		return misused("unexpected argument", argv[2]);

	machine_examine(&machine);
	return command(&machine);
}
