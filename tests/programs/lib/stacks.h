/* SPDX-License-Identifier: GPL-2.0-only */
/* What tests do again and again with samples of a known workload. */
#ifndef LIB_STACKS_H
#define LIB_STACKS_H

#include "open.h"
#include "workloads/edges.h"

/* Laps that take @samples periods of taken branches. */
#define LAPS_FOR(samples, period)	((samples) * (period) / LAP_EDGES)

/* A filter that names no kind of branch takes all, and with no privilege level the event's. */
uint64_t filter_of(const struct perf_event_attr *attr);

/* check_stack() on a sample of @attr. The first bad stack is printed as commentary. */
void judge_sample(const struct perf_event_attr *attr, const struct sample *sample,
		  const struct workload *workload, struct findings *findings);

/* judge_sample() on all that the ring holds. */
void judge_ring(struct ring *ring, const struct workload *workload, struct findings *findings);

/* Take about that many branches, all outside the workloads. */
void spin(unsigned int branches);

/*
 * For events that count the kernel. Their own interrupt eats an unknown part of
 * each period, and the rest might be a whole number of laps.
 */
void run_laps_unevenly(const struct workload *workload, unsigned long laps);

/* Enable the ring's event, run @laps, disable it and judge the samples. */
void judge_laps(struct ring *ring, const struct workload *workload, unsigned long laps,
		struct findings *findings);

/*
 * Take more samples until every edge has been seen. BRS sees those that follow a
 * system call from one point of the lap alone, which a fixed period may never hit.
 */
void seek_rare_edges(struct ring *ring, const struct workload *workload, struct findings *findings);

/* Sample the caller with @attr while it runs @laps. */
struct findings sample_laps(const struct perf_event_attr *attr, const struct workload *workload,
			    unsigned long laps);

bool saw_all_edges(const struct perf_event_attr *attr, const struct workload *workload,
		   const struct findings *findings);

/* No stack was bad, and every edge that @attr asks for was seen. If not, says why. */
bool true_profile(const struct perf_event_attr *attr, const struct workload *workload,
		  const struct findings *findings);

void note_findings(const struct findings *findings);

#endif
