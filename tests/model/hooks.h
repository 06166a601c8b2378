/* SPDX-License-Identifier: GPL-2.0-only */
/* What hooks.patch makes QEMU call. Each is safe on a CPU without the model. */
#ifndef AMD_PMU_HOOKS_H
#define AMD_PMU_HOOKS_H

bool amd_pmu_realize(X86CPU *cpu, Error **errp);
void amd_pmu_reset(CPUX86State *env);
void amd_pmu_cpuid(CPUX86State *env, uint32_t leaf, uint32_t *eax, uint32_t *ebx,
		   uint32_t *ecx, uint32_t *edx);

/* These return whether the register is the model's. The first three may raise #GP. */
bool amd_pmu_rdmsr(CPUX86State *env, uintptr_t retaddr);
bool amd_pmu_wrmsr(CPUX86State *env, uint64_t value, uintptr_t retaddr);
bool amd_pmu_rdpmc(CPUX86State *env, uintptr_t retaddr);
bool amd_pmu_apic_read(CPUX86State *env, int index, uint32_t *value);
bool amd_pmu_apic_write(CPUX86State *env, int index, uint32_t value);

void amd_pmu_interrupt(CPUX86State *env, uint64_t from, int vector, bool software);
void amd_pmu_world_switch(CPUX86State *env);
void amd_pmu_halt(CPUX86State *env);
void amd_pmu_pause(CPUX86State *env);
bool amd_pmu_blocks_nmi(CPUX86State *env);

#endif
