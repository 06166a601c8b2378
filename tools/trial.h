/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps of sampling a known workload, which selftest and cost share. */
#ifndef TRIAL_H
#define TRIAL_H

#include "lib/ring.h"
#include "machine.h"
#include "workloads/edges.h"

#define TRIAL_RING_PAGES	128

/* The caller runs the first, and the second task of alternate() the other. */
extern const struct workload *const ours, *const neighbours;

/* Exit with "cannot @what" and the reason, unless it was @done. */
void require(bool done, const char *what);

/* Return: false if the CPU is offline, or closed to this process. */
bool move_to_cpu(int cpu);

/* Sample the caller, on the CPU that it has been moved to. */
void start_sampling(struct ring *ring, const struct perf_event_attr *attr);

/* Take @turns on this CPU with a second task, which makes twice as many switches. */
void alternate(int turns);

/* Count the samples that the module delivers while the caller runs. */
int begin_tally(const struct machine *m);
uint64_t end_tally(int tally);

/* Return: the command that must come before any trial, or NULL. */
const char *step_before_trials(const struct machine *m);

#endif
