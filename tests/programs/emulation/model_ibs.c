// SPDX-License-Identifier: GPL-2.0-only
/* The model's IBS under the kernel's own driver. */
#include <unistd.h>

#include "lib/bare.h"
#include "lib/ibs.h"

#define PERIOD		4096
#define STEPS		150000
#define SOURCE_JUNK	7
#define FETCH_BLOCK	32

struct seen {
	unsigned long samples, loads, branches, wrong;
	unsigned long hits, dram, junk, invalid, least_latency;
	unsigned long tagged, unaligned;	/* in the walk or not */
	uint64_t places;
};

static void judge_op(const struct ibs_raw *raw, struct seen *seen)
{
	uint64_t kind = raw->op.data3 & (IBS_DATA3_LOAD | IBS_DATA3_STORE);
	enum step_insn next = raw->op.data & IBS_DATA_TAKEN ? STEP_LOAD : STEP_INSNS;
	bool branch = raw->op.data & IBS_DATA_BRANCH;

	switch (step_insn_at(raw->rip)) {
	case STEP_LOAD:
	case STEP_PREFETCH:
		seen->loads++;
		seen->wrong += kind != IBS_DATA3_LOAD || !is_in_table(raw->op.linear) ||
			       raw->op.physical != physical_address(raw->op.linear);
		seen->hits += !(raw->op.data3 & IBS_DATA3_L1_MISS);
		seen->dram += raw->op.data2 == IBS_DATA2_DRAM;
		seen->junk += raw->op.data2 == SOURCE_JUNK &&
			      raw->op.data3 & (IBS_DATA3_JOINED_MISS | IBS_DATA3_PREFETCH);
		if (IBS_DATA3_LATENCY(raw->op.data3) < seen->least_latency)
			seen->least_latency = IBS_DATA3_LATENCY(raw->op.data3);
		break;
	case STEP_STORE:
		seen->wrong += kind != IBS_DATA3_STORE || raw->op.linear != (uintptr_t)&last_probe;
		break;
	case STEP_BRANCH:
		seen->branches++;
		seen->wrong += !branch || raw->op.target != step_addresses[next];
		break;
	default:
		seen->wrong += kind || branch;
	}
}

static void judge_fetch(const struct ibs_raw *raw, uint64_t config, struct seen *seen)
{
	uint64_t set = config | IBS_FETCH_ENABLE | IBS_FETCH_VALID;

	seen->wrong += (raw->control & set) != set ||
		       raw->fetch.physical != physical_address(raw->rip);
	seen->dram += !!(raw->control & IBS_FETCH_L3_MISS);
}

static struct seen sample_walk(int kind, uint64_t config, uint64_t config1)
{
	struct perf_event_attr attr = stock_ibs_attr(&ibs_kinds[kind], PERIOD);
	struct seen seen = { .least_latency = -1 };
	struct sample sample;
	struct ring ring;

	attr.config |= config;
	attr.config1 = config1;
	ring_start(&ring, &attr, -1, 0);
	walk_table(STEPS);
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		const struct ibs_raw *raw = sample.raw;

		if (kind != FETCHES && raw->op.data & IBS_DATA_RIP_INVALID) {
			seen.invalid++;
			continue;
		}
		seen.tagged++;
		seen.unaligned += !!(raw->rip % FETCH_BLOCK);
		if (step_insn_at(raw->rip) == STEP_INSNS)
			continue;
		seen.samples++;
		seen.places |= BIT(step_insn_at(raw->rip));
		if (kind == FETCHES)
			judge_fetch(raw, config, &seen);
		else
			judge_op(raw, &seen);
	}
	ring_close(&ring);
	return seen;
}

/* The unit also counts the end of each NMI handler, so the loop gets a few more samples. */
static bool covers_loop(const struct seen *seen)
{
	unsigned long least = STEPS * STEP_INSNS / PERIOD;

	note("%lu samples, %lu wrong", seen->samples, seen->wrong);
	return seen->samples >= least && seen->samples < least * 3 / 2 && !seen->wrong &&
	       __builtin_popcountll(seen->places) == STEP_INSNS;
}

static void check_switches(void)
{
	uint64_t late = TALLY(ibs_late_nmis);
	struct seen seen;

	SET(skid, 2000);
	SET(ibs_late, 1);
	seen = sample_walk(OP_CYCLES, 0, 0);
	check(seen.loads && !seen.wrong, "samples stay exact under skid");
	model_reset();
	SET(ibs_late, 1);
	sample_walk(OP_CYCLES, 0, 0);
	if (ibs_caps() & IBS_CAP_ZEN6)
		check(TALLY(ibs_late_nmis) == late, "no NMI comes after a stop with Dis");
	else
		check(TALLY(ibs_late_nmis) > late, "the driver claims an NMI that comes after the stop");
	model_reset();

	SET(ibs_rip_invalid, 1);
	seen = sample_walk(OP_CYCLES, 0, 0);
	check(seen.invalid && !seen.samples, "ibs_rip_invalid marks samples");
	SET(ibs_fetch_block, 1);
	seen = sample_walk(FETCHES, 0, 0);
	check(seen.tagged && !seen.unaligned, "ibs_fetch_block rounds down");
	SET(ibs_silent, 1);
	check(!sample_walk(FETCHES, 0, 0).tagged, "ibs_silent gives none");
	model_reset();
}

/* Only Linux 7.3's driver knows these. */
static void check_zen6(void)
{
	struct perf_event_attr attr = stock_ibs_attr(&ibs_kinds[OP_CYCLES], PERIOD);
	unsigned long samples = 0, streaming = 0, nmis = TALLY(nmis);
	struct sample sample;
	struct ring ring;

	attr.exclude_kernel = 1;
	attr.config1 = BIT(12);		/* strmst */
	ring_start(&ring, &attr, -1, 0);
	stream_to_table(STEPS);
	for (int i = 0; i < 10000; i++)
		getppid();
	event_disable(ring.fd);
	for (; ring_next(&ring, &sample); samples++)
		streaming +=
			!!(((const struct ibs_raw *)sample.raw)->op.data2 & IBS_DATA2_STREAMING);
	check(samples && streaming == samples && TALLY(nmis) - nmis <= samples + 2,
	      "the filters for user mode and streaming stores spare the other interrupts");
	check(get(IBS_OP_CTL2) & 1 && get(IBS_OP_CTL) & IBS_OP_ENABLE, "Dis stops a unit with En set");
	ring_close(&ring);
	check(sample_walk(FETCHES, 0, 256).samples < sample_walk(FETCHES, 0, 0).samples / 2 &&
	      sample_walk(FETCHES, 0, 256).samples, "the fetch latency filter keeps a few");
}

int main(void)
{
	struct seen seen;

	bare_open();
	walk_table(1);

	seen = sample_walk(OP_CYCLES, 0, 0);
	check(covers_loop(&seen), "op samples have true addresses, kinds and branch targets");
	check(seen.hits && seen.dram, "some loads hit and some come from memory");
	seen = sample_walk(FETCHES, 0, 0);
	check(covers_loop(&seen), "fetch samples have true linear and physical addresses");

	if (has_zen3_errata()) {
		check(sample_walk(OP_UOPS, 0, 0).junk, "erratum 1293 spoils some data sources");
		SET(erratum_1197, 1);
		check(!sample_walk(FETCHES, 0, 0).samples, "erratum_1197 zeroes the address");
		model_reset();
	}
	if (ibs_caps() & IBS_CAP_L3MISSONLY) {
		seen = sample_walk(OP_CYCLES, IBS_OP_L3MISSONLY, 0);
		check(seen.loads && seen.dram == seen.loads && !seen.branches,
		      "L3MissOnly keeps only what came from memory");
		seen = sample_walk(FETCHES, IBS_FETCH_L3MISSONLY, 0);
		check(seen.samples && seen.dram == seen.samples && !seen.wrong, "also for fetches");
	}
	if (ibs_caps() & IBS_CAP_LDLAT) {
		seen = sample_walk(OP_CYCLES, 0, 256);
		check(seen.loads && seen.loads == seen.samples && seen.least_latency >= 256,
		      "the latency filter keeps only slow loads");
	}
	if (ibs_caps() & IBS_CAP_ZEN6)
		check_zen6();
	check_switches();
	return 0;
}
