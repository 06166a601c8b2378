// SPDX-License-Identifier: GPL-2.0-only
/* Judge branch stacks against the table of a workload. */
#include "edges.h"

static bool within(const struct workload *workload, uint64_t address)
{
	return address >= workload->start && address < workload->end;
}

static bool touches(const struct workload *workload, const struct perf_branch_entry *record)
{
	return within(workload, record->from) || within(workload, record->to);
}

static bool is_foreign(const struct workload *workload, const struct perf_branch_entry *record)
{
	for (int i = 0; i < NR_WORKLOADS; i++)
		if (workloads[i].start != workload->start && touches(&workloads[i], record))
			return true;
	return false;
}

/* A record has the privilege of its target, and only "k" may reveal a kernel source. */
static bool privilege_allowed(uint64_t filter, const struct perf_branch_entry *record)
{
	if (is_kernel_address(record->to))
		return filter & PERF_SAMPLE_BRANCH_KERNEL;
	if (is_kernel_address(record->from) && !(filter & PERF_SAMPLE_BRANCH_KERNEL))
		return false;
	return filter & PERF_SAMPLE_BRANCH_USER;
}

static bool type_wanted(uint64_t filter, unsigned int type)
{
	static const uint64_t filters[PERF_BR_MAX] = {
		[PERF_BR_COND] = PERF_SAMPLE_BRANCH_COND,
		[PERF_BR_IND] = PERF_SAMPLE_BRANCH_IND_JUMP,
		[PERF_BR_CALL] = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_CALL,
		[PERF_BR_IND_CALL] = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_IND_CALL,
		[PERF_BR_RET] = PERF_SAMPLE_BRANCH_ANY_RETURN,
	};

	return filter & (PERF_SAMPLE_BRANCH_ANY | filters[type]);
}

uint32_t wanted_edges(const struct workload *workload, uint64_t filter)
{
	uint32_t wanted = 0;

	if (!(filter & PERF_SAMPLE_BRANCH_USER))
		return 0;
	for (int i = 0; i < LAP_EDGES; i++)
		if (type_wanted(filter, workload->edges[i].type))
			wanted |= 1U << i;
	return wanted;
}

static int find_edge(const struct workload *workload, const struct perf_branch_entry *record)
{
	for (int i = 0; i < LAP_EDGES; i++)
		if (workload->edges[i].from == record->from && workload->edges[i].to == record->to)
			return i;
	return -1;
}

/* The wanted edge that is taken last before @edge, in this lap or the one before. */
static int edge_before(uint32_t wanted, int edge)
{
	do
		edge = (edge + LAP_EDGES - 1) % LAP_EDGES;
	while (!(wanted & 1U << edge));
	return edge;
}

static enum stack_fault judge(const struct workload *workload, uint64_t filter,
			      const struct perf_branch_entry *stack, unsigned int nr,
			      struct findings *findings)
{
	uint32_t wanted = wanted_edges(workload, filter);
	int last = wanted ? edge_before(wanted, 0) : -1;
	int expected = -1;

	for (const struct perf_branch_entry *record = stack; record < stack + nr; record++) {
		int edge;

		if (!privilege_allowed(filter, record))
			return STACK_PRIVILEGE;
		if (is_foreign(workload, record))
			return STACK_FOREIGN;
		if (!record->from || !record->to)
			return STACK_FALSE_EDGE;
		if (is_kernel_address(record->from | record->to)) {
			findings->kernel++;
			findings->syscalls += record->from == workload->syscall;
			continue;
		}
		if (!touches(workload, record)) {
			if (expected >= 0 && expected != last)
				return STACK_GAP;
			expected = last;
			continue;
		}

		edge = find_edge(workload, record);
		if (edge < 0)
			return STACK_FALSE_EDGE;
		if (!(wanted & 1U << edge))
			return STACK_UNWANTED;
		if (filter & PERF_SAMPLE_BRANCH_TYPE_SAVE &&
		    record->type != workload->edges[edge].type)
			return STACK_WRONG_TYPE;
		if (expected >= 0 && edge != expected)
			return STACK_GAP;
		expected = edge_before(wanted, edge);
		findings->edges++;
		findings->seen |= 1U << edge;
	}
	return STACK_TRUE;
}

enum stack_fault check_stack(const struct workload *workload, uint64_t filter,
			     const struct perf_branch_entry *stack, unsigned int nr,
			     struct findings *findings)
{
	unsigned long before = findings->edges;
	enum stack_fault fault = judge(workload, filter, stack, nr, findings);

	findings->stacks++;
	findings->empty += !nr;
	findings->bad += fault != STACK_TRUE;
	findings->faults[fault]++;
	if (findings->edges - before > findings->deepest)
		findings->deepest = findings->edges - before;
	return fault;
}

const char *stack_fault_name(enum stack_fault fault)
{
	static const char *const names[NR_STACK_FAULTS] = {
		[STACK_TRUE] = "true",
		[STACK_FALSE_EDGE] = "a branch that was never taken",
		[STACK_GAP] = "a gap or the wrong order",
		[STACK_FOREIGN] = "another task's branch",
		[STACK_PRIVILEGE] = "a privilege level that was not asked for",
		[STACK_UNWANTED] = "a kind of branch that was not asked for",
		[STACK_WRONG_TYPE] = "the wrong type",
	};

	return names[fault];
}
