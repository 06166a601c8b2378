// SPDX-License-Identifier: GPL-2.0-only
/* PerfMonV2's global registers, DebugCtl, and the freeze that they control. */
#include "pmu.h"

#define MSR_GLOBAL_STATUS	0xc0000300
#define MSR_GLOBAL_CONTROL	0xc0000301
#define MSR_STATUS_CLEAR	0xc0000302
#define MSR_STATUS_SET		0xc0000303

#define ALL_COUNTERS		MAKE_64BIT_MASK(0, NR_COUNTERS)
#define STATUS_DEFINED		(ALL_COUNTERS | STATUS_LBR_FROZEN | STATUS_COUNTERS_FROZEN)
#define STATUS_JUNK		(BIT_ULL(7) | BIT_ULL(40) | BIT_ULL(60))

#define DEBUG_CTL_BASIC		MAKE_64BIT_MASK(0, 3)
#define DEBUG_CTL_FREEZES	(DEBUG_CTL_FREEZE_LBR | DEBUG_CTL_FREEZE_COUNTERS)

enum { FREEZE_OFFERED, FREEZE_IGNORED, FREEZE_FAULTS, FREEZE_WORKS_ANYWAY };
enum { STALE_HARMLESS, STALE_PREVENTS, STALE_REPEATS };

static void freeze_lbr(struct amd_pmu *pmu)
{
	if (SWITCH(freeze_broken) || SWITCH(no_freeze) == FREEZE_IGNORED ||
	    SWITCH(no_freeze) == FREEZE_FAULTS)
		return;
	TALLY(pmu, lbr_freezes);
	pmu->global_status |= STATUS_LBR_FROZEN;
}

void global_overflow(struct amd_pmu *pmu, int index, bool interrupts)
{
	bool stale = pmu->global_status & BIT(index);

	pmu->global_status |= BIT(index);
	if (!interrupts || (stale && SWITCH(stale_overflow) == STALE_PREVENTS))
		return;
	if (pmu->debug_control & DEBUG_CTL_FREEZE_LBR)
		freeze_lbr(pmu);
	if (pmu->debug_control & DEBUG_CTL_FREEZE_COUNTERS)
		pmu->global_status |= STATUS_COUNTERS_FROZEN;
}

static void clear_status(struct amd_pmu *pmu, uint64_t bits)
{
	pmu->global_status &= ~bits;
	if (SWITCH(stale_overflow) == STALE_REPEATS && (pmu->global_status & ALL_COUNTERS) &&
	    (pmu->debug_control & DEBUG_CTL_FREEZE_LBR))
		freeze_lbr(pmu);
}

static bool write_debug_control(struct amd_pmu *pmu, uint64_t value)
{
	bool freezes = pmu_profile->v2 && SWITCH(no_freeze) != FREEZE_FAULTS;

	if (value & ~(DEBUG_CTL_BASIC | (freezes ? DEBUG_CTL_FREEZES : 0)))
		return false;
	if (SWITCH(no_freeze) == FREEZE_IGNORED)
		value &= ~DEBUG_CTL_FREEZES;
	pmu->debug_control = value;
	return true;
}

bool global_read(struct amd_pmu *pmu, uint32_t msr, uint64_t *value)
{
	switch (msr) {
	case MSR_DEBUG_CTL:
		*value = pmu->debug_control;
		return true;
	case MSR_GLOBAL_STATUS:
		*value = pmu->global_status;
		if (*value && SWITCH(reserved_status))
			*value |= STATUS_JUNK;
		return true;
	case MSR_GLOBAL_CONTROL:
		*value = pmu->global_control;
		return true;
	default:	/* write-only, but KVM reads them when it loads */
		*value = 0;
		return true;
	}
}

bool global_write(struct amd_pmu *pmu, uint32_t msr, uint64_t value)
{
	switch (msr) {
	case MSR_DEBUG_CTL:
		return write_debug_control(pmu, value);
	case MSR_GLOBAL_CONTROL:
		if (value & ~ALL_COUNTERS)
			return false;
		pmu->global_control = value;
		return true;
	case MSR_STATUS_CLEAR:
		/* Linux writes ones to the reserved bits at every PMI. */
		clear_status(pmu, value);
		return true;
	case MSR_STATUS_SET:
		if (value & ~STATUS_DEFINED)
			return false;
		pmu->global_status |= value & ~STATUS_LBR_FROZEN;
		if (value & STATUS_LBR_FROZEN)
			freeze_lbr(pmu);
		return true;
	default:
		return false;
	}
}
