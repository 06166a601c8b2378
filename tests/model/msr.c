// SPDX-License-Identifier: GPL-2.0-only
/* Sends RDMSR, WRMSR and RDPMC to the part that owns the register, and tallies them. */
#include "pmu.h"
#include "tcg/helper-tcg.h"

struct part {
	bool (*read)(struct amd_pmu *pmu, uint32_t msr, uint64_t *value);
	bool (*write)(struct amd_pmu *pmu, uint32_t msr, uint64_t value);
};

static const struct part absent;
static const struct part control = { control_read, control_write };
static const struct part counters = { counter_read, counter_write };
static const struct part global = { global_read, global_write };
static const struct part brs = { brs_read, brs_write };
static const struct part lbr = { lbr_read, lbr_write };
static const struct part ibs = { ibs_read, ibs_write };

/* Returns NULL for a register that is QEMU's. */
static const struct part *route(struct amd_pmu *pmu, uint32_t msr)
{
	const struct part *part;

	switch (msr) {
	case MODEL_MSR_CONTROL ... MODEL_MSR_SWITCH + 0xff:
		return &control;
	case 0xc0010000 ... 0xc0010007:
	case 0xc0010200 ... 0xc0010200 + 2 * NR_COUNTERS - 1:
		part = &counters;
		break;
	case 0xc0000300 ... 0xc0000303:
		part = pmu_profile->v2 ? &global : &absent;
		break;
	case MSR_DEBUG_CTL:
		TALLY(pmu, branch_accesses);
		part = &global;
		break;
	case MSR_LBR_SELECT:
		TALLY(pmu, branch_accesses);
		part = pmu_profile->v2 ? &lbr : &absent;
		break;
	case MSR_DEBUG_EXTN:
	case MSR_RECORDS ... MSR_LAST_RECORD:
		TALLY(pmu, branch_accesses);
		part = pmu_profile->v2 ? &lbr : pmu_profile->brs ? &brs : &absent;
		break;
	case 0xc0011030 ... 0xc001103f:
		part = pmu_profile->ibs_caps ? &ibs : &absent;
		break;
	default:
		return NULL;
	}
	TALLY(pmu, accesses);
	return part;
}

static void finish(struct amd_pmu *pmu, bool allowed, uintptr_t retaddr)
{
	pmu_plan(pmu);
	if (allowed)
		return;
	TALLY(pmu, faults);
	raise_exception_err_ra(pmu->env, EXCP0D_GPF, 0, retaddr);
}

static void return_value(CPUX86State *env, uint64_t value)
{
	env->regs[R_EAX] = (uint32_t)value;
	env->regs[R_EDX] = value >> 32;
}

bool amd_pmu_rdmsr(CPUX86State *env, uintptr_t retaddr)
{
	struct amd_pmu *pmu = env->amd_pmu.state;
	uint32_t msr = env->regs[R_ECX];
	const struct part *part = pmu ? route(pmu, msr) : NULL;
	uint64_t value = 0;

	if (!part)
		return false;
	pmu_sync(pmu);
	finish(pmu, part->read && part->read(pmu, msr, &value), retaddr);
	return_value(env, value);
	return true;
}

bool amd_pmu_wrmsr(CPUX86State *env, uint64_t value, uintptr_t retaddr)
{
	struct amd_pmu *pmu = env->amd_pmu.state;
	uint32_t msr = env->regs[R_ECX];
	const struct part *part = pmu ? route(pmu, msr) : NULL;

	/* Host-only counters depend on EFER.SVME: look again at the next branch. */
	if (pmu && msr == MSR_EFER) {
		pmu->due = 0;
		env->amd_pmu.deadline = 0;
	}
	if (!part)
		return false;
	pmu_sync(pmu);
	finish(pmu, part->write && part->write(pmu, msr, value), retaddr);
	return true;
}

bool amd_pmu_rdpmc(CPUX86State *env, uintptr_t retaddr)
{
	struct amd_pmu *pmu = env->amd_pmu.state;
	uint32_t index = env->regs[R_ECX];

	if (!pmu)
		return false;
	pmu_sync(pmu);
	finish(pmu, index < NR_COUNTERS, retaddr);
	return_value(env, pmu->counters[index].value);
	return true;
}
