// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "table.h"

/* A page and a cache line, to move through both. */
#define STRIDE	(4096 + 64)

/* Not in .bss, whose anonymous pages perf cannot match with a symbol. */
char probed_table[TABLE_BYTES] __attribute__((aligned(4096))) = { 1 };
uint64_t last_probe;

__attribute__((noipa)) void walk_table(unsigned long steps)
{
	unsigned long offset = 0;

	if (!last_probe)
		memset(probed_table, 1, sizeof(probed_table));
	asm volatile("1:	mov (%[table], %[offset]), %%rax\n"
		     "2:	mov %%rax, %[last]\n"
		     "3:	prefetcht0 8(%[table], %[offset])\n"
		     "4:	add %[stride], %[offset]\n"
		     "5:	and %[mask], %[offset]\n"
		     "6:	dec %[steps]\n"
		     "7:	jnz 1b\n"
		     "8:\n"
		     ".pushsection .data.rel.ro, \"aw\"\n"
		     ".balign 8\n"
		     ".globl step_addresses\n"
		     "step_addresses: .quad 1b, 2b, 3b, 4b, 5b, 6b, 7b, 8b\n"
		     ".popsection"
		     : [offset] "+r" (offset), [steps] "+r" (steps), [last] "=m" (last_probe)
		     : [table] "r" (probed_table), [stride] "i" (STRIDE),
		       [mask] "i" (TABLE_BYTES - 1)
		     : "rax", "cc", "memory");
}

enum step_insn step_insn_at(uint64_t address)
{
	enum step_insn insn = STEP_LOAD;

	while (insn < STEP_INSNS && step_addresses[insn] != address)
		insn++;
	return insn;
}

void stream_to_table(unsigned long steps)
{
	while (steps--)
		asm volatile("movnti %1, %0" : "=m" (*(long *)probed_table) : "r" (steps));
}
