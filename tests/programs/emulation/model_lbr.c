// SPDX-License-Identifier: GPL-2.0-only
/* The model's LBRv2: under the kernel's own driver, then register by register. */
#include <signal.h>
#include <unistd.h>

#include "lib/bare.h"
#include "lib/filters.h"

#define ENABLE		BIT(6)
#define FREEZE		BIT(11)
#define FROZEN		BIT(58)
#define VALID		BIT(63)
#define SPEC		BIT(62)
#define ERRATUM		BIT(61)
#define ADDRESS(value)	((uint64_t)((int64_t)((value) << 7) >> 7))

/* Select values. The C library makes no indirect call around a system call. */
#define USER_ONLY(bit)	(0x1fd & ~BIT(bit))
#define CONDITIONAL	USER_ONLY(2)
#define INDIRECT_CALLS	USER_ONLY(4)

static bool driver_is_true(uint64_t filter)
{
	struct perf_event_attr attr = branch_attr(PERF_TYPE_RAW, EVENT_TAKEN_BRANCHES, 500, filter);
	struct findings findings = sample_laps(&attr, laps, 1000);

	return true_profile(&attr, laps, &findings);
}

static void check_driver(void)
{
	uint64_t fused = TALLY(lbr_fused);

	for (const struct named_filter *filter = type_filters; filter->name; filter++)
		check(driver_is_true(filter->bits | PERF_SAMPLE_BRANCH_USER),
		      "the kernel's driver reports the known edges for %s", filter->name);
	check(TALLY(lbr_fused) > fused, "fused pairs were among them");
	check(driver_is_true(BRANCH_ANY_BOTH), "the freeze keeps the NMI's own branches out");

	SET(freeze_broken, 1);
	check(!driver_is_true(BRANCH_ANY_BOTH), "freeze_broken does not");
	model_reset();
	SET(lose_branch, 20);
	check(!driver_is_true(BRANCH_ANY_USER), "lose_branch leaves gaps");
	model_reset();
	SET(erratum_1452, 5);
	SET(lbr_spec, 3);
	SET(skid, 300);
	check(driver_is_true(BRANCH_ANY_USER), "the driver sees through erratum 1452 and skid");
	model_reset();
}

static void wipe(void)
{
	for (int i = 0; i < 16; i++) {
		put(FROM(i), 0);
		put(TO(i), 0);
	}
}

static void record(uint64_t select, unsigned long nr_laps)
{
	put(LBR_SELECT, select);
	put(DEBUG_EXTN, ENABLE);
	run_laps(laps, nr_laps);
	put(DEBUG_EXTN, 0);
}

static int with_flags(uint64_t flags)
{
	int n = 0;

	for (int i = 0; i < 16; i++)
		n += (get(TO(i)) & (VALID | SPEC | ERRATUM)) == flags;
	return n;
}

/* How many entries start before the workload's branch that they stand for. */
static int early_sources(void)
{
	int n = 0;

	for (int i = 0; i < 16; i++) {
		const struct edge *edge = edge_to(ADDRESS(get(TO(i))));

		n += edge && ADDRESS(get(FROM(i))) < edge->from;
	}
	return n;
}

static void check_entries(void)
{
	wipe();
	put(TO(0), VALID | 0x1234);
	record(INDIRECT_CALLS, 1);
	check(edge_to(ADDRESS(get(TO(0)))) && with_flags(VALID) > 2 &&
	      get(TO(with_flags(VALID) - 1)) == (VALID | 0x1234), "a written entry sinks");
	SET(lbr_no_shift, 1);
	wipe();
	put(TO(0), VALID | 0x1234);
	record(INDIRECT_CALLS, 1);
	check(edge_to(ADDRESS(get(TO(0)))) && get(TO(with_flags(VALID) - 1)) != (VALID | 0x1234),
	      "with lbr_no_shift it is overwritten");
	model_reset();

	record(CONDITIONAL, 10);
	check(early_sources(), "a fused pair's From lies before the branch");
	put(DEBUG_CTL, 1);
	record(CONDITIONAL, 10);
	check(!early_sources(), "not with the legacy LBR bit");
	put(DEBUG_CTL, 0);

	SET(wrong_path, 1);
	record(INDIRECT_CALLS, 10);
	check(with_flags(SPEC) == 8, "wrong_path adds entries that are speculative and not valid");
	model_reset();
	SET(erratum_1452, 1);
	record(INDIRECT_CALLS, 10);
	check(with_flags(VALID | SPEC | ERRATUM) == 8, "erratum_1452 adds entries with bit 61");
	model_reset();
}

static void check_mispredicts(void)
{
	static const char ways[] = { 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 };
	int missed = 0;

	put(LBR_SELECT, CONDITIONAL);
	put(DEBUG_EXTN, ENABLE);
#pragma GCC unroll 1
	for (size_t i = 0; i < sizeof(ways); i++)
		asm volatile("test %0, %0; jnz 1f; nop; 1:" : : "r"(ways[i]));
	put(DEBUG_EXTN, 0);
	for (int i = 0; i < 16; i++)
		missed += get(FROM(i)) >> 63;
	check(missed >= 2 && missed < 12, "From marks the branches that came as a surprise");
}

static void check_live_writes(void)
{
	put(LBR_SELECT, 0x1ff);
	put(DEBUG_EXTN, ENABLE);
	put(TO(0), 1);
	SET(lbr_live_writes_lost, 1);
	put(TO(0), 2);
	check(get(TO(0)) == 1, "lbr_live_writes_lost drops a write while LBR is enabled");
	put(DEBUG_EXTN, 0);
	model_reset();
}

static void check_far(void)
{
	wipe();
	record(USER_ONLY(8), 1);
	check(is_kernel_address(ADDRESS(get(FROM(0)))) && !is_kernel_address(ADDRESS(get(TO(0)))),
	      "a user-only stack has the return from the kernel, as a far branch");
	wipe();
	record(0x1fd, 1);
	check(!get(TO(0)), "Select can suppress every kind");
	SET(lbr_far_ungated, 1);
	record(0x1fd, 1);
	check(get(TO(0)), "except with lbr_far_ungated");
	model_reset();
}

static void on_trap(int signal)
{
	(void)signal;
}

/* The kernel's driver puts the event on counter 0 and thaws the stack afterwards. */
static bool freezes_despite_old_overflow(void)
{
	struct perf_event_attr attr = counting_attr(PERF_TYPE_RAW, EVENT_TAKEN_BRANCHES);
	uint64_t before = TALLY(lbr_freezes);
	int fd;

	attr.sample_period = 1000;
	fd = event_open(&attr, 0, -1, -1);
	require(fd >= 0, "open a sampling event");
	put(STATUS_SET, BIT(0));
	event_enable(fd);
	run_laps(laps, 60);
	close(fd);
	return TALLY(lbr_freezes) > before;
}

static void check_stopping(void)
{
	wipe();
	put(STATUS_SET, FROZEN);
	record(INDIRECT_CALLS, 1);
	check(!get(TO(0)), "a frozen stack records nothing");
	put(STATUS_CLEAR, FROZEN);

	put(DEBUG_CTL, FREEZE);
	check(freezes_despite_old_overflow(), "any counter's PMI freezes it");
	SET(stale_overflow, 1);
	check(!freezes_despite_old_overflow(), "with stale_overflow=1 an old overflow prevents it");
	put(STATUS_SET, BIT(0) | FROZEN);
	SET(stale_overflow, 2);
	put(STATUS_CLEAR, FROZEN);
	check(get(GLOBAL_STATUS) & FROZEN, "with stale_overflow=2 an old overflow freezes again");
	model_reset();
	put(STATUS_CLEAR, BIT(0) | FROZEN);
	put(DEBUG_CTL, 0);

	signal(SIGTRAP, on_trap);
	put(DEBUG_EXTN, ENABLE);
	asm volatile("int1");
	check(!get(DEBUG_EXTN), "#DB clears the enable bit");
	put(LBR_SELECT, 0);
}

int main(void)
{
	uint64_t undefined = TALLY(undefined);

	bare_open();
	check_driver();
	check(TALLY(undefined) == undefined, "it did nothing that the model calls undefined");
	check_entries();
	check_mispredicts();
	check_live_writes();
	check_far();
	check_stopping();
	return 0;
}
