// SPDX-License-Identifier: GPL-2.0-only
/* A PMU's creation and reset, its schedule and its random numbers. */
#include "pmu.h"
#include "hw/i386/apic_internal.h"
#include "qemu/main-loop.h"

/*
 * Deadlines are tested only at branches, so stepping starts this many
 * instructions before a moment that must be exact.
 */
#define STEP_AHEAD	128

void pmu_seed(struct amd_pmu *pmu)
{
	pmu->random = (SWITCH(seed) * 4096 + env_cpu(pmu->env)->cpu_index) * 2 + 1;
	pmu->random *= 0x9e3779b97f4a7c15;
}

uint64_t pmu_random(struct amd_pmu *pmu)
{
	pmu->random ^= pmu->random << 13;
	pmu->random ^= pmu->random >> 7;
	pmu->random ^= pmu->random << 17;
	return pmu->random;
}

bool pmu_one_in(struct amd_pmu *pmu, uint64_t n)
{
	return n && pmu_random(pmu) % n == 0;
}

/* The CPU acts on @interrupt when the current block ends. */
void pmu_request(struct amd_pmu *pmu, int interrupt)
{
	CPUState *cpu = env_cpu(pmu->env);
	bool could = cpu->neg.can_do_io;

	BQL_LOCK_GUARD();
	/* -icount would object in mid-block, but here the delay is repeatable. */
	cpu->neg.can_do_io = true;
	cpu_interrupt(cpu, interrupt);
	cpu->neg.can_do_io = could;
}

void pmu_sync(struct amd_pmu *pmu)
{
	pmu->events[EVENT_INSNS] = pmu_now(pmu);
	pmu->events[EVENT_TAKEN] = pmu->env->amd_pmu.taken;
	tallies_sync(pmu);
	counters_sync(pmu);
	nmi_sync(pmu, pmu_now(pmu));
}

static void set_stepping(struct amd_pmu *pmu, bool on)
{
	if (on == !!(pmu->env->hflags & HF_AMD_PMU_STEP_MASK))
		return;
	pmu->env->hflags ^= HF_AMD_PMU_STEP_MASK;
	/* A block must not be chained to one of the other sort. */
	pmu_request(pmu, CPU_INTERRUPT_EXITTB);
}

void pmu_plan(struct amd_pmu *pmu)
{
	uint64_t timer = nmi_plan(pmu);
	uint64_t exact = MIN(timer, MIN(pmu->ibs.fetch.due, pmu->ibs.op.due));
	bool near = exact <= pmu_now(pmu) + STEP_AHEAD;
	bool every_branch = pmu->brs.holding || lbr_recording(pmu) || SWITCH(inject);
	uint64_t overflow = counters_plan(pmu, &every_branch);

	pmu->mode = pmu_in_guest(pmu) ? MODE_GUEST : pmu_in_kernel(pmu) ? MODE_KERNEL : MODE_USER;
	pmu->due = MIN(overflow, near ? timer : exact - STEP_AHEAD);
	pmu->env->amd_pmu.deadline = every_branch ? 0 : pmu->due;
	set_stepping(pmu, near || pmu->injecting);
}

void amd_pmu_reset(CPUX86State *env)
{
	struct amd_pmu *pmu = env->amd_pmu.state;

	if (!pmu)
		return;
	tallies_sync(pmu);
	memset((char *)pmu + offsetof(struct amd_pmu, due), 0,
	       sizeof(*pmu) - offsetof(struct amd_pmu, due));
	pmu->mode = MODE_KERNEL;
	pmu->global_control = MAKE_64BIT_MASK(0, NR_COUNTERS);
	pmu->ibs.fetch.due = NEVER;
	pmu->ibs.op.due = NEVER;
	for (int i = 0; i < NR_TIMERS; i++)
		pmu->timers[i] = NEVER;
	for (int i = 0; i < ARRAY_SIZE(pmu->extended_lvt); i++)
		pmu->extended_lvt[i] = APIC_LVT_MASKED;
	lbr_reset(pmu);
	env->amd_pmu.deadline = 0;
}

bool amd_pmu_realize(X86CPU *cpu, Error **errp)
{
	CPUX86State *env = &cpu->env;
	struct amd_pmu *pmu;

	if (!cpu->amd_pmu_config)
		return true;
	if (!pmu_profile && !config_parse(cpu->amd_pmu_config, errp))
		return false;

	if (SWITCH(la57))
		env->features[FEAT_7_0_ECX] |= CPUID_7_0_ECX_LA57;
	if (!SWITCH(hypervisor)) {
		env->features[FEAT_1_ECX] &= ~CPUID_EXT_HYPERVISOR;
		cpu->expose_tcg = false;
	}

	pmu = g_new0(struct amd_pmu, 1);
	pmu->env = env;
	pmu_seed(pmu);
	env->amd_pmu.state = pmu;
	amd_pmu_reset(env);
	return true;
}
