// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bitfield.h>
#include <linux/percpu.h>
#include <asm/nmi.h>

#include "branch/brs.h"
#include "branch/brs_idle.h"
#include "branch/registers.h"
#include "kernel/log.h"

#define CPUID_80000008_EBX_BRS	BIT(31)
#define DEPTH			16

/*
 * DebugExtnCfg, which is not in the APM; the fields are those that Linux uses. Bits
 * 26:24 choose the counter. No source shows any but counter 0 working, so they stay 0.
 */
#define CONTROL_BRSMEN		BIT_ULL(2)
#define CONTROL_ONES		GENMASK_ULL(4, 3)
#define CONTROL_VB		BIT_ULL(5)
#define CONTROL_MSROFF		GENMASK_ULL(19, 16)
#define CONTROL_ARM		(CONTROL_ONES | CONTROL_BRSMEN)

/*
 * Task, IRQ and idle code write armed before they write the register, with interrupts
 * off, and the NMI rearms only while it is set. So an NMI that comes in between may arm
 * BRS a moment early, but never after a stop. Only the NMI touches drained.
 */
struct brs_cpu {
	bool armed;
	bool drained;
};

static DEFINE_PER_CPU(struct brs_cpu, brs_cpu);
static bool has_captured __read_mostly;		/* Any NMI sets it, and nothing clears it. */

static void brs_start(u32 needs, bool intact)
{
	this_cpu_write(brs_cpu.armed, true);
	abx_wrmsr(MSR_BRANCH_CONTROL, CONTROL_ARM);
}

/* Stopping BRS releases an NMI that it is holding back. */
static void brs_stop(void)
{
	this_cpu_write(brs_cpu.armed, false);
	abx_wrmsr(MSR_BRANCH_CONTROL, CONTROL_ONES);
}

/* End a capture that is under way. Return: how many slots are filled. */
static unsigned int end_capture(void)
{
	u64 control = abx_rdmsr(MSR_BRANCH_CONTROL);

	if (!(control & CONTROL_VB))
		return 0;
	if (control & CONTROL_BRSMEN)
		abx_wrmsr(MSR_BRANCH_CONTROL, (control & ~CONTROL_BRSMEN) | CONTROL_ONES);
	return FIELD_GET(CONTROL_MSROFF, control) ?: DEPTH;
}

/* Every CPU with BRS has 48-bit addresses. What lies above them is reserved or unknown. */
static __always_inline u64 read_address(u32 msr)
{
	u64 low, high;

	asm volatile("rdmsr" : "=a" (low), "=d" (high) : "c" (msr));
	return (u64)(s16)high << 32 | low;
}

static int brs_read(struct abx_stack *stack, bool with_history, struct pt_regs *regs)
{
	struct brs_cpu *cpu = this_cpu_ptr(&brs_cpu);
	struct abx_record *record = stack->records;
	unsigned int nr, msr;
	u64 ends = 0;

	if (!cpu->armed)
		return 0;
	nr = end_capture();
	if (!nr)
		return has_captured ? 0 : -ENODATA;
	if (unlikely(!has_captured))
		has_captured = true;

	cpu->drained = true;
	for (msr = MSR_BRANCH_TO(nr - 1); msr > MSR_BRANCH_FROM(0); record++) {
		u64 to = read_address(msr--);
		u64 from = read_address(msr--);

		*record = (struct abx_record) { .from = from, .to = to };
		ends |= from | to;
	}
	memset(stack->branches, ABX_UNTYPED, DEPTH);
	stack->contents = BIT(ABX_UNTYPED) | (abx_in_kernel(ends) ? ABX_MAY_TOUCH_KERNEL : 0);
	return nr;
}

static void brs_explain_no_data(void)
{
	abx_explain("BRS captures nothing on this CPU; run 'amd-brs-ext selftest' and report its output");
}

/*
 * BRS is rearmed at the very end of the NMI, which keeps the handler's branches out.
 * A capture that nobody has read is dropped, or the next sample would take it for its own.
 */
static int brs_after_nmi(unsigned int type, struct pt_regs *regs)
{
	struct brs_cpu *cpu = this_cpu_ptr(&brs_cpu);

	if (cpu->armed && (cpu->drained || end_capture()))
		abx_wrmsr(MSR_BRANCH_CONTROL, CONTROL_ARM);
	cpu->drained = false;
	return NMI_DONE;
}

static const struct abx_backend backend = {
	.name		= "brs",
	.depth		= DEPTH,
	.min_period	= DEPTH + 1,
	.control_off	= CONTROL_ONES,
	.follows_counter = true,
	.samples_kernel	= true,
	.attach		= abx_brs_idle_attach,
	.detach		= abx_brs_idle_detach,
	.start		= brs_start,
	.stop		= brs_stop,
	.read		= brs_read,
	.explain_no_data = brs_explain_no_data,
	.after_nmi	= brs_after_nmi,
};

const struct abx_backend *abx_brs_probe(void)
{
	if (boot_cpu_data.x86 != 0x19 || !(cpuid_ebx(0x80000008) & CPUID_80000008_EBX_BRS))
		return NULL;
	return abx_has_control_register() ? &backend : NULL;
}
