// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf's own scheduler gives samplers their counters, as it does for any event of the
 * cpu PMU. Usage: scheduling [few_counters]
 */
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/activity.h"
#include "lib/ibs.h"
#include "lib/kmsg.h"
#include "lib/machine.h"
#include "lib/model.h"
#include "lib/registers.h"
#include "lib/report.h"
#include "lib/task.h"

#define PERIOD		20021
#define ENDLESS		(1ULL << 40)
#define BRS_COUNTER(control)	((control) >> 24 & 7)

static const struct workload *const laps = &workloads[WORKLOAD_A];

static struct perf_event_attr counter(void)
{
	struct perf_event_attr attr = counting_attr(PERF_TYPE_RAW, EVENT_INSTRUCTIONS);

	attr.disabled = 0;
	return attr;
}

static void open_many(int *fds, int nr, struct perf_event_attr attr, pid_t pid, bool grouped)
{
	for (int i = 0; i < nr; i++)
		fds[i] = must_open(&attr, pid, 0, grouped && i ? fds[0] : -1);
}

static void close_all(int *fds, int nr)
{
	while (nr--)
		close(fds[nr]);
}

static int percent_running(int fd)
{
	struct event_count count = count_of(fd);

	return 100 * count.running / (count.enabled ?: 1);
}

static bool samples_truly(struct ring *ring)
{
	struct findings findings = {};

	run_laps(laps, LAPS_FOR(60, ring->attr.sample_period));
	judge_ring(ring, laps, &findings);
	return true_profile(&ring->attr, laps, &findings);
}

/* Linux 6.18.9 loses track of a counter that is moved while it is stopped. */
static void check_move_while_throttled(void)
{
	struct perf_event_attr attr = our_sampler(101, BRANCH_ANY_USER), other = counter();
	int older = must_open(&other, -1, 0, -1);
	struct ring ring;

	set_max_sample_rate(2 * MOST_HZ);
	ring_start(&ring, &attr, -1, 0);
	for (int round = 0; round < 20; round++) {
		run_laps(laps, 200);
		close(older);
		older = must_open(&other, -1, 0, -1);
		spin_for_retry();
	}
	/* Under KASAN, only the throttle lets a CPU get on at that period. */
	ring.attr.sample_period = PERIOD;
	require(!ioctl(ring.fd, PERF_EVENT_IOC_PERIOD, &ring.attr.sample_period), "slow down");
	set_usual_sample_rate();
	spin_for_retry();
	check(samples_truly(&ring) && ring.throttles >= 10,
	      "a sampler goes on after counters have changed while it was throttled");
	close(older);
	ring_close(&ring);
}

/* Some kernels schedule an inherited group with a software leader outside any transaction. */
static void check_inherited_group(const char *name, struct perf_event_attr leader_attr)
{
	struct perf_event_attr pinned = counter(), member = counter();
	struct perf_event_attr sampler = our_sampler(PERIOD, BRANCH_ANY_USER);
	int rivals[3], members[4], leader;
	bool counted = true;
	pid_t child;

	pinned.pinned = 1;
	open_many(rivals, ARRAY_SIZE(rivals), pinned, -1, false);
	leader_attr.inherit = 1;
	sampler.inherit = 1;
	sampler.disabled = 0;
	member.inherit = 1;
	leader = must_open(&leader_attr, 0, 0, -1);
	for (unsigned int i = 0; i < ARRAY_SIZE(members); i++)
		members[i] = must_open(i == 1 ? &sampler : &member, 0, 0, leader);
	event_enable(leader);

	child = must_fork();
	if (!child) {
		spin_for_retry();
		_exit(0);
	}
	reap(child);
	for (unsigned int i = 0; i < ARRAY_SIZE(rivals); i++) {
		uint64_t before = count_of(rivals[i]).value;

		run_laps(laps, 1000);
		counted &= count_of(rivals[i]).value - before >= 1000 * LAP_EDGES;
	}
	check(counted && !count_of(members[1]).running,
	      "an inherited group led by %s, which does not fit, leaves other counters alone",
	      name);
	close_all(members, ARRAY_SIZE(members));
	close(leader);
	close_all(rivals, ARRAY_SIZE(rivals));
}

static unsigned long samples_beside_twelve(struct perf_event_attr attr)
{
	unsigned long samples;
	struct ring ring;
	int fds[12];

	open_many(fds, ARRAY_SIZE(fds), counter(), -1, false);
	ring_start(&ring, &attr, -1, 0);
	run_laps(laps, 4000000);
	event_disable(ring.fd);
	samples = ring_count_samples(&ring);
	ring_close(&ring);
	close_all(fds, ARRAY_SIZE(fds));
	return samples;
}

static void check_rotation(void)
{
	struct perf_event_attr attr = our_sampler(10 * PERIOD, BRANCH_ANY_USER);
	unsigned long with = samples_beside_twelve(attr), without;
	int fds[FREE_COUNTERS], sampler;

	attr.sample_type &= ~PERF_SAMPLE_BRANCH_STACK;
	without = samples_beside_twelve(attr);
	check(without > 100 && near(with, without, 20),
	      "beside twelve counters a sampler has %lu samples, and %lu without branches", with,
	      without);

	attr = our_sampler(ENDLESS, BRANCH_ANY_USER);
	attr.disabled = 0;
	sampler = must_open(&attr, -1, 0, -1);
	open_many(fds, FREE_COUNTERS, counter(), -1, true);
	for (int i = 0; i < 10; i++)
		spin_for_retry();
	check(near(percent_running(sampler), 50, 20) && near(percent_running(fds[0]), 50, 20),
	      "a sampler and a group of five each run half the time");
	close_all(fds, FREE_COUNTERS);

	open_many(fds, FREE_COUNTERS - 1, counter(), -1, true);
	spin_for_retry();
	check(percent_running(fds[0]) == 100, "it takes one counter, so a group of four always runs");
	close_all(fds, FREE_COUNTERS - 1);
	close(sampler);
}

static void check_pinning(void)
{
	struct perf_event_attr sampler = our_sampler(ENDLESS, BRANCH_ANY_USER), rival = counter();
	int fds[FREE_COUNTERS + 1], fd;

	sampler.pinned = 1;
	sampler.disabled = 0;
	rival.pinned = 1;
	open_many(fds, ARRAY_SIZE(fds), sampler, 0, false);
	fd = must_open(&rival, -1, 0, -1);
	spin_for_retry();
	check(percent_running(fd) == 100, "a CPU's pinned event wins over a task's pinned samplers");
	close(fd);
	close_all(fds, ARRAY_SIZE(fds));
}

static void check_counter_zero(void)
{
	struct perf_event_attr attr = our_sampler(PERIOD, BRANCH_ANY_USER), flops = counter();
	struct ring ring;
	int pairs[2];

	SET(brs_counter0_only, 1);
	ring_start(&ring, &attr, 0, -1);
	check(counter_of(0, EVENT_CYCLES) > 0 && !BRS_COUNTER(msr_read(0, DEBUG_EXTN)) &&
	      samples_truly(&ring), "BRS runs on counter 0, and the watchdog on another");

	flops.config = 0xff03;
	open_many(pairs, ARRAY_SIZE(pairs), flops, -1, false);
	check(samples_truly(&ring) && percent_running(pairs[0]) == 100 &&
	      percent_running(pairs[1]) == 100, "also beside two events that need even counters");
	close_all(pairs, ARRAY_SIZE(pairs));
	ring_close(&ring);
	model_reset();
}

static void check_requests(void)
{
	uint64_t cycles = (uint64_t)PERF_TYPE_RAW << PERF_PMU_TYPE_SHIFT | PERF_COUNT_HW_CPU_CYCLES;
	struct perf_event_attr attr = counting_attr(PERF_TYPE_HARDWARE, cycles);
	struct ring ring;

	/* Before Linux 5.13 there is no such request. */
	if (!close(event_open(&attr, 0, -1, -1))) {
		attr = branch_attr(PERF_TYPE_HARDWARE, cycles, PERIOD, BRANCH_ANY_USER);
		must_write(ADOPT_PARAMETER, "all");
		ring_start(&ring, &attr, 0, -1);
		must_write(ADOPT_PARAMETER, "Y");
		check(samples_truly(&ring) && !ring.page->cap_user_rdpmc,
		      "a request with the cpu PMU's type in the top of config is served");
		ring_close(&ring);
	}
	attr = our_sampler(PERIOD, BRANCH_ANY_USER);
	ring_start(&ring, &attr, 0, -1);
	check(!ring.page->cap_user_rdpmc && !ring.page->index, "a sampler offers no RDPMC");
	ring_close(&ring);
}

static unsigned long traps;

static void on_trap(int)
{
	traps++;
}

/* Return: whether the kernel takes such a request. */
static bool count_traps(struct perf_event_attr attr, bool *sampled)
{
	struct ring ring;

	attr.sigtrap = 1;
	attr.remove_on_exec = 1;
	traps = 0;
	if (ring_open(&ring, &attr, 0, -1, -1, 32))
		return false;
	event_enable(ring.fd);
	if (sampled)
		*sampled = samples_truly(&ring);
	else
		run_laps(&workloads[WORKLOAD_A], LAPS_FOR(60, PERIOD));
	ring_close(&ring);
	return true;
}

static void check_sigtrap(void)
{
	struct perf_event_attr plain = branch_attr(PERF_TYPE_RAW, EVENT_TAKEN_BRANCHES, PERIOD, 0);
	bool sampled = false;

	plain.sample_type &= ~PERF_SAMPLE_BRANCH_STACK;
	plain.exclude_kernel = 1;
	signal(SIGTRAP, on_trap);
	/* Before Linux 5.13 there is no such request, and EL9.2 stops any event at its first. */
	if (!count_traps(plain, NULL) || traps <= 1)
		return;
	count_traps(our_sampler(PERIOD, BRANCH_ANY_USER), &sampled);
	check(sampled && near(traps, 60, 5), "a sigtrap sampler has true stacks and %lu signals",
	      traps);
}

/* Each attach would patch tracepoints and interrupt every CPU. */
static struct perf_event_attr refused;

static void refused_opens(void)
{
	for (int i = 0; i < 100; i++)
		require(event_open(&refused, -1, 0, -1) < 0 && errno == EACCES, "be refused");
}

static uint64_t wakeups_elsewhere(struct perf_event_attr attr)
{
	uint64_t before;

	refused = attr;
	as_nobody(refused_opens);
	before = msr_read(1, MODEL_MSR_CPU_TALLY + MODEL_TALLY_idle);
	as_nobody(refused_opens);
	return msr_read(1, MODEL_MSR_CPU_TALLY + MODEL_TALLY_idle) - before;
}

/* Some kernels wake another CPU for the freeing of any event. */
static void check_lingering(void)
{
	uint64_t plain = wakeups_elsewhere(counter());
	uint64_t ours = wakeups_elsewhere(our_sampler(PERIOD, BRANCH_ANY_USER));

	check(ours < plain * 5 / 4 + 50,
	      "a hundred refused opens wake another CPU %lu times, and %lu for a plain event", ours,
	      plain);
}

static void check_few_counters(void)
{
	struct perf_event_attr attr = our_sampler(PERIOD, BRANCH_ANY_USER);
	int fds[4];

	attr.disabled = 0;
	open_many(fds, ARRAY_SIZE(fds), attr, 0, true);
	kmsg_mark();
	check(was_refused(event_open(&attr, 0, 0, fds[0]), EINVAL, "4 core counters"),
	      "the number of counters comes from CPUID");
}

int main(int argc, char **)
{
	struct perf_event_attr ibs = ibs_attr(&ibs_kinds[OP_CYCLES], 0x100000);

	pin_to_cpu(0);
	if (argc > 1) {
		check_few_counters();
		return 0;
	}
	check_move_while_throttled();
	check_inherited_group("a sampler", our_sampler(PERIOD, BRANCH_ANY_USER));
	check_inherited_group("IBS", ibs);
	check_inherited_group("software", counting_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY));
	check_rotation();
	check_pinning();
	if (backend_is("brs"))
		check_counter_zero();
	check_requests();
	check_sigtrap();
	check_lingering();
	return 0;
}
