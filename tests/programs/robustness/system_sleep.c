// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recordings of a task and of a CPU last through suspend and resume.
 * Usage: system_sleep s2idle | deep
 */
#include <string.h>
#include <sys/io.h>
#include <unistd.h>

#include "lib/activity.h"
#include "lib/machine.h"
#include "lib/model.h"
#include "lib/report.h"
#include "lib/task.h"

/* Where QEMU's firmware puts ACPI's fixed events. */
#define PM1_STATUS	0x600
#define PM1_ENABLE	0x602
#define PM1_TIMER	1

/* QEMU's clock wakes only a machine in S3. ACPI's timer carries every 2.3 s. */
static void wake_by_acpi_timer(void)
{
	require(!ioperm(PM1_STATUS, 4, 1), "reach the ACPI registers");
	outw(PM1_TIMER, PM1_STATUS);
	while (!(inw(PM1_STATUS) & PM1_TIMER))
		usleep(50000);
	outw(PM1_TIMER, PM1_STATUS);
	outw(inw(PM1_ENABLE) | PM1_TIMER, PM1_ENABLE);
}

static void wake_by_clock(void)
{
	must_write("/sys/class/rtc/rtc0/wakealarm", "0");
	must_write("/sys/class/rtc/rtc0/wakealarm", "+3");
}

static void sleep_in(const char *state)
{
	must_write("/sys/power/mem_sleep", state);
	if (strcmp(state, "s2idle"))
		wake_by_clock();
	else
		wake_by_acpi_timer();
	must_write("/sys/power/state", "mem");
}

static void check_sleep(const char *state, int cpu, bool whole_cpu)
{
	const char *scope = whole_cpu ? "CPU" : "task";
	struct recording recording;
	uint64_t armed;
	bool good;

	record_runner(&recording, cpu, whole_cpu);
	good = recording_becomes_whole(&recording);
	armed = TALLY(idle_armed);
	sleep_in(state);
	check(good && TALLY(idle_armed) == armed, "%s: no CPU sleeps with BRS armed for a %s",
	      state, scope);
	check(recording_has_no_lie(&recording) && recording_becomes_whole(&recording),
	      "%s: a %s's recording goes on after it", state, scope);
	end_runner(&recording);
}

int main(int argc, char **argv)
{
	require(argc == 2, "name the kind of sleep");
	pin_to_cpu(0);
	load_module();
	/* The other CPUs go offline, and perf itself ends their events. */
	check_sleep(argv[1], 0, true);
	check_sleep(argv[1], 1, false);
	unload_module();
	return 0;
}
