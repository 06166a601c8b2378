/* SPDX-License-Identifier: GPL-2.0-only */
/* A branch sampler and both IBS units on one target, for tests that disturb them. */
#ifndef LIB_RECORDING_H
#define LIB_RECORDING_H

#include "partner.h"
#include "stacks.h"

#define BRANCH_ANY_BOTH	(BRANCH_ANY_USER | PERF_SAMPLE_BRANCH_KERNEL)
/* A sampler of both modes counts its own NMI, which under KASAN takes half of this. */
#define BOTH_PERIOD	10007

enum { RING_BRANCHES, RING_OPS, RING_FETCHES, NR_RINGS };

/* Task @tid runs @workload. Any other task runs WORKLOAD_B or none. */
struct subject {
	pid_t tid;
	const struct workload *workload;
};

struct evidence {
	struct findings own, others;	/* stacks of the subject, and of other tasks */
	unsigned long tags[NR_RINGS];	/* IBS samples of the subject */
	unsigned long false_tags;	/* in the kernel, or in another task's workload */
};

struct recording {
	struct ring rings[NR_RINGS];
	struct subject subject;
	struct evidence evidence;
};

#define for_each_ring(each, of) \
	for (struct ring *(each) = (of)->rings; (each) < (of)->rings + NR_RINGS; (each)++)

/* The ways to watch the caller that take different paths through the module. */
enum style { STYLE_THREADS, STYLE_CPU, STYLE_SPARSE, STYLE_HISTORY, NR_STYLES };

extern const char *const style_names[NR_STYLES];

/* IBS is for user mode, with a like period and the same inheritance. */
void recording_start(struct recording *recording, const struct perf_event_attr *attr, pid_t pid,
		     int cpu, struct subject subject);
void recording_close(struct recording *recording);

/* Add what the rings hold to the evidence. */
void recording_collect(struct recording *recording);

/* Each of these collects, says why if it fails, and then forgets the evidence. */
bool recording_has_no_lie(struct recording *recording);
/* No lie, every edge of the workload, and samples from both IBS units. */
bool recording_is_whole(struct recording *recording);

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
void kill_child(pid_t child);

/* Any branch, of a new runner: user mode of the task, or both modes of its CPU. */
void record_runner(struct recording *recording, int cpu, bool whole_cpu);
void end_runner(struct recording *recording);

/* Sleep until the recording of a runner is whole, or should long have been. */
bool recording_becomes_whole(struct recording *recording);

#endif
