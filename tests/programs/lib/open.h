/* SPDX-License-Identifier: GPL-2.0-only */
/* Events of our PMU, and ways to open any event that must work. */
#ifndef LIB_OPEN_H
#define LIB_OPEN_H

#include "lib/ring.h"

#define PMU_NAME	"amd_brs_ext"

/* Our PMU's type. The module must be loaded. */
uint32_t our_type(void);
bool backend_is(const char *name);
bool kernel_has_branch_driver(void);

/* branch_attr() for taken branches on our PMU. */
struct perf_event_attr our_sampler(uint64_t period, uint64_t filter);

/* For config1: the option, where the back end has it. */
uint64_t history_if_possible(void);

/* event_open(), ring_open() and event_read() that must work. */
int must_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group);
void must_open_ring(struct ring *ring, const struct perf_event_attr *attr, pid_t pid, int cpu,
		    int group);
struct event_count count_of(int fd);

/* Open and enable. */
void ring_start(struct ring *ring, const struct perf_event_attr *attr, pid_t pid, int cpu);

/* Empty the ring. Returns how many samples it held. */
unsigned long ring_count_samples(struct ring *ring);

#endif
