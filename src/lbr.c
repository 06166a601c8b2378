// SPDX-License-Identifier: GPL-2.0-only
/*
 * LBRv2, from Zen4 on. The CPU records all the time into a stack whose entry 0
 * is the newest. A reader goes down to the first empty entry and no further.
 */

#include <linux/bitfield.h>
#include <linux/module.h>
#include <linux/stringify.h>

#include "cpu_pmu.h"
#include "history.h"
#include "lbr.h"
#include "lbr_registers.h"
#include "log.h"
#include "tally.h"

/* This many unfrozen stacks in a row are no accident. */
#define SUSPECT_STREAK	32

/*
 * Task and IRQ code write all this, with on false, except for unfrozen_streak.
 * The NMI reads it and the stack, and writes no register but to thaw.
 */
struct lbr_cpu {
	bool on;
	bool freeze;		/* outlives a stop, which saves four accesses a switch */
	unsigned int unfrozen_streak;
	unsigned int nr_older;	/* restored history, which lies under the marker */
	struct brs_record older[BRS_MAX_DEPTH];
};

static DEFINE_PER_CPU(struct lbr_cpu, lbr_cpu);
static struct brs_backend backend __ro_after_init;
static bool marker_works __ro_after_init;

bool brs_lbr_uses_marker(void)
{
	return marker_works;
}

static void empty_stack(void)
{
	if (marker_works)
		brs_lbr_mark();
	else
		brs_lbr_wipe(backend.depth);
}

static u64 select_for(u32 wants)
{
	const u32 far = BIT(BRS_SYSCALL) | BIT(BRS_SYSRET) | BIT(BRS_INT) | BIT(BRS_IRET) |
			BIT(BRS_IRQ);

	return (wants & BRS_WANT_KERNEL ? 0 : SELECT_KERNEL) |
	       (wants & BRS_WANT_USER ? 0 : SELECT_USER) |
	       (wants & BIT(BRS_COND) ? 0 : SELECT_COND) |
	       (wants & BIT(BRS_CALL) ? 0 : SELECT_CALL) |
	       (wants & BIT(BRS_IND_CALL) ? 0 : SELECT_IND_CALL) |
	       (wants & BIT(BRS_RET) ? 0 : SELECT_RET) |
	       (wants & BIT(BRS_IND_JUMP) ? 0 : SELECT_IND_JUMP) |
	       (wants & BIT(BRS_JUMP) ? 0 : SELECT_JUMP) |
	       (wants & far ? 0 : SELECT_FAR);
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

	/* Frozen, a stack ends before the sampled IP: bear that only to keep the NMI out. */
	set_freeze(cpu, backend.samples_kernel && wants & BRS_WANT_KERNEL && wants & BRS_WANT_PMI);
	brs_wrmsr(MSR_LBR_SELECT_V2, select_for(wants));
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

static void lbr_reset(void)
{
	lbr_stop();
	empty_stack();
	brs_wrmsr(MSR_BRANCH_CONTROL, CONTROL_LBR_ENABLE);
	this_cpu_write(lbr_cpu.on, true);
}

/* The kernel's own driver reads past a marker. */
static void lbr_release(void)
{
	set_freeze(this_cpu_ptr(&lbr_cpu), false);
	brs_wrmsr(MSR_LBR_SELECT_V2, 0);
	brs_lbr_wipe(backend.depth);
}

/*
 * Copy registers as they are, down to the first empty entry. Each taken branch
 * would move a running stack under our hands, so this takes none until the end.
 */
static struct brs_record *copy_registers(struct brs_record *record)
{
	u32 msr = MSR_BRANCH_TO(0);

	asm volatile(".rept " __stringify(BRS_MAX_DEPTH) "\n\t"
		     "rdmsr\n\t"
		     "test %[in_use], %%edx\n\t"
		     "jz 1f\n\t"
		     "mov %%eax, %c[to](%[record])\n\t"
		     "mov %%edx, %c[to] + 4(%[record])\n\t"
		     "dec %%ecx\n\t"
		     "rdmsr\n\t"
		     "mov %%eax, %c[from](%[record])\n\t"
		     "mov %%edx, %c[from] + 4(%[record])\n\t"
		     "add $3, %%ecx\n\t"
		     "add %[size], %[record]\n\t"
		     "cmp %[end], %[record]\n\t"
		     "je 1f\n\t"
		     ".endr\n"
		     "1:"
		     : [record] "+&r" (record), "+&c" (msr)
		     : [end] "r" (record + backend.depth),
		       [in_use] "i" ((s32)((TO_VALID | TO_SPEC) >> 32)),
		       [from] "i" (offsetof(struct brs_record, from)),
		       [to] "i" (offsetof(struct brs_record, to)),
		       [size] "i" (sizeof(*record))
		     : "rax", "rdx", "cc", "memory");
	return record;
}

/**
 * brs_lbr_read_stack() - read the real branches above the marker
 * @records: room for BRS_MAX_DEPTH
 * @complete: set if the marker was reached, so that nothing has been lost since
 *
 * Return: the number of records.
 */
unsigned int brs_lbr_read_stack(struct brs_record *records, bool *complete)
{
	struct brs_record *end = copy_registers(records), *raw, *record = records;

	for (raw = records; raw < end; raw++) {
		u64 from = raw->from, to = raw->to;

		/* Without the valid bit it was on a wrong path. */
		if ((to & (TO_VALID | TO_ERRATUM_1452)) != TO_VALID)
			continue;
		*record++ = (struct brs_record) {
			.from = brs_address(from),
			.to = brs_address(to),
			.flags = (from & FROM_MISPREDICTED ? BRS_ENTRY_MISPREDICTED :
							     BRS_ENTRY_PREDICTED) |
				 (to & TO_SPEC ? BRS_ENTRY_SPECULATIVE : BRS_ENTRY_NOT_SPECULATIVE),
		};
	}
	if (record != end)
		brs_tally(AMD_BRS_EXT_DROPPED_RECORDS, end - record);
	*complete = end != records + backend.depth;
	return record - records;
}

static unsigned int read_with_history(struct brs_record *records, bool with_history)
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

static int lbr_read(struct brs_record *records, bool with_history)
{
	struct lbr_cpu *cpu = this_cpu_ptr(&lbr_cpu);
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
	if (!within_module_core(records->to, THIS_MODULE)) {
		cpu->unfrozen_streak = 0;
		return nr;
	}
	if (++cpu->unfrozen_streak == SUSPECT_STREAK)
		brs_explain("LBR does not freeze at the overflow, so kernel branches are lost; record with -j any,u");
	return -ESTALE;
}

/* Any counter's overflow freezes the stack, the watchdog's too. */
static void lbr_thaw_after_nmi(void)
{
	if (this_cpu_read(lbr_cpu.freeze))
		thaw();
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
