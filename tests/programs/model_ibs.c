// SPDX-License-Identifier: GPL-2.0-only
/* The model's IBS under the kernel's own driver. */
#include <cpuid.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "lib/bare.h"

#define PERIOD		4096
#define ROUNDS		200000
#define LOOP_SIZE	5	/* instructions */
#define WORDS		8192

enum { CONTROL, RIP, DATA, DATA2, DATA3, LINEAR, PHYSICAL, TARGET };

extern const char walk_load[], walk_store[], walk_branch[], walk_end[];

static uint64_t array[WORDS], sink;

struct seen {
	unsigned long samples, loads, stores, branches, wrong;
	unsigned long hits, dram, junk, invalid, least_latency;
	uint64_t places;
};

static __attribute__((noipa)) void walk(unsigned long rounds)
{
	uint64_t index = 0, value;

	asm volatile(".balign 32\n"
		     "walk_load: mov (%4,%1,8), %2\n"
		     "walk_store: mov %2, %3\n"
		     "lea 1(%1), %1; and %5, %1\n"
		     "walk_branch: loop walk_load\n"
		     "walk_end:"
		     : "+c"(rounds), "+r"(index), "=&r"(value), "=m"(sink)
		     : "r"(array), "i"(WORDS - 1) : "memory");
}

static uint64_t physical(uint64_t address)
{
	static int pagemap;
	uint64_t entry;

	if (!pagemap)
		pagemap = open("/proc/self/pagemap", O_RDONLY);
	require(pread(pagemap, &entry, sizeof(entry), address / 4096 * 8) > 0, "read pagemap");
	return entry % BIT(55) * 4096 + address % 4096;
}

static void judge_op(const uint64_t *regs, struct seen *seen)
{
	uint64_t latency = regs[DATA3] >> 32 & 0xffff, kind = regs[DATA3] & 3;

	if (regs[RIP] == (uint64_t)walk_load) {
		seen->loads++;
		seen->wrong += kind != 1 || regs[LINEAR] - (uint64_t)array >= sizeof(array) ||
			       regs[PHYSICAL] != physical(regs[LINEAR]);
		seen->hits += !(regs[DATA3] & BIT(7));
		seen->dram += regs[DATA2] == 3;
		seen->junk += regs[DATA2] == 7 && (regs[DATA3] & BIT(16));
		if (latency < seen->least_latency)
			seen->least_latency = latency;
	} else if (regs[RIP] == (uint64_t)walk_store) {
		seen->stores++;
		seen->wrong += kind != 2 || regs[LINEAR] != (uint64_t)&sink;
	} else if (regs[RIP] == (uint64_t)walk_branch) {
		seen->branches++;
		seen->wrong += !(regs[DATA] & BIT(37)) ||
			regs[TARGET] != (uint64_t)(regs[DATA] & BIT(35) ? walk_load : walk_end);
	} else {
		seen->wrong += kind || (regs[DATA] & BIT(37));
	}
}

static void judge_fetch(const uint64_t *regs, uint64_t config, struct seen *seen)
{
	uint64_t set = config | BIT(48) | BIT(49);

	seen->wrong += (regs[CONTROL] & set) != set || regs[2] != physical(regs[RIP]);
	seen->dram += !!(regs[CONTROL] & BIT(61));
}

static struct seen sample_walk(const char *pmu, uint64_t config, uint64_t config1)
{
	struct perf_event_attr attr = {
		.type = pmu_type(pmu), .size = sizeof(attr), .config = config, .config1 = config1,
		.sample_period = PERIOD, .sample_type = PERF_SAMPLE_RAW, .disabled = 1,
	};
	bool op = !strcmp(pmu, "ibs_op");
	struct seen seen = { .least_latency = -1 };
	struct sample sample;
	struct ring ring;

	require(!ring_open(&ring, &attr, -1, 0, -1, 64), "open %s", pmu);
	event_enable(ring.fd);
	walk(ROUNDS);
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		uint64_t regs[TARGET + 1];

		memcpy(regs, sample.raw + 4, (op ? ARRAY_SIZE(regs) : 3) * sizeof(*regs));
		if (op && (regs[DATA] & BIT(38))) {
			seen.invalid++;
			continue;
		}
		if (regs[RIP] < (uint64_t)walk_load || regs[RIP] >= (uint64_t)walk_end)
			continue;
		seen.samples++;
		seen.places |= BIT(regs[RIP] - (uint64_t)walk_load);
		if (op)
			judge_op(regs, &seen);
		else
			judge_fetch(regs, config, &seen);
	}
	ring_close(&ring);
	return seen;
}

/* The unit also counts the end of each NMI handler, so the loop gets a few more samples. */
static bool covers_loop(const struct seen *seen)
{
	unsigned long least = ROUNDS * LOOP_SIZE / PERIOD;

	note("%lu samples, %lu wrong", seen->samples, seen->wrong);
	return seen->samples >= least && seen->samples < least * 3 / 2 && !seen->wrong &&
	       __builtin_popcountll(seen->places) == LOOP_SIZE;
}

static void check_switches(void)
{
	uint64_t late = TALLY(ibs_late_nmis);
	struct seen seen;

	SET(skid, 2000);
	SET(ibs_late, 1);
	seen = sample_walk("ibs_op", 0, 0);
	check(seen.loads && !seen.wrong, "samples stay exact under skid");
	model_reset();
	SET(ibs_late, 1);
	sample_walk("ibs_op", 0, 0);
	check(TALLY(ibs_late_nmis) > late, "the driver claims an NMI that comes after the stop");
	model_reset();

	SET(ibs_rip_invalid, 1);
	seen = sample_walk("ibs_op", 0, 0);
	check(seen.invalid && !seen.samples, "ibs_rip_invalid marks samples");
	SET(ibs_fetch_block, 1);
	check(sample_walk("ibs_fetch", 0, 0).places == BIT(0), "ibs_fetch_block rounds down");
	SET(ibs_silent, 1);
	check(!sample_walk("ibs_fetch", 0, 0).samples, "ibs_silent gives none");
	model_reset();
}

int main(void)
{
	unsigned int caps, signature, unused;
	bool errata;
	struct seen seen;

	__cpuid(0x8000001b, caps, unused, unused, unused);
	__cpuid(1, signature, unused, unused, unused);
	errata = signature >> 16 == 0xa0;
	bare_open();
	memset(array, 1, sizeof(array));

	seen = sample_walk("ibs_op", 0, 0);
	check(covers_loop(&seen), "op samples have true addresses, kinds and branch targets");
	check(seen.hits && seen.dram, "some loads hit and some come from memory");
	seen = sample_walk("ibs_fetch", 0, 0);
	check(covers_loop(&seen), "fetch samples have true linear and physical addresses");

	if (errata) {
		unsigned long junk = 0;

		for (int i = 0; i < 4; i++)
			junk += sample_walk("ibs_op", BIT(19), 0).junk;
		check(junk, "erratum 1293 spoils some data sources");
		SET(erratum_1197, 1);
		check(!sample_walk("ibs_fetch", 0, 0).samples, "erratum_1197 zeroes the address");
		model_reset();
	}
	if (caps & BIT(11)) {
		seen = sample_walk("ibs_op", BIT(16), 0);
		check(seen.loads && seen.dram == seen.loads && !seen.branches,
		      "L3MissOnly keeps only what came from memory");
		seen = sample_walk("ibs_fetch", BIT(59), 0);
		check(seen.samples && seen.dram == seen.samples && !seen.wrong, "also for fetches");
	}
	if (caps & BIT(12)) {
		seen = sample_walk("ibs_op", 0, 256);
		check(seen.loads && seen.loads == seen.samples && seen.least_latency >= 256,
		      "the latency filter keeps only slow loads");
	}
	check_switches();
	return 0;
}
