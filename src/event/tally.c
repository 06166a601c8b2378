// SPDX-License-Identifier: GPL-2.0-only

#include "event/tally.h"
#include "kernel/log.h"

DEFINE_PER_CPU(u64, abx_tallies[AMD_BRS_EXT_NR_TALLIES]);

static int tally_check(struct perf_event *event, struct abx_request *request)
{
	if (event->attr.config >= AMD_BRS_EXT_NR_TALLIES)
		return abx_refuse(-EINVAL, "there is no tally %llu; pick one from 'perf list'",
				  event->attr.config);
	if (is_sampling_event(event))
		return abx_refuse(-EINVAL, "a tally cannot be sampled; count it with 'perf stat -a'");
	return 0;
}

static u64 total(struct perf_event *event)
{
	return this_cpu_read(abx_tallies[event->attr.config]);
}

/* An NMI may read in the middle of add. hw.idx stays -1 until prev_count is this CPU's. */
static void tally_read(struct perf_event *event)
{
	u64 before, now;

	if (READ_ONCE(event->hw.idx) < 0)
		return;
	do {
		before = local64_read(&event->hw.prev_count);
		now = total(event);
	} while (local64_cmpxchg(&event->hw.prev_count, before, now) != before);
	local64_add(now - before, &event->count);
}

static int tally_add(struct perf_event *event)
{
	local64_set(&event->hw.prev_count, total(event));
	WRITE_ONCE(event->hw.idx, 0);
	return 0;
}

static void tally_del(struct perf_event *event)
{
	tally_read(event);
	WRITE_ONCE(event->hw.idx, -1);
}

const struct abx_kind abx_tally_kind = {
	.check	= tally_check,
	.add	= tally_add,
	.del	= tally_del,
	.read	= tally_read,
};
