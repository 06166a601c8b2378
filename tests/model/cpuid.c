// SPDX-License-Identifier: GPL-2.0-only
/* The profile as CPUID shows it, laid over QEMU's own answer. */
#include "pmu.h"

#define LAST_LEAF	0x80000022

#define EXT3_EXTENDED_APIC	BIT(3)
#define EXT3_IBS		BIT(10)
#define EXT3_SIX_COUNTERS	BIT(23)
#define FEATURE_BRS		BIT(31)
#define PERFMON_V2		BIT(0)
#define PERFMON_LBR		BIT(1)
#define PERFMON_FREEZE		BIT(2)
#define PERFMON_UNEXPLAINED	BIT(4)

static uint32_t signature(void)
{
	uint32_t family = pmu_profile->family, model = pmu_profile->model;

	return (family - 0xf) << 20 | (model >> 4) << 16 | 0xf << 8 | (model & 0xf) << 4 | 1;
}

static void brand(int part, uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx)
{
	char name[48] = "";

	snprintf(name, sizeof(name), "AMD %s model", pmu_profile->name);
	*eax = ldl_le_p(name + 16 * part);
	*ebx = ldl_le_p(name + 16 * part + 4);
	*ecx = ldl_le_p(name + 16 * part + 8);
	*edx = ldl_le_p(name + 16 * part + 12);
}

void amd_pmu_cpuid(CPUX86State *env, uint32_t leaf, uint32_t *eax, uint32_t *ebx,
		   uint32_t *ecx, uint32_t *edx)
{
	if (!env->amd_pmu.state)
		return;

	/* Past its own last leaf, QEMU repeats another one. */
	if (leaf > env->cpuid_xlevel && leaf <= LAST_LEAF) {
		*eax = 0;
		*ebx = 0;
		*ecx = 0;
		*edx = 0;
	}

	switch (leaf) {
	case 1:
		*eax = signature();
		break;
	case 0x80000000:
		if (pmu_profile->v2)
			*eax = LAST_LEAF;
		break;
	case 0x80000001:
		*eax = signature();
		*ecx |= EXT3_SIX_COUNTERS | EXT3_EXTENDED_APIC;
		if (pmu_profile->ibs_caps)
			*ecx |= EXT3_IBS;
		break;
	case 0x80000002 ... 0x80000004:
		brand(leaf - 0x80000002, eax, ebx, ecx, edx);
		break;
	case 0x80000008:
		if (pmu_profile->brs)
			*ebx |= FEATURE_BRS;
		break;
	case 0x8000001b:
		*eax = pmu_profile->ibs_caps;
		break;
	case LAST_LEAF:
		if (!pmu_profile->v2)
			break;
		*eax = PERFMON_V2 | PERFMON_LBR | (SWITCH(no_freeze) ? 0 : PERFMON_FREEZE);
		*ebx = NR_RECORDS << 4 | SWITCH(counters);
		if (pmu_profile->ibs_caps & IBS_CAP_ZEN6)
			*eax |= PERFMON_UNEXPLAINED;
		break;
	}
}
