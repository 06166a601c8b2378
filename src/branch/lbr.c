// SPDX-License-Identifier: GPL-2.0-only
/*
 * LBRv2, from Zen4 on. The CPU records all the time into a stack whose entry 0
 * is the newest. A reader goes down to the first empty entry and no further.
 */

#include <linux/bitfield.h>
#include <linux/module.h>
#include <linux/stringify.h>
#include <asm/nmi.h>

#include "branch/history.h"
#include "branch/lbr.h"
#include "branch/lbr_registers.h"
#include "event/tally.h"
#include "kernel/cpu_pmu.h"
#include "kernel/log.h"

/*
 * Task and IRQ code write all this, with on false.
 * The NMI reads it and the stack, and writes no register but to thaw.
 */
struct lbr_cpu {
	bool on;
	/* These three outlive a stop, which saves four accesses a switch. */
	u32 needs;
	u32 select;
	bool freeze;
	unsigned int nr_older;	/* restored history, which lies under the marker */
	struct abx_record older[ABX_MAX_DEPTH];
};

static DEFINE_PER_CPU(struct lbr_cpu, lbr_cpu);
static struct abx_backend backend __ro_after_init;
static bool marker_works __ro_after_init;
static bool has_frozen __read_mostly;	/* set by any NMI, and never cleared */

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

/* What each bit of the filter register suppresses. */
static const struct {
	u32 select;
	u32 needs;
} selectors[] = {
	{ SELECT_KERNEL,	ABX_NEED_KERNEL },
	{ SELECT_USER,		ABX_NEED_USER },
	{ SELECT_COND,		BIT(ABX_COND) },
	{ SELECT_CALL,		BIT(ABX_CALL) },
	{ SELECT_IND_CALL,	BIT(ABX_IND_CALL) },
	{ SELECT_RET,		BIT(ABX_RET) },
	{ SELECT_IND_JUMP,	BIT(ABX_IND_JUMP) },
	{ SELECT_JUMP,		BIT(ABX_JUMP) },
	{ SELECT_FAR,		ABX_KERNEL_ENTRIES | ABX_KERNEL_EXITS },
};

static u32 select_for(u32 needs)
{
	u32 i, select = 0;

	for (i = 0; i < ARRAY_SIZE(selectors); i++)
		if (!(needs & selectors[i].needs))
			select |= selectors[i].select;
	return select;
}

/* The filter that LBR runs under now, which may be the kernel's own driver's. */
struct abx_filter abx_lbr_current_filter(void)
{
	u32 i, needs = BIT(ABX_UNTYPED), select = abx_rdmsr(MSR_LBR_SELECT_V2);

	for (i = 0; i < ARRAY_SIZE(selectors); i++)
		if (!(select & selectors[i].select))
			needs |= selectors[i].needs;

	/* One bit lets in every far branch: the near ones tell which were meant. */
	if (select & SELECT_RET)
		needs &= ~(ABX_KERNEL_EXITS | BIT(ABX_UNTYPED));
	if (select & SELECT_CALL)
		needs &= ~(ABX_KERNEL_ENTRIES | BIT(ABX_UNTYPED));
	return (struct abx_filter) {
		.branches = needs & ABX_ANY_BRANCH,
		.user = needs & ABX_NEED_USER,
		.kernel = needs & ABX_NEED_KERNEL,
	};
}

/* Old overflow bits, which only a PerfMonV2 driver clears, might bar the next freeze. */
static void thaw(void)
{
	abx_wrmsr(MSR_GLOBAL_STATUS_CLEAR,
		  STATUS_LBR_FROZEN | (abx_kernel_acks_overflow() ? 0 : STATUS_OVERFLOWS));
}

static void set_freeze(struct lbr_cpu *cpu, bool freeze)
{
	u64 debugctl;

	if (cpu->freeze == freeze)
		return;
	debugctl = abx_rdmsr(MSR_IA32_DEBUGCTLMSR) & ~DEBUGCTLMSR_FREEZE_LBRS_ON_PMI;
	WRITE_ONCE(cpu->freeze, freeze);
	abx_wrmsr(MSR_IA32_DEBUGCTLMSR, debugctl | (freeze ? DEBUGCTLMSR_FREEZE_LBRS_ON_PMI : 0));
	thaw();
}

static void lbr_start(u32 needs, int counter, bool intact)
{
	struct lbr_cpu *cpu = this_cpu_ptr(&lbr_cpu);

	if (needs != cpu->needs) {
		cpu->needs = needs;
		cpu->select = select_for(needs);
		/* A frozen stack ends before the sampled IP: bear that only if we must. */
		set_freeze(cpu, backend.samples_kernel && needs & ABX_NEED_KERNEL &&
			   needs & ABX_NEED_PMI);
	}
	abx_wrmsr(MSR_LBR_SELECT_V2, cpu->select);
	if (!intact)
		empty_stack();
	abx_wrmsr(MSR_BRANCH_CONTROL, CONTROL_LBR_ENABLE);
	WRITE_ONCE(cpu->on, true);
}

static void lbr_stop(void)
{
	this_cpu_write(lbr_cpu.on, false);
	abx_wrmsr(MSR_BRANCH_CONTROL, 0);
}

/* An NMI in between finds it off, and asks for a restart that does no harm. */
static void lbr_reset(void)
{
	abx_wrmsr(MSR_BRANCH_CONTROL, 0);
	empty_stack();
	abx_wrmsr(MSR_BRANCH_CONTROL, CONTROL_LBR_ENABLE);
}

/* The kernel's own driver reads past a marker. */
static void lbr_release(void)
{
	this_cpu_write(lbr_cpu.needs, 0);
	set_freeze(this_cpu_ptr(&lbr_cpu), false);
	abx_wrmsr(MSR_LBR_SELECT_V2, 0);
	abx_lbr_wipe(backend.depth);
}

/*
 * Copy registers as they are, down to the first empty entry. Each taken branch
 * would move a running stack under our hands, so this takes none until the end.
 * Return: how many entries it copied.
 */
static unsigned int copy_registers(struct abx_record *records)
{
	u32 msr = MSR_BRANCH_TO(0);

	asm volatile(".set .Lrecord, 0\n\t"
		     ".rept " __stringify(ABX_MAX_DEPTH) "\n\t"
		     "rdmsr\n\t"
		     "test %[in_use], %%edx\n\t"
		     "jz 1f\n\t"
		     "mov %%eax, .Lrecord + 8(%[records])\n\t"
		     "mov %%edx, .Lrecord + 12(%[records])\n\t"
		     "dec %%ecx\n\t"
		     "rdmsr\n\t"
		     "mov %%eax, .Lrecord(%[records])\n\t"
		     "mov %%edx, .Lrecord + 4(%[records])\n\t"
		     "add $3, %%ecx\n\t"
		     "cmp %[end], %%ecx\n\t"
		     "je 1f\n\t"
		     ".set .Lrecord, .Lrecord + %c[size]\n\t"
		     ".endr\n"
		     "1:"
		     : "+&c" (msr)
		     : [records] "r" (records), [end] "r" (MSR_BRANCH_TO(backend.depth)),
		       [in_use] "i" ((s32)((TO_VALID | TO_SPEC) >> 32)),
		       [size] "i" (sizeof(*records))
		     : "rax", "rdx", "cc", "memory");
	return (msr - MSR_BRANCH_TO(0)) / 2;
}

#define EITHER_WAY(flags) { (flags) | ABX_RECORD_PREDICTED, (flags) | ABX_RECORD_MISPREDICTED }

/* The rest are no real branches: without the valid bit a wrong path, or erratum 1452. */
static const u32 flags_of[8][2] = {
	[TO_VALID >> TO_FLAGS_SHIFT]		 = EITHER_WAY(ABX_RECORD_NOT_SPECULATIVE),
	[(TO_VALID | TO_SPEC) >> TO_FLAGS_SHIFT] = EITHER_WAY(ABX_RECORD_SPECULATIVE),
};

/**
 * abx_lbr_read_stack() - read the real branches above the marker
 * @records: room for the depth
 * @complete: set if the marker was reached, so that nothing has been lost since
 *
 * Return: the number of records.
 */
unsigned int abx_lbr_read_stack(struct abx_record *records, bool *complete)
{
	struct abx_record *end = records + copy_registers(records), *raw, *record = records;
	unsigned int sign = boot_cpu_data.x86_virt_bits - 1;

	for (raw = records; raw < end; raw++) {
		u64 from = raw->from, to = raw->to;
		u32 flags = flags_of[to >> TO_FLAGS_SHIFT][!!(from & FROM_MISPREDICTED)];

		if (!flags)
			continue;
		record->flags = flags;
		record->from = sign_extend64(from, sign);
		record->to = sign_extend64(to, sign);
		record++;
	}
	if (record != end)
		abx_tally(AMD_BRS_EXT_DROPPED_RECORDS, end - record);
	*complete = end != records + backend.depth;
	return record - records;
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
	memcpy(records + nr, cpu->older, nr_older * sizeof(*records));
	return nr + nr_older;
}

/* Nothing is recorded from a freeze to its thaw, which may be less than a stack ago. */
static unsigned int cut_at_thaw(const struct abx_record *records, unsigned int nr)
{
	const struct abx_record *older = records + 1, *end = records + nr;

	while (likely(older < end && abx_runs_on_to(older, older[-1].from)))
		older++;
	return older - records;
}

static int lbr_read(struct abx_stack *stack, bool with_history)
{
	struct lbr_cpu *cpu = this_cpu_ptr(&lbr_cpu);
	struct abx_record *records = stack->records;
	unsigned int nr;

	if (!cpu->on)
		return 0;
	/* A debug exception or someone's snapshot has turned it off. */
	if (!(abx_rdmsr(MSR_BRANCH_CONTROL) & CONTROL_LBR_ENABLE))
		return -ESTALE;

	nr = read_with_history(records, with_history);
	if (!cpu->freeze || !nr)
		return nr;

	/* A stack that ends in this module did not freeze, and shows only the NMI. */
	if (records->to >= MODULES_VADDR && within_module_core(records->to, THIS_MODULE))
		return has_frozen ? -ESTALE : -ENODATA;
	if (unlikely(!has_frozen))
		has_frozen = true;
	return cpu->needs & BIT(ABX_UNTYPED) ? cut_at_thaw(records, nr) : nr;
}

static void lbr_explain_no_data(void)
{
	abx_explain("LBR does not freeze at the overflow, so kernel branches are lost; record with -j any,u");
}

/* Any counter's overflow freezes the stack, the watchdog's too. */
static int lbr_thaw_after_nmi(unsigned int type, struct pt_regs *regs)
{
	if (this_cpu_read(lbr_cpu.freeze))
		thaw();
	return NMI_DONE;
}

static void lbr_save(struct task_struct *task, u64 generation)
{
	struct abx_history *history = abx_history_claim(task);

	if (!history)
		return;
	history->nr = read_with_history(history->records, true);
	history->cpu = smp_processor_id();
	history->generation = generation;
	abx_tally(AMD_BRS_EXT_HISTORY_SAVES, 1);
}

/* No register is written back: the records are stitched under the new ones. */
static bool lbr_restore(struct task_struct *task, u64 generation)
{
	struct abx_history *history = abx_history_find(task);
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
	memcpy(cpu->older, history->records, history->nr * sizeof(*cpu->older));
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
		.max_samplers	= ABX_CORE_COUNTERS,
		.min_period	= 1,
		.fuses		= true,
		.samples_kernel	= features & CPUID_PERFMON_EAX_FREEZE,
		.start		= lbr_start,
		.stop		= lbr_stop,
		.release	= lbr_release,
		.read		= lbr_read,
		.explain_no_data = lbr_explain_no_data,
		.after_nmi	= abx_kernel_thaws_lbr() ? NULL : lbr_thaw_after_nmi,
		.reset		= lbr_reset,
		.save		= lbr_save,
		.restore	= lbr_restore,
	};
	marker_works = abx_lbr_marker_works(backend.depth);
	if (!marker_works)
		abx_explain("the LBR marker fails its check on this CPU; every entry is wiped at each switch instead");
	return &backend;
}
