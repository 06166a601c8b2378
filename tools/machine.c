// SPDX-License-Identifier: GPL-2.0-only
#include <cpuid.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/event.h"
#include "machine.h"

#define BIT(n) (1U << (n))

/* A normal user's PATH often lacks the sbin folders. */
#define MODINFO(field) "PATH=$PATH:/usr/sbin:/sbin modinfo -F " field " " MODULE " 2>/dev/null"

struct leaf {
	unsigned int eax, ebx, ecx, edx;
};

/* All zero if the CPU has no such leaf. */
static struct leaf cpuid(unsigned int number)
{
	struct leaf leaf = {};

	__get_cpuid(number, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
	return leaf;
}

/* Empty if there is no stream or no line. Valid until the next call. */
static const char *first_line(FILE *stream, int (*finish)(FILE *))
{
	static char text[256];

	if (!stream || !fgets(text, sizeof(text), stream))
		text[0] = '\0';
	if (stream)
		finish(stream);
	text[strcspn(text, "\n")] = '\0';
	return text;
}

static const char *contents(const char *path)
{
	return first_line(fopen(path, "r"), fclose);
}

static const char *output(const char *command)
{
	return first_line(popen(command, "r"), pclose);
}

static long number(const char *path)
{
	return strtol(contents(path), NULL, 0);
}

static bool exists(const char *path)
{
	return !access(path, F_OK);
}

static bool can_open(struct perf_event_attr attr, pid_t pid, int cpu)
{
	int fd;

	attr.size = sizeof(attr);
	attr.disabled = 1;
	fd = event_open(&attr, pid, cpu, -1);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static void name_cpu(struct cpu_facts *cpu)
{
	struct leaf vendor = cpuid(0);
	struct leaf brand[] = { cpuid(0x80000002), cpuid(0x80000003), cpuid(0x80000004) };
	unsigned int signature = cpuid(1).eax;
	size_t length;

	memcpy(cpu->vendor, &vendor.ebx, 4);
	memcpy(cpu->vendor + 4, &vendor.edx, 4);
	memcpy(cpu->vendor + 8, &vendor.ecx, 4);
	memcpy(cpu->brand, brand, sizeof(brand));
	for (length = strlen(cpu->brand); length && cpu->brand[length - 1] == ' ';)
		cpu->brand[--length] = '\0';

	cpu->family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
	cpu->model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
	cpu->stepping = signature & 0xf;
	snprintf(cpu->microcode, sizeof(cpu->microcode), "%.20s",
		 contents("/sys/devices/system/cpu/cpu0/microcode/version"));
}

/* CPUID and not /proc/cpuinfo: old kernels have no flags for these. */
static void examine_cpu(struct cpu_facts *cpu)
{
	unsigned int perfmon = cpuid(0x80000022).eax;

	name_cpu(cpu);
	cpu->virtual = cpuid(1).ecx & BIT(31);
	cpu->amd = !strcmp(cpu->vendor, "AuthenticAMD");
	if (!cpu->amd)
		return;
	cpu->brs = cpu->family == 0x19 && cpuid(0x80000008).ebx & BIT(31);
	cpu->lbr = perfmon & BIT(0) && perfmon & BIT(1);
	cpu->freeze = cpu->lbr && perfmon & BIT(2);
	cpu->ibs = cpuid(0x80000001).ecx & BIT(10);
}

/* The user-only mode came one release before the floor on periods, so ask for both. */
static bool kernel_ibs_is_complete(void)
{
	struct perf_event_attr below_floor = {
		.type = number(PMUS "ibs_op/type"),
		.config2 = 1,	/* swfilt */
		.exclude_kernel = 1,
		.sample_period = 0x80,
	};

	return exists(PMUS "ibs_op/format/swfilt") && !can_open(below_floor, 0, -1);
}

static void examine_kernel(struct kernel_facts *kernel)
{
	const char *lockdown = contents("/sys/kernel/security/lockdown");
	char headers[PATH_MAX];

	kernel->needs_signature = (*lockdown && !strstr(lockdown, "[none]")) ||
				  *contents("/sys/module/module/parameters/sig_enforce") == 'Y';
	uname(&kernel->name);
	snprintf(headers, sizeof(headers), "/lib/modules/%s/build/Makefile", kernel->name.release);
	kernel->headers = exists(headers);
	kernel->counters = exists(PMUS "cpu");
	kernel->branches = number(exists(PMUS MODULE) ? PMUS MODULE "/caps/kernel_driver" :
							PMUS "cpu/caps/branches") > 0;
	kernel->ibs = exists(PMUS "ibs_op");
	kernel->ibs_complete = kernel_ibs_is_complete();
	kernel->paranoid = number("/proc/sys/kernel/perf_event_paranoid");
}

/* Only root sees the kernel's keys; seeing none proves nothing. */
static bool kernel_lacks_key(const char *signer)
{
	FILE *keys = fopen("/proc/keys", "r");
	bool visible = false, found = false;
	char text[512];

	if (!keys)
		return false;
	while (fgets(text, sizeof(text), keys)) {
		visible |= !!strstr(text, ".builtin_trusted_keys");
		found |= strstr(text, " asymmetri") && strstr(text, signer);
	}
	fclose(keys);
	return visible && !found;
}

static void find_holders(struct module_facts *module)
{
	FILE *list = fopen(PMUS MODULE "/holders", "r");
	char text[128];

	if (!list)
		return;
	module->nr_holders = 0;
	while (module->nr_holders < MAX_HOLDERS && fgets(text, sizeof(text), list)) {
		struct holder *holder = &module->holders[module->nr_holders];

		/* A name may be empty, or start with a space. */
		module->nr_holders += sscanf(text, "%15s %7s %d%*c%15[^\n]", holder->unit,
					     holder->driver, &holder->pid, holder->name) >= 3;
	}
	fclose(list);
}

static enum adopt read_adopt(void)
{
	const char *value = contents(ADOPT);

	return !strcmp(value, "all") ? ADOPT_ALL : *value == 'Y' ? ADOPT_REFUSED : ADOPT_NONE;
}

static void examine_module(struct module_facts *module)
{
	module->nr_holders = -1;
	module->loaded = exists(PMUS MODULE);
	if (!module->loaded) {
		module->registered = exists("/var/lib/dkms/" PACKAGE "/" VERSION "/source");
		module->installed = *output(MODINFO("filename"));
		snprintf(module->signer, sizeof(module->signer), "%.120s",
			 output(MODINFO("signer")));
		module->signer_unknown = kernel_lacks_key(module->signer);
		return;
	}
	module->type = number(PMUS MODULE "/type");
	module->depth = number(PMUS MODULE "/caps/branches");
	module->brs = !strcmp(contents(PMUS MODULE "/caps/backend"), "brs");
	module->lbr = !strcmp(contents(PMUS MODULE "/caps/backend"), "lbrv2");
	module->marker = !strcmp(contents(PMUS MODULE "/caps/lbr_reset"), "marker");
	module->ibs = number(PMUS MODULE "/caps/ibs") & BIT(2);
	module->ibs_fetch = number(PMUS MODULE "/caps/ibs") & BIT(1);
	module->adopt = read_adopt();
	find_holders(module);
}

/* os-release(5) is made to be read by a shell. Derivatives name their parents in ID_LIKE. */
static enum distribution find_distribution(void)
{
	const char *names = output("exec 2>/dev/null; . /etc/os-release; echo \"$ID $ID_LIKE\"");

	if (strstr(names, "ubuntu"))
		return UBUNTU;
	return strstr(names, "rhel") || strstr(names, "fedora") ? RHEL : DEBIAN;
}

/* Trying covers the sysctl, capabilities, security modules and seccomp alike. */
static enum reach find_reach(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
	};

	if (can_open(attr, -1, sched_getcpu()))
		return REACH_ALL_CPUS;
	if (can_open(attr, 0, -1))
		return REACH_KERNEL;
	attr.exclude_kernel = 1;
	return can_open(attr, 0, -1) ? REACH_OWN_TASKS : REACH_NOTHING;
}

void machine_examine(struct machine *m)
{
	memset(m, 0, sizeof(*m));
	examine_cpu(&m->cpu);
	examine_kernel(&m->kernel);
	examine_module(&m->module);
	m->reach = find_reach();
	m->distribution = find_distribution();
	if (sscanf(output("perf --version 2>/dev/null"), "perf version %u.%u",
		   &m->perf_major, &m->perf_minor) != 2)
		m->perf_major = 0;
}
