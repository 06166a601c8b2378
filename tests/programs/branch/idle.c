// SPDX-License-Identifier: GPL-2.0-only
/* BRS is off whenever a CPU enters idle, and resumes only if it was running. */
#include <unistd.h>

#include "lib/model.h"
#include "lib/registers.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/tally.h"
#include "lib/task.h"

#define BRS_ENABLED		(1 << 2)

#define NAPS			50
#define PERIOD			211
#define NEVER			(1ULL << 40)

static const struct workload *const workload = &workloads[WORKLOAD_A];

static bool armed_after_nap(int cpu)
{
	pin_to_cpu(cpu);
	usleep(1000);
	return msr_read(cpu, DEBUG_EXTN) & BRS_ENABLED;
}

static uint64_t sleeps_of_cpu_0(void)
{
	return msr_read(0, MODEL_MSR_CPU_TALLY + MODEL_TALLY_idle);
}

/* Only an event of the CPU, rather than of a task, is still on when idle begins. */
static void nap_while_sampling(const char *name, uint64_t filter, uint64_t period)
{
	struct perf_event_attr attr = our_sampler(period, filter);
	struct tally pauses = tally_start(AMD_BRS_EXT_IDLE_PAUSES);
	uint64_t idle, armed = TALLY(idle_armed);
	struct findings findings = {};
	struct ring ring;

	pin_to_cpu(0);
	ring_start(&ring, &attr, -1, 0);
	idle = sleeps_of_cpu_0();
	/* Interrupts can outlast a nap. */
	for (int nap = 0; nap < NAPS || sleeps_of_cpu_0() - idle < NAPS; nap++) {
		usleep(1000);
		run_laps(workload, LAPS_FOR(2, period));
	}
	idle = sleeps_of_cpu_0() - idle;
	event_disable(ring.fd);
	judge_ring(&ring, workload, &findings);
	ring_close(&ring);

	armed = TALLY(idle_armed) - armed;
	note("%lu entries into idle, %lu of them armed", idle, armed);
	check(!armed, "%s: BRS is off at every entry into idle", name);
	check(tally_stop(&pauses) >= NAPS, "%s: the pauses are tallied", name);
	check(true_profile(&attr, workload, &findings) && findings.edges >= NAPS * 16,
	      "%s: sampling goes on after each", name);
}

static void resume_only_if_running(void)
{
	struct perf_event_attr attr = our_sampler(NEVER, BRANCH_ANY_USER);
	int fd = must_open(&attr, -1, 0, -1);

	check(!armed_after_nap(0), "idle does not arm BRS for an event that was never enabled");
	event_enable(fd);
	check(armed_after_nap(0), "BRS is armed again after idle");
	check(!armed_after_nap(1), "but not on a CPU that has no sampler");
	/* This reaches CPU 0 while it is idle. */
	event_disable(fd);
	check(!armed_after_nap(0), "nor if the event was disabled during idle");
	pin_to_cpu(1);
	usleep(1000);
	event_enable(fd);
	check(armed_after_nap(0), "an event enabled during idle is armed after it");
	close(fd);
	check(!armed_after_nap(0), "BRS stays off once the event is closed");
}

int main(void)
{
	uint64_t armed;

	nap_while_sampling("user branches", BRANCH_ANY_USER, PERIOD);
	/* Now the way into idle can overflow the counter, and start a capture. */
	nap_while_sampling("kernel branches", BRANCH_ANY_BOTH, 5003);
	armed = TALLY(idle_armed);
	resume_only_if_running();
	check(TALLY(idle_armed) == armed,
	      "enabling an event on an idle CPU does not leave it asleep and armed");
	return 0;
}
