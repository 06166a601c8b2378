// SPDX-License-Identifier: GPL-2.0-only
/* LbrExtV2: a stack of the last 16 branches, newest first. */
#include "pmu.h"

#define EXTN_ENABLE		BIT_ULL(6)

#define SELECT_NO_KERNEL	BIT_ULL(0)
#define SELECT_NO_USER		BIT_ULL(1)
#define SELECT_DEFINED		MAKE_64BIT_MASK(0, 9)

#define FROM_MISSED		BIT_ULL(63)
#define TO_ERRATUM		BIT_ULL(61)
#define TO_SPEC			BIT_ULL(62)
#define TO_VALID		BIT_ULL(63)
#define TO_FLAGS		(TO_ERRATUM | TO_SPEC | TO_VALID)

enum { GUEST_RECORDED, GUEST_LEAVES_ITS_OWN, GUEST_CLEARS, GUEST_UNSEEN };

static struct lbr_entry *entry(struct lbr *lbr, unsigned int age)
{
	return &lbr->ring[(lbr->newest + age) % NR_RECORDS];
}

/* Between the address and the flags, bits read as copies of bit 57. */
static uint64_t pack(uint64_t address, uint64_t flag_mask, uint64_t flags)
{
	return (sextract64(address, 0, 58) & ~flag_mask) | (flags & flag_mask);
}

static void push(struct lbr *lbr, uint64_t from, uint64_t to, bool missed, uint64_t flags)
{
	if (!SWITCH(lbr_no_shift) || !entry(lbr, 0)->written)
		lbr->newest--;
	*entry(lbr, 0) = (struct lbr_entry){
		.from = pack(from, FROM_MISSED, missed ? FROM_MISSED : 0),
		.to = pack(to, TO_FLAGS, flags),
	};
}

/* Whether a branch to the current privilege level can be recorded. */
bool lbr_recording(struct amd_pmu *pmu)
{
	if (pmu_in_guest(pmu) && SWITCH(lbr_guest) != GUEST_RECORDED)
		return SWITCH(lbr_guest) == GUEST_LEAVES_ITS_OWN;
	return pmu->lbr.enabled && !(pmu->global_status & STATUS_LBR_FROZEN) &&
	       !(pmu->lbr.select & (pmu_in_kernel(pmu) ? SELECT_NO_KERNEL : SELECT_NO_USER));
}

void lbr_record(struct amd_pmu *pmu, const struct branch *branch)
{
	bool ungated = branch->kind == KIND_FAR && SWITCH(lbr_far_ungated);
	uint64_t from = branch->from - branch->fused;
	struct lbr *lbr = &pmu->lbr;

	if ((lbr->select & BIT(branch->kind)) && !ungated)
		return;

	/* False entries end one byte into the true target, so tests can tell them. */
	if (pmu_one_in(pmu, SWITCH(wrong_path))) {
		TALLY(pmu, lbr_false_entries);
		push(lbr, from, branch->to + 1, false, TO_SPEC);
	}
	if (branch->fused)
		TALLY(pmu, lbr_fused);
	push(lbr, from, branch->to, branch->missed,
	     TO_VALID | (pmu_one_in(pmu, SWITCH(lbr_spec)) ? TO_SPEC : 0));
	if (pmu_one_in(pmu, SWITCH(erratum_1452))) {
		TALLY(pmu, lbr_false_entries);
		push(lbr, branch->to, branch->to + 1, false, TO_FLAGS);
	}
}

/* With LBR virtualisation, the host gets back neither its stack nor its Select. */
void lbr_world_switch(struct amd_pmu *pmu)
{
	if (SWITCH(lbr_guest) != GUEST_LEAVES_ITS_OWN && SWITCH(lbr_guest) != GUEST_CLEARS)
		return;
	pmu->lbr.select = 0;
	if (pmu_in_guest(pmu))
		memset(pmu->lbr.ring, 0, sizeof(pmu->lbr.ring));
}

void lbr_reset(struct amd_pmu *pmu)
{
	if (!SWITCH(lbr_dirty_reset))
		return;
	pmu->lbr.select = SELECT_DEFINED;
	for (int i = 0; i < NR_RECORDS; i++)
		push(&pmu->lbr, pmu_random(pmu), pmu_random(pmu), false, TO_VALID);
}

bool lbr_read(struct amd_pmu *pmu, uint32_t msr, uint64_t *value)
{
	struct lbr *lbr = &pmu->lbr;

	if (msr == MSR_DEBUG_EXTN) {
		*value = lbr->enabled ? EXTN_ENABLE : 0;
	} else if (msr == MSR_LBR_SELECT) {
		*value = lbr->select;
	} else {
		struct lbr_entry *read = entry(lbr, (msr - MSR_RECORDS) / 2);

		*value = msr & 1 ? read->to : read->from;
	}
	return true;
}

static void write_record(struct amd_pmu *pmu, uint32_t msr, uint64_t value)
{
	struct lbr_entry *target = entry(&pmu->lbr, (msr - MSR_RECORDS) / 2);

	if (pmu->lbr.enabled) {
		UNDEFINED(pmu, lbr_write);
		if (SWITCH(lbr_live_writes_lost))
			return;
	}
	if (msr & 1)
		target->to = pack(value, TO_FLAGS, value);
	else
		target->from = pack(value, FROM_MISSED, value);
	target->written = true;
}

bool lbr_write(struct amd_pmu *pmu, uint32_t msr, uint64_t value)
{
	if (msr == MSR_DEBUG_EXTN) {
		if (value & ~EXTN_ENABLE)
			return false;
		pmu->lbr.enabled = value;
	} else if (msr == MSR_LBR_SELECT) {
		pmu->lbr.select = value & SELECT_DEFINED;
	} else {
		write_record(pmu, msr, value);
	}
	return true;
}
