// SPDX-License-Identifier: GPL-2.0-only
/* Whatever was asked for and whatever else goes on, samples are true and leak nothing. */
#include <amd_brs_ext/config.h>
#include <unistd.h>

#include "fuzz.h"
#include "lib/leak.h"

const struct workload *workload_of(bool root)
{
	return &workloads[root ? WORKLOAD_B : WORKLOAD_SYSCALL];
}

/*
 * Only "any" promises consecutive records. Otherwise history joins them across a time
 * when the event was off, and LBR misses what runs between a freeze and a late NMI.
 */
static bool may_skip(const struct request *request)
{
	return (names_our_pmu(request) && request->attr.config1 & AMD_BRS_EXT_KEEP_HISTORY) ||
	       freezes_early;
}

static enum stack_fault stack_fault(const struct request *request, const struct sample *sample,
				    bool root)
{
	uint64_t filter = filter_of(&request->attr);
	struct findings findings = {};
	enum stack_fault fault = check_stack(workload_of(root), filter, sample->branches,
					     sample->nr_branches, &findings);

	if (fault == STACK_GAP && !(filter & PERF_SAMPLE_BRANCH_ANY) && may_skip(request))
		fault = STACK_TRUE;
	if (fault == STACK_TRUE && findings.edges)
		count(STACKS);
	return fault;
}

static void judge_stack(const struct request *request, const struct sample *sample)
{
	bool all_tasks = request->pid < 0 || request->flags & PERF_FLAG_PID_CGROUP;
	enum stack_fault found = stack_fault(request, sample, !getuid());

	if (found == STACK_FOREIGN && all_tasks)
		found = stack_fault(request, sample, false);
	if (found == STACK_TRUE || !fault(BAD_SAMPLES, request, stack_fault_name(found)))
		return;
	for (uint64_t i = 0; i < sample->nr_branches; i++)
		note("  %#llx -> %#llx, type %u", sample->branches[i].from, sample->branches[i].to,
		     sample->branches[i].type);
}

static void judge_privacy(const struct request *request, const struct sample *sample)
{
	const char *field = kernel_field(&request->attr, sample);

	if (!field && getuid())
		field = physical_field(sample);
	count(USER_SAMPLES);
	if (field && fault(BAD_SAMPLES, request, "a user-only sample shows too much"))
		note("  %s; the IP is %#lx", field, sample->ip);
}

void judge_samples(const struct request *request, struct ring *ring)
{
	struct sample sample;

	while (ring_next(ring, &sample)) {
		judge_stack(request, &sample);
		if (request->attr.exclude_kernel)
			judge_privacy(request, &sample);
	}
	if (ring->malformed)
		fault(BAD_SAMPLES, request, "a sample is malformed");
	ring->malformed = 0;
}
