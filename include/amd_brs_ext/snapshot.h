/* SPDX-License-Identifier: GPL-2.0-only */
/* The last branches that this CPU took, for other kernel modules. */
#ifndef AMD_BRS_EXT_SNAPSHOT_H
#define AMD_BRS_EXT_SNAPSHOT_H

#include <linux/jump_label.h>
#include <linux/perf_event.h>

/* For amd_brs_ext_snapshot() alone. */
#define AMD_BRS_EXT_MSR_CONTROL		0xc000010f
#define AMD_BRS_EXT_LBR_ENABLE		0x40
DECLARE_STATIC_KEY_TRUE(amd_brs_ext_has_lbr);
unsigned int amd_brs_ext_read_stopped(struct perf_branch_entry *entries, unsigned int max);

/**
 * amd_brs_ext_snapshot() - copy this CPU's branch records, newest first
 * @entries: where they go
 * @max: room in @entries
 *
 * Entry 0 is the last branch taken before this point: recording is stopped
 * before any branch or call, and is left as it was found. Open an lbr_recorder
 * event on the CPU or the task first.
 *
 * Context: any, NMI included.
 * Return: the number of entries filled; 0 if LBRv2 is absent or not running.
 */
static __always_inline unsigned int
amd_brs_ext_snapshot(struct perf_branch_entry *entries, unsigned int max)
{
	unsigned int nr = 0;
	unsigned long flags;
	u32 control;

	if (!static_branch_likely(&amd_brs_ext_has_lbr))
		return 0;

	/* The kernel's own accessors may be calls: paravirt, tracing, lockdep. */
	asm volatile("pushf\n\t"
		     "pop %[flags]\n\t"
		     "cli\n\t"
		     "rdmsr\n\t"
		     "mov %%eax, %[control]\n\t"
		     "xor %%eax, %%eax\n\t"
		     "wrmsr"
		     : [flags] "=&r" (flags), [control] "=&r" (control)
		     : "c" (AMD_BRS_EXT_MSR_CONTROL)
		     : "rax", "rdx", "cc", "memory");

	if (control & AMD_BRS_EXT_LBR_ENABLE) {
		nr = amd_brs_ext_read_stopped(entries, max);
		asm volatile("wrmsr"
			     : : "c" (AMD_BRS_EXT_MSR_CONTROL), "a" (control), "d" (0)
			     : "memory");
	}
	if (flags & X86_EFLAGS_IF)
		asm volatile("sti" : : : "memory");
	return nr;
}

#endif
