// SPDX-License-Identifier: GPL-2.0-only
/* A unit whose interrupt is lost samples again within a second, with no other NMI to help. */
#include <time.h>

#include "lib/ibs.h"
#include "lib/model.h"
#include "lib/report.h"
#include "lib/task.h"

#define PERIOD	0x10000

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

/* A CPU's event is not restarted by context switches. */
static void check_recovery(const struct ibs_kind *kind)
{
	struct perf_event_attr attr = ibs_attr(kind, PERIOD);
	bool stalled, recovered = false;
	struct ring ring;
	double began;

	ring_start(&ring, &attr, -1, 0);
	SET(ibs_lost_nmi, 1);
	walk_table(PERIOD);
	SET(ibs_lost_nmi, 0);
	began = now();
	drain_walk(&ring);
	walk_table(PERIOD);
	stalled = !drain_walk(&ring);
	while (!recovered && now() - began < 1) {
		walk_table(PERIOD);
		recovered = drain_walk(&ring);
	}
	check(stalled && recovered, "%s stalls, and samples again after %.2f s", kind->name,
	      now() - began);
	ring_close(&ring);
}

int main(void)
{
	pin_to_cpu(0);
	check_recovery(&ibs_kinds[OP_CYCLES]);
	check_recovery(&ibs_kinds[FETCHES]);
	return 0;
}
