/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The made-up MSRs through which a guest reads the model's tallies and sets
 * its switches. Plain C: the model and the guest's programs both include it.
 * docs/model.md says what each name means.
 */
#ifndef MODEL_INTERFACE_H
#define MODEL_INTERFACE_H

/* Reads as MODEL_SIGNATURE. A write puts every switch back to its boot value. */
#define MODEL_MSR_CONTROL	0x4d500000u
#define MODEL_SIGNATURE		0x4d4f44454cull

/* Add an enum model_tally: the sum over all CPUs, online or not. */
#define MODEL_MSR_TALLY		0x4d500100u
/* Add an enum model_tally: the share of the CPU that reads it. */
#define MODEL_MSR_CPU_TALLY	0x4d500200u
/* Add an enum model_switch. One value holds for all CPUs. */
#define MODEL_MSR_SWITCH	0x4d500300u

#define MODEL_TALLIES(X)		\
	X(accesses)			\
	X(branch_accesses)		\
	X(faults)			\
	X(undefined)			\
	X(undefined_counter)		\
	X(undefined_brs_config)		\
	X(undefined_brs_counter)	\
	X(undefined_lbr_write)		\
	X(undefined_ibs)		\
	X(idle)				\
	X(idle_armed)			\
	X(idle_held)			\
	X(ibs_illegal)			\
	X(ibs_samples)			\
	X(ibs_late_nmis)		\
	X(nmis)				\
	X(injected)			\
	X(lbr_freezes)			\
	X(lbr_fused)			\
	X(lbr_false_entries)		\
	X(user_insns)			\
	X(kernel_insns)			\
	X(guest_insns)			\
	X(user_taken)			\
	X(kernel_taken)			\
	X(guest_taken)

#define MODEL_ANY		(~0ull)

/* X(name, largest value). These show in CPUID or at reset, so they are fixed at boot. */
#define MODEL_BOOT_SWITCHES(X)		\
	X(hypervisor, 1)		\
	X(la57, 1)			\
	X(counters, 6)			\
	X(no_freeze, 3)			\
	X(lbr_dirty_reset, 1)

#define MODEL_RUN_SWITCHES(X)		\
	X(seed, MODEL_ANY)		\
	X(skid, 1000000)		\
	X(inject, MODEL_ANY)		\
	X(inject_from, MODEL_ANY)	\
	X(inject_to, MODEL_ANY)		\
	X(fusion, 1)			\
	X(mispredicts, 1)		\
	X(lose_branch, MODEL_ANY)	\
	X(reserved_status, 1)		\
	X(brs_counter0_only, 1)		\
	X(brs_any_counter, 1)		\
	X(brs_without_int, 1)		\
	X(brs_disturbed, 2)		\
	X(brs_stays_enabled, 1)		\
	X(brs_restarts, 1)		\
	X(brs_junk, 2)			\
	X(brs_holds_all, 1)		\
	X(brs_halt_releases, 1)		\
	X(lbr_no_shift, 1)		\
	X(lbr_live_writes_lost, 1)	\
	X(lbr_far_ungated, 1)		\
	X(lbr_guest, 3)			\
	X(lbr_spec, MODEL_ANY)		\
	X(wrong_path, MODEL_ANY)	\
	X(erratum_1452, MODEL_ANY)	\
	X(freeze_broken, 1)		\
	X(stale_overflow, 2)		\
	X(ibs_late, MODEL_ANY)		\
	X(ibs_rip_invalid, MODEL_ANY)	\
	X(ibs_fetch_block, 1)		\
	X(ibs_stalls, 1)		\
	X(ibs_silent, 1)		\
	X(ibs_lost_nmi, MODEL_ANY)	\
	X(remote_memory, MODEL_ANY)	\
	X(erratum_1197, MODEL_ANY)

#define MODEL_SWITCHES(X) MODEL_BOOT_SWITCHES(X) MODEL_RUN_SWITCHES(X)

#define MODEL_TALLY_ENUM(name)		MODEL_TALLY_##name,
#define MODEL_SWITCH_ENUM(name, max)	MODEL_SWITCH_##name,

enum model_tally { MODEL_TALLIES(MODEL_TALLY_ENUM) MODEL_NR_TALLIES };
enum model_switch { MODEL_SWITCHES(MODEL_SWITCH_ENUM) MODEL_NR_SWITCHES };

#define MODEL_FIRST_RUN_SWITCH	MODEL_SWITCH_seed

#endif
