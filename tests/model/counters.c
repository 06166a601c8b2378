// SPDX-License-Identifier: GPL-2.0-only
/* The six core counters. */
#include "pmu.h"

#define MSR_LEGACY_SELECT	0xc0010000
#define MSR_LEGACY_COUNT	0xc0010004
#define MSR_SELECT		0xc0010200

#define SELECT_USER		BIT_ULL(16)
#define SELECT_KERNEL		BIT_ULL(17)
#define SELECT_INTERRUPT	BIT_ULL(20)
#define SELECT_ENABLE		BIT_ULL(22)
#define SELECT_GUEST		BIT_ULL(40)
#define SELECT_HOST		BIT_ULL(41)
#define SELECT_PRECISE		BIT_ULL(43)
#define SELECT_DEFINED		(0xfffd7ffffull | SELECT_GUEST | SELECT_HOST | SELECT_PRECISE)

#define PRECISE_COUNTER		2
#define WRAP			BIT_ULL(48)

static enum event decode_event(uint64_t select)
{
	switch (extract64(select, 32, 4) << 8 | extract64(select, 0, 8)) {
	case 0x076:	/* every instruction takes one cycle and is one op */
	case 0x0c0:
	case 0x0c1:
		return EVENT_INSNS;
	case 0x120:
		return pmu_profile->v2 ? EVENT_INSNS : EVENT_NONE;
	case 0x0c2:
		return EVENT_BRANCHES;
	case 0x0c3:
		return EVENT_MISSED;
	case 0x0c4:
		return EVENT_TAKEN;
	case 0x0c5:
		return EVENT_TAKEN_MISSED;
	case 0x0c6:
		return EVENT_FAR;
	case 0x0c8:
		return EVENT_RETURNS;
	case 0x0c9:
		return EVENT_RETURNS_MISSED;
	case 0x0ca:
		return EVENT_INDIRECT_MISSED;
	case 0x0cc:
		return EVENT_INDIRECT;
	case 0x0d1:
		return EVENT_CONDITIONAL;
	case 0x1cf:
		return EVENT_TAGGED;
	case 0x1d0:
		return EVENT_FUSED;
	default:
		return EVENT_NONE;
	}
}

static bool enabled(struct amd_pmu *pmu, int index)
{
	return (pmu->counters[index].select & SELECT_ENABLE) &&
	       (pmu->global_control & BIT(index)) &&
	       !(pmu->global_status & STATUS_COUNTERS_FROZEN);
}

static bool counts_here(struct amd_pmu *pmu, uint64_t select)
{
	if (!(select & (pmu_in_kernel(pmu) ? SELECT_KERNEL : SELECT_USER)))
		return false;
	if (!(select & (SELECT_GUEST | SELECT_HOST)))
		return true;
	if (pmu_in_guest(pmu))
		return select & SELECT_GUEST;
	return (select & SELECT_HOST) && (pmu->env->efer & MSR_EFER_SVME);
}

static void overflow(struct amd_pmu *pmu, int index, bool skid)
{
	bool interrupts = pmu->counters[index].select & SELECT_INTERRUPT;

	global_overflow(pmu, index, interrupts);
	brs_overflow(pmu, index, interrupts);
	nmi_overflow(pmu, interrupts, skid);
}

void counters_sync(struct amd_pmu *pmu)
{
	for (int i = 0; i < NR_COUNTERS; i++) {
		struct counter *counter = &pmu->counters[i];

		if (!counter->counting)
			continue;
		counter->value += pmu->events[counter->event] - counter->seen;
		counter->seen = pmu->events[counter->event];
		if (counter->value >= WRAP) {
			counter->value %= WRAP;
			overflow(pmu, i, true);
		}
	}
}

/* No event happens twice in an instruction, so no overflow comes before the time returned. */
uint64_t counters_plan(struct amd_pmu *pmu, bool *every_branch)
{
	uint64_t soonest = WRAP;

	for (int i = 0; i < NR_COUNTERS; i++) {
		struct counter *counter = &pmu->counters[i];

		counter->counting = enabled(pmu, i) && counts_here(pmu, counter->select);
		if (!counter->counting)
			continue;
		counter->seen = pmu->events[counter->event];
		soonest = MIN(soonest, WRAP - counter->value);
		*every_branch |= counter->event > EVENT_TAKEN;
	}
	return pmu_now(pmu) + soonest;
}

/* Overflow now, if the counter would interrupt @within so many events anyway. */
bool counter_force(struct amd_pmu *pmu, int index, uint64_t within)
{
	struct counter *counter = &pmu->counters[index];

	if (!enabled(pmu, index) || !(counter->select & SELECT_INTERRUPT) ||
	    WRAP - counter->value > within)
		return false;
	counter->value = 0;
	overflow(pmu, index, false);
	return true;
}

static int locate(uint32_t msr, bool *is_select)
{
	if (msr >= MSR_SELECT) {
		*is_select = !(msr & 1);
		return (msr - MSR_SELECT) / 2;
	}
	*is_select = msr < MSR_LEGACY_COUNT;
	return (msr - MSR_LEGACY_SELECT) % 4;
}

bool counter_read(struct amd_pmu *pmu, uint32_t msr, uint64_t *value)
{
	bool is_select;
	struct counter *counter = &pmu->counters[locate(msr, &is_select)];

	*value = is_select ? counter->select : counter->value;
	return true;
}

bool counter_write(struct amd_pmu *pmu, uint32_t msr, uint64_t value)
{
	bool is_select;
	int index = locate(msr, &is_select);
	struct counter *counter = &pmu->counters[index];

	if (!is_select) {
		brs_counter_disturbed(pmu, index);
		counter->value = value % WRAP;
		return true;
	}

	if (value & ~SELECT_DEFINED)
		return false;
	if ((value & SELECT_PRECISE) && index != PRECISE_COUNTER)
		UNDEFINED(pmu, counter);
	if (value != counter->select)
		brs_counter_disturbed(pmu, index);
	counter->select = value;
	counter->event = decode_event(value);
	return true;
}
