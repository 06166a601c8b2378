// SPDX-License-Identifier: GPL-2.0-only
/* The filter's promises, on random runs of a task that enters the kernel and takes signals. */
#include <string.h>

#include "decode/filter.h"
#include "seeded.h"

#define CASES	200000
#define USER	0x400000ULL
#define HANDLER	0x7f0000000000ULL
#define KERNEL	0xffffffff81000000ULL

/* A record's flags are its index, so that it can be traced back. */
struct run {
	struct abx_record records[ABX_MAX_DEPTH];
	enum abx_branch branches[ABX_MAX_DEPTH];
	bool diverted[ABX_MAX_DEPTH];	/* a return to user mode somewhere new */
	unsigned int nr;
};

static void make_run(struct run *run)
{
	u64 code = USER, ip = code, left_at = 0;

	run->nr = below(ABX_MAX_DEPTH + 1);
	for (unsigned int i = run->nr; i--;) {
		struct abx_record *record = &run->records[i];
		bool crosses = !below(6);

		*record = (struct abx_record) { .from = ip + below(64), .flags = i };
		run->diverted[i] = crosses && abx_in_kernel(ip) && !below(3);
		if (!crosses) {
			record->to = (abx_in_kernel(ip) ? KERNEL : code) + below(1 << 20);
			run->branches[i] = below(20) ? ABX_COND + below(6) : ABX_NO_BRANCH;
		} else if (!abx_in_kernel(ip)) {
			left_at = record->from;
			record->to = KERNEL;
			run->branches[i] = ABX_SYSCALL;
		} else {
			if (run->diverted[i])
				code = code == USER ? HANDLER : code + HANDLER / 1024;
			record->to = run->diverted[i] ? code : left_at + 2;
			run->branches[i] = ABX_SYSRET;
		}
		ip = record->to;
	}
}

/* A user-only LBR never records a branch into the kernel. */
static struct abx_stack as_recorded(const struct run *run, bool user_only)
{
	struct abx_stack stack = {};

	for (unsigned int i = 0; i < run->nr; i++) {
		const struct abx_record *record = &run->records[i];

		if (user_only && abx_in_kernel(record->to))
			continue;
		stack.branches[stack.nr] = run->branches[i];
		stack.records[stack.nr++] = *record;
		stack.contents |= BIT(run->branches[i]);
		if (abx_in_kernel(record->from | record->to))
			stack.contents |= ABX_MAY_TOUCH_KERNEL;
	}
	return stack;
}

static bool is_allowed(const struct abx_filter *filter, const struct run *run, unsigned int i)
{
	const struct abx_record *record = &run->records[i];

	return filter->branches & BIT(run->branches[i]) &&
	       (filter->kernel || !abx_in_kernel(record->from | record->to)) &&
	       (filter->user || abx_in_kernel(record->to));
}

/* Is more than a plain trip through the kernel missing between these two? */
static bool has_gap(const struct run *run, const struct abx_filter *filter, unsigned int newer,
		    unsigned int older)
{
	for (unsigned int i = newer + 1; i < older; i++)
		if (filter->kernel || run->diverted[i] ||
		    !abx_in_kernel(run->records[i].from | run->records[i].to))
			return true;
	return false;
}

static u64 random_request(void)
{
	static const u64 types[] = {
		PERF_SAMPLE_BRANCH_ANY, PERF_SAMPLE_BRANCH_ANY, PERF_SAMPLE_BRANCH_ANY_CALL,
		PERF_SAMPLE_BRANCH_ANY_RETURN, PERF_SAMPLE_BRANCH_IND_CALL,
		PERF_SAMPLE_BRANCH_CALL, PERF_SAMPLE_BRANCH_COND, PERF_SAMPLE_BRANCH_IND_JUMP,
	};

	return types[below(8)] | (below(4) ? 0 : types[below(8)]) | (1 + below(3));
}

static void check_random_runs(void)
{
	unsigned long forbidden = 0, disordered = 0, gaps = 0, lost = 0, cut = 0;

	for (int i = 0; i < CASES; i++) {
		struct abx_stack stack;
		const struct abx_record *entries = stack.records;
		unsigned int nr, allowed = 0, troubles = 0;
		struct abx_filter filter;
		struct run run;

		make_run(&run);
		abx_filter_parse(&filter, random_request());
		stack = as_recorded(&run, !filter.kernel && below(2));
		abx_filter_apply(&filter, &stack);
		nr = stack.nr;

		for (unsigned int n = 0; n < nr; n++) {
			const struct abx_record *record = &run.records[entries[n].flags];

			forbidden += !is_allowed(&filter, &run, entries[n].flags) ||
				     entries[n].from != record->from || entries[n].to != record->to;
			if (!n)
				continue;
			disordered += entries[n].flags <= entries[n - 1].flags;
			gaps += abx_filter_is_gapless(&filter) &&
				has_gap(&run, &filter, entries[n - 1].flags, entries[n].flags);
		}
		for (unsigned int n = 0; n < run.nr; n++) {
			allowed += is_allowed(&filter, &run, n);
			troubles += run.diverted[n] || run.branches[n] == ABX_NO_BRANCH;
		}
		cut += nr < allowed;
		lost += nr < allowed && (!abx_filter_is_gapless(&filter) ||
					 (filter.user && !troubles));
	}
	check(!forbidden, "every entry is a record that its filter allows, at both ends");
	check(!disordered, "entries stay newest first");
	check(cut && !gaps, "any cuts the stack rather than close a gap or bridge a signal");
	check(!lost, "nothing allowed is left out for any other reason");
}

static void check_entry_layout(void)
{
	struct abx_stack stack = {
		.nr = 1,
		.records = { { USER, USER + 1, ABX_RECORD_MISPREDICTED | ABX_RECORD_SPECULATIVE } },
		.branches = { ABX_IND_CALL },
		.contents = BIT(ABX_IND_CALL),
	};
	u64 unknown = PERF_SAMPLE_BRANCH_IN_TX | BIT(40);
	struct perf_branch_entry abi;
	struct abx_filter filter;

	abx_filter_parse(&filter, PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_TYPE_SAVE |
			 PERF_SAMPLE_BRANCH_PRIV_SAVE);
	abx_filter_apply(&filter, &stack);
	require(stack.nr == 1, "no type means any");
	memcpy(&abi, stack.records, sizeof(abi));
	check(abi.mispred && !abi.predicted && abi.type == PERF_BR_IND_CALL &&
	      abi.spec == PERF_BR_SPEC_CORRECT_PATH && abi.priv == PERF_BR_PRIV_USER &&
	      !abi.cycles && !abi.new_type && !abi.reserved, "an entry reads right as perf's own");
	check(abx_filter_parse(&filter, PERF_SAMPLE_BRANCH_ANY | unknown) == unknown,
	      "unsupported and future filter bits are named");
}

int main(void)
{
	seed();
	check_random_runs();
	check_entry_layout();
	return 0;
}
