/* SPDX-License-Identifier: GPL-2.0-only */
/* The emulated CPU's registers, tallies and switches. Needs root. */
#ifndef LIB_MODEL_H
#define LIB_MODEL_H

#include <stdint.h>

#include "interface.h"

uint64_t msr_read(int cpu, uint32_t msr);
void msr_write(int cpu, uint32_t msr, uint64_t value);

/* Summed over all CPUs. */
uint64_t model_tally(enum model_tally tally);

void model_set(enum model_switch which, uint64_t value);

#define SET(name, value)	model_set(MODEL_SWITCH_##name, value)
#define TALLY(name)		model_tally(MODEL_TALLY_##name)

/* Every switch back to its value at boot. */
void model_reset(void);

#endif
