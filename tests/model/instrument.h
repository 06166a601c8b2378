/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The code that the model adds to each guest instruction; part of translate.c.
 *
 * Normally that is one increment, and at a branch a test of the deadline that
 * the model has set. While HF_AMD_PMU_STEP_MASK is set, a block holds a single
 * instruction, which reports its start, its memory accesses and its end.
 */
#include "insn.h"

static int cur_insn_len(struct DisasContext *s);
static TCGv eip_cur_tl(struct DisasContext *s);

static TCGv_i64 cpu_retired;

static void amd_pmu_translate_init(void)
{
	cpu_retired = tcg_global_mem_new_i64(tcg_env, offsetof(CPUX86State, amd_pmu.retired),
					     "retired");
}

static bool amd_pmu_stepping(void)
{
	return tcg_ctx->gen_tb->flags & HF_AMD_PMU_STEP_MASK;
}

static void amd_pmu_start_block(DisasContext *s, CPUX86State *env)
{
	s->amd_pmu.present = env->amd_pmu.state;
	s->amd_pmu.insn = 0;
	if (amd_pmu_stepping())
		s->base.max_insns = 1;
}

static void amd_pmu_gen_access(TCGv address, MemOp op, uint32_t how)
{
	if (amd_pmu_stepping())
		gen_helper_amd_pmu_access(tcg_env, address, tcg_constant_i32(how | (op & MO_SIZE)));
}

/* These catch every load and store emitted from here on. */
#define AMD_PMU_WATCH(emit, how, value, address, index, op) \
	(amd_pmu_gen_access(address, op, R_ACCESS_##how##_MASK), emit(value, address, index, op))
#define tcg_gen_qemu_ld_i32(...)	AMD_PMU_WATCH(tcg_gen_qemu_ld_i32, LOAD, __VA_ARGS__)
#define tcg_gen_qemu_ld_i64(...)	AMD_PMU_WATCH(tcg_gen_qemu_ld_i64, LOAD, __VA_ARGS__)
#define tcg_gen_qemu_ld_i128(...)	AMD_PMU_WATCH(tcg_gen_qemu_ld_i128, LOAD, __VA_ARGS__)
#define tcg_gen_qemu_st_i32(...)	AMD_PMU_WATCH(tcg_gen_qemu_st_i32, STORE, __VA_ARGS__)
#define tcg_gen_qemu_st_i64(...)	AMD_PMU_WATCH(tcg_gen_qemu_st_i64, STORE, __VA_ARGS__)
#define tcg_gen_qemu_st_i128(...)	AMD_PMU_WATCH(tcg_gen_qemu_st_i128, STORE, __VA_ARGS__)

static enum insn_kind amd_pmu_kind(DisasContext *s)
{
	return FIELD_EX32(s->amd_pmu.insn, INSN, KIND);
}

/* An instruction counts when it ends, so one that faults or restarts counts once. */
static void amd_pmu_gen_retire(void)
{
	tcg_gen_addi_i64(cpu_retired, cpu_retired, 1);
	if (amd_pmu_stepping())
		gen_helper_amd_pmu_retire(tcg_env);
}

/* The target is @to, or if that is NULL, @distance past the instruction's end. */
static void amd_pmu_gen_branch(DisasContext *s, bool taken, TCGv to, int distance)
{
	uint32_t insn = s->amd_pmu.insn | (taken ? R_INSN_TAKEN_MASK : 0);
	TCGLabel *done = gen_new_label();
	TCGv_i64 word = tcg_temp_new_i64();
	TCGv from = s->amd_pmu.from;

	tcg_gen_addi_i64(cpu_retired, cpu_retired, 1);
	if (taken) {
		tcg_gen_ld_i64(word, tcg_env, offsetof(CPUX86State, amd_pmu.taken));
		tcg_gen_addi_i64(word, word, 1);
		tcg_gen_st_i64(word, tcg_env, offsetof(CPUX86State, amd_pmu.taken));
	}
	if (amd_pmu_kind(s) != KIND_FAR && !amd_pmu_stepping()) {
		tcg_gen_ld_i64(word, tcg_env, offsetof(CPUX86State, amd_pmu.deadline));
		tcg_gen_brcond_i64(TCG_COND_LTU, cpu_retired, word, done);
	}
	if (!to) {
		from = eip_cur_tl(s);
		to = tcg_temp_new();
		tcg_gen_addi_tl(to, from, (int64_t)distance + cur_insn_len(s));
		if (!CODE64(s))
			tcg_gen_ext32u_tl(to, to);
	}
	gen_helper_amd_pmu_branch(tcg_env, from, to, tcg_constant_i32(insn));
	gen_set_label(done);
}

/* A jump by a constant. QEMU gives exit 0 to a taken branch and to a repeat. */
static void amd_pmu_gen_jump(DisasContext *s, int distance, int exit)
{
	if (amd_pmu_kind(s) >= KIND_CONDITIONAL)
		amd_pmu_gen_branch(s, exit == 0, NULL, distance);
	else if (amd_pmu_kind(s) == KIND_STRING && exit == 1)
		amd_pmu_gen_retire();
}
