// SPDX-License-Identifier: GPL-2.0-only
/* Follows the guest's execution and hands it to the counters and recorders. */
#include "pmu.h"
#include "exec/helper-proto.h"
#include "system/cpu-timers.h"

/* A fused pair is no longer than one instruction can be. */
#define LONGEST_PAIR	15

#define PAUSE_NS	500

static void end_instruction(struct amd_pmu *pmu)
{
	if (pmu->injecting)
		inject_step(pmu);
	if (pmu_now(pmu) >= pmu->due) {
		pmu_sync(pmu);
		pmu_plan(pmu);
	}
}

static void count_branch(uint64_t *events, const struct branch *branch)
{
	events[EVENT_BRANCHES]++;
	events[EVENT_MISSED] += branch->missed;
	events[EVENT_TAKEN_MISSED] += branch->missed && branch->taken;

	switch (branch->kind) {
	case KIND_CONDITIONAL:
		events[EVENT_CONDITIONAL]++;
		events[EVENT_FUSED] += !!branch->fused;
		break;
	case KIND_RETURN:
		events[EVENT_RETURNS]++;
		events[EVENT_RETURNS_MISSED] += branch->missed;
		break;
	case KIND_INDIRECT_CALL:
	case KIND_INDIRECT_JUMP:
		events[EVENT_INDIRECT]++;
		events[EVENT_INDIRECT_MISSED] += branch->missed;
		break;
	case KIND_FAR:
		events[EVENT_FAR]++;
		break;
	default:
		break;
	}
}

/*
 * Recording comes before overflow: the branch that overflows a counter is the
 * last that a frozen LBR holds, and the last that BRS does not.
 */
static void retire_branch(struct amd_pmu *pmu, const struct branch *branch)
{
	count_branch(pmu->events, branch);
	if (branch->taken && !pmu_one_in(pmu, SWITCH(lose_branch))) {
		if (pmu->brs.holding)
			brs_record(pmu, branch);
		if (lbr_recording(pmu))
			lbr_record(pmu, branch);
	}
	if (SWITCH(inject) || pmu->injecting)
		inject_follow(pmu, branch->to);
	/* The privilege may have changed. The branch still counts for the old one. */
	if (branch->kind == KIND_FAR)
		pmu->due = 0;
	end_instruction(pmu);
}

void helper_amd_pmu_branch(CPUX86State *env, target_ulong from, target_ulong to, uint32_t insn)
{
	struct amd_pmu *pmu = env->amd_pmu.state;
	bool stepped = insn & R_INSN_STEPPED_MASK;
	uint8_t before = FIELD_EX32(stepped ? pmu->step.insn : insn, INSN, BEFORE);
	struct branch branch = {
		.from = from,
		.to = to,
		.kind = FIELD_EX32(insn, INSN, KIND),
		.size = FIELD_EX32(insn, INSN, SIZE),
		.taken = insn & R_INSN_TAKEN_MASK,
	};

	if (branch.kind == KIND_CONDITIONAL && before + branch.size <= LONGEST_PAIR &&
	    SWITCH(fusion) && !(pmu->debug_control & DEBUG_CTL_LEGACY_LBR))
		branch.fused = before;
	branch.missed = SWITCH(mispredicts) && predictor_misses(&pmu->predictor, &branch);
	if (stepped)
		ibs_retire(pmu, &branch);
	retire_branch(pmu, &branch);
}

void helper_amd_pmu_begin(CPUX86State *env, target_ulong pc, uint32_t insn)
{
	struct amd_pmu *pmu = env->amd_pmu.state;
	struct step *step = &pmu->step;
	uint8_t size = FIELD_EX32(step->insn, INSN, SIZE);

	/* A block of one instruction cannot see the one before. */
	if ((step->insn & R_INSN_FUSIBLE_MASK) && step->pc + size == pc &&
	    step->began + 1 == pmu_now(pmu))
		insn = FIELD_DP32(insn, INSN, BEFORE, size);
	*step = (struct step){ .pc = pc, .began = pmu_now(pmu), .insn = insn };
	ibs_begin(pmu);
}

/* An instruction is described by its first access, and by others to the same place. */
void helper_amd_pmu_access(CPUX86State *env, target_ulong address, uint32_t access)
{
	struct step *step = &env->amd_pmu.state->step;

	if (!step->access)
		step->address = address;
	if (step->address == address)
		step->access |= access;
}

void helper_amd_pmu_retire(CPUX86State *env)
{
	ibs_retire(env->amd_pmu.state, NULL);
	end_instruction(env->amd_pmu.state);
}

/* The CPU has just entered the handler of an interrupt or exception. */
void amd_pmu_interrupt(CPUX86State *env, uint64_t from, int vector, bool software)
{
	struct branch branch = { .from = from, .to = env->eip, .kind = KIND_FAR, .taken = true };
	struct amd_pmu *pmu = env->amd_pmu.state;

	if (!pmu)
		return;
	env->amd_pmu.retired += software;
	env->amd_pmu.taken++;
	if (vector == EXCP01_DB && !software)
		pmu->lbr.enabled = false;
	if (vector == EXCP02_NMI && !software && !pmu_in_guest(pmu))
		nmi_taken(pmu);
	ibs_abort(pmu);
	retire_branch(pmu, &branch);
}

/* VMRUN or #VMEXIT has just loaded the other side's state. Neither is a branch here. */
void amd_pmu_world_switch(CPUX86State *env)
{
	struct amd_pmu *pmu = env->amd_pmu.state;

	if (!pmu)
		return;
	if (pmu_in_guest(pmu))
		env->amd_pmu.retired++;
	pmu_sync(pmu);
	ibs_abort(pmu);
	lbr_world_switch(pmu);
	pmu_plan(pmu);
}

void amd_pmu_halt(CPUX86State *env)
{
	struct amd_pmu *pmu = env->amd_pmu.state;

	if (!pmu)
		return;
	TALLY(pmu, idle);
	pmu_sync(pmu);
	brs_halt(pmu);
	/* Skid is counted in instructions, and none is coming. */
	nmi_sync(pmu, NEVER - 1);
	pmu_plan(pmu);
}

/* PAUSE is slow to emulate. Letting it take the guest's time shortens every delay loop. */
void amd_pmu_pause(CPUX86State *env)
{
	uint16_t *budget = &env_cpu(env)->neg.icount_decr.u16.low;
	struct amd_pmu *pmu = env->amd_pmu.state;

	if (icount_enabled())
		*budget -= MIN(*budget, PAUSE_NS);
	if (!pmu || nmi_plan(pmu) == NEVER)
		return;
	nmi_hasten(pmu, PAUSE_NS);
	pmu_sync(pmu);
	pmu_plan(pmu);
}
