/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sorts a decoded instruction by the function that will emit it, and brackets
 * its code. Part of translate.c, after instrument.h and those functions.
 */

static enum insn_kind amd_pmu_classify(X86GenFunc gen)
{
	static const struct {
		X86GenFunc gen;
		enum insn_kind kind;
	} kinds[] = {
		{ gen_Jcc, KIND_CONDITIONAL }, { gen_JCXZ, KIND_CONDITIONAL },
		{ gen_LOOP, KIND_CONDITIONAL }, { gen_LOOPE, KIND_CONDITIONAL },
		{ gen_LOOPNE, KIND_CONDITIONAL },
		{ gen_CALL, KIND_CALL }, { gen_CALL_m, KIND_INDIRECT_CALL },
		{ gen_JMP, KIND_JUMP }, { gen_JMP_m, KIND_INDIRECT_JUMP },
		{ gen_RET, KIND_RETURN },
		{ gen_CALLF, KIND_FAR }, { gen_CALLF_m, KIND_FAR }, { gen_RETF, KIND_FAR },
		{ gen_JMPF, KIND_FAR }, { gen_JMPF_m, KIND_FAR }, { gen_IRET, KIND_FAR },
		{ gen_SYSCALL, KIND_FAR }, { gen_SYSRET, KIND_FAR },
		{ gen_SYSENTER, KIND_FAR }, { gen_SYSEXIT, KIND_FAR }, { gen_RSM, KIND_FAR },
		{ gen_MOVS, KIND_STRING }, { gen_STOS, KIND_STRING }, { gen_LODS, KIND_STRING },
		{ gen_CMPS, KIND_STRING }, { gen_SCAS, KIND_STRING },
		{ gen_INS, KIND_STRING }, { gen_OUTS, KIND_STRING },
	};

	for (int i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kinds[i].gen == gen)
			return kinds[i].kind;
	return KIND_PLAIN;
}

/* CMP and TEST are emitted as SUB and AND with no destination. */
static bool amd_pmu_fusible(X86DecodedInsn *decode)
{
	X86GenFunc gen = decode->e.gen;

	return !decode->op[0].has_ea &&
	       (gen == gen_SUB || gen == gen_AND || gen == gen_ADD || gen == gen_OR ||
		gen == gen_XOR || gen == gen_INC || gen == gen_DEC);
}

static bool amd_pmu_prefetch(X86DecodedInsn *decode)
{
	return decode->e.gen == gen_NOP && (decode->b == 0x18 || decode->b == 0x0d) &&
	       (decode->op[0].has_ea || decode->op[1].has_ea);
}

static void amd_pmu_gen_begin(DisasContext *s, X86DecodedInsn *decode)
{
	uint32_t before = s->amd_pmu.insn, insn = 0;

	if (!s->amd_pmu.present)
		return;
	insn = FIELD_DP32(insn, INSN, KIND, amd_pmu_classify(decode->e.gen));
	insn = FIELD_DP32(insn, INSN, SIZE, cur_insn_len(s));
	insn = FIELD_DP32(insn, INSN, FUSIBLE, amd_pmu_fusible(decode));
	insn = FIELD_DP32(insn, INSN, STEPPED, amd_pmu_stepping());
	if (before & R_INSN_FUSIBLE_MASK)
		insn = FIELD_DP32(insn, INSN, BEFORE, FIELD_EX32(before, INSN, SIZE));
	s->amd_pmu.insn = insn;

	if (amd_pmu_kind(s) != KIND_PLAIN || amd_pmu_stepping())
		s->amd_pmu.from = eip_cur_tl(s);
	if (amd_pmu_stepping())
		gen_helper_amd_pmu_begin(tcg_env, s->amd_pmu.from, tcg_constant_i32(insn));

	if (s->prefix & PREFIX_LOCK)
		amd_pmu_gen_access(s->A0, decode->op[0].ot,
				   R_ACCESS_LOAD_MASK | R_ACCESS_STORE_MASK | R_ACCESS_LOCKED_MASK);
	else if (amd_pmu_prefetch(decode))
		amd_pmu_gen_access(s->A0, MO_8, R_ACCESS_LOAD_MASK | R_ACCESS_PREFETCH_MASK);

	/* These two end by leaving the translated code. */
	if (decode->e.gen == gen_HLT || decode->e.gen == gen_PAUSE)
		amd_pmu_gen_retire();
}

static void amd_pmu_gen_end(DisasContext *s)
{
	if (!s->amd_pmu.present || s->base.is_jmp == DISAS_NORETURN)
		return;
	if (amd_pmu_kind(s) >= KIND_CONDITIONAL)
		amd_pmu_gen_branch(s, true, cpu_eip, 0);
	else
		amd_pmu_gen_retire();
	/* The jump that ends a full block is no branch of the guest's. */
	s->amd_pmu.insn &= ~R_INSN_KIND_MASK;
}
