// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "machine.h"
#include "open.h"
#include "report.h"

#define SAMPLE_RATE	"/proc/sys/kernel/perf_event_max_sample_rate"

void must_write(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	require(fd >= 0 && write(fd, text, strlen(text)) == (ssize_t)strlen(text),
		"write %s to %s", text, path);
	close(fd);
}

bool kernel_is_at_least(int major, int minor)
{
	struct utsname kernel;
	int running[2];

	require(!uname(&kernel) && sscanf(kernel.release, "%d.%d", running, running + 1) == 2,
		"read the kernel's version");
	return running[0] > major || (running[0] == major && running[1] >= minor);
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

bool try_unload_module(void)
{
	return !syscall(SYS_delete_module, PMU_NAME, O_NONBLOCK);
}

void load_module(void)
{
	require(try_load_module(), "load the module");
}

void unload_module(void)
{
	for (int tries = 2000; !try_unload_module(); tries--) {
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
	/* On EL8 a thread on each CPU opens the watchdog's event after the write has returned. */
	if (on)
		usleep(1000);
}

/*
 * The rate cannot be set while throttling by CPU time is off. At one sample a tick
 * Linux stops its own watchdog for good, with or without the module.
 */
void set_max_sample_rate(unsigned int rate)
{
	FILE *file = fopen(SAMPLE_RATE, "re");
	unsigned int before;
	char text[16];

	require(file && fscanf(file, "%u", &before) == 1 && !fclose(file), "read " SAMPLE_RATE);
	snprintf(text, sizeof(text), "%u", rate);
	must_write("/proc/sys/kernel/perf_cpu_time_max_percent", "25");
	must_write(SAMPLE_RATE, text);
	must_write("/proc/sys/kernel/perf_cpu_time_max_percent", "0");
	if (before <= MOST_HZ) {
		set_watchdog(false);
		set_watchdog(true);
	}
}

/* As default_sysctls in tests/rig/guest/defaults does. */
void set_usual_sample_rate(void)
{
	struct timespec tick;

	require(!clock_getres(CLOCK_MONOTONIC_COARSE, &tick), "read the length of a tick");
	set_max_sample_rate(400 * (1000000000 / tick.tv_nsec));
}
