// SPDX-License-Identifier: GPL-2.0-only
/*
 * Our sampler and the kernel's own BRS or LBR event, opened and closed in every
 * order. Each turn runs another copy of the workload, so a stale stack shows,
 * and one side's filter is sparse, so it shows as well.
 */
#include <string.h>
#include <unistd.h>

#include "lib/activity.h"
#include "lib/machine.h"
#include "lib/report.h"
#include "lib/task.h"

/* So short that a sparse filter cannot fill the stack before the first sample. */
#define PERIOD		101
#define SAMPLES		60

#define SPARSE		(PERF_SAMPLE_BRANCH_IND_JUMP | PERF_SAMPLE_BRANCH_USER)

enum { THEIRS, OURS, NR_SIDES };

struct side {
	struct perf_event_attr attr;
	bool per_cpu, open;
	struct ring ring;
	struct findings found;		/* in the last turn */
	struct event_count used;	/* likewise */
	struct findings alone;
};

static struct side sides[NR_SIDES];
static const struct workload *workload = workloads;

static struct side *next_open(struct side *side)
{
	while (side < sides + NR_SIDES && !side->open)
		side++;
	return side < sides + NR_SIDES ? side : NULL;
}

#define for_each_open(each) \
	for (struct side *(each) = next_open(sides); (each); (each) = next_open((each) + 1))

static void toggle(struct side *side)
{
	if (side->open) {
		ring_close(&side->ring);
	} else {
		require(!ring_open(&side->ring, &side->attr, side->per_cpu ? -1 : 0, 0, -1, 32) &&
			!event_enable(side->ring.fd), "start an event of PMU %u", side->attr.type);
		memset(&side->found, 0, sizeof(side->found));
	}
	side->open = !side->open;
}

/* Some releases of their driver leave returns from the kernel in a user-only stack. */
static void judge(struct side *side, struct sample sample)
{
	struct perf_branch_entry kept[sample.nr_branches + 1];
	unsigned int nr = 0;

	for (unsigned int i = 0; i < sample.nr_branches; i++)
		if (side == &sides[OURS] || !is_kernel_address(sample.branches[i].from) ||
		    is_kernel_address(sample.branches[i].to))
			kept[nr++] = sample.branches[i];
	sample.branches = kept;
	sample.nr_branches = nr;
	judge_sample(&side->attr, &sample, workload, &side->found);
}

static void take_turn(void)
{
	struct sample sample;

	workload = &workloads[(workload - workloads + 1) % WORKLOAD_SYSCALL];
	/* A side that has been recording rightly remembers the last copy for a while. */
	for_each_open(side) {
		if (side->found.edges)
			run_laps(workload, 16);
	}
	for_each_open(side) {
		side->used = count_of(side->ring.fd);
		if (side->found.edges)
			side->ring.page->data_tail = side->ring.page->data_head;
	}
	run_laps(workload, LAPS_FOR(SAMPLES, PERIOD));
	for_each_open(side) {
		struct event_count now = count_of(side->ring.fd);

		side->used.running = now.running - side->used.running;
		side->used.enabled = now.enabled - side->used.enabled;
	}
	for_each_open(side) {
		memset(&side->found, 0, sizeof(side->found));
		while (ring_next(&side->ring, &sample))
			if (runs_at(workload, sample.ip))
				judge(side, sample);
	}
}

static bool as_if_alone(struct side *side)
{
	const struct findings *found = &side->found, *alone = &side->alone;

	if (true_profile(&side->attr, workload, found) && near(found->stacks, alone->stacks, 10) &&
	    near(found->edges, alone->edges, 15) && near(side->used.running, side->used.enabled, 1))
		return true;
	note("%s had %lu stacks with %lu edges in %lu of %lu ns, and alone %lu with %lu",
	     side == &sides[OURS] ? "ours" : "theirs", found->stacks, found->edges,
	     side->used.running, side->used.enabled, alone->stacks, alone->edges);
	return false;
}

static bool keeps_off(struct side *side, bool visibly)
{
	if (side->found.stacks == side->found.empty && (!visibly || !side->used.running))
		return true;
	note("ours ran for %lu of %lu ns beside theirs", side->used.running, side->used.enabled);
	note_findings(&side->found);
	return false;
}

/* Their filter covers ours, so we read their stack. It holds fewer of the edges that we want. */
static bool shares(struct side *side)
{
	const struct findings *found = &side->found;

	if (true_profile(&side->attr, workload, found) &&
	    found->stacks - found->empty >= (side->alone.stacks - side->alone.empty) * 9 / 10)
		return true;
	note_findings(found);
	return false;
}

static bool fares_right_beside_theirs(struct side *ours, bool settled)
{
	if (backend_is("brs") || sides[THEIRS].attr.branch_sample_type == SPARSE)
		return keeps_off(ours, settled);
	return shares(ours);
}

static bool turn_is_right(bool settled)
{
	struct side *theirs = &sides[THEIRS], *ours = &sides[OURS];

	take_turn();
	if (theirs->open)
		return as_if_alone(theirs) &&
			(!ours->open || fares_right_beside_theirs(ours, settled));
	return settled ? as_if_alone(ours) : !ours->found.bad;
}

/* @order names the side that opens or closes at each step. */
static void check_order(const char *order)
{
	bool good = true;

	for (int step = 0; order[step]; step++) {
		toggle(&sides[order[step] == 'o']);
		if (!order[step + 1])
			break;
		good &= turn_is_right(!step);
		if (step && sides[OURS].open) {
			spin_for_retry();
			good &= turn_is_right(true);
		}
	}
	check(good, "theirs (%s, on a %s) and ours (%s, on a %s): %s opens first, %s closes first",
	      sides[THEIRS].attr.branch_sample_type == SPARSE ? "ind_jmp" : "any",
	      sides[THEIRS].per_cpu ? "CPU" : "task",
	      sides[OURS].attr.branch_sample_type == SPARSE ? "ind_jmp" : "any",
	      sides[OURS].per_cpu ? "CPU" : "task",
	      order[0] == 'o' ? "ours" : "theirs", order[2] == 'o' ? "ours" : "theirs");
}

static void measure_alone(struct side *side, uint32_t type, uint64_t filter)
{
	side->attr = branch_attr(type, EVENT_TAKEN_BRANCHES, PERIOD, filter);
	toggle(side);
	take_turn();
	side->alone = side->found;
	require(true_profile(&side->attr, workload, &side->alone), "PMU %u works alone", type);
	toggle(side);
}

/* Loading tries out the registers, on the CPU where theirs is recording. */
static void check_load_and_unload(void)
{
	toggle(&sides[THEIRS]);
	load_module();
	check(turn_is_right(true), "theirs is the same after the module is loaded under it");
	unload_module();
	check(turn_is_right(true), "and after it is unloaded");
	toggle(&sides[THEIRS]);
}

static void check_filters(uint64_t theirs, uint64_t ours, bool briefly)
{
	static const char *const orders[] = { "otto", "toto", "otot", "toot" };

	measure_alone(&sides[THEIRS], PERF_TYPE_RAW, theirs);
	check_load_and_unload();
	load_module();
	measure_alone(&sides[OURS], our_type(), ours);
	for (int scopes = 0; scopes < 4; scopes++) {
		sides[THEIRS].per_cpu = scopes & 1;
		sides[OURS].per_cpu = scopes & 2;
		for (int order = 0; order < 4; order++)
			if (!briefly || order == scopes)
				check_order(orders[order]);
	}
}

int main(int argc, char **argv)
{
	bool briefly = argc > 1 && !strcmp(argv[1], "briefly");

	pin_to_cpu(0);
	/* At this period perf would throttle either side now and then. */
	set_max_sample_rate(1000000);
	check_filters(BRANCH_ANY_USER, SPARSE, briefly);
	/* The kernel's BRS driver has no other filter. */
	if (backend_is("lbrv2")) {
		unload_module();
		check_filters(SPARSE, BRANCH_ANY_USER, briefly);
		unload_module();
		check_filters(BRANCH_ANY_USER, BRANCH_ANY_USER, briefly);
	}
	return 0;
}
