// SPDX-License-Identifier: GPL-2.0-only
#include <amd_brs_ext/config.h>
#include <string.h>

#include "open.h"
#include "report.h"

/* Holds about 1,200 full stacks. */
#define RING_PAGES	128

uint32_t our_type(void)
{
	int type = pmu_type(PMU_NAME);

	require(type >= 0, "find the PMU " PMU_NAME);
	return type;
}

bool backend_is(const char *name)
{
	char backend[16];

	return !pmu_read(PMU_NAME, "caps/backend", backend, sizeof(backend)) &&
	       !strcmp(backend, name);
}

struct perf_event_attr our_sampler(uint64_t period, uint64_t filter)
{
	return branch_attr(our_type(), EVENT_TAKEN_BRANCHES, period, filter);
}

uint64_t history_if_possible(void)
{
	return backend_is("lbrv2") ? AMD_BRS_EXT_KEEP_HISTORY : 0;
}

int must_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group)
{
	int fd = event_open(attr, pid, cpu, group);

	require(fd >= 0, "open event %#llx of PMU %u", attr->config, attr->type);
	return fd;
}

void must_open_ring(struct ring *ring, const struct perf_event_attr *attr, pid_t pid, int cpu,
		    int group)
{
	require(!ring_open(ring, attr, pid, cpu, group, RING_PAGES),
		"open event %#llx, %#llx of PMU %u with period %#llx and filter %#llx",
		attr->config, attr->config1, attr->type, attr->sample_period,
		attr->branch_sample_type);
}

struct event_count count_of(int fd)
{
	struct event_count count;

	require(!event_read(fd, &count), "read an event");
	return count;
}

void ring_start(struct ring *ring, const struct perf_event_attr *attr, pid_t pid, int cpu)
{
	must_open_ring(ring, attr, pid, cpu, -1);
	require(!event_enable(ring->fd), "enable an event");
}

unsigned long ring_count_samples(struct ring *ring)
{
	unsigned long samples = 0;
	struct sample sample;

	while (ring_next(ring, &sample))
		samples++;
	return samples;
}

bool kernel_has_branch_driver(void)
{
	char line[8];

	require(!pmu_read(PMU_NAME, "caps/kernel_driver", line, sizeof(line)), "read the PMU's caps");
	return line[0] == '1';
}
