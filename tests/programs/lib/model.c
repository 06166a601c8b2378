// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "model.h"
#include "report.h"

static int open_msrs(int cpu)
{
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
	fd = open(path, O_RDWR);
	require(fd >= 0, "open %s", path);
	return fd;
}

uint64_t msr_read(int cpu, uint32_t msr)
{
	int fd = open_msrs(cpu);
	uint64_t value;

	require(pread(fd, &value, sizeof(value), msr) == sizeof(value), "read MSR %#x", msr);
	close(fd);
	return value;
}

void msr_write(int cpu, uint32_t msr, uint64_t value)
{
	int fd = open_msrs(cpu);

	require(pwrite(fd, &value, sizeof(value), msr) == sizeof(value), "write MSR %#x", msr);
	close(fd);
}

uint64_t model_tally(enum model_tally tally)
{
	return msr_read(sched_getcpu(), MODEL_MSR_TALLY + tally);
}

void model_set(enum model_switch which, uint64_t value)
{
	msr_write(sched_getcpu(), MODEL_MSR_SWITCH + which, value);
}

void model_reset(void)
{
	msr_write(sched_getcpu(), MODEL_MSR_CONTROL, 0);
}
