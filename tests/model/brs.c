// SPDX-License-Identifier: GPL-2.0-only
/* Zen3's branch sampling: an overflow's NMI is held while the next 16 branches are recorded. */
#include "pmu.h"

FIELD(BRS, ENABLE, 2, 1)
FIELD(BRS, ONES, 3, 2)
FIELD(BRS, VALID, 5, 1)
FIELD(BRS, NEXT, 16, 4)
FIELD(BRS, COUNTER, 24, 3)

#define BRS_DEFINED	(R_BRS_ENABLE_MASK | R_BRS_ONES_MASK | R_BRS_VALID_MASK | \
			 R_BRS_NEXT_MASK | R_BRS_COUNTER_MASK)

#define TO_RESERVED	MAKE_64BIT_MASK(61, 3)

enum { DISTURBED_CONTINUES, DISTURBED_RELEASES, DISTURBED_LOSES };
enum { JUNK_NONE, JUNK_IN_RESERVED, JUNK_ABOVE_WIDTH };

static bool watches(struct brs *brs, int index)
{
	return index == (SWITCH(brs_counter0_only) ? 0 : FIELD_EX64(brs->config, BRS, COUNTER));
}

static void end_hold(struct amd_pmu *pmu, bool deliver)
{
	pmu->brs.holding = false;
	pmu->due = 0;
	if ((deliver && pmu->brs.holds_own) || pmu->brs.holds_others)
		nmi_send(pmu, TIMER_PMI, true);
	pmu->brs.holds_others = false;
	/* Look again at an NMI that brs_holds_all kept waiting. */
	if (SWITCH(brs_holds_all))
		pmu_request(pmu, CPU_INTERRUPT_EXITTB);
}

void brs_overflow(struct amd_pmu *pmu, int index, bool interrupts)
{
	struct brs *brs = &pmu->brs;

	if (!(brs->config & R_BRS_ENABLE_MASK) || brs->spent)
		return;
	if (!brs->holding && (watches(brs, index) || SWITCH(brs_any_counter)) &&
	    (interrupts || SWITCH(brs_without_int))) {
		brs->triggered = true;
		brs->holds_own = interrupts;
	} else {
		brs->holds_others |= interrupts;
	}
}

/* An overflow's skid is over. Returns whether its NMI must wait. */
bool brs_takes_pmi(struct amd_pmu *pmu)
{
	struct brs *brs = &pmu->brs;

	if (brs->triggered) {
		brs->triggered = false;
		brs->holding = true;
		if (SWITCH(brs_restarts))
			brs->config &= ~R_BRS_NEXT_MASK;
	}
	brs->holds_others &= brs->holding;
	return brs->holding;
}

static uint64_t with_junk(struct amd_pmu *pmu, uint64_t address, uint64_t mask)
{
	return (address & ~mask) | (pmu_random(pmu) & mask);
}

void brs_record(struct amd_pmu *pmu, const struct branch *branch)
{
	uint64_t above_width = ~0ull << cpu_x86_virtual_addr_width(pmu->env);
	uint64_t from = branch->from, to = branch->to & ~TO_RESERVED;
	struct brs *brs = &pmu->brs;
	unsigned int slot = FIELD_EX64(brs->config, BRS, NEXT);

	if (SWITCH(brs_junk) == JUNK_IN_RESERVED)
		to = with_junk(pmu, to, TO_RESERVED);
	if (SWITCH(brs_junk) == JUNK_ABOVE_WIDTH) {
		from = with_junk(pmu, from, above_width);
		to = with_junk(pmu, to, above_width);
	}
	brs->records[2 * slot] = from;
	brs->records[2 * slot + 1] = to;

	slot = (slot + 1) % NR_RECORDS;
	brs->config = FIELD_DP64(brs->config, BRS, NEXT, slot) | R_BRS_VALID_MASK;
	if (slot)
		return;
	brs->spent = true;
	if (!SWITCH(brs_stays_enabled))
		brs->config &= ~R_BRS_ENABLE_MASK;
	end_hold(pmu, true);
}

void brs_counter_disturbed(struct amd_pmu *pmu, int index)
{
	if (!pmu->brs.holding || !watches(&pmu->brs, index))
		return;
	UNDEFINED(pmu, brs_counter);
	if (SWITCH(brs_disturbed) != DISTURBED_CONTINUES)
		end_hold(pmu, SWITCH(brs_disturbed) == DISTURBED_RELEASES);
}

void brs_halt(struct amd_pmu *pmu)
{
	if (pmu->brs.config & R_BRS_ENABLE_MASK)
		TALLY(pmu, idle_armed);
	if (!pmu->brs.holding)
		return;
	TALLY(pmu, idle_held);
	if (SWITCH(brs_halt_releases))
		end_hold(pmu, true);
}

bool brs_read(struct amd_pmu *pmu, uint32_t msr, uint64_t *value)
{
	*value = msr == MSR_DEBUG_EXTN ? pmu->brs.config : pmu->brs.records[msr - MSR_RECORDS];
	return true;
}

bool brs_write(struct amd_pmu *pmu, uint32_t msr, uint64_t value)
{
	struct brs *brs = &pmu->brs;

	if (msr != MSR_DEBUG_EXTN) {
		brs->records[msr - MSR_RECORDS] = value;
		return true;
	}

	if (value & ~BRS_DEFINED)
		return false;
	if ((~value & R_BRS_ONES_MASK) || FIELD_EX64(value, BRS, COUNTER) >= NR_COUNTERS)
		UNDEFINED(pmu, brs_config);
	brs->config = value;
	brs->spent = false;
	brs->triggered = false;
	if (brs->holding && !(value & R_BRS_ENABLE_MASK))
		end_hold(pmu, true);
	return true;
}
