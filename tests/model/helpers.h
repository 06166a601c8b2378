/* SPDX-License-Identifier: GPL-2.0-only */
/* What translated code calls. QEMU includes this several times. */
DEF_HELPER_FLAGS_4(amd_pmu_branch, TCG_CALL_NO_WG, void, env, tl, tl, i32)
DEF_HELPER_FLAGS_3(amd_pmu_begin, TCG_CALL_NO_WG, void, env, tl, i32)
DEF_HELPER_FLAGS_3(amd_pmu_access, TCG_CALL_NO_WG, void, env, tl, i32)
DEF_HELPER_FLAGS_1(amd_pmu_retire, TCG_CALL_NO_WG, void, env)
