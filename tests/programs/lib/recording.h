/* SPDX-License-Identifier: GPL-2.0-only */
/* A branch sampler and both IBS units on one target, for tests that disturb them. */
#ifndef LIB_RECORDING_H
#define LIB_RECORDING_H

#include "stacks.h"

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
	unsigned long stacks_ever;
};

#define for_each_ring(each, of) \
	for (struct ring *(each) = (of)->rings; (each) < (of)->rings + NR_RINGS; (each)++)

/* IBS is for user mode, with a like period and the same inheritance. */
void recording_start(struct recording *recording, const struct perf_event_attr *attr, pid_t pid,
		     int cpu, struct subject subject);
void recording_close(struct recording *recording);

/* Add what the rings hold to the evidence. */
void recording_collect(struct recording *recording);

/* Each of these collects, says why if it fails, and then forgets the evidence. */

/* No lie, from a recording that has given stacks at some time. */
bool recording_has_no_lie(struct recording *recording);
/* No lie, every edge of the workload, and samples from both IBS units. */
bool recording_is_whole(struct recording *recording);

/* Sleep until the recording of a runner is whole, or should long have been. */
bool recording_becomes_whole(struct recording *recording);

#endif
