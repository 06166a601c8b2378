// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <string.h>

#include "cost.h"
#include "selftest.h"
#include "status.h"

static const char help[] =
	"Usage: amd-brs-ext status [--json] | selftest [--json] [--all-cpus] | cost\n"
	"       amd-brs-ext --help | --version\n"
	"\n"
	"  status     say what this machine allows, what the amd_brs_ext module adds\n"
	"             here, who holds the hardware, and the next command to type\n"
	"  selftest   check the loaded module on one CPU of each socket, or on all\n"
	"  cost       time a sample, a switch and each kind of register access\n"
	"\n"
	"Exit status:\n"
	"  0  ready to record, no check failed, or all was timed\n"
	"  1  a step is needed first, and the last line names it\n"
	"  2  bad usage\n"
	"  3  the module adds nothing on this machine (status)\n"
	"  4  a check failed (selftest)\n";

static enum exit_status misused(const char *problem, const char *word)
{
	fprintf(stderr, "amd-brs-ext: %s '%s'; try 'amd-brs-ext --help'\n", problem, word);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	bool is_status, is_selftest, json = false, all_cpus = false;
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

	is_status = !strcmp(argv[1], "status");
	is_selftest = !strcmp(argv[1], "selftest");
	if (!is_status && !is_selftest && strcmp(argv[1], "cost"))
		return misused("unknown command", argv[1]);
	for (int i = 2; i < argc; i++) {
		if (!strcmp(argv[i], "--json") && (is_status || is_selftest))
			json = true;
		else if (!strcmp(argv[i], "--all-cpus") && is_selftest)
			all_cpus = true;
		else
			return misused("unexpected argument", argv[i]);
	}

	machine_examine(&machine);
	if (is_status)
		return json ? status_in_json(&machine) : status(&machine);
	return is_selftest ? selftest(&machine, all_cpus, json) : cost(&machine);
}
