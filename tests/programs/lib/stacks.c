// SPDX-License-Identifier: GPL-2.0-only
#include "filters.h"
#include "report.h"
#include "stacks.h"

#define BURST_LAPS	50
#define TRIES		300

uint64_t filter_of(const struct perf_event_attr *attr)
{
	uint64_t filter = attr->branch_sample_type, kinds = 0;

	for (const struct named_filter *each = type_filters; each->name; each++)
		kinds |= filter & each->bits;
	if (!(filter & PERF_SAMPLE_BRANCH_PLM_ALL))
		filter |= (attr->exclude_user ? 0 : PERF_SAMPLE_BRANCH_USER) |
			  (attr->exclude_kernel ? 0 : PERF_SAMPLE_BRANCH_KERNEL);
	return filter | (kinds ? 0 : PERF_SAMPLE_BRANCH_ANY);
}

void judge_sample(const struct perf_event_attr *attr, const struct sample *sample,
		  const struct workload *workload, struct findings *findings)
{
	enum stack_fault fault = check_stack(workload, filter_of(attr), sample->branches,
					     sample->nr_branches, findings);

	if (fault == STACK_TRUE || findings->bad > 1)
		return;
	note("%s in sample %lu, task %u, IP %#lx, workload at %#lx:", stack_fault_name(fault),
	     findings->stacks, sample->tid, sample->ip, workload->entry);
	for (uint64_t i = 0; i < sample->nr_branches; i++)
		note("  %#llx -> %#llx, type %u", sample->branches[i].from, sample->branches[i].to,
		     sample->branches[i].type);
}

void judge_ring(struct ring *ring, const struct workload *workload, struct findings *findings)
{
	struct sample sample;

	while (ring_next(ring, &sample))
		judge_sample(&ring->attr, &sample, workload, findings);
	require(!ring->malformed && !ring->lost, "no sample is malformed (%lu) or lost (%lu)",
		ring->malformed, ring->lost);
}

void spin(unsigned int branches)
{
	while (branches--)
		asm volatile("");
}

void run_laps_unevenly(const struct workload *workload, unsigned long laps)
{
	for (uint32_t random = 1; laps >= BURST_LAPS; laps -= BURST_LAPS) {
		run_laps(workload, BURST_LAPS);
		random = random * 1103515245 + 12345;
		spin((random >> 16) % LAP_EDGES);
	}
	run_laps(workload, laps);
}

void judge_laps(struct ring *ring, const struct workload *workload, unsigned long laps,
		struct findings *findings)
{
	event_enable(ring->fd);
	if (ring->attr.exclude_kernel)
		run_laps(workload, laps);
	else
		run_laps_unevenly(workload, laps);
	event_disable(ring->fd);
	judge_ring(ring, workload, findings);
}

void seek_rare_edges(struct ring *ring, const struct workload *workload, struct findings *findings)
{
	for (int try = 0; try < TRIES && !saw_all_edges(&ring->attr, workload, findings); try++) {
		event_enable(ring->fd);
		spin(try % LAP_EDGES);
		judge_laps(ring, workload, LAPS_FOR(3, ring->attr.sample_period), findings);
	}
}

struct findings sample_laps(const struct perf_event_attr *attr, const struct workload *workload,
			    unsigned long laps)
{
	struct findings findings = {};
	struct ring ring;

	must_open_ring(&ring, attr, 0, -1, -1);
	judge_laps(&ring, workload, laps, &findings);
	if (workload->syscall)
		seek_rare_edges(&ring, workload, &findings);
	ring_close(&ring);
	return findings;
}

/*
 * BRS records the branches after an overflow, and a system call takes more than
 * it holds. So with a user-only trigger it cannot see the first edge after one.
 */
static uint32_t blind_spot(const struct perf_event_attr *attr, const struct workload *workload)
{
	if (workload->syscall && attr->exclude_kernel && backend_is("brs"))
		return 1U << EDGE_AFTER_SYSCALL;
	return 0;
}

bool saw_all_edges(const struct perf_event_attr *attr, const struct workload *workload,
		   const struct findings *findings)
{
	return !(wanted_edges(workload, filter_of(attr)) & ~findings->seen &
		 ~blind_spot(attr, workload));
}

bool true_profile(const struct perf_event_attr *attr, const struct workload *workload,
		  const struct findings *findings)
{
	if (findings->stacks > findings->empty && !findings->bad &&
	    saw_all_edges(attr, workload, findings))
		return true;
	note_findings(findings);
	note("saw the edges %#x of %#x", findings->seen, wanted_edges(workload, filter_of(attr)));
	return false;
}

void note_findings(const struct findings *findings)
{
	note("%lu stacks (%lu empty, %lu bad), %lu known edges (up to %u a stack), %lu kernel records",
	     findings->stacks, findings->empty, findings->bad, findings->edges, findings->deepest,
	     findings->kernel);
}
