// SPDX-License-Identifier: GPL-2.0-only
/* Asking BRS for branches does not move the blame: IP and call chain name the same code. */
#include <stdlib.h>
#include <unistd.h>

#include "lib/model.h"
#include "lib/random.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"
#include "workloads/blame.h"

#define SAMPLES	1500

struct shares {
	unsigned long samples, in[NR_CULPRITS];
	unsigned long in_kernel, wrong_modes;
	unsigned long bad_chains;
	unsigned long at_newest;	/* The IP is where the newest record leads. */
};

/* Within a prologue or an epilogue, frame pointers do not show the caller. */
static bool chain_agrees(const struct sample *sample, const struct blame_function *function)
{
	if (sample->nr_callchain < 2 || sample->callchain[1] != sample->ip)
		return false;
	return sample->ip < function->start + 4 || sample->ip == function->end - 1 ||
	       (sample->nr_callchain > 2 && sample->callchain[2] == function->returns_to);
}

static void count_sample(const struct sample *sample, struct shares *shares)
{
	bool kernel = is_kernel_address(sample->ip);

	shares->samples++;
	shares->in_kernel += kernel;
	shares->wrong_modes += kernel != ((sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
					  PERF_RECORD_MISC_KERNEL);
	shares->at_newest += sample->nr_branches && sample->ip == sample->branches[0].to;
	if (kernel && sample->nr_callchain)
		shares->bad_chains += sample->callchain[0] != (uint64_t)PERF_CONTEXT_KERNEL ||
				      sample->callchain[1] != sample->ip;
	for (enum culprit each = 0; each < NR_CULPRITS; each++) {
		if (!is_in(each, sample->ip))
			continue;
		shares->in[each]++;
		if (sample->nr_callchain)
			shares->bad_chains += !chain_agrees(sample, &blame_functions[each]);
	}
}

/* With the kernel counted, the workload spends about half of its time in system calls. */
static struct shares profile(struct perf_event_attr attr, unsigned long rounds)
{
	struct shares shares = {};
	struct sample sample;
	struct ring ring;

	require(!ring_open(&ring, &attr, 0, -1, -1, 512) && !event_enable(ring.fd), "sample");
	if (attr.exclude_kernel)
		run_blame(rounds);
	for (unsigned long round = 0; !attr.exclude_kernel && round < rounds / 4; round++) {
		run_blame(1 + below(3));
		spin(below(60));
		getppid();
	}
	event_disable(ring.fd);
	while (ring_next(&ring, &sample))
		count_sample(&sample, &shares);
	ring_close(&ring);
	return shares;
}

static int percent(unsigned long part, const struct shares *shares)
{
	return 100 * part / (shares->samples ?: 1);
}

/* @stray: the share of chains that may be wrong, since branches in a skid go unrecorded. */
static void compare(const char *name, struct perf_event_attr attr, unsigned long rounds,
		    enum culprit culprit, int least, int stray)
{
	struct shares with = profile(attr, rounds), without;
	int share, reference;

	attr.sample_type &= ~PERF_SAMPLE_BRANCH_STACK;
	without = profile(attr, rounds);
	share = percent(with.in[culprit], &with);
	reference = percent(without.in[culprit], &without);
	check(reference >= least && abs(share - reference) <= 5 &&
	      abs(percent(with.in_kernel, &with) - percent(without.in_kernel, &without)) <= 5,
	      "%s: the culprit has %d%% of the samples and the kernel %d%%; without branches %d%% and %d%%",
	      name, share, percent(with.in_kernel, &with), reference,
	      percent(without.in_kernel, &without));
	check(with.samples && percent(with.bad_chains, &with) <= stray &&
	      (stray || !with.bad_chains) && !with.wrong_modes,
	      "%s: call chains and modes agree with the IP (%lu and %lu of %lu do not)", name,
	      with.bad_chains, with.wrong_modes, with.samples);
}

int main(void)
{
	struct perf_event_attr attr = branch_attr(PERF_TYPE_RAW, EVENT_CYCLES, 20011,
						  BRANCH_ANY_USER);
	unsigned long rounds = SAMPLES * attr.sample_period / BLAME_ROUND;
	struct shares shares;

	pin_to_cpu(0);
	compare("cycles:u", attr, rounds, CULPRIT_LONG, 80, 0);
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	compare("cycles:u with call chains", attr, rounds, CULPRIT_LONG, 80, 0);
	SET(skid, 20);
	compare("the same with skid", attr, rounds, CULPRIT_LONG, 80, 5);
	SET(skid, 0);

	attr.exclude_kernel = 0;
	attr.sample_period = 200003;
	compare("cycles in both modes", attr, 40 * rounds, CULPRIT_LONG, 5, 0);

	attr.exclude_kernel = 1;
	attr.config = EVENT_MISPREDICTS;
	attr.sample_period = 101;
	compare("mispredicted branches", attr, 2 * SAMPLES * attr.sample_period, CULPRIT_ERRATIC,
		80, 0);

	attr.config = EVENT_TAKEN_BRANCHES;
	attr.sample_period = 1009;
	shares = profile(attr, rounds);
	check(percent(shares.at_newest, &shares) >= 95,
	      "taken branches keep the IP that goes with the newest record");
	return 0;
}
