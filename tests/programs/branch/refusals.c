// SPDX-License-Identifier: GPL-2.0-only
/* Every refusal has the right errno and one log line with the cause and the cure. */
#include <amd_brs_ext/config.h>
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/kmsg.h"
#include "lib/machine.h"
#include "lib/report.h"
#include "lib/stacks.h"

#define PERIOD		1009
#define BRS_DEPTH	16
#define GRACE_US	800000

static bool refused(struct perf_event_attr attr, int group, int error, const char *word)
{
	kmsg_mark();
	return was_refused(event_open(&attr, 0, -1, group), error, word);
}

static bool accepted(struct perf_event_attr attr, int group)
{
	int fd;

	kmsg_mark();
	fd = event_open(&attr, 0, -1, group);
	return fd >= 0 && !close(fd) && !kmsg_new_lines();
}

static struct perf_event_attr with_filter(uint64_t bits)
{
	return our_sampler(PERIOD, BRANCH_ANY_USER | bits);
}

static void call_stack_mode(void)
{
	struct perf_event_attr attr = our_sampler(PERIOD, PERF_SAMPLE_BRANCH_USER |
		PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_NO_CYCLES |
		PERF_SAMPLE_BRANCH_NO_FLAGS), member;
	int leader;

	check(refused(attr, -1, EOPNOTSUPP, "call"), "call-stack mode is refused");
	attr.type = PERF_TYPE_HARDWARE;
	attr.config = PERF_COUNT_HW_CPU_CYCLES;
	check(refused(attr, -1, EOPNOTSUPP, "call"),
	      "call-stack mode on the cpu PMU, as --call-graph lbr asks, is explained too");

	/* The cpu PMU's refusal must leave nothing behind in the event. */
	member = attr;
	member.sample_period = 0;
	attr = counting_attr(PERF_TYPE_RAW, EVENT_CYCLES);
	leader = must_open(&attr, 0, -1, -1);
	check(accepted(member, leader), "a member that only counts has no use for the mode, and opens");
	close(leader);
}

/* perf itself rejects the bits that this kernel does not know, whatever the PMU. */
static bool reaches_a_pmu(uint64_t bit)
{
	struct perf_event_attr attr = with_filter(bit);

	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_CPU_CLOCK;
	return event_open(&attr, 0, -1, -1) < 0 && errno == EOPNOTSUPP;
}

static void filter_bits(void)
{
	check(refused(with_filter(PERF_SAMPLE_BRANCH_ABORT_TX), -1, EOPNOTSUPP, "filter") &&
	      refused(with_filter(PERF_SAMPLE_BRANCH_IN_TX), -1, EOPNOTSUPP, "filter") &&
	      refused(with_filter(PERF_SAMPLE_BRANCH_NO_TX), -1, EOPNOTSUPP, "filter"),
	      "the filters for transactions are refused");

	for (int shift = PERF_SAMPLE_BRANCH_PRIV_SAVE_SHIFT + 1; shift < 64; shift++)
		if (reaches_a_pmu(1ULL << shift))
			check(refused(with_filter(1ULL << shift), -1, EOPNOTSUPP, "filter"),
			      "filter bit %d, which the kernel knows and we do not, is refused",
			      shift);
}

/* perf steps down through such refusals, so the log waits to see whether the caller does. */
static void precision(void)
{
	struct perf_event_attr attr = with_filter(0);

	for (int named = 0; named < 2; named++) {
		const char *pmu = named ? "ours" : "cpu";
		int result, error;

		attr.type = named ? our_type() : PERF_TYPE_RAW;
		attr.precise_ip = 2;
		kmsg_mark();
		result = event_open(&attr, 0, -1, -1);
		error = errno;
		usleep(GRACE_US);
		errno = error;
		check(was_refused(result, EOPNOTSUPP, "precis"), "%s: precise_ip is refused", pmu);

		while (attr.precise_ip && event_open(&attr, 0, -1, -1) < 0)
			attr.precise_ip--;
		close(must_open(&attr, 0, -1, -1));
		usleep(GRACE_US);
		check(!kmsg_new_lines(), "%s: stepping down logs nothing", pmu);
	}
}

static void full_group(void)
{
	struct perf_event_attr counter = counting_attr(PERF_TYPE_RAW, EVENT_CYCLES);
	struct perf_event_attr sampler = with_filter(0);
	int fds[FREE_COUNTERS + 1];

	fds[0] = must_open(&sampler, 0, -1, -1);
	sampler.disabled = 0;
	counter.disabled = 0;
	for (unsigned int i = 1; i < ARRAY_SIZE(fds); i++)
		fds[i] = must_open(i % 2 ? &counter : &sampler, 0, -1, fds[0]);
	check(refused(sampler, fds[0], EINVAL, "6 core counters"), "a seventh sampler is refused");
	check(refused(counter, fds[0], EINVAL, "6 core counters"), "and so is a seventh counter");
	for (unsigned int i = 0; i < ARRAY_SIZE(fds); i++)
		close(fds[i]);
}

static void bad_attributes(void)
{
	struct perf_event_attr attr = with_filter(0);

	attr.config |= 1ULL << 50;
	check(refused(attr, -1, EINVAL, "config"), "a reserved bit of config is refused");
	attr = with_filter(0);
	attr.config1 = 1ULL << 50;
	check(refused(attr, -1, EINVAL, "config1"), "a reserved bit of config1 is refused");
	attr.config1 = 0xff;
	check(refused(attr, -1, EINVAL, "source"), "an unknown source is refused");
}

static void limits_of_brs(void)
{
	struct perf_event_attr attr = with_filter(0);
	int leader = must_open(&attr, 0, -1, -1);
	uint64_t period = BRS_DEPTH;

	check(refused(our_sampler(BRS_DEPTH, BRANCH_ANY_USER), -1, EINVAL, "period"),
	      "a period of 16 is refused");
	check(accepted(our_sampler(BRS_DEPTH + 1, BRANCH_ANY_USER), -1), "a period of 17 is not");
	kmsg_mark();
	check(was_refused(ioctl(leader, PERF_EVENT_IOC_PERIOD, &period), EINVAL, "period"),
	      "a change of period to 16 is refused");
	close(leader);

	attr.config1 = AMD_BRS_EXT_KEEP_HISTORY;
	check(refused(attr, -1, EOPNOTSUPP, "keep_history"), "BRS refuses keep_history");
}

static void flood(void)
{
	struct perf_event_attr attr = with_filter(PERF_SAMPLE_BRANCH_IN_TX);
	int lines;

	must_write("/proc/sys/kernel/printk_ratelimit", "1");
	/* Earlier lines may have used up the current interval. */
	usleep(1100000);
	kmsg_mark();
	for (int i = 0; i < 100; i++)
		event_open(&attr, 0, -1, -1);
	lines = kmsg_new_lines();
	check(lines >= 1 && lines <= 10, "a hundred refusals log at most ten lines");
	must_write("/proc/sys/kernel/printk_ratelimit", "0");
}

int main(void)
{
	if (backend_is("none")) {
		check(refused(with_filter(0), -1, EOPNOTSUPP, "BRS"),
		      "branch sampling is refused on a CPU without the hardware");
		return 0;
	}
	check(accepted(with_filter(0), -1), "a good request logs nothing");
	call_stack_mode();
	precision();
	filter_bits();
	bad_attributes();
	full_group();
	if (backend_is("brs"))
		limits_of_brs();
	flood();
	return 0;
}
