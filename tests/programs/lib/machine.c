// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "bare.h"
#include "ibs.h"
#include "machine.h"
#include "task.h"

#define NR_COUNTERS	6
#define SELECT_ENABLE	BIT(22)
#define SELECT_EVENT	0xf000000ffULL
#define LBR_DEPTH	16
#define LBR_FROZEN	BIT(58)
/* These read 0 after reset, and no write may clear them. */
#define BRS_ONES	(BIT(3) | BIT(4))
#define IBS_FETCH_CTL	0xc0011030
#define IBS_OP_CTL	0xc0011033

bool try_write(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	bool written = fd >= 0 && write(fd, text, strlen(text)) == (ssize_t)strlen(text);

	if (fd >= 0)
		close(fd);
	return written;
}

void must_write(const char *path, const char *text)
{
	require(try_write(path, text), "write %s to %s", text, path);
}

/* Many times faster than modprobe, and the caller's own system call. */
bool try_load_module(void)
{
	static int fd = -1;
	char path[PATH_MAX];
	struct utsname kernel;

	if (fd < 0) {
		uname(&kernel);
		snprintf(path, sizeof(path), "/lib/modules/%s/" PMU_NAME ".ko", kernel.release);
		fd = open(path, O_RDONLY | O_CLOEXEC);
		require(fd >= 0, "open %s", path);
	}
	return !syscall(SYS_finit_module, fd, "", 0);
}

void load_module(void)
{
	require(try_load_module(), "load the module");
}

void unload_module(void)
{
	for (int tries = 2000; syscall(SYS_delete_module, PMU_NAME, O_NONBLOCK); tries--) {
		require(errno == EWOULDBLOCK && tries, "unload the module");
		usleep(1000);
	}
}

void set_cpu_online(int cpu, bool online)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	must_write(path, online ? "1" : "0");
}

void set_watchdog(bool on)
{
	must_write("/proc/sys/kernel/nmi_watchdog", on ? "1" : "0");
}

int counter_of(int cpu, unsigned int event)
{
	for (int n = 0; n < NR_COUNTERS; n++)
		if ((msr_read(cpu, SELECT(n)) & (SELECT_ENABLE | SELECT_EVENT)) ==
		    (SELECT_ENABLE | event))
			return n;
	return -1;
}

static void save(struct registers *registers, int cpu, uint32_t msr, uint64_t mask)
{
	unsigned int n = registers->nr++;

	require(n < ARRAY_SIZE(registers->each), "find room for a register");
	registers->each[n].cpu = cpu;
	registers->each[n].msr = msr;
	registers->each[n].value = msr_read(cpu, msr) & mask;
}

static void save_lbr(struct registers *registers, int cpu)
{
	save(registers, cpu, LBR_SELECT, ~0ULL);
	save(registers, cpu, GLOBAL_STATUS, LBR_FROZEN);
	for (int n = 0; n < LBR_DEPTH; n++) {
		save(registers, cpu, FROM(n), ~0ULL);
		save(registers, cpu, TO(n), ~0ULL);
	}
}

static void save_all(struct registers *registers)
{
	registers->nr = 0;
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		save(registers, cpu, DEBUG_CTL, ~0ULL);
		save(registers, cpu, DEBUG_EXTN, ~BRS_ONES);
		save(registers, cpu, IBS_FETCH_CTL, IBS_FETCH_ENABLE);
		save(registers, cpu, IBS_OP_CTL, IBS_OP_ENABLE);
		/* The kernel may move the watchdog, so only their number is kept. */
		save(registers, cpu, SELECT(0), 0);
		for (int n = 0; n < NR_COUNTERS; n++)
			registers->each[registers->nr - 1].value +=
				!!(msr_read(cpu, SELECT(n)) & SELECT_ENABLE);
		if (bare_v2())
			save_lbr(registers, cpu);
	}
}

/* The kernel's own driver leaves its last stack and filter behind, which nobody needs back. */
static void empty_lbr(int cpu)
{
	msr_write(cpu, LBR_SELECT, 0);
	for (uint32_t msr = FROM(0); msr < FROM(LBR_DEPTH); msr++)
		msr_write(cpu, msr, 0);
}

void registers_save(struct registers *registers)
{
	for (int cpu = 0; bare_v2() && cpu < nr_cpus(); cpu++)
		empty_lbr(cpu);
	save_all(registers);
}

bool registers_are(const struct registers *before)
{
	struct registers now;
	bool same = true;

	save_all(&now);
	for (unsigned int n = 0; n < before->nr; n++) {
		if (now.each[n].value == before->each[n].value)
			continue;
		note("MSR %#x of CPU %d was %#lx and is %#lx", now.each[n].msr, now.each[n].cpu,
		     before->each[n].value, now.each[n].value);
		same = false;
	}
	return same;
}
