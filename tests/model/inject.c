// SPDX-License-Identifier: GPL-2.0-only
/*
 * NMIs at random instructions between inject_from and inject_to. Each has a
 * cause that the guest can find or will forgive, so none is an unknown NMI.
 */
#include "pmu.h"
#include "qemu/timer.h"

/* The watchdog's period is far longer. Hurrying it would fake a lockup. */
#define NEARLY_DUE	BIT(24)

/* For 100 ms after a PMI, Linux takes a spare NMI for a late one. Stay well inside. */
#define CLAIMED_NS	(10 * SCALE_MS)

static int64_t guest_time(struct amd_pmu *pmu)
{
	CPUState *cpu = env_cpu(pmu->env);
	bool could = cpu->neg.can_do_io;
	int64_t now;

	cpu->neg.can_do_io = true;
	now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	cpu->neg.can_do_io = could;
	return now;
}

void inject_note_overflow(struct amd_pmu *pmu)
{
	if (SWITCH(inject))
		pmu->claimed_until = guest_time(pmu) + CLAIMED_NS;
}

/* Code enters and leaves the range by a branch. */
void inject_follow(struct amd_pmu *pmu, uint64_t target)
{
	bool inside = SWITCH(inject) && target >= SWITCH(inject_from) && target < SWITCH(inject_to);

	/* An NMI handler that is sent NMIs would never end. */
	if (pmu_in_nmi(pmu) || pmu_in_guest(pmu))
		inside = false;
	if (inside != pmu->injecting)
		pmu->due = 0;
	pmu->injecting = inside;
}

static bool force_overflow(struct amd_pmu *pmu)
{
	int first = pmu_random(pmu) % NR_COUNTERS;

	for (int i = 0; i < NR_COUNTERS; i++)
		if (counter_force(pmu, (first + i) % NR_COUNTERS, NEARLY_DUE))
			return true;
	return false;
}

/* This reaches code that runs with every counter stopped. */
static bool late_pmi(struct amd_pmu *pmu)
{
	if (pmu->brs.holding || guest_time(pmu) >= pmu->claimed_until)
		return false;
	nmi_send(pmu, TIMER_PMI, false);
	return true;
}

void inject_step(struct amd_pmu *pmu)
{
	static bool (* const ways[])(struct amd_pmu *) = { force_overflow, ibs_force, late_pmi };
	int first;

	if (!pmu_one_in(pmu, SWITCH(inject)))
		return;
	pmu_sync(pmu);
	pmu->due = 0;
	first = pmu_random(pmu) % ARRAY_SIZE(ways);
	for (int i = 0; i < ARRAY_SIZE(ways); i++) {
		if (ways[(first + i) % ARRAY_SIZE(ways)](pmu)) {
			TALLY(pmu, injected);
			return;
		}
	}
}
