// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "event.h"

int pmu_read(const char *pmu, const char *file, char *line, int size)
{
	char path[PATH_MAX];
	FILE *stream;

	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/%s", pmu, file);
	stream = fopen(path, "re");
	if (!stream)
		return -1;
	line = fgets(line, size, stream);
	fclose(stream);
	if (!line) {
		errno = ENODATA;
		return -1;
	}
	line[strcspn(line, "\n")] = '\0';
	return 0;
}

int pmu_type(const char *pmu)
{
	char line[16];

	return pmu_read(pmu, "type", line, sizeof(line)) ? -1 : atoi(line);
}

struct perf_event_attr counting_attr(uint32_t type, uint64_t config)
{
	return (struct perf_event_attr) {
		.type = type,
		.size = sizeof(struct perf_event_attr),
		.config = config,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
}

struct perf_event_attr branch_attr(uint32_t type, uint64_t config, uint64_t period,
				   uint64_t filter)
{
	struct perf_event_attr attr = counting_attr(type, config);

	attr.sample_period = period;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_BRANCH_STACK;
	attr.branch_sample_type = filter;
	attr.exclude_kernel = !(filter & PERF_SAMPLE_BRANCH_KERNEL);
	return attr;
}

int event_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group)
{
	return syscall(SYS_perf_event_open, attr, pid, cpu, group, PERF_FLAG_FD_CLOEXEC);
}

int event_enable(int fd)
{
	return ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
}

int event_disable(int fd)
{
	return ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
}

int event_read(int fd, struct event_count *count)
{
	ssize_t size = read(fd, count, sizeof(*count));

	if (size == sizeof(*count))
		return 0;
	/* An event in the error state reads as an empty file. */
	if (size >= 0)
		errno = ENODATA;
	return -1;
}
