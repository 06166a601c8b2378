// SPDX-License-Identifier: GPL-2.0-only
/* Print the branch register accesses of a switch between two sampled threads, to the nearest. */
#include <stdio.h>
#include <sys/resource.h>

#include "lib/model.h"
#include "lib/partner.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define TURNS	200

static long switches(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

int main(void)
{
	struct perf_event_attr attr = our_sampler(1ULL << 40, BRANCH_ANY_USER);
	struct partner partner;
	double accesses, count;

	pin_to_cpu(0);
	attr.inherit = 1;
	event_enable(must_open(&attr, 0, -1, -1));
	partner_start(&partner, PARTNER_THREAD);
	accesses = TALLY(branch_accesses);
	count = switches();
	for (int turn = 0; turn < TURNS; turn++)
		partner_turn(&partner, 1);
	count = switches() - count;
	accesses = TALLY(branch_accesses) - accesses;
	partner_stop(&partner);
	printf("%.0f\n", accesses / count);
	return 0;
}
