// SPDX-License-Identifier: GPL-2.0-only
#include <cpuid.h>

#include "ibs.h"
#include "model.h"
#include "registers.h"
#include "report.h"
#include "task.h"

#define NR_COUNTERS	6
#define SELECT_ENABLE	BIT(22)
#define SELECT_EVENT	0xf000000ffULL
#define LBR_DEPTH	16
#define LBR_FROZEN	BIT(58)
/* These read 0 after reset, and no write may clear them. */
#define BRS_ONES	(BIT(3) | BIT(4))

static unsigned int perfmon_features(void)
{
	unsigned int features = 0, unused;

	__get_cpuid(0x80000022, &features, &unused, &unused, &unused);
	return features;
}

bool cpu_has_lbr(void)
{
	return perfmon_features() & BIT(1);
}

bool cpu_can_freeze(void)
{
	return perfmon_features() & BIT(2);
}

int counter_of(int cpu, unsigned int event)
{
	for (int n = 0; n < NR_COUNTERS; n++)
		if ((msr_read(cpu, SELECT(n)) & (SELECT_ENABLE | SELECT_EVENT)) ==
		    (SELECT_ENABLE | event))
			return n;
	return -1;
}

/* On Zen6 a driver may stop a unit with Dis, which leaves En set. */
bool ibs_unit_runs(int cpu, bool fetch)
{
	if (ibs_caps() & IBS_CAP_ZEN6 && msr_read(cpu, fetch ? IBS_FETCH_CTL2 : IBS_OP_CTL2) & 1)
		return false;
	return fetch ? msr_read(cpu, IBS_FETCH_CTL) & IBS_FETCH_ENABLE :
		       msr_read(cpu, IBS_OP_CTL) & IBS_OP_ENABLE;
}

static void save(struct registers *registers, int cpu, uint32_t msr, uint64_t mask)
{
	unsigned int n = registers->nr++;

	require(n < ARRAY_SIZE(registers->each), "find room for a register");
	registers->each[n].cpu = cpu;
	registers->each[n].msr = msr;
	registers->each[n].value = msr_read(cpu, msr) & mask;
}

static void save_lbr(struct registers *registers, int cpu)
{
	save(registers, cpu, LBR_SELECT, ~0ULL);
	save(registers, cpu, GLOBAL_STATUS, LBR_FROZEN);
	for (int n = 0; n < LBR_DEPTH; n++) {
		save(registers, cpu, FROM(n), ~0ULL);
		save(registers, cpu, TO(n), ~0ULL);
	}
}

static void save_all(struct registers *registers)
{
	registers->nr = 0;
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		save(registers, cpu, DEBUG_CTL, ~0ULL);
		save(registers, cpu, DEBUG_EXTN, ~BRS_ONES);
		for (int fetch = 0; fetch < 2; fetch++) {
			save(registers, cpu, fetch ? IBS_FETCH_CTL : IBS_OP_CTL, 0);
			registers->each[registers->nr - 1].value = ibs_unit_runs(cpu, fetch);
			if (ibs_caps() & IBS_CAP_ZEN6)
				save(registers, cpu, fetch ? IBS_FETCH_CTL2 : IBS_OP_CTL2, ~0ULL);
		}
		/* The kernel may move the watchdog, so only their number is kept. */
		save(registers, cpu, SELECT(0), 0);
		for (int n = 0; n < NR_COUNTERS; n++)
			registers->each[registers->nr - 1].value +=
				!!(msr_read(cpu, SELECT(n)) & SELECT_ENABLE);
		if (cpu_has_lbr())
			save_lbr(registers, cpu);
	}
}

/* The kernel's own driver leaves its last stack and filter behind, which nobody needs back. */
static void empty_lbr(int cpu)
{
	msr_write(cpu, LBR_SELECT, 0);
	for (uint32_t msr = FROM(0); msr < FROM(LBR_DEPTH); msr++)
		msr_write(cpu, msr, 0);
}

void registers_save(struct registers *registers)
{
	for (int cpu = 0; cpu_has_lbr() && cpu < nr_cpus(); cpu++)
		empty_lbr(cpu);
	save_all(registers);
}

bool registers_are(const struct registers *before)
{
	struct registers now;
	bool same = true;

	save_all(&now);
	for (unsigned int n = 0; n < before->nr; n++) {
		if (now.each[n].value == before->each[n].value)
			continue;
		note("MSR %#x of CPU %d was %#lx and is %#lx", now.each[n].msr, now.each[n].cpu,
		     before->each[n].value, now.each[n].value);
		same = false;
	}
	return same;
}
