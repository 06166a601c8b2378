/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * CPU 0's PMU with no driver in between, for the tests of the model itself.
 * The NMI watchdog must be off.
 */
#ifndef LIB_BARE_H
#define LIB_BARE_H

#include "model.h"
#include "registers.h"
#include "report.h"
#include "stacks.h"

#define COUNT_USER	(BIT(22) | BIT(16))
#define COUNT_KERNEL	(BIT(22) | BIT(17))

static const struct workload *const laps = &workloads[WORKLOAD_A];

/* Move to CPU 0 and open its registers. */
void bare_open(void);
uint64_t get(uint32_t msr);
void put(uint32_t msr, uint64_t value);

/* Start counter @n, @period events short of overflow; 0 for never. */
void bare_count(int n, uint64_t select, uint64_t period);

/* The row of the workload's table that ends at @to, or NULL. */
const struct edge *edge_to(uint64_t to);

#endif
