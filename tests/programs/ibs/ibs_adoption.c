// SPDX-License-Identifier: GPL-2.0-only
/* Requests for ibs_op and ibs_fetch that the kernel refuses are served, and no others. */
#include <errno.h>
#include <unistd.h>

#include "lib/ibs.h"
#include "lib/kmsg.h"
#include "lib/machine.h"
#include "lib/report.h"
#include "lib/tally.h"
#include "lib/task.h"

#define PERIOD	0x2000
#define STEPS	(40 * PERIOD / STEP_INSNS)

/* Return: the number of samples in the walk, if all have @bits in their control register. */
static unsigned long walk(struct perf_event_attr attr, pid_t pid, uint64_t bits)
{
	unsigned long samples = 0, wrong = 0;
	struct sample sample;
	struct ring ring;

	if (ring_open(&ring, &attr, pid, pid ? 0 : -1, -1, 32))
		return 0;
	event_enable(ring.fd);
	walk_table(STEPS);
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		samples += step_insn_at(sample.ip) != STEP_INSNS;
		wrong += sample.raw_size > 8 &&
			 (((const struct ibs_raw *)sample.raw)->control & bits) != bits;
	}
	ring_close(&ring);
	return wrong ? 0 : samples;
}

static struct perf_event_attr user_only(int kind)
{
	struct perf_event_attr attr = stock_ibs_attr(&ibs_kinds[kind], PERIOD);

	attr.exclude_kernel = 1;
	attr.exclude_hv = 1;
	return attr;
}

static void check_terms(void)
{
	struct perf_event_attr attr = user_only(OP_UOPS);
	int uid = getuid();
	unsigned long samples;

	/* HPCToolkit asks for the highest precision that works. */
	attr.precise_ip = 3;
	check(walk(attr, 0, IBS_OP_COUNT_UOPS) >= 30, "user %d: HPCToolkit's request", uid);

	attr = user_only(FETCHES);
	attr.config = IBS_FETCH_RAND_EN;
	check(walk(attr, 0, IBS_FETCH_RAND_EN) >= 30, "user %d: fetches with rand_en", uid);

	attr = user_only(OP_CYCLES);
	attr.sample_period = 0;
	attr.config = 2 * PERIOD >> 4;
	/* The register may differ from config, since a preempted event resumes with the rest. */
	samples = walk(attr, 0, 0);
	check(near(samples, 22, 25), "user %d: a period in config (%lu samples)", uid, samples);

	attr = user_only(OP_CYCLES);
	attr.sample_period = 0x400;
	attr.config = IBS_OP_L3MISSONLY;
	if (ibs_caps() & IBS_CAP_L3MISSONLY)
		check(walk(attr, 0, IBS_OP_L3MISSONLY) >= 5, "user %d: l3missonly", uid);
	attr.config = 0;
	attr.config1 = 128;
	if (ibs_caps() & IBS_CAP_LDLAT)
		check(walk(attr, 0, IBS_OP_LDLAT_ENABLE) >= 5, "user %d: ldlat", uid);
}

/* Return: whether the module delivered the samples. */
static bool is_adopted(struct perf_event_attr attr, pid_t pid)
{
	struct tally samples = tally_start(AMD_BRS_EXT_SAMPLES);

	walk(attr, pid, 0);
	return tally_stop(&samples);
}

static bool opens(struct perf_event_attr attr, pid_t pid)
{
	return !close(event_open(&attr, pid, pid ? 0 : -1, -1));
}

static struct perf_event_attr precise_cycles(bool user)
{
	struct perf_event_attr attr = stock_ibs_attr(&ibs_kinds[OP_CYCLES], PERIOD);

	attr.type = PERF_TYPE_HARDWARE;
	attr.config = PERF_COUNT_HW_CPU_CYCLES;
	attr.precise_ip = 2;
	attr.exclude_kernel = user;
	return attr;
}

int main(void)
{
	struct perf_event_attr plain = stock_ibs_attr(&ibs_kinds[OP_CYCLES], PERIOD), attr = plain;
	bool follows_tasks, filters, precise[2];

	pin_to_cpu(0);
	walk_table(1);
	follows_tasks = opens(plain, 0);
	filters = opens(user_only(OP_CYCLES), 0);
	for (int user = 0; user < 2; user++)
		precise[user] = opens(precise_cycles(user), 0);
	load_module();

	check_terms();
	as_nobody(check_terms);
	check(!is_adopted(plain, -1), "a CPU's event stays with the kernel's driver");
	check(walk(plain, 0, 0) >= 30 && is_adopted(plain, 0) == !follows_tasks,
	      "a task's event is adopted only if the kernel refuses it");
	attr.exclude_guest = 1;
	check(event_open(&attr, -1, 0, -1) < 0 && errno == EINVAL,
	      "exclude_guest is still refused, so that perf asks the kernel's driver again");
	for (int user = 0; user < 2; user++)
		check(opens(precise_cycles(user), 0) == precise[user], "cycles:%spp is left alone",
		      user ? "u" : "");

	attr = user_only(OP_CYCLES);
	attr.config = PERIOD >> 4;
	kmsg_mark();
	check(was_refused(event_open(&attr, 0, -1, -1), EINVAL, "period"), "two periods are refused");

	must_write(ADOPT_PARAMETER, "all");
	for (int user = 0; user < 2; user++)
		check(walk(precise_cycles(user), 0, 0) >= 30, "adopt=all: cycles:%spp samples a task",
		      user ? "u" : "");
	must_write(ADOPT_PARAMETER, "N");
	check(opens(user_only(OP_CYCLES), 0) == filters, "adopt=N: nothing is adopted");
	return 0;
}
