// SPDX-License-Identifier: GPL-2.0-only
/*
 * The way of an interrupt to the CPU:
 *
 *   overflow -- skid --> [BRS hold -- skid -->] performance LVT
 *   IBS sample -- skid --> extended LVT
 */
#include "pmu.h"
#include "hw/i386/apic_internal.h"

#define APIC_EXTENDED_FEATURES	0x40
#define APIC_EXTENDED_LVT	0x50

static void signal_lvt(struct amd_pmu *pmu, uint32_t lvt)
{
	if (!(lvt & APIC_LVT_MASKED) && extract32(lvt, 8, 3) == APIC_DM_NMI)
		pmu_request(pmu, CPU_INTERRUPT_NMI);
}

static void arrive(struct amd_pmu *pmu, enum timer source)
{
	APICCommonState *apic = APIC_COMMON(env_archcpu(pmu->env)->apic_state);

	pmu->timers[source] = NEVER;
	if (source == TIMER_IBS) {
		signal_lvt(pmu, pmu->extended_lvt[IBS_LVT]);
		return;
	}
	if (source == TIMER_OVERFLOW) {
		bool interrupts = pmu->skidding_pmi;

		pmu->skidding_pmi = false;
		if (brs_takes_pmi(pmu) || !interrupts)
			return;
	}
	signal_lvt(pmu, apic->lvt[APIC_LVT_PERFORM]);
}

/*
 * Inside an NMI handler there is no skid. The handler may yet serve this
 * interrupt's cause, and Linux forgives the spare NMI only if it comes next.
 */
void nmi_send(struct amd_pmu *pmu, enum timer source, bool skid)
{
	uint64_t delay = 0;

	if (skid && SWITCH(skid) && !pmu_in_nmi(pmu))
		delay = pmu_random(pmu) % (SWITCH(skid) + 1);
	if (delay)
		pmu->timers[source] = MIN(pmu->timers[source], pmu_now(pmu) + delay);
	else
		arrive(pmu, source);
	pmu->due = 0;
}

void nmi_overflow(struct amd_pmu *pmu, bool interrupts, bool skid)
{
	if (interrupts)
		inject_note_overflow(pmu);
	pmu->skidding_pmi |= interrupts;
	nmi_send(pmu, TIMER_OVERFLOW, skid);
}

void nmi_sync(struct amd_pmu *pmu, uint64_t until)
{
	for (int i = 0; i < NR_TIMERS; i++)
		if (pmu->timers[i] <= until)
			arrive(pmu, i);
}

uint64_t nmi_plan(struct amd_pmu *pmu)
{
	uint64_t soonest = NEVER;

	for (int i = 0; i < NR_TIMERS; i++)
		soonest = MIN(soonest, pmu->timers[i]);
	return soonest;
}

/* Time has passed in which no instruction retired. */
void nmi_hasten(struct amd_pmu *pmu, uint64_t by)
{
	for (int i = 0; i < NR_TIMERS; i++)
		if (pmu->timers[i] != NEVER)
			pmu->timers[i] -= MIN(pmu->timers[i], by);
}

/* NMIs that are on their way merge with the one being taken. */
void nmi_taken(struct amd_pmu *pmu)
{
	TALLY(pmu, nmis);
	pmu->timers[TIMER_PMI] = NEVER;
	pmu->timers[TIMER_IBS] = NEVER;
}

bool amd_pmu_blocks_nmi(CPUX86State *env)
{
	return SWITCH(brs_holds_all) && env->amd_pmu.state->brs.holding;
}

static uint32_t *extended_lvt(struct amd_pmu *pmu, int index)
{
	unsigned int n = index - APIC_EXTENDED_LVT;

	return pmu && n < ARRAY_SIZE(pmu->extended_lvt) ? &pmu->extended_lvt[n] : NULL;
}

bool amd_pmu_apic_read(CPUX86State *env, int index, uint32_t *value)
{
	struct amd_pmu *pmu = env->amd_pmu.state;
	uint32_t *lvt = extended_lvt(pmu, index);

	if (lvt)
		*value = *lvt;
	else if (pmu && index == APIC_EXTENDED_FEATURES)
		*value = ARRAY_SIZE(pmu->extended_lvt) << 16;
	else
		return false;
	return true;
}

bool amd_pmu_apic_write(CPUX86State *env, int index, uint32_t value)
{
	uint32_t *lvt = extended_lvt(env->amd_pmu.state, index);

	if (lvt)
		*lvt = value;
	return lvt;
}
