// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

#include "bare.h"
#include "task.h"

static int device;

void bare_open(void)
{
	pin_to_cpu(0);
	device = open("/dev/cpu/0/msr", O_RDWR);
	require(device >= 0, "open CPU 0's registers");
}

uint64_t get(uint32_t msr)
{
	uint64_t value;

	require(pread(device, &value, sizeof(value), msr) > 0, "read MSR %#x", msr);
	return value;
}

void put(uint32_t msr, uint64_t value)
{
	require(pwrite(device, &value, sizeof(value), msr) > 0, "write MSR %#x", msr);
}

void bare_count(int n, uint64_t select, uint64_t period)
{
	put(SELECT(n), 0);
	if (cpu_has_lbr())
		put(GLOBAL_CTL, 0x3f);
	put(COUNTER(n), -period);
	put(SELECT(n), select);
}

const struct edge *edge_to(uint64_t to)
{
	for (int i = 0; i < LAP_EDGES; i++)
		if (laps->edges[i].to == to)
			return &laps->edges[i];
	return NULL;
}
