// SPDX-License-Identifier: GPL-2.0-only
/* The made-up MSRs of interface.h. */
#include "pmu.h"
#include "qemu/main-loop.h"

static uint64_t untallied_insns(const struct amd_pmu *pmu)
{
	return pmu_now(pmu) - pmu->tallied_insns;
}

static uint64_t untallied_taken(const struct amd_pmu *pmu)
{
	return pmu->env->amd_pmu.taken - pmu->tallied_taken;
}

void tallies_sync(struct amd_pmu *pmu)
{
	pmu->tallies[MODEL_TALLY_user_insns + pmu->mode] += untallied_insns(pmu);
	pmu->tallies[MODEL_TALLY_user_taken + pmu->mode] += untallied_taken(pmu);
	pmu->tallied_insns = pmu_now(pmu);
	pmu->tallied_taken = pmu->env->amd_pmu.taken;
}

/* With a thread for each CPU, another CPU's figures are only as of about now. */
static uint64_t tally(const struct amd_pmu *pmu, unsigned int which)
{
	if (which == MODEL_TALLY_user_insns + pmu->mode)
		return pmu->tallies[which] + untallied_insns(pmu);
	if (which == MODEL_TALLY_user_taken + pmu->mode)
		return pmu->tallies[which] + untallied_taken(pmu);
	return pmu->tallies[which];
}

static uint64_t total(unsigned int which)
{
	uint64_t sum = 0;
	CPUState *cpu;

	CPU_FOREACH(cpu)
		sum += tally(cpu_env(cpu)->amd_pmu.state, which);
	return sum;
}

bool control_read(struct amd_pmu *pmu, uint32_t msr, uint64_t *value)
{
	if (msr == MODEL_MSR_CONTROL)
		*value = MODEL_SIGNATURE;
	else if (msr - MODEL_MSR_TALLY < MODEL_NR_TALLIES)
		*value = total(msr - MODEL_MSR_TALLY);
	else if (msr - MODEL_MSR_CPU_TALLY < MODEL_NR_TALLIES)
		*value = tally(pmu, msr - MODEL_MSR_CPU_TALLY);
	else if (msr - MODEL_MSR_SWITCH < MODEL_NR_SWITCHES)
		*value = pmu_switches[msr - MODEL_MSR_SWITCH];
	else
		return false;
	return true;
}

static void notice_switches(CPUState *cpu, run_on_cpu_data reseed)
{
	struct amd_pmu *pmu = cpu_env(cpu)->amd_pmu.state;

	if (reseed.host_int)
		pmu_seed(pmu);
	pmu->due = 0;
	pmu->env->amd_pmu.deadline = 0;
}

bool control_write(struct amd_pmu *pmu, uint32_t msr, uint64_t value)
{
	uint32_t which = msr - MODEL_MSR_SWITCH;
	bool reseed = msr == MODEL_MSR_CONTROL || which == MODEL_SWITCH_seed;
	CPUState *cpu;

	if (msr == MODEL_MSR_CONTROL)
		config_restore();
	else if (which < MODEL_FIRST_RUN_SWITCH || which >= MODEL_NR_SWITCHES ||
		 !config_set(which, value))
		return false;

	/* Without the lock, a CPU that is just falling asleep could miss the call. */
	BQL_LOCK_GUARD();
	CPU_FOREACH(cpu)
		async_run_on_cpu(cpu, notice_switches, RUN_ON_CPU_HOST_INT(reseed));
	return true;
}
