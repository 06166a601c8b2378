// SPDX-License-Identifier: GPL-2.0-only
/* Rewinding a call chain, on random runs of calls, returns and jumps after an overflow. */
#include <string.h>

#include "decode/origin.h"
#include "seeded.h"

#define CASES		200000
#define USER		0x400000ULL
#define KERNEL		0xffffffff81000000ULL
#define CALL_BYTES	5
#define DEEPEST		64
#define GUARD		0x5a5a5a5a5a5a5a5aULL

struct thread {
	u64 base, ip;
	u64 callers[DEEPEST];	/* Outermost first. */
	unsigned int depth;
};

static u64 somewhere(const struct thread *thread)
{
	return thread->base + 64 * below(1 << 16);
}

/* Run on to a branch and take it. */
static enum abx_branch step(struct thread *thread, struct abx_record *record)
{
	static const enum abx_branch kinds[] = { ABX_COND, ABX_CALL, ABX_RET };
	enum abx_branch branch = kinds[below(3)];

	if (branch == ABX_RET && !thread->depth)
		branch = ABX_JUMP;
	record->from = thread->ip + below(32);
	record->to = branch == ABX_RET ? thread->callers[--thread->depth] : somewhere(thread);
	if (branch == ABX_CALL)
		thread->callers[thread->depth++] = record->from + CALL_BYTES;
	thread->ip = record->to;
	return branch;
}

/* Return: the length of the chain that perf would give for @thread at @ip. */
static unsigned int unwind(const struct thread *thread, u64 ip, u64 *ips)
{
	unsigned int nr = 0;

	ips[nr++] = thread->base == KERNEL ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
	ips[nr++] = ip;
	for (unsigned int i = thread->depth; i--;)
		ips[nr++] = thread->callers[i];
	return nr;
}

static void check_random_runs(const char *mode, u64 base)
{
	unsigned long wrong_ips = 0, wrong_chains = 0, overruns = 0, cut = 0;

	for (int i = 0; i < CASES; i++) {
		struct thread thread = { .base = base, .depth = below(20) }, then;
		struct abx_stack stack = { .nr = 1 + below(16) };
		u64 ips[DEEPEST + 3], expected[DEEPEST + 2], origin;
		struct abx_chain chain = { .ips = ips };
		unsigned int nr;

		thread.ip = somewhere(&thread);
		for (unsigned int n = 0; n < thread.depth; n++)
			thread.callers[n] = somewhere(&thread) + CALL_BYTES;
		then = thread;
		for (unsigned int n = stack.nr; n--;)
			stack.branches[n] = step(&thread, &stack.records[n]);
		origin = stack.records[stack.nr - 1].from;
		nr = unwind(&then, origin, expected);

		chain.nr = unwind(&thread, thread.ip, ips);
		chain.room = chain.nr + below(8);
		ips[chain.room] = GUARD;
		abx_origin_chain(&stack, &chain, base == KERNEL);

		wrong_ips += abx_origin_ip(&stack, false) != origin;
		wrong_chains += chain.nr != (nr < chain.room ? nr : chain.room) ||
				memcmp(ips, expected, chain.nr * sizeof(*ips));
		overruns += ips[chain.room] != GUARD;
		cut += nr > chain.room;
	}
	check(!wrong_ips, "%s: the origin is the source of the oldest record", mode);
	check(!wrong_chains, "%s: the chain is the one at the overflow", mode);
	check(cut && !overruns, "%s: a chain that outgrows its buffer is cut", mode);
}

int main(void)
{
	seed();
	check_random_runs("user code", USER);
	check_random_runs("kernel code", KERNEL);
	return 0;
}
