// SPDX-License-Identifier: GPL-2.0-only
/*
 * The periods of our IBS events: refusals, remainders, splitting and frequency mode.
 * "ibs_periods stock" drives the kernel's own driver to the floor instead.
 */
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/ibs.h"
#include "lib/kmsg.h"
#include "lib/machine.h"
#include "lib/model.h"
#include "lib/registers.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/tally.h"
#include "lib/task.h"

#define UNTHROTTLED	10000000
#define STOP_WINDOW	0x800	/* instructions that stopping an event may take */

static int change_period(int fd, uint64_t period)
{
	return ioctl(fd, PERF_EVENT_IOC_PERIOD, &period);
}

static void check_minimum(const struct ibs_kind *kind)
{
	struct perf_event_attr attr = ibs_attr(kind, kind->min_period - 1);
	int fd;

	kmsg_mark();
	check(was_refused(event_open(&attr, 0, -1, -1), EINVAL, "period"),
	      "%s: a period of %#llx is refused at open", kind->name, attr.sample_period);

	attr.sample_period++;
	fd = event_open(&attr, 0, -1, -1);
	check(fd >= 0 && !change_period(fd, kind->min_period + 1) &&
	      !change_period(fd, kind->min_period) && !kmsg_new_lines(),
	      "%s: a period of %#llx is accepted", kind->name, attr.sample_period);
	check(was_refused(change_period(fd, kind->min_period - 1), EINVAL, "period"),
	      "%s: PERF_EVENT_IOC_PERIOD refuses less", kind->name);
	close(fd);

	attr.config = 0x100;
	check(was_refused(event_open(&attr, 0, -1, -1), EINVAL, "config"),
	      "%s: a period in config is refused", kind->name);
}

/* Being preempted is a stop too, and may cost a sample. */
static void allow_preemption(bool allow)
{
	struct sched_param param = { .sched_priority = !allow };

	require(!sched_setscheduler(0, allow ? SCHED_OTHER : SCHED_FIFO, &param), "set the policy");
}

/* Run for @wanted samples, stopping now and then if @pauses. */
static bool adds_up(const struct ibs_kind *kind, uint64_t period, unsigned long wanted, bool pauses)
{
	struct perf_event_attr attr = ibs_attr(kind, period);
	uint64_t samples = 0, sum = 0, count;
	struct sample sample;
	struct ring ring;
	bool last = false;

	allow_preemption(false);
	ring_start(&ring, &attr, 0, -1);
	for (int round = 0; !last; round++) {
		last = samples >= wanted || round == 100;
		walk_table(period * wanted / STEP_INSNS / 20);
		if (pauses || last)
			event_disable(ring.fd);
		for (; ring_next(&ring, &sample); samples++)
			sum += sample.period;
		if (pauses && !last)
			event_enable(ring.fd);
	}
	allow_preemption(true);
	count = count_of(ring.fd).value;
	ring_close(&ring);
	note("%lu samples, whose periods make %#lx; the count is %#lx", samples, sum, count);

	/* A period that ends as the event stops has no sample, and is added to the next. */
	if (samples < wanted || sum > count || count - sum > period + STOP_WINDOW)
		return false;
	return pauses || (sum + 0x10 > samples * period && sum < samples * period + 0x10);
}

/* Stop at every point of a round, and so also just as the driver reads its count. */
static void check_stops_anywhere(const struct ibs_kind *kind)
{
	const uint64_t period = 0x1000;
	struct perf_event_attr attr = ibs_attr(kind, period);
	uint64_t before, most = 0;
	struct sample sample;

	for (int steps = 0; steps < (int)period / STEP_INSNS; steps += 2) {
		struct ring ring;

		require(!ring_open(&ring, &attr, 0, -1, -1, 2) && !event_enable(ring.fd),
			"start an event");
		walk_table(steps + 1);
		event_disable(ring.fd);
		for (before = 0; ring_next(&ring, &sample);)
			before += sample.period;
		if (count_of(ring.fd).value - before > most)
			most = count_of(ring.fd).value - before;
		ring_close(&ring);
	}
	check(most > period / 2 && most <= period + STOP_WINDOW,
	      "%s: a round that ends during a stop counts once (%#lx past the last sample)",
	      kind->name, most);
}

/* A late NMI in the middle of the driver's stop makes it arm the unit again. */
static void check_stops_for_good(const struct ibs_kind *kind)
{
	bool fetch = is_fetch(kind);
	struct perf_event_attr attr = ibs_attr(kind, fetch ? 0x400 : 0x800);
	int fd = event_open(&attr, 0, -1, -1), left_on = 0;

	require(fd >= 0, "open an event");
	SET(skid, 300);
	for (int i = 0; i < 3000; i++) {
		event_enable(fd);
		walk_table(1 + i % 200);
		event_disable(fd);
		left_on += ibs_unit_runs(0, fetch);
	}
	model_reset();
	close(fd);
	check(!left_on, "%s: a stopped unit is off (%d times it was not)", kind->name, left_on);
}

static void check_change(const struct ibs_kind *kind)
{
	struct perf_event_attr attr = ibs_attr(kind, 0x8000);
	unsigned long samples = 0, changed = 0;
	struct sample sample;
	struct ring ring;

	allow_preemption(false);
	ring_start(&ring, &attr, 0, -1);
	require(!change_period(ring.fd, 0x2000), "change the period");
	walk_table(100000);
	event_disable(ring.fd);
	allow_preemption(true);
	for (; ring_next(&ring, &sample); samples++)
		changed += ibs_max_count(kind, &sample) == 0x2000 && sample.period == 0x2000;
	ring_close(&ring);
	check(changed >= 10 && samples - changed <= 3,
	      "%s: a changed period reaches the hardware (%lu of %lu samples)", kind->name, changed,
	      samples);
}

/* It stops with more than 20 bits of a third period counted. */
static void check_count_is_work_done(void)
{
	struct perf_event_attr attr = ibs_attr(&ibs_kinds[OP_UOPS], 0x283450);
	const unsigned long steps = 1000000, ops = steps * STEP_INSNS;
	unsigned long samples;
	struct event_count count;
	struct ring ring;

	ring_start(&ring, &attr, 0, -1);
	walk_table(steps);
	event_disable(ring.fd);
	count = count_of(ring.fd);
	/* Either sample may fall in a tick, and not in the walk. */
	samples = ring_count_samples(&ring);
	/* Interrupts add to the count. A lost bit 20 would take 15% from it. */
	check(count.value >= ops * 98 / 100 && count.value <= ops * 108 / 100 && samples == 2,
	      "an op period above 20 bits counts the ops run (%lu of %lu)", count.value, ops);
	ring_close(&ring);
}

struct floor_run {
	uint64_t samples, least_max_count, least_period, illegal;
};

/*
 * Ask for more samples a second than the handler can take, so that perf shortens the
 * period after each. The limit falls again after the open, or nothing else would run.
 */
static struct floor_run drive_to_floor(const struct ibs_kind *kind, struct perf_event_attr attr,
				       pid_t pid, int cpu)
{
	struct floor_run run = { .least_max_count = UINT64_MAX, .least_period = UINT64_MAX };
	uint64_t illegal = TALLY(ibs_illegal);
	struct sample sample;
	struct ring ring;

	attr.freq = 1;
	attr.sample_freq = UNTHROTTLED;
	set_max_sample_rate(UNTHROTTLED);
	require(!ring_open(&ring, &attr, pid, cpu, -1, 128), "open in frequency mode");
	set_max_sample_rate(25000);
	event_enable(ring.fd);
	walk_table(2000000);
	event_disable(ring.fd);
	for (; ring_next(&ring, &sample); run.samples++) {
		if (ibs_max_count(kind, &sample) < run.least_max_count)
			run.least_max_count = ibs_max_count(kind, &sample);
		if (sample.period < run.least_period)
			run.least_period = sample.period;
	}
	ring_close(&ring);
	set_usual_sample_rate();
	run.illegal = TALLY(ibs_illegal) - illegal;
	note("%lu samples, least MaxCnt %#lx, least period %#lx, %lu illegal values", run.samples,
	     run.least_max_count, run.least_period, run.illegal);
	return run;
}

static void check_floor(const struct ibs_kind *kind)
{
	struct tally tally = tally_start(AMD_BRS_EXT_IBS_PERIOD_CEILS);
	struct floor_run run = drive_to_floor(kind, ibs_attr(kind, 0), 0, -1);
	uint64_t ceils = tally_stop(&tally);

	check(run.samples >= 100 && run.least_max_count == kind->min_period &&
	      run.least_period == kind->min_period && !run.illegal,
	      "%s: frequency mode reaches %#lx and goes no lower", kind->name, kind->min_period);
	check(ceils > run.samples / 2, "%s: the tally counts each raise (%lu)", kind->name, ceils);
}

/* Frequency mode starts from a period of 1, whatever the frequency. */
static void check_frequency(const struct ibs_kind *kind)
{
	struct tally tally = tally_start(AMD_BRS_EXT_IBS_PERIOD_CEILS);
	struct perf_event_attr attr = ibs_attr(kind, 10000);
	struct event_count before, after;
	unsigned long samples;
	struct ring ring;

	attr.freq = 1;
	ring_start(&ring, &attr, 0, -1);
	check(tally_stop(&tally) > 0, "%s: the first period is raised", kind->name);
	walk_table(3000000);
	drain_walk(&ring);
	before = count_of(ring.fd);
	walk_table(2000000);
	after = count_of(ring.fd);
	samples = drain_walk(&ring);
	ring_close(&ring);
	check(near(samples * 1e9 / (after.running - before.running), attr.sample_freq, 25),
	      "%s: the rate settles at the frequency (%lu samples in %lu ns)", kind->name, samples,
	      after.running - before.running);
}

static void check_stock_floor(void)
{
	const struct ibs_kind *kind = &ibs_kinds[OP_CYCLES];
	struct perf_event_attr attr = stock_ibs_attr(kind, kind->min_period - 0x10);
	int fd = event_open(&attr, -1, 0, -1);
	struct floor_run run;

	close(fd);
	run = drive_to_floor(kind, attr, -1, 0);
	if (fd >= 0)
		check(run.illegal > 0 && run.least_max_count < kind->min_period,
		      "this kernel's own driver has no floor, and programs illegal values");
	else
		check(run.samples >= 100 && !run.illegal &&
		      run.least_max_count == kind->min_period,
		      "this kernel's own driver has the floor, and programs no illegal value");
}

int main(int argc, char **argv)
{
	struct tally ceils;

	pin_to_cpu(0);
	walk_table(1);
	if (argc > 1 && !strcmp(argv[1], "stock")) {
		check_stock_floor();
		return 0;
	}

	set_max_sample_rate(UNTHROTTLED);
	ceils = tally_start(AMD_BRS_EXT_IBS_PERIOD_CEILS);
	for_each_ibs_kind() {
		check_minimum(kind);
		check(adds_up(kind, 0x100f, 1000, false),
		      "%s: the remainder carries, so periods add up to the count", kind->name);
		check(adds_up(kind, 0x100f, 200, true),
		      "%s: they also do across stops", kind->name);
		check_stops_anywhere(kind);
		check_stops_for_good(kind);
		check_change(kind);
	}
	check(adds_up(&ibs_kinds[FETCHES], 0x200008, 2, false),
	      "a fetch period above the field is split, and adds up to the count");
	check(adds_up(&ibs_kinds[OP_CYCLES], 0x8000000, 1, false),
	      "so is an op period just above the field");
	check_count_is_work_done();
	check(!tally_stop(&ceils), "fixed periods are never counted as raised");

	for_each_ibs_kind()
		check_floor(kind);
	check_frequency(&ibs_kinds[OP_CYCLES]);
	return 0;
}
