// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <amd_brs_ext/config.h>

#include "advice.h"
#include "checks.h"
#include "trial.h"

#define PERIOD		5003	/* taken branches */
#define LAPS		(150 * PERIOD / LAP_EDGES)
#define IBS_PERIOD	0x2000
#define SWITCH_PERIOD	101
#define SWITCH_TURNS	300
#define ENOUGH_SAMPLES	10	/* throttling may take most of them */
#define CYCLE_PERIOD	20011
#define CROWD_PERIOD	0x800	/* of the IBS event that interrupts beside a sampler */
#define SLICES		200
#define CORE_COUNTERS	6

/* The reason for the latest verdict. */
static char reason[REASON_SIZE];

const char *latest_reason(void)
{
	return reason;
}

static __attribute__((format(printf, 2, 3)))
enum verdict because(enum verdict verdict, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	return verdict;
}

/* Fill @ring with samples of our workload. False if the event never got its turn. */
static bool record(struct ring *ring, const struct perf_event_attr *attr)
{
	struct event_count count;

	start_sampling(ring, attr);
	run_laps(ours, LAPS);
	require(!event_disable(ring->fd) && !event_read(ring->fd, &count), "stop sampling");
	return count.running;
}

/* Closes @ring. Samples of any other task are those of the neighbour. */
static struct findings judge(struct ring *ring)
{
	struct findings found = {};
	uint32_t self = getpid();
	struct sample sample;

	while (ring_next(ring, &sample))
		check_stack(sample.pid == self ? ours : neighbours, ring->attr.branch_sample_type,
			    sample.branches, sample.nr_branches, &found);
	ring_close(ring);
	return found;
}

static enum verdict weigh(const struct findings *found)
{
	for (enum stack_fault fault = STACK_TRUE + 1; fault < NR_STACK_FAULTS; fault++)
		if (found->faults[fault])
			return because(FAIL, "%lu of %lu stacks have %s", found->faults[fault],
				       found->stacks, stack_fault_name(fault));
	if (found->stacks < ENOUGH_SAMPLES)
		return because(FAIL, "only %lu samples came", found->stacks);
	if (found->empty == found->stacks)
		return because(FAIL, "all %lu stacks are empty", found->stacks);
	if (!found->edges)
		return because(FAIL, "none of %lu stacks shows the workload", found->stacks);
	return PASS;
}

static enum verdict busy(void)
{
	return because(UNTESTED, "the hardware is in use; stop other profilers");
}

static struct perf_event_attr branch_sampler(const struct machine *m, uint64_t period,
					     uint64_t filter)
{
	struct perf_event_attr attr = branch_attr(m->module.type, EVENT_TAKEN_BRANCHES, period,
						  filter);

	attr.exclude_kernel = 1;
	return attr;
}

static enum verdict check_stacks(const struct perf_event_attr *attr)
{
	struct findings found;
	struct ring ring;
	bool ran = record(&ring, attr);

	found = judge(&ring);
	if (!ran)
		return busy();
	if (weigh(&found) == FAIL)
		return FAIL;
	if (found.empty > found.stacks / 10)
		return because(FAIL, "%lu of %lu stacks are empty", found.empty, found.stacks);
	return because(PASS, "%lu records in %lu stacks are true and consecutive", found.edges,
		       found.stacks);
}

static enum verdict check_records(const struct machine *m)
{
	struct perf_event_attr attr = branch_sampler(m, PERIOD, BRANCH_ANY_USER);

	if (!m->module.depth)
		return because(ABSENT, "no branch sampling here");
	return check_stacks(&attr);
}

/* This is the request of a plain perf record -j any,u. */
static enum verdict check_adoption(const struct machine *m)
{
	struct perf_event_attr attr = branch_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES,
						  CYCLE_PERIOD, BRANCH_ANY_USER);
	enum verdict verdict;
	int tally;

	if (!m->module.depth)
		return because(ABSENT, "no branch sampling here");
	if (!m->module.adopt)
		return because(ABSENT, "adopt is off");
	if (plain_driver(m) != DRIVER_MODULE)
		return because(ABSENT, "the kernel's driver serves perf record -b, unless adopt=all");
	tally = begin_tally(m);
	verdict = check_stacks(&attr);
	if (!end_tally(tally) && verdict == PASS)
		return because(FAIL, "the request did not reach the module");
	return verdict;
}

/* Return: an IBS event whose NMIs will fall into captures, or -1 without IBS. */
static int open_crowd(const struct machine *m)
{
	struct perf_event_attr attr = counting_attr(m->module.type, 0);

	attr.config1 = AMD_BRS_EXT_IBS_OP_CYCLES;
	attr.sample_period = CROWD_PERIOD;
	attr.disabled = 0;
	return m->module.ibs ? event_open(&attr, 0, -1, -1) : -1;
}

/*
 * Each period must end in a sample with records, also while other NMIs arrive and perf
 * moves counters about. A throttled event does not count, so throttling changes nothing.
 */
static enum verdict check_samples(const struct machine *m)
{
	struct perf_event_attr attr = branch_sampler(m, PERIOD, BRANCH_ANY_USER);
	struct perf_event_attr other = counting_attr(PERF_TYPE_RAW, EVENT_INSTRUCTIONS);
	unsigned long due, full;
	struct event_count count;
	struct findings found;
	int crowd, neighbour;
	struct ring ring;

	if (!m->module.depth)
		return because(ABSENT, "no branch sampling here");
	neighbour = event_open(&other, 0, -1, -1);
	require(neighbour >= 0, "open a counter");
	start_sampling(&ring, &attr);
	crowd = open_crowd(m);
	for (int slice = 0; slice < SLICES; slice++) {
		ioctl(neighbour, slice % 2 ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_ENABLE, 0);
		run_laps(ours, LAPS / SLICES);
	}
	require(!event_disable(ring.fd) && !event_read(ring.fd, &count), "stop sampling");
	close(crowd);
	close(neighbour);

	found = judge(&ring);
	if (!count.running)
		return busy();
	due = count.value / PERIOD;
	full = found.stacks - found.empty;
	return because(due && full >= due * 9 / 10 && found.stacks <= due + 1 ? PASS : FAIL,
		       "%lu periods gave %lu samples with records", due, full);
}

/* Pinned events are placed first, so the module must move them to free counter 0. */
static enum verdict check_brs_counter(const struct machine *m)
{
	struct perf_event_attr occupant = counting_attr(PERF_TYPE_RAW, EVENT_INSTRUCTIONS);
	enum verdict verdict = PASS, latest;
	int occupants[CORE_COUNTERS], taken = 0, tried = 0;

	if (!m->module.brs)
		return because(ABSENT, "no BRS here");
	occupant.pinned = 1;
	occupant.disabled = 0;
	while (verdict == PASS && taken < CORE_COUNTERS - 1) {
		occupants[taken] = event_open(&occupant, 0, -1, -1);
		require(occupants[taken++] >= 0, "occupy a counter");
		latest = check_records(m);
		if (latest == UNTESTED)
			break;
		verdict = latest;
		tried++;
	}
	while (taken)
		close(occupants[--taken]);
	if (!tried)
		return busy();
	if (verdict == FAIL)
		return FAIL;
	return because(PASS, "BRS gets counter 0 beside up to %d other events", tried);
}

static enum verdict check_marker(const struct machine *m)
{
	if (!m->module.lbr)
		return because(ABSENT, "no LBRv2 here");
	if (!m->module.marker)
		return because(FALLBACK, "it does not sink, so each switch wipes the whole stack");
	return because(PASS, "an emptied entry sinks as branches arrive");
}

/* Two tasks alternate on this CPU. With a sparse filter, LBR looks back over several turns. */
static enum verdict check_switches(const struct machine *m)
{
	uint64_t kinds = m->module.lbr ? PERF_SAMPLE_BRANCH_IND_JUMP : PERF_SAMPLE_BRANCH_ANY;
	struct perf_event_attr attr = branch_sampler(m, SWITCH_PERIOD,
						     kinds | PERF_SAMPLE_BRANCH_USER);
	struct findings found;
	struct ring ring;

	if (!m->module.depth)
		return because(ABSENT, "no branch sampling here");
	attr.inherit = 1;
	start_sampling(&ring, &attr);
	alternate(SWITCH_TURNS);
	event_disable(ring.fd);

	found = judge(&ring);
	if (!found.stacks && check_records(m) == UNTESTED)
		return busy();
	if (weigh(&found) == FAIL)
		return FAIL;
	return because(PASS, "none of %lu stacks has another task's record", found.stacks);
}

/* Unfrozen, a stack that takes kernel branches fills with those of the interrupt. */
static enum verdict check_freeze(const struct machine *m)
{
	struct perf_event_attr attr = branch_sampler(m, PERIOD, BRANCH_ANY_BOTH);
	unsigned long stacks = 0, frozen = 0;
	struct sample sample;
	struct ring ring;
	bool ran;

	if (!m->module.lbr)
		return because(ABSENT, "no LBRv2 here");
	if (!m->cpu.freeze)
		return because(ABSENT, "this CPU does not offer it; user-only profiles need none");
	if (m->reach < REACH_KERNEL)
		return because(UNTESTED, "it needs kernel branches; run as root");
	ran = record(&ring, &attr);
	for (; ring_next(&ring, &sample); stacks++)
		frozen += sample.nr_branches && !is_kernel_address(sample.branches[0].to);
	ring_close(&ring);
	if (!ran)
		return busy();
	return because(frozen >= ENOUGH_SAMPLES && frozen > stacks / 2 ? PASS : FAIL,
		       "%lu of %lu stacks end before the interrupt", frozen, stacks);
}

static enum verdict check_ibs(const struct machine *m, enum amd_brs_ext_source source)
{
	struct perf_event_attr attr = counting_attr(m->module.type, 0);
	unsigned long samples = 0, inside = 0;
	struct sample sample;
	struct ring ring;
	bool ran;

	if (!m->module.ibs)
		return because(ABSENT, "no IBS here");
	attr.config1 = source;
	attr.sample_period = IBS_PERIOD;
	attr.sample_type = PERF_SAMPLE_IP;
	ran = record(&ring, &attr);
	for (; ring_next(&ring, &sample); samples++)
		inside += runs_at(ours, sample.ip);
	ring_close(&ring);
	if (!ran)
		return busy();
	return because(inside >= ENOUGH_SAMPLES && inside > samples / 2 ? PASS : FAIL,
		       "%lu of %lu samples lie in the workload", inside, samples);
}

static enum verdict check_ibs_op(const struct machine *m)
{
	return check_ibs(m, AMD_BRS_EXT_IBS_OP_CYCLES);
}

static enum verdict check_ibs_fetch(const struct machine *m)
{
	/* Some desktop Zen3 parts have only the op unit. */
	if (m->module.ibs && !m->module.ibs_fetch)
		return because(ABSENT, "this CPU has no fetch unit");
	return check_ibs(m, AMD_BRS_EXT_IBS_FETCHES);
}

const struct check checks[] = {
	{ "records",		"Records:",	check_records },
	{ "samples",		"Samples:",	check_samples },
	{ "adoption",		"Adoption:",	check_adoption },
	{ "switches",		"Switches:",	check_switches },
	{ "brs_counter",	"BRS counter:",	check_brs_counter },
	{ "lbr_marker",		"LBR marker:",	check_marker },
	{ "freeze",		"Freeze:",	check_freeze },
	{ "ibs_op",		"IBS op:",	check_ibs_op },
	{ "ibs_fetch",		"IBS fetch:",	check_ibs_fetch },
	{}
};
