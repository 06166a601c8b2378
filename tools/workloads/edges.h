/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Workloads whose every taken branch is known, and a judge of branch stacks.
 *
 * A workload runs laps. Each lap takes each edge of its table once, in the
 * table's order, so any record fixes what its neighbours must be.
 */
#ifndef WORKLOADS_EDGES_H
#define WORKLOADS_EDGES_H

/* A prime, so that a fixed period does not keep sampling the same spot. */
#define LAP_EDGES	23
#define EDGE_AFTER_SYSCALL	10
#define SYSCALL_BYTES	2

#ifndef __ASSEMBLER__

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

struct edge {
	uint64_t from, to;
	uint32_t type;		/* PERF_BR_* */
	uint32_t fusible;	/* the CPU may report the instruction before */
};

/* Laid out by lap.h, the same way for 32- and 64-bit code. */
struct workload {
	uint64_t entry;
	uint64_t start, end;	/* holds the source of every edge and of no other branch */
	uint64_t syscall;	/* address of the lap's system call, or 0 */
	struct edge edges[LAP_EDGES];
};

/* Copies at different addresses, to tell tasks apart. The last calls getppid each lap. */
enum { WORKLOAD_A, WORKLOAD_B, WORKLOAD_C, WORKLOAD_SYSCALL, NR_WORKLOADS };

extern const struct workload workloads[NR_WORKLOADS];

static inline void run_laps(const struct workload *workload, unsigned long laps)
{
	((void (*)(unsigned long))workload->entry)(laps);
}

static inline bool runs_at(const struct workload *workload, uint64_t ip)
{
	return ip >= workload->entry && ip < workload->end;
}

static inline bool is_kernel_address(uint64_t address)
{
	return address >> 63;
}

enum stack_fault {
	STACK_TRUE,
	STACK_FALSE_EDGE,	/* a branch that the workload never takes */
	STACK_GAP,		/* neighbours that are not consecutive, newest first */
	STACK_FOREIGN,		/* an address in another copy */
	STACK_PRIVILEGE,	/* a privilege level that was not asked for */
	STACK_UNWANTED,		/* a kind of branch that was not asked for */
	STACK_WRONG_TYPE,
	NR_STACK_FAULTS
};

/* What check_stack() has seen so far. Start from all zeros. */
struct findings {
	unsigned long stacks;
	unsigned long empty;		/* stacks with no record */
	unsigned long bad;		/* stacks with a fault */
	unsigned long faults[NR_STACK_FAULTS];
	unsigned long edges;		/* records that are edges of the workload */
	unsigned long kernel;		/* records with an end in the kernel */
	unsigned long syscalls;		/* records of the lap's system call */
	unsigned int deepest;		/* most edges in one stack */
	uint32_t seen;			/* bit n: edge n of the table was reported */
};

/*
 * Judge a stack sampled with @filter (PERF_SAMPLE_BRANCH_*, privilege bits
 * included) from a task that runs @workload and no other copy. Records of other
 * user code may lie between two laps, and trips through the kernel anywhere.
 */
enum stack_fault check_stack(const struct workload *workload, uint64_t filter,
			     const struct perf_branch_entry *stack, unsigned int nr,
			     struct findings *findings);

/* The value of findings.seen once every edge that passes @filter has been reported. */
uint32_t wanted_edges(const struct workload *workload, uint64_t filter);

const char *stack_fault_name(enum stack_fault fault);

#endif
#endif
