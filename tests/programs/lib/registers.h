/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The PMU's registers, as a test reads them. The numbers are written out again on
 * purpose: a slip in the model or the module must not be shared by its tests.
 */
#ifndef LIB_REGISTERS_H
#define LIB_REGISTERS_H

#include <stdint.h>

#define BIT(n)		(1ull << (n))

#define DEBUG_CTL	0x1d9
#define LBR_SELECT	0xc000010e
#define DEBUG_EXTN	0xc000010f
#define GLOBAL_STATUS	0xc0000300
#define GLOBAL_CTL	0xc0000301
#define STATUS_CLEAR	0xc0000302
#define STATUS_SET	0xc0000303
#define SELECT(n)	(0xc0010200 + 2 * (n))
#define COUNTER(n)	(0xc0010201 + 2 * (n))
#define FROM(n)		(0xc0010300 + 2 * (n))
#define TO(n)		(0xc0010301 + 2 * (n))
#define IBS_FETCH_CTL	0xc0011030
#define IBS_OP_CTL	0xc0011033

/* By CPUID. LBRv2 comes with PerfMonV2. */
bool cpu_has_lbr(void);
bool cpu_can_freeze(void);
bool ibs_unit_runs(int cpu, bool fetch);

/* The registers that say what the PMUs of all online CPUs are doing, and the LBR stacks. */
struct registers {
	unsigned int nr;
	struct {
		int cpu;
		uint32_t msr;
		uint64_t value;
	} each[512];
};

void registers_save(struct registers *registers);
bool registers_are(const struct registers *before);

/* The counter of @cpu that is enabled for @event, or -1. */
int counter_of(int cpu, unsigned int event);

#endif
