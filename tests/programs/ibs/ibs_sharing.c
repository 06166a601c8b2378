// SPDX-License-Identifier: GPL-2.0-only
/* Our IBS events beside each other, branch sampling and the kernel's own. Loads the module. */
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/ibs.h"
#include "lib/kmsg.h"
#include "lib/machine.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define PERIOD	0x4000
#define STEPS	200000

/* A way to use a unit through the kernel's own driver. */
struct stock_user {
	const char *name;
	const struct ibs_kind *kind;
	struct perf_event_attr attr;
	unsigned long alone;	/* its samples of a walk, without the module */
};

/* What an event got of one walk. */
struct turn {
	unsigned long samples;
	uint64_t enabled, running;
};

static struct turn walk_with(struct ring *ring)
{
	struct event_count before, after;

	drain_walk(ring);
	before = count_of(ring->fd);
	walk_table(STEPS);
	after = count_of(ring->fd);
	return (struct turn) {
		drain_walk(ring), after.enabled - before.enabled, after.running - before.running
	};
}

/* An event that waited may take some ticks to start. */
static void settle(void)
{
	usleep(30000);
}

static bool runs(struct ring *ring, unsigned long samples)
{
	struct turn turn = walk_with(ring);

	if (near(turn.samples, samples, 10) && near(turn.running, turn.enabled, 1))
		return true;
	note("%lu samples of %lu, running for %lu of %lu ns", turn.samples, samples, turn.running,
	     turn.enabled);
	return false;
}

/* It gets samples for as long as it claims to run, and no longer. */
static bool is_honest(struct turn turn, unsigned long samples)
{
	note("%lu samples of %lu, running for %lu of %lu ns", turn.samples, samples, turn.running,
	     turn.enabled);
	return turn.enabled &&
	       __builtin_fabs(turn.samples - 1.0 * samples * turn.running / turn.enabled) <=
	       samples / 10;
}

static bool waits(struct ring *ring)
{
	struct turn turn = walk_with(ring);

	return is_honest(turn, 0) && !turn.running;
}

static unsigned long samples_alone(const struct perf_event_attr *attr)
{
	unsigned long samples;
	struct ring ring;

	ring_start(&ring, attr, -1, 0);
	samples = walk_with(&ring).samples;
	ring_close(&ring);
	require(samples >= 10, "an event alone gives samples");
	return samples;
}

/* A pinned event that is enabled by an exec has perf schedule every PMU's events anew. */
static void reschedule_all(void)
{
	struct perf_event_attr attr = counting_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	pid_t child = must_fork();

	if (!child) {
		attr.pinned = 1;
		attr.enable_on_exec = 1;
		require(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) >= 0, "open a pinned event");
		require(!execlp("true", "true", NULL), "run true");
	}
	reap(child);
}

static void check_stock_first(const struct stock_user *user, pid_t pid, const char *scope)
{
	struct perf_event_attr attr = ibs_attr(user->kind, PERIOD);
	struct ring theirs, ours;

	ring_start(&theirs, &user->attr, -1, 0);
	ring_start(&ours, &attr, pid, pid ? 0 : -1);
	reschedule_all();
	settle();
	check(runs(&theirs, user->alone) && waits(&ours),
	      "%s keeps its unit, and ours on a %s waits visibly", user->name, scope);
	ring_close(&theirs);
	settle();
	check(runs(&ours, user->alone), "ours on a %s starts when %s closes", scope, user->name);
	ring_close(&ours);
}

static void check_ours_first(const struct stock_user *user)
{
	struct perf_event_attr attr = ibs_attr(user->kind, PERIOD);
	struct ring theirs, ours;

	ring_start(&ours, &attr, -1, 0);
	ring_start(&theirs, &user->attr, -1, 0);
	check(is_honest(walk_with(&theirs), user->alone) &&
	      is_honest(walk_with(&ours), user->alone),
	      "when %s comes second, the running times show who has the unit", user->name);
	ring_close(&ours);
	settle();
	check(runs(&theirs, user->alone), "%s runs once ours closes", user->name);
	ring_close(&theirs);
}

static void check_two_of_ours(const struct stock_user *user)
{
	struct perf_event_attr attr = ibs_attr(user->kind, PERIOD);
	struct ring first, second;

	ring_start(&first, &attr, 0, -1);
	kmsg_mark();
	check(was_refused(event_open(&attr, 0, -1, first.fd), EINVAL, "group"),
	      "two %s in a group are refused", user->kind->name);
	ring_start(&second, &attr, 0, -1);
	check(is_honest(walk_with(&first), user->alone) &&
	      is_honest(walk_with(&second), user->alone),
	      "with two %s, the running times show which has the unit", user->kind->name);
	ring_close(&first);
	settle();
	check(runs(&second, user->alone), "the second %s runs once the first closes",
	      user->kind->name);
	ring_close(&second);
}

/* Its samples may all lie in the handlers of other events, so go by its count. */
static bool samples_all_the_way(struct ring *ring)
{
	struct event_count before, after;
	unsigned long samples;

	drain_walk(ring);
	before = count_of(ring->fd);
	walk_table(STEPS);
	after = count_of(ring->fd);
	samples = ring_count_samples(ring);
	note("%lu samples for a count of %lu", samples, after.value - before.value);
	return after.value - before.value >= STEPS * STEP_INSNS &&
	       near(samples * PERIOD, after.value - before.value, 5);
}

static void check_both_units(void)
{
	struct perf_event_attr op_attr = ibs_attr(&ibs_kinds[OP_CYCLES], PERIOD);
	struct perf_event_attr fetch_attr = ibs_attr(&ibs_kinds[FETCHES], PERIOD);
	struct ring ops, fetches;

	ring_start(&ops, &op_attr, 0, -1);
	fetch_attr.disabled = 0;
	require(!ring_open(&fetches, &fetch_attr, 0, -1, ops.fd, 128), "group both units");
	check(samples_all_the_way(&ops) && samples_all_the_way(&fetches),
	      "both units run in one group");

	if (!backend_is("none")) {
		struct perf_event_attr attr = our_sampler(5003, BRANCH_ANY_USER);
		struct findings findings = sample_laps(&attr, &workloads[WORKLOAD_A], 20000);
		struct ring branches;

		check(true_profile(&attr, &workloads[WORKLOAD_A], &findings),
		      "branch stacks stay true beside both units");
		attr.sample_period = 20011;
		ring_start(&branches, &attr, 0, -1);
		check(samples_all_the_way(&ops) && samples_all_the_way(&fetches) &&
		      drain_walk(&branches),
		      "both units run beside branch sampling");
		ring_close(&branches);
	}
	ring_close(&fetches);
	ring_close(&ops);
}

int main(void)
{
	const struct ibs_kind *op = &ibs_kinds[OP_CYCLES], *fetch = &ibs_kinds[FETCHES];
	struct stock_user users[] = {
		{ "ibs_op", op, stock_ibs_attr(op, PERIOD), 0 },
		{ "ibs_fetch", fetch, stock_ibs_attr(fetch, PERIOD), 0 },
		{ "cycles:pp", op, stock_ibs_attr(op, PERIOD), 0 },
	};
	struct stock_user *const end = users + ARRAY_SIZE(users), *user;

	users[2].attr.type = PERF_TYPE_HARDWARE;
	users[2].attr.config = PERF_COUNT_HW_CPU_CYCLES;
	users[2].attr.precise_ip = 2;

	pin_to_cpu(0);
	walk_table(1);
	for (user = users; user < end; user++)
		user->alone = samples_alone(&user->attr);
	load_module();

	for (user = users; user < end; user++) {
		check(near(samples_alone(&user->attr), user->alone, 5),
		      "%s gives its %lu samples with the module loaded", user->name, user->alone);
		check_stock_first(user, 0, "task");
		check_stock_first(user, -1, "CPU");
		check_ours_first(user);
	}
	check_two_of_ours(&users[0]);
	check_two_of_ours(&users[1]);
	check_both_units();
	return 0;
}
