// SPDX-License-Identifier: GPL-2.0-only
/* The guest's command for the emulated CPU: its tallies, switches and registers. */
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "interface.h"

#define TALLY_NAME(name)	#name,
#define SWITCH_NAME(name, max)	#name,
#define SWITCH_MAX(name, max)	max,

static const char * const tallies[] = { MODEL_TALLIES(TALLY_NAME) NULL };
static const char * const switches[] = { MODEL_SWITCHES(SWITCH_NAME) NULL };
static const uint64_t largest[] = { MODEL_SWITCHES(SWITCH_MAX) };

static const char usage[] =
	"usage: model [-c CPU] get [NAME]   a tally (of all CPUs without -c) or a switch\n"
	"       model set SWITCH N\n"
	"       model reset                 every switch back to its boot value\n"
	"       model [-c CPU] rdmsr MSR\n"
	"       model [-c CPU] wrmsr MSR N";

static int device;
static uint32_t tally_base = MODEL_MSR_TALLY;

static uint64_t parse(const char *text)
{
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, 0);
	if (!isdigit((unsigned char)*text) || *end || errno)
		errx(2, "'%s' is not a number", text);
	return value;
}

static int find(const char * const *names, const char *name)
{
	for (int i = 0; names[i]; i++)
		if (!strcmp(names[i], name))
			return i;
	return -1;
}

static uint64_t rdmsr(uint32_t msr)
{
	uint64_t value;

	if (pread(device, &value, sizeof(value), msr) < 0)
		err(1, "reading MSR %#x", msr);
	return value;
}

static void wrmsr(uint32_t msr, uint64_t value)
{
	if (pwrite(device, &value, sizeof(value), msr) < 0)
		err(1, "writing MSR %#x", msr);
}

static void list(const char * const *names, uint32_t base)
{
	for (int i = 0; names[i]; i++)
		printf("%s %" PRIu64 "\n", names[i], rdmsr(base + i));
}

static uint64_t look_up(const char *name)
{
	if (find(tallies, name) >= 0)
		return rdmsr(tally_base + find(tallies, name));
	if (find(switches, name) >= 0)
		return rdmsr(MODEL_MSR_SWITCH + find(switches, name));
	errx(2, "no tally or switch '%s': 'model get' lists them", name);
}

static void set(const char *name, uint64_t value)
{
	int i = find(switches, name);

	if (i < 0)
		errx(2, "no switch '%s': 'model get' lists them", name);
	if (i < MODEL_FIRST_RUN_SWITCH)
		errx(2, "'%s' is fixed at boot: give it after the CPU profile", name);
	if (value > largest[i])
		errx(2, "'%s' is at most %" PRIu64, name, largest[i]);
	wrmsr(MODEL_MSR_SWITCH + i, value);
}

int main(int argc, char **argv)
{
	uint64_t cpu = 0;
	char path[48];

	if (argc > 2 && !strcmp(argv[1], "-c")) {
		cpu = parse(argv[2]);
		tally_base = MODEL_MSR_CPU_TALLY;
		argc -= 2;
		argv += 2;
	}
	snprintf(path, sizeof(path), "/dev/cpu/%" PRIu64 "/msr", cpu);
	device = open(path, O_RDWR);
	if (device < 0)
		err(1, "%s", path);
	if (rdmsr(MODEL_MSR_CONTROL) != MODEL_SIGNATURE)
		errx(1, "this CPU is not the model");

	if (argc == 2 && !strcmp(argv[1], "get")) {
		list(tallies, tally_base);
		list(switches, MODEL_MSR_SWITCH);
	} else if (argc == 3 && !strcmp(argv[1], "get")) {
		printf("%" PRIu64 "\n", look_up(argv[2]));
	} else if (argc == 4 && !strcmp(argv[1], "set")) {
		set(argv[2], parse(argv[3]));
	} else if (argc == 2 && !strcmp(argv[1], "reset")) {
		wrmsr(MODEL_MSR_CONTROL, 0);
	} else if (argc == 3 && !strcmp(argv[1], "rdmsr")) {
		printf("0x%" PRIx64 "\n", rdmsr(parse(argv[2])));
	} else if (argc == 4 && !strcmp(argv[1], "wrmsr")) {
		wrmsr(parse(argv[2]), parse(argv[3]));
	} else {
		errx(2, "%s", usage);
	}
	return 0;
}
