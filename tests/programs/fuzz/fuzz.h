/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the fuzzer share. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <pthread.h>

#include "lib/random.h"
#include "lib/report.h"
#include "lib/stacks.h"

enum outcome {
	OPERATIONS,
	OPENED,
	ADOPTED,
	EXPLAINED,		/* refused with a logged reason */
	REFUSED_BY_PERF,
	STACKS,			/* that held known edges */
	USER_SAMPLES,
	BAD_LOGS,
	BAD_SAMPLES,
	BAD_AFTERMATHS,
	BAD_PERIODS,
	NR_OUTCOMES
};

/* In memory that all of the fuzzer's processes share. */
extern struct shared {
	unsigned long outcomes[NR_OUTCOMES];
	pthread_mutex_t log_lock;	/* so that a log line belongs to one call */
} *shared;

extern unsigned long round_seed;
extern bool with_stock_ibs, freezes_early;	/* in this round */
extern unsigned int adopts;			/* 0, 1 and 2 for N, Y and all */

/* Return: how often it has happened now. */
static inline unsigned long count(enum outcome outcome)
{
	return __atomic_add_fetch(&shared->outcomes[outcome], 1, __ATOMIC_RELAXED);
}

#define ONE_OF(...) ({						\
	const uint64_t choices[] = { __VA_ARGS__ };		\
	choices[below(ARRAY_SIZE(choices))];			\
})

/* The arguments of one perf_event_open(). */
struct request {
	struct perf_event_attr attr;
	uint64_t newer_fields[8];	/* of kernels newer than our headers */
	pid_t pid;
	int cpu, group;
	unsigned long flags;
	bool keeps_period;		/* it steers clear of a fault of the kernel's */
};

/* requests.c */
void requests_init(void);
bool names_our_pmu(const struct request *request);
bool names_cpu_pmu(const struct request *request);
bool names_stock_ibs(const struct request *request);
bool is_core_event(const struct request *request);
bool has_stack(const struct request *request);
uint64_t random_period(void);

/* A request for @pid and @cpu, to join the group of @leader and @group if there is one. */
struct request random_request(pid_t pid, int cpu, const struct request *leader, int group);

/* Count a fault. Return: whether it is among the first few, which are described. */
bool fault(enum outcome kind, const struct request *request, const char *what);

/* refusals.c: the system calls that the module may refuse, each with its log judged. */
int judged_open(const struct request *request);
void judged_set_period(const struct request *request, int fd, uint64_t period);

/* samples.c */
void judge_samples(const struct request *request, struct ring *ring);

/* operations.c */
void run_operations(unsigned int nr);

/* Root and the normal user each run their own, so that a record tells whose it is. */
const struct workload *workload_of(bool root);

#endif
