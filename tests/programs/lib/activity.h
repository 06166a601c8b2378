/* SPDX-License-Identifier: GPL-2.0-only */
/* What the subject of a recording does: a busy life of its own, or laps in a child. */
#ifndef LIB_ACTIVITY_H
#define LIB_ACTIVITY_H

#include "recording.h"

/* A sampler of both modes counts its own NMI, which under KASAN takes half of this. */
#define BOTH_PERIOD	10007

/* The ways to watch the caller that take different paths through the module. */
enum style { STYLE_THREADS, STYLE_CPU, STYLE_SPARSE, STYLE_HISTORY, NR_STYLES };

extern const char *const style_names[NR_STYLES];

/*
 * Record the caller, which must be on CPU 0, for @rounds of laps, system calls,
 * switches to another thread and sleeps. @each_round may be NULL. Leaves it open.
 */
void record_busy_life(struct recording *recording, enum style style, int rounds,
		      void (*each_round)(struct recording *recording));

/* Enough laps for a whole recording, with no system call. */
void run_for_evidence(const struct workload *workload);

/* Give an event that waits the time to start. Sleeping would have perf schedule it afresh. */
void spin_for_retry(void);

/* A child that runs laps of WORKLOAD_A, with naps, until it is killed. @cpu may be -1. */
struct subject runner_start(int cpu);

/* Any branch, of a new runner: user mode of the task, or both modes of its CPU. */
void record_runner(struct recording *recording, int cpu, bool whole_cpu);
void end_runner(struct recording *recording);

#endif
