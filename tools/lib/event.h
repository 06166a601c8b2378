/* SPDX-License-Identifier: GPL-2.0-only */
/* Opening perf events. Failures return -1 with errno set. */
#ifndef LIB_EVENT_H
#define LIB_EVENT_H

#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/types.h>

/* Event selects of the core PMU. */
#define EVENT_CYCLES		0x76
#define EVENT_INSTRUCTIONS	0xc0
#define EVENT_BRANCHES		0xc2
#define EVENT_MISPREDICTS	0xc3
#define EVENT_TAKEN_BRANCHES	0xc4

#define BRANCH_ANY_USER		(PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER)
#define BRANCH_ANY_BOTH		(BRANCH_ANY_USER | PERF_SAMPLE_BRANCH_KERNEL)

struct event_count {
	uint64_t value, enabled, running;
};

/* The first line of a file in the PMU's sysfs folder, without its newline. */
int pmu_read(const char *pmu, const char *file, char *line, int size);
int pmu_type(const char *pmu);

/* A disabled event that counts in user mode and suits event_read(). */
struct perf_event_attr counting_attr(uint32_t type, uint64_t config);

/* The same, sampling IP, TID and branches; in the kernel too if @filter has its bit. */
struct perf_event_attr branch_attr(uint32_t type, uint64_t config, uint64_t period,
				   uint64_t filter);

int event_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group);
int event_enable(int fd);
int event_disable(int fd);
int event_read(int fd, struct event_count *count);

#endif
