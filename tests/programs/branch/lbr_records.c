// SPDX-License-Identifier: GPL-2.0-only
/* What LBRv2 puts into its entries, and what must come out, for one sampler and for several. */
#include <cpuid.h>
#include <stdlib.h>

#include "lib/model.h"
#include "lib/report.h"
#include "lib/stacks.h"

#define PERIOD		101
#define LAPS		LAPS_FOR(100, PERIOD)
#define USER		PERF_SAMPLE_BRANCH_USER

static const struct workload *const workload = &workloads[WORKLOAD_A];

static void depth(void)
{
	struct perf_event_attr attr = our_sampler(PERIOD, BRANCH_ANY_USER);
	unsigned int eax, ebx, ecx, edx, entries;
	char cap[16] = "";

	__cpuid(0x80000022, eax, ebx, ecx, edx);
	entries = ebx >> 4 & 0x3f;
	pmu_read(PMU_NAME, "caps/branches", cap, sizeof(cap));
	check(sample_laps(&attr, workload, LAPS).deepest == entries &&
	      strtoul(cap, NULL, 10) == entries, "stacks are as deep as CPUID says");
}

/* With the switch on, the model must tally the quirk, and the profile must not show it. */
static void hidden(enum model_switch quirk, uint64_t value, enum model_tally tally,
		   const char *what)
{
	static const uint64_t filters[] = {
		BRANCH_ANY_USER,
		PERF_SAMPLE_BRANCH_COND | USER | PERF_SAMPLE_BRANCH_TYPE_SAVE,
	};

	model_set(quirk, value);
	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		struct perf_event_attr attr = our_sampler(PERIOD, filters[i]);
		uint64_t before = model_tally(tally);
		struct findings findings = sample_laps(&attr, workload, LAPS);

		check(true_profile(&attr, workload, &findings) &&
		      model_tally(tally) - before > LAPS / 2,
		      "%s, with the filter %s", what, i ? "cond" : "any");
	}
	model_reset();
}

/* Records by their flags. */
struct flags {
	unsigned long records, predicted, mispredicted, coin_mispredicted, spec[PERF_BR_SPEC_MAX];
};

extern const char coin_branch[];

static void __attribute__((noinline)) toss_coins(int tosses)
{
	for (uint64_t state = 1; tosses--;) {
		state = state * 6364136223846793005 + 1442695040888963407;
		asm volatile("test %0, %0; coin_branch: js 1f; nop; 1:" : : "r"(state) : "cc");
	}
}

static struct flags sample_flags(void)
{
	struct perf_event_attr attr = our_sampler(PERIOD, BRANCH_ANY_USER);
	struct flags flags = {};
	struct sample sample;
	struct ring ring;

	ring_start(&ring, &attr, 0, -1);
	toss_coins(5000);
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		for (uint64_t i = 0; i < sample.nr_branches; i++) {
			const struct perf_branch_entry *record = &sample.branches[i];

			flags.records++;
			flags.predicted += record->predicted && !record->mispred;
			flags.mispredicted += record->mispred && !record->predicted;
			flags.coin_mispredicted += record->mispred &&
						   record->from == (uint64_t)coin_branch;
			flags.spec[record->spec]++;
		}
	}
	ring_close(&ring);
	model_reset();
	return flags;
}

static void mispredicts(void)
{
	struct flags flags;

	SET(mispredicts, 1);
	flags = sample_flags();
	note("%lu of %lu mispredicted, %lu at the random branch", flags.mispredicted, flags.records,
	     flags.coin_mispredicted);
	check(flags.predicted + flags.mispredicted == flags.records,
	      "each record is either predicted or mispredicted");
	check(flags.coin_mispredicted > flags.records / 20 &&
	      flags.coin_mispredicted > flags.mispredicted * 0.9,
	      "the mispredictions are those of a random branch");

	SET(mispredicts, 0);
	flags = sample_flags();
	check(flags.records && flags.predicted == flags.records, "a perfect predictor shows none");
}

static void speculation(void)
{
	struct flags flags;

	SET(lbr_spec, 3);
	SET(wrong_path, 5);
	flags = sample_flags();
	check(flags.spec[PERF_BR_SPEC_CORRECT_PATH] &&
	      flags.spec[PERF_BR_NON_SPEC_CORRECT_PATH] > flags.spec[PERF_BR_SPEC_CORRECT_PATH] &&
	      !flags.spec[PERF_BR_SPEC_WRONG_PATH] && !flags.spec[PERF_BR_SPEC_NA],
	      "records say whether they were speculative, and none is from the wrong path");
}

static void several_samplers(void)
{
	static const struct {
		const char *name;
		uint64_t config, period, filter;
	} samplers[] = {
		{ "ind_call,u", EVENT_TAKEN_BRANCHES, 401, PERF_SAMPLE_BRANCH_IND_CALL | USER },
		{ "cond,u,save_type", EVENT_CYCLES, 2003,
		  PERF_SAMPLE_BRANCH_COND | USER | PERF_SAMPLE_BRANCH_TYPE_SAVE },
		{ "any,u", EVENT_INSTRUCTIONS, 1009, BRANCH_ANY_USER },
		{ "any_ret,k", EVENT_TAKEN_BRANCHES, 5003,
		  PERF_SAMPLE_BRANCH_ANY_RETURN | PERF_SAMPLE_BRANCH_KERNEL },
	};
	const struct workload *workload = &workloads[WORKLOAD_SYSCALL];
	struct ring rings[ARRAY_SIZE(samplers)];
	struct findings findings;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(samplers); i++) {
		struct perf_event_attr attr = branch_attr(our_type(), samplers[i].config,
							  samplers[i].period, samplers[i].filter);

		ring_start(&rings[i], &attr, 0, -1);
	}
	run_laps(workload, 4000);
	for (i = 0; i < ARRAY_SIZE(samplers); i++)
		event_disable(rings[i].fd);
	for (i = 0; i < ARRAY_SIZE(samplers); i++) {
		findings = (struct findings) {};
		judge_ring(&rings[i], workload, &findings);
		check(true_profile(&rings[i].attr, workload, &findings),
		      "of four samplers at once, %s gets only what it asked for", samplers[i].name);
	}

	/* A lap has two indirect calls, so only a hardware filter fills a stack with them. */
	findings = (struct findings) {};
	judge_laps(&rings[0], workload, 500, &findings);
	check(true_profile(&rings[0].attr, workload, &findings) && findings.deepest == 16,
	      "left alone, ind_call has the hardware filter to itself again");
	for (i = 0; i < ARRAY_SIZE(samplers); i++)
		ring_close(&rings[i]);
}

int main(void)
{
	depth();
	hidden(MODEL_SWITCH_fusion, 1, MODEL_TALLY_lbr_fused,
	       "from is moved onto the branch of a fused pair");
	hidden(MODEL_SWITCH_wrong_path, 5, MODEL_TALLY_lbr_false_entries,
	       "wrong-path entries are dropped");
	hidden(MODEL_SWITCH_erratum_1452, 5, MODEL_TALLY_lbr_false_entries,
	       "entries of erratum 1452 are dropped");
	mispredicts();
	speculation();
	several_samplers();
	return 0;
}
