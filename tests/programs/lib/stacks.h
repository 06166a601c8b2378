/* SPDX-License-Identifier: GPL-2.0-only */
/* What tests do again and again with samples of a known workload. */
#ifndef LIB_STACKS_H
#define LIB_STACKS_H

#include "ring.h"
#include "workloads/edges.h"

#define PMU_NAME	"amd_brs_ext"

/* Our PMU's type. The module must be loaded. */
uint32_t our_type(void);
bool backend_is(const char *name);

/* check_stack() on a sample of @attr. The first bad stack is printed as commentary. */
void judge_sample(const struct perf_event_attr *attr, const struct sample *sample,
		  const struct workload *workload, struct findings *findings);

/* judge_sample() on all that the ring holds. */
void judge_ring(struct ring *ring, const struct workload *workload, struct findings *findings);

/* Sample the caller with @attr while it runs @laps. */
struct findings sample_laps(const struct perf_event_attr *attr, const struct workload *workload,
			    unsigned long laps);

/* No stack was bad, and every edge that @attr asks for was seen. If not, says why. */
bool true_profile(const struct perf_event_attr *attr, const struct workload *workload,
		  const struct findings *findings);

void note_findings(const struct findings *findings);

#endif
