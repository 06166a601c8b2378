// SPDX-License-Identifier: GPL-2.0-only
/*
 * The model's BRS, armed by hand. With the argument "driver", under the
 * kernel's own driver instead, which Debian's kernels leave out.
 */
#include <string.h>
#include <unistd.h>

#include "lib/bare.h"

#define IDLE		0x18
#define ENABLE		BIT(2)
#define RECORDED	BIT(5)
#define ARMED(counter)	(IDLE | ENABLE | (counter) << 24)
#define NEXT_SLOT(n)	((n) << 16)
#define PERIOD		1000
#define LAPS		70	/* more than one period and less than two */

static bool known_run(int first)
{
	const struct edge *edge = edge_to(get(TO(first)));

	for (int i = first; edge && i < 16; i++) {
		if (get(FROM(i)) != edge->from || get(TO(i)) != edge->to)
			return false;
		edge = &laps->edges[(edge - laps->edges + 1) % LAP_EDGES];
	}
	return edge;
}

/* The kernel's sampling event, on counter 0, takes the NMI. Returns where it came. */
static uint64_t capture(uint64_t config)
{
	struct perf_event_attr attr = counting_attr(PERF_TYPE_RAW, EVENT_TAKEN_BRANCHES);
	struct sample sample = {};
	struct ring ring;

	attr.sample_period = PERIOD;
	attr.sample_type = PERF_SAMPLE_IP;
	require(!ring_open(&ring, &attr, 0, -1, -1, 1), "open a sampling event");
	/* A fresh time slice, so that no tick falls in the run. */
	usleep(1000);
	put(DEBUG_EXTN, config);
	event_enable(ring.fd);
	run_laps(laps, LAPS);
	event_disable(ring.fd);
	ring_next(&ring, &sample);
	ring_close(&ring);
	return sample.ip;
}

/* The same from a counter that raises no NMI. Returns whether anything was recorded. */
static bool quiet_capture(int counter, uint64_t config)
{
	put(DEBUG_EXTN, config);
	bare_count(counter, COUNT_USER | EVENT_TAKEN_BRANCHES, PERIOD);
	run_laps(laps, LAPS);
	put(SELECT(counter), 0);
	return get(DEBUG_EXTN) & RECORDED;
}

static void check_capture(void)
{
	uint64_t unheld = capture(IDLE), held;

	check(unheld && get(DEBUG_EXTN) == IDLE, "nothing is recorded unarmed");
	held = capture(ARMED(0));
	check(known_run(0), "an overflow records 16 consecutive edges, oldest first");
	check(held == get(TO(15)), "the NMI is held until the last of them");
	check(get(DEBUG_EXTN) == (IDLE | RECORDED), "a full buffer disarms");

	put(TO(9), 0);
	capture(ARMED(0) | NEXT_SLOT(10));
	check(known_run(10) && !get(TO(9)), "a capture starts at the slot given");
	SET(brs_restarts, 1);
	capture(ARMED(0) | NEXT_SLOT(10));
	check(known_run(0), "with brs_restarts at slot 0");
	SET(brs_stays_enabled, 1);
	SET(brs_junk, 2);
	capture(ARMED(0));
	check(get(DEBUG_EXTN) & ENABLE, "brs_stays_enabled leaves the enable bit");
	check(get(TO(0)) >> 48 && get(FROM(0)) >> 48 && edge_to(get(TO(0)) % BIT(48)),
	      "brs_junk fills the bits above the address");
	model_reset();
	SET(skid, 200);
	check(capture(ARMED(0)) && known_run(0), "skid leaves the capture whole");
	model_reset();
}

static void check_trigger(void)
{
	check(!quiet_capture(3, ARMED(3)), "a counter with its interrupt off does not trigger");
	SET(brs_without_int, 1);
	check(quiet_capture(3, ARMED(3)), "with brs_without_int it does");
	check(!quiet_capture(3, ARMED(2)), "only the chosen counter triggers");
	SET(brs_any_counter, 1);
	check(quiet_capture(3, ARMED(2)), "with brs_any_counter all do");
	SET(brs_any_counter, 0);
	SET(brs_counter0_only, 1);
	check(!quiet_capture(3, ARMED(3)) && quiet_capture(0, ARMED(3)),
	      "brs_counter0_only ignores the choice");
	model_reset();
}

/* With no branch recorded the hold goes on, and so outlasts a system call. */
static void start_endless_hold(void)
{
	SET(brs_without_int, 1);
	SET(lose_branch, 1);
	put(DEBUG_EXTN, ARMED(3));
	bare_count(3, COUNT_USER | EVENT_TAKEN_BRANCHES, PERIOD);
	run_laps(laps, LAPS);
}

static bool hold_went_on(void)
{
	bool recorded;

	SET(lose_branch, 0);
	recorded = get(DEBUG_EXTN) & RECORDED;
	put(DEBUG_EXTN, IDLE);
	put(SELECT(3), 0);
	model_reset();
	return recorded;
}

static void check_hold(void)
{
	uint64_t undefined = TALLY(undefined_brs_counter), armed = TALLY(idle_armed);
	uint64_t held = TALLY(idle_held);

	start_endless_hold();
	put(SELECT(3), 0);
	check(hold_went_on(), "a capture outlives its counter");
	check(TALLY(undefined_brs_counter) == undefined + 1, "that is tallied as undefined");
	SET(brs_disturbed, 1);
	start_endless_hold();
	put(COUNTER(3), 0);
	check(!hold_went_on(), "with brs_disturbed it ends");

	start_endless_hold();
	usleep(2000);
	check(hold_went_on(), "a hold outlasts idle");
	check(TALLY(idle_armed) > armed && TALLY(idle_held) > held, "that is tallied");
	SET(brs_halt_releases, 1);
	start_endless_hold();
	usleep(2000);
	check(!hold_went_on(), "with brs_halt_releases it does not");
}

static bool ibs_interrupts_hold(void)
{
	struct perf_event_attr attr = {
		.type = pmu_type("ibs_op"), .size = sizeof(attr), .sample_period = 8192,
	};
	int fd = event_open(&attr, -1, 0, -1);
	uint64_t nmis;

	require(fd >= 0, "open ibs_op");
	start_endless_hold();
	nmis = TALLY(nmis);
	run_laps(laps, 1000);
	nmis = TALLY(nmis) - nmis;
	hold_went_on();
	close(fd);
	return nmis;
}

static void check_other_nmis(void)
{
	check(ibs_interrupts_hold(), "an IBS NMI comes during a hold");
	SET(brs_holds_all, 1);
	check(!ibs_interrupts_hold(), "with brs_holds_all it waits");
}

static void check_driver(const char *when)
{
	struct perf_event_attr attr = branch_attr(PERF_TYPE_RAW, EVENT_TAKEN_BRANCHES, 500,
						  BRANCH_ANY_USER);
	struct findings findings = sample_laps(&attr, laps, 2000);

	check(true_profile(&attr, laps, &findings) && findings.deepest == 16,
	      "the kernel's driver reports the known edges %s", when);
}

int main(int argc, char **argv)
{
	bare_open();
	if (argc > 1 && !strcmp(argv[1], "driver")) {
		check_driver("by default");
		SET(brs_junk, 1);
		SET(brs_stays_enabled, 1);
		SET(brs_counter0_only, 1);
		SET(brs_holds_all, 1);
		SET(skid, 300);
		check_driver("on a hostile CPU");
		return 0;
	}
	run_laps(laps, 1);
	check_capture();
	check_trigger();
	check_hold();
	check_other_nmis();
	return 0;
}
