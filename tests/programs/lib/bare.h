/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * CPU 0's PMU with no driver in between, for the tests of the model itself.
 * The NMI watchdog must be off. The numbers are written out again on purpose:
 * a slip in the model's own definitions must not be shared by its tests.
 */
#ifndef LIB_BARE_H
#define LIB_BARE_H

#include "model.h"
#include "report.h"
#include "stacks.h"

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

#define COUNT_USER	(BIT(22) | BIT(16))
#define COUNT_KERNEL	(BIT(22) | BIT(17))

#define SET(name, value)	model_set(MODEL_SWITCH_##name, value)
#define TALLY(name)		model_tally(MODEL_TALLY_##name)

static const struct workload *const laps = &workloads[WORKLOAD_A];

/* Move to CPU 0 and open its registers. */
void bare_open(void);
uint64_t get(uint32_t msr);
void put(uint32_t msr, uint64_t value);

/* Whether the CPU has PerfMonV2 and LBRv2. */
bool bare_v2(void);

/* Start counter @n, @period events short of overflow; 0 for never. */
void bare_count(int n, uint64_t select, uint64_t period);

/* The row of the workload's table that ends at @to, or NULL. */
const struct edge *edge_to(uint64_t to);

#endif
