// SPDX-License-Identifier: GPL-2.0-only

#include <linux/sched/clock.h>

#include "branch/branch.h"
#include "branch/lbr_registers.h"
#include "ibs/ibs.h"
#include "ibs/ibs_registers.h"
#include "pmu/holders.h"
#include "pmu/timing.h"

/* Interrupts are off for one try, which takes some ten microseconds. */
#define REPEATS	128
#define TRIES	8

enum hardware { ANY, BRANCHES, LBR, IBS };

static const struct access {
	const char *name;
	enum hardware hardware;
	u32 msr;
	bool is_write;
} accesses[] = {
	{ "read_counter",	ANY,		MSR_K7_PERFCTR0 },
	{ "read_record",	BRANCHES,	MSR_BRANCH_TO(0) },
	{ "read_control",	BRANCHES,	MSR_BRANCH_CONTROL },
	{ "write_control",	BRANCHES,	MSR_BRANCH_CONTROL,	true },
	{ "write_record",	LBR,		MSR_BRANCH_TO(0),	true },
	{ "write_filter",	LBR,		MSR_LBR_SELECT_V2,	true },
	{ "read_ibs",		IBS,		MSR_IBS_OP_DATA3 },
};

static bool is_present(enum hardware hardware)
{
	if (hardware == IBS)
		return abx_ibs_caps() & ABX_IBS_HAS_OP;
	return hardware == ANY || (hardware == LBR ? abx_records_always() : !!abx_backend);
}

/* Return: nanoseconds for REPEATS accesses, or -EBUSY if a write would disturb an event. */
static s64 try_access(const struct access *access)
{
	unsigned int i;
	u64 value, began;

	lockdep_assert_irqs_disabled();
	if (access->is_write) {
		if (abx_holders_have_branch_hardware())
			return -EBUSY;
		/* A task's history may be waiting in the stack. */
		abx_branch_yield(ABX_PAUSE_LEAVING);
	}
	/* A write stores what an unused CPU holds. */
	value = access->msr == MSR_BRANCH_CONTROL ? abx_backend->control_off : 0;
	began = sched_clock();
	for (i = 0; i < REPEATS; i++) {
		if (access->is_write)
			abx_wrmsr(access->msr, value);
		else
			abx_rdmsr(access->msr);
	}
	return sched_clock() - began;
}

/* Write a line "NAME NANOSECONDS" for each kind of access, as timed on the reader's CPU. */
ssize_t abx_timing_show(char *page)
{
	const struct access *access;
	ssize_t length = 0;

	for (access = accesses; access < accesses + ARRAY_SIZE(accesses); access++) {
		s64 least = S64_MAX;
		unsigned int try;

		if (!is_present(access->hardware))
			continue;
		for (try = 0; try < TRIES; try++) {
			local_irq_disable();
			least = min_t(s64, least, try_access(access));
			local_irq_enable();
		}
		if (least < 0)
			return least;
		length += sysfs_emit_at(page, length, "%s %lld\n", access->name, least / REPEATS);
	}
	return length;
}
