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
	u32 wants;
	u32 select;
	bool freeze;
	unsigned int nr_older;	/* restored history, which lies under the marker */
	struct brs_record older[BRS_MAX_DEPTH];
};

static DEFINE_PER_CPU(struct lbr_cpu, lbr_cpu);
static struct brs_backend backend __ro_after_init;
static bool marker_works __ro_after_init;
static bool has_frozen __read_mostly;	/* set by any NMI, and never cleared */

bool brs_lbr_uses_marker(void)
{
	return marker_works;
}

static __always_inline void empty_stack(void)
{
	if (likely(marker_works))
		brs_lbr_mark();
	else
		brs_lbr_wipe(backend.depth);
}

/* What each bit of the filter register suppresses. */
static const struct {
	u32 select;
	u32 wants;
} selectors[] = {
	{ SELECT_KERNEL,	BRS_WANT_KERNEL },
	{ SELECT_USER,		BRS_WANT_USER },
	{ SELECT_COND,		BIT(BRS_COND) },
	{ SELECT_CALL,		BIT(BRS_CALL) },
	{ SELECT_IND_CALL,	BIT(BRS_IND_CALL) },
	{ SELECT_RET,		BIT(BRS_RET) },
	{ SELECT_IND_JUMP,	BIT(BRS_IND_JUMP) },
	{ SELECT_JUMP,		BIT(BRS_JUMP) },
	{ SELECT_FAR,		BRS_KERNEL_ENTRIES | BRS_KERNEL_EXITS },
};

static u32 select_for(u32 wants)
{
	u32 i, select = 0;

	for (i = 0; i < ARRAY_SIZE(selectors); i++)
		if (!(wants & selectors[i].wants))
			select |= selectors[i].select;
	return select;
}

/* The filter that LBR runs under now, which may be the kernel's own driver's. */
struct brs_filter brs_lbr_current_filter(void)
{
	u32 i, wants = BIT(BRS_UNTYPED), select = brs_rdmsr(MSR_LBR_SELECT_V2);

	for (i = 0; i < ARRAY_SIZE(selectors); i++)
		if (!(select & selectors[i].select))
			wants |= selectors[i].wants;

	/* One bit lets in every far branch: the near ones tell which were meant. */
	if (select & SELECT_RET)
		wants &= ~(BRS_KERNEL_EXITS | BIT(BRS_UNTYPED));
	if (select & SELECT_CALL)
		wants &= ~(BRS_KERNEL_ENTRIES | BIT(BRS_UNTYPED));
	return (struct brs_filter) {
		.branches = wants & BRS_ANY_BRANCH,
		.user = wants & BRS_WANT_USER,
		.kernel = wants & BRS_WANT_KERNEL,
	};
}

/* Old overflow bits, which only a PerfMonV2 driver clears, might bar the next freeze. */
static void thaw(void)
{
	brs_wrmsr(MSR_GLOBAL_STATUS_CLEAR,
		  STATUS_LBR_FROZEN | (brs_kernel_acks_overflow() ? 0 : STATUS_OVERFLOWS));
}

static void set_freeze(struct lbr_cpu *cpu, bool freeze)
{
	u64 debugctl;

	if (cpu->freeze == freeze)
		return;
	debugctl = brs_rdmsr(MSR_IA32_DEBUGCTLMSR) & ~DEBUGCTLMSR_FREEZE_LBRS_ON_PMI;
	WRITE_ONCE(cpu->freeze, freeze);
	brs_wrmsr(MSR_IA32_DEBUGCTLMSR, debugctl | (freeze ? DEBUGCTLMSR_FREEZE_LBRS_ON_PMI : 0));
	thaw();
}

static void lbr_start(u32 wants, int counter, bool intact)
{
	struct lbr_cpu *cpu = this_cpu_ptr(&lbr_cpu);

	if (wants != cpu->wants) {
		cpu->wants = wants;
		cpu->select = select_for(wants);
		/* A frozen stack ends before the sampled IP: bear that only if we must. */
		set_freeze(cpu, backend.samples_kernel && wants & BRS_WANT_KERNEL &&
			   wants & BRS_WANT_PMI);
	}
	brs_wrmsr(MSR_LBR_SELECT_V2, cpu->select);
	if (!intact)
		empty_stack();
	brs_wrmsr(MSR_BRANCH_CONTROL, CONTROL_LBR_ENABLE);
	WRITE_ONCE(cpu->on, true);
}

static void lbr_stop(void)
{
	this_cpu_write(lbr_cpu.on, false);
	brs_wrmsr(MSR_BRANCH_CONTROL, 0);
}

/* An NMI in between finds it off, and asks for a restart that does no harm. */
static void lbr_reset(void)
{
	brs_wrmsr(MSR_BRANCH_CONTROL, 0);
	empty_stack();
	brs_wrmsr(MSR_BRANCH_CONTROL, CONTROL_LBR_ENABLE);
}

/* The kernel's own driver reads past a marker. */
static void lbr_release(void)
{
	this_cpu_write(lbr_cpu.wants, 0);
	set_freeze(this_cpu_ptr(&lbr_cpu), false);
	brs_wrmsr(MSR_LBR_SELECT_V2, 0);
	brs_lbr_wipe(backend.depth);
}

/*
 * Copy registers as they are, down to the first empty entry. Each taken branch
 * would move a running stack under our hands, so this takes none until the end.
 * Return: how many entries it copied.
 */
static unsigned int copy_registers(struct brs_record *records)
{
	u32 msr = MSR_BRANCH_TO(0);

	asm volatile(".set .Lrecord, 0\n\t"
		     ".rept " __stringify(BRS_MAX_DEPTH) "\n\t"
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

#define EITHER_WAY(flags) { (flags) | BRS_RECORD_PREDICTED, (flags) | BRS_RECORD_MISPREDICTED }

/* The rest are no real branches: without the valid bit a wrong path, or erratum 1452. */
static const u32 flags_of[8][2] = {
	[TO_VALID >> TO_FLAGS_SHIFT]		 = EITHER_WAY(BRS_RECORD_NOT_SPECULATIVE),
	[(TO_VALID | TO_SPEC) >> TO_FLAGS_SHIFT] = EITHER_WAY(BRS_RECORD_SPECULATIVE),
};

/**
 * brs_lbr_read_stack() - read the real branches above the marker
 * @records: room for the depth
 * @complete: set if the marker was reached, so that nothing has been lost since
 *
 * Return: the number of records.
 */
unsigned int brs_lbr_read_stack(struct brs_record *records, bool *complete)
{
	struct brs_record *end = records + copy_registers(records), *raw, *record = records;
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
		brs_tally(AMD_BRS_EXT_DROPPED_RECORDS, end - record);
	*complete = end != records + backend.depth;
	return record - records;
}

static __always_inline unsigned int read_with_history(struct brs_record *records, bool with_history)
{
	struct lbr_cpu *cpu = this_cpu_ptr(&lbr_cpu);
	unsigned int nr, nr_older;
	bool complete;

	nr = brs_lbr_read_stack(records, &complete);
	if (!with_history || !complete)
		return nr;
	nr_older = min(cpu->nr_older, backend.depth - nr);
	memcpy(records + nr, cpu->older, nr_older * sizeof(*records));
	return nr + nr_older;
}

/* Nothing is recorded from a freeze to its thaw, which may be less than a stack ago. */
static unsigned int cut_at_thaw(const struct brs_record *records, unsigned int nr)
{
	const struct brs_record *older = records + 1, *end = records + nr;

	while (likely(older < end && brs_runs_on_to(older, older[-1].from)))
		older++;
	return older - records;
}

static int lbr_read(struct brs_stack *stack, bool with_history)
{
	struct lbr_cpu *cpu = this_cpu_ptr(&lbr_cpu);
	struct brs_record *records = stack->records;
	unsigned int nr;

	if (!cpu->on)
		return 0;
	/* A debug exception or someone's snapshot has turned it off. */
	if (!(brs_rdmsr(MSR_BRANCH_CONTROL) & CONTROL_LBR_ENABLE))
		return -ESTALE;

	nr = read_with_history(records, with_history);
	if (!cpu->freeze || !nr)
		return nr;

	/* A stack that ends in this module did not freeze, and shows only the NMI. */
	if (records->to >= MODULES_VADDR && within_module_core(records->to, THIS_MODULE))
		return has_frozen ? -ESTALE : -ENODATA;
	if (unlikely(!has_frozen))
		has_frozen = true;
	return cpu->wants & BIT(BRS_UNTYPED) ? cut_at_thaw(records, nr) : nr;
}

static void lbr_explain_no_data(void)
{
	brs_explain("LBR does not freeze at the overflow, so kernel branches are lost; record with -j any,u");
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
	struct brs_history *history = brs_history_claim(task);

	if (!history)
		return;
	history->nr = read_with_history(history->records, true);
	history->cpu = smp_processor_id();
	history->generation = generation;
	brs_tally(AMD_BRS_EXT_HISTORY_SAVES, 1);
}

/* No register is written back: the records are stitched under the new ones. */
static bool lbr_restore(struct task_struct *task, u64 generation)
{
	struct brs_history *history = brs_history_find(task);
	struct lbr_cpu *cpu = this_cpu_ptr(&lbr_cpu);

	if (!history) {
		cpu->nr_older = 0;
		return false;
	}
	if (history->cpu == smp_processor_id() && history->generation == generation) {
		brs_tally(AMD_BRS_EXT_RESTORES_SKIPPED, 1);
		return true;
	}
	cpu->nr_older = history->nr;
	memcpy(cpu->older, history->records, history->nr * sizeof(*cpu->older));
	brs_tally(AMD_BRS_EXT_HISTORY_RESTORES, 1);
	return false;
}

const struct brs_backend *brs_lbr_probe(void)
{
	const u32 needed = CPUID_PERFMON_EAX_V2 | CPUID_PERFMON_EAX_LBR;
	u32 features, depth;

	if (boot_cpu_data.extended_cpuid_level < CPUID_PERFMON)
		return NULL;
	features = cpuid_eax(CPUID_PERFMON);
	depth = FIELD_GET(CPUID_PERFMON_EBX_DEPTH, cpuid_ebx(CPUID_PERFMON));
	if ((features & needed) != needed || !depth || !brs_has_control_register())
		return NULL;

	backend = (struct brs_backend) {
		.name		= "lbrv2",
		.depth		= min_t(u32, depth, BRS_MAX_DEPTH),
		.max_samplers	= BRS_CORE_COUNTERS,
		.min_period	= 1,
		.fuses		= true,
		.samples_kernel	= features & CPUID_PERFMON_EAX_FREEZE,
		.start		= lbr_start,
		.stop		= lbr_stop,
		.release	= lbr_release,
		.read		= lbr_read,
		.explain_no_data = lbr_explain_no_data,
		.after_nmi	= brs_kernel_thaws_lbr() ? NULL : lbr_thaw_after_nmi,
		.reset		= lbr_reset,
		.save		= lbr_save,
		.restore	= lbr_restore,
	};
	marker_works = brs_lbr_marker_works(backend.depth);
	if (!marker_works)
		brs_explain("the LBR marker fails its check on this CPU; every entry is wiped at each switch instead");
	return &backend;
}
