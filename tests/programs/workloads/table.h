/* SPDX-License-Identifier: GPL-2.0-only */
/* A workload for IBS: every instruction and every data address of its loop is known. */
#ifndef WORKLOADS_TABLE_H
#define WORKLOADS_TABLE_H

#include <stdint.h>

#define TABLE_BYTES	0x40000

/* The instructions of one step, in order. */
enum step_insn {
	STEP_LOAD,		/* from probed_table */
	STEP_STORE,		/* to last_probe */
	STEP_PREFETCH,		/* from probed_table */
	STEP_ADD,
	STEP_MASK,
	STEP_COUNT,
	STEP_BRANCH,		/* to STEP_LOAD */
	STEP_INSNS
};

extern char probed_table[TABLE_BYTES];
extern uint64_t last_probe;
/* The last is where the loop ends. */
extern const uint64_t step_addresses[STEP_INSNS + 1];

static inline bool is_in_table(uint64_t address)
{
	return address - (uintptr_t)probed_table < TABLE_BYTES;
}

/* The first call also takes the page faults. */
void walk_table(unsigned long steps);

/* A loop with one streaming store to the table in each step. */
void stream_to_table(unsigned long steps);

/* STEP_INSNS if @address is none of them. */
enum step_insn step_insn_at(uint64_t address);

#endif
