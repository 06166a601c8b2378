// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bitfield.h>
#include <linux/module.h>
#include <asm/nmi.h>

#include "branch/buffers.h"
#include "branch/history.h"
#include "branch/lbr.h"
#include "branch/lbr_hooks.h"
#include "branch/lbr_marker.h"
#include "branch/lbr_registers.h"
#include "branch/lbr_select.h"
#include "branch/lbr_sharing.h"
#include "branch/lbr_stack.h"
#include "event/tally.h"
#include "kernel/cpu_pmu.h"
#include "kernel/log.h"

/*
 * Task and IRQ code write this and the registers, with interrupts off, and only
 * while on is false. An NMI or a debug exception looks at on first: if it is false
 * they read no record and write no register, except that an NMI thaws the stack.
 * If it is true they may also set the enable bit again, and write found_off and
 * last_stack.
 */
struct lbr_cpu {
	bool on;
	bool found_off;		/* A sample found the enable bit clear, and a restart is due. */
	u64 last_stack;		/* A digest of the last sample's records. */

	/* These mirror the registers and outlive a stop, which saves four accesses a switch. */
	u32 needs;		/* 0 while the registers are not ours. */
	u32 select;
	bool freeze;

	unsigned int nr_older;	/* The records of restored history, which lie under the marker. */
};

static DEFINE_PER_CPU(struct lbr_cpu, lbr_cpu);
static struct abx_backend backend __ro_after_init;
static bool marker_works __ro_after_init;
static bool has_frozen __read_mostly;	/* Any NMI sets it, and nothing clears it. */

bool abx_lbr_uses_marker(void)
{
	return marker_works;
}

static __always_inline void empty_stack(void)
{
	if (likely(marker_works))
		abx_lbr_mark();
	else
		abx_lbr_wipe(backend.depth);
}

/*
 * A kernel without PerfMonV2 never clears the overflow bits. An old one might keep
 * the next overflow from freezing the stack, so on such a kernel they go too.
 */
static void thaw(void)
{
	abx_wrmsr(MSR_GLOBAL_STATUS_CLEAR,
		  STATUS_LBR_FROZEN | STATUS_COUNTERS_FROZEN |
		  (abx_kernel_has_perfmon_v2() ? 0 : GENMASK_ULL(abx_nr_counters - 1, 0)));
}

/* Linux never freezes the counters on AMD, and an old kernel would not thaw them. */
static void write_freeze(bool freeze)
{
	u64 debugctl = abx_rdmsr(MSR_IA32_DEBUGCTLMSR) & ~(DEBUGCTL_FREEZE_LBR |
							   DEBUGCTL_FREEZE_COUNTERS);

	abx_wrmsr(MSR_IA32_DEBUGCTLMSR, debugctl | (freeze ? DEBUGCTL_FREEZE_LBR : 0));
}

static void set_freeze(struct lbr_cpu *cpu, bool freeze)
{
	WRITE_ONCE(cpu->freeze, freeze);
	write_freeze(freeze);
	thaw();
}

/* Firmware, or the kernel before a kexec, may have left anything in the registers. */
static void take_registers(void)
{
	abx_wrmsr(MSR_BRANCH_CONTROL, 0);
	/* A kernel without PerfMonV2 counts on this register being as after reset. */
	if (!abx_kernel_has_perfmon_v2())
		abx_wrmsr(MSR_GLOBAL_CONTROL, GENMASK_ULL(abx_nr_counters - 1, 0));
}

static noinline void configure(struct lbr_cpu *cpu, u32 needs)
{
	/* A frozen stack ends before the sampled IP, so freeze only where it is needed. */
	bool freeze = backend.samples_kernel && needs & ABX_NEED_KERNEL && needs & ABX_NEED_PMI;

	if (!cpu->needs)
		take_registers();
	if (!cpu->needs || freeze != cpu->freeze)
		set_freeze(cpu, freeze);
	cpu->needs = needs;
	cpu->select = abx_lbr_select_for(needs);
}

static void lbr_start(u32 needs, bool intact)
{
	struct lbr_cpu *cpu = this_cpu_ptr(&lbr_cpu);

	if (needs != cpu->needs)
		configure(cpu, needs);
	abx_wrmsr(MSR_LBR_SELECT_V2, cpu->select);
	if (!intact)
		empty_stack();
	abx_wrmsr(MSR_BRANCH_CONTROL, CONTROL_LBR_ENABLE);
	cpu->found_off = false;
	WRITE_ONCE(cpu->on, true);
}

static void lbr_stop(void)
{
	this_cpu_write(lbr_cpu.on, false);
	abx_wrmsr(MSR_BRANCH_CONTROL, 0);
}

static void lbr_reset(void)
{
	lbr_stop();
	empty_stack();
	abx_wrmsr(MSR_BRANCH_CONTROL, CONTROL_LBR_ENABLE);
	this_cpu_write(lbr_cpu.on, true);
}

/* The kernel's snapshot, which leaves no @gap, also clears the freeze bit. A trap does not. */
static void lbr_revive(bool gap)
{
	struct lbr_cpu *cpu = raw_cpu_ptr(&lbr_cpu);

	if (!cpu->on || cpu->found_off || abx_lbr_is_on())
		return;
	if (gap && cpu->needs & ABX_NEED_KERNEL)
		empty_stack();
	if (!gap && cpu->freeze)
		write_freeze(true);
	abx_wrmsr(MSR_BRANCH_CONTROL, CONTROL_LBR_ENABLE);
}

/* The kernel's own driver reads past a marker, so every entry is wiped. */
static void lbr_release(void)
{
	this_cpu_write(lbr_cpu.needs, 0);
	set_freeze(this_cpu_ptr(&lbr_cpu), false);
	abx_wrmsr(MSR_LBR_SELECT_V2, 0);
	abx_lbr_wipe(backend.depth);
}

static __always_inline unsigned int read_with_history(struct abx_record *records, bool with_history)
{
	struct lbr_cpu *cpu = this_cpu_ptr(&lbr_cpu);
	unsigned int nr, nr_older;
	bool complete;

	nr = abx_lbr_read_stack(records, &complete);
	if (!with_history || !complete)
		return nr;
	nr_older = min(cpu->nr_older, backend.depth - nr);
	memcpy(records + nr, abx_local_buffers()->older, nr_older * sizeof(*records));
	return nr + nr_older;
}

/*
 * Others may clear the enable bit behind our back, and the stack then stands still.
 * Reading that bit is dear, so it is done only for a stack that gives no other sign
 * of life: one that is like the last, or that does not lead to the sample's IP.
 */
static __always_inline bool has_moved(struct lbr_cpu *cpu, const struct abx_record *records,
				      unsigned int nr, struct pt_regs *regs)
{
	u64 last = cpu->last_stack;

	if (!nr)
		return false;
	cpu->last_stack = records[0].from + 2 * records[nr / 2].from + 4 * records[nr - 1].from;
	return cpu->last_stack != last && abx_runs_on_to(records, regs->ip);
}

/*
 * If only user branches are recorded and the sample fell in the kernel, a clear enable
 * bit means that a debug exception or a snapshot is under way. Nothing has been missed.
 */
static __always_inline bool is_behind(struct lbr_cpu *cpu, const struct abx_record *records,
				      unsigned int nr, struct pt_regs *regs)
{
	if (!user_mode(regs) && !(cpu->needs & ABX_NEED_KERNEL))
		return false;
	if (likely(has_moved(cpu, records, nr, regs)) || abx_lbr_is_on())
		return false;
	cpu->found_off = true;
	return true;
}

static int lbr_read(struct abx_stack *stack, bool with_history, struct pt_regs *regs)
{
	struct lbr_cpu *cpu = this_cpu_ptr(&lbr_cpu);
	struct abx_record *records = stack->records;
	unsigned int nr;

	if (!cpu->on)
		return 0;
	nr = read_with_history(records, with_history);
	if (unlikely(is_behind(cpu, records, nr, regs)))
		return -ESTALE;

	stack->freezes = cpu->freeze;
	if (!cpu->freeze || !nr)
		return nr;

	/* A stack that ends in this module did not freeze, and shows only the NMI. */
	if (records->to >= MODULES_VADDR && within_module_core(records->to, THIS_MODULE))
		return has_frozen ? -ESTALE : -ENODATA;
	if (unlikely(!has_frozen))
		has_frozen = true;
	return cpu->needs & BIT(ABX_UNTYPED) ? abx_lbr_cut_at_thaw(records, nr) : nr;
}

static void lbr_explain_no_data(void)
{
	abx_explain("LBR does not freeze at the overflow, so kernel branches are lost; record with -j any,u");
}

/* Any counter's overflow freezes the stack, even the watchdog's, and old kernels never thaw it. */
static int lbr_thaw_after_nmi(unsigned int type, struct pt_regs *regs)
{
	if (this_cpu_read(lbr_cpu.freeze))
		thaw();
	return NMI_DONE;
}

static void lbr_save(struct task_struct *task, u64 generation)
{
	struct abx_history *history = abx_history_claim(task, ABX_BEFORE_SWITCH);

	if (!history)
		return;
	history->nr = read_with_history(history->records, true);
	history->cpu = smp_processor_id();
	history->generation = generation;
	abx_tally(AMD_BRS_EXT_HISTORY_SAVES, 1);
}

/* No register is written back. read_with_history() appends the records to the new ones. */
static bool lbr_restore(struct task_struct *task, u64 generation)
{
	struct abx_history *history = abx_history_find(task, ABX_BEFORE_SWITCH);
	struct lbr_cpu *cpu = this_cpu_ptr(&lbr_cpu);

	if (!history) {
		cpu->nr_older = 0;
		return false;
	}
	if (history->cpu == smp_processor_id() && history->generation == generation) {
		abx_tally(AMD_BRS_EXT_RESTORES_SKIPPED, 1);
		return true;
	}
	cpu->nr_older = history->nr;
	memcpy(abx_local_buffers()->older, history->records,
	       history->nr * sizeof(*history->records));
	abx_tally(AMD_BRS_EXT_HISTORY_RESTORES, 1);
	return false;
}

const struct abx_backend *abx_lbr_probe(void)
{
	const u32 needed = CPUID_PERFMON_EAX_V2 | CPUID_PERFMON_EAX_LBR;
	u32 features, depth;

	if (boot_cpu_data.extended_cpuid_level < CPUID_PERFMON)
		return NULL;
	features = cpuid_eax(CPUID_PERFMON);
	depth = FIELD_GET(CPUID_PERFMON_EBX_DEPTH, cpuid_ebx(CPUID_PERFMON));
	if ((features & needed) != needed || !depth || !abx_has_control_register())
		return NULL;

	backend = (struct abx_backend) {
		.name		= "lbrv2",
		.depth		= min_t(u32, depth, ABX_MAX_DEPTH),
		.min_period	= 1,
		.from_may_be_early = true,
		.samples_kernel	= features & CPUID_PERFMON_EAX_FREEZE,
		.attach		= abx_lbr_hooks_attach,
		.detach		= abx_lbr_hooks_detach,
		.start		= lbr_start,
		.stop		= lbr_stop,
		.release	= lbr_release,
		.read		= lbr_read,
		.explain_no_data = lbr_explain_no_data,
		.after_nmi	= abx_kernel_thaws_lbr() ? NULL : lbr_thaw_after_nmi,
		.reset		= lbr_reset,
		.revive		= lbr_revive,
		.save		= lbr_save,
		.restore	= lbr_restore,
		.sharing	= &abx_lbr_sharing,
	};
	marker_works = abx_lbr_marker_works(backend.depth);
	if (!marker_works)
		abx_explain("the LBR marker fails its check on this CPU; every entry is wiped at each switch instead");
	return &backend;
}
