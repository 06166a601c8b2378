// SPDX-License-Identifier: GPL-2.0-only
/* The model's counters, and the way of their NMIs to the kernel's own driver. */
#include <sys/mman.h>

#include "lib/bare.h"

#define LAPS		1000
#define NOT_TAKEN	2	/* conditional branches in a lap, both after an ALU instruction */

#define EVENT_FAR	0xc6
#define EVENT_FUSED	(BIT(32) | 0xd0)

extern const char straight_start[], straight_end[];

/* A long block, where only skid or injection can put an NMI. */
static __attribute__((noipa)) void straight(unsigned long rounds)
{
	asm volatile("straight_start: .rept 60; nop; .endr; dec %0; jnz straight_start\n"
		     "straight_end:" : "+r"(rounds));
}

/* Interrupts count as branches, so leave the far ones out of events that include them. */
static uint64_t count(uint64_t event, unsigned long nr_laps)
{
	bool has_far = event == EVENT_BRANCHES || event == EVENT_TAKEN_BRANCHES;
	uint64_t value, far;

	bare_count(1, COUNT_USER | EVENT_FAR, 0);
	bare_count(0, COUNT_USER | event, 0);
	run_laps(laps, nr_laps);
	put(SELECT(0), 0);
	put(SELECT(1), 0);
	value = get(COUNTER(0));
	far = get(COUNTER(1));
	return value - (has_far ? far : 0);
}

/* The difference of two runs is free of the code around them. */
static uint64_t in_laps(uint64_t event)
{
	count(event, 1);
	return count(event, 2 * LAPS) - count(event, LAPS);
}

static uint64_t of_type(uint32_t type)
{
	uint64_t n = 0;

	for (int i = 0; i < LAP_EDGES; i++)
		n += laps->edges[i].type == type;
	return n * LAPS;
}

static void check_events(void)
{
	uint64_t fusible = NOT_TAKEN, misses;

	for (int i = 0; i < LAP_EDGES; i++)
		fusible += laps->edges[i].fusible;

	check(in_laps(EVENT_TAKEN_BRANCHES) == LAP_EDGES * LAPS, "taken branches are exact");
	check(in_laps(EVENT_BRANCHES) == (LAP_EDGES + NOT_TAKEN) * LAPS, "branches are exact");
	check(in_laps(0xc8) == of_type(PERF_BR_RET), "returns are exact");
	check(in_laps(0xcc) == of_type(PERF_BR_IND) + of_type(PERF_BR_IND_CALL),
	      "indirect branches are exact");
	check(in_laps(0xd1) == of_type(PERF_BR_COND) + NOT_TAKEN * LAPS,
	      "conditional branches are exact");
	check(near(in_laps(EVENT_FUSED), fusible * LAPS, 1), "pairs fuse");
	misses = count(EVENT_MISPREDICTS, LAPS);
	check(misses && misses < LAPS, "a regular loop is seldom mispredicted");

	SET(fusion, 0);
	SET(mispredicts, 0);
	check(!count(EVENT_FUSED, LAPS), "fusion=0 fuses nothing");
	check(!count(EVENT_MISPREDICTS, LAPS), "mispredicts=0 predicts everything");
	model_reset();
}

/* Between two RDPMCs: the first, two moves, and a string store that faults on each page. */
static void check_instructions(void)
{
	size_t size = 8 * 4096;
	void *fresh = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint64_t before = TALLY(user_insns), ahead;
	uint32_t first, second, index = 0;

	bare_count(0, COUNT_USER | EVENT_INSTRUCTIONS, 0);
	asm volatile("rdpmc; mov %%eax, %0; mov %4, %%rcx; rep stosb; rdpmc"
		     : "=&r"(first), "=&a"(second), "+D"(fresh), "+c"(index) : "r"(size)
		     : "rdx", "memory");
	check(second - first == 4, "an instruction counts once, faults and repeats aside");

	bare_count(1, COUNT_KERNEL | EVENT_INSTRUCTIONS, 0);
	straight(10000);
	ahead = get(COUNTER(1));
	check(near(get(COUNTER(0)), 620000, 1) && ahead && ahead < 300000,
	      "user and kernel instructions are told apart");
	check(TALLY(user_insns) - before >= 620000, "the tally has the user's instructions");
	put(SELECT(1), 0);

	bare_count(0, COUNT_USER | EVENT_INSTRUCTIONS, 1000);
	straight(100);
	check(get(COUNTER(0)) < 10000, "a counter wraps at 48 bits");
	put(SELECT(0), 0);
}

static void check_global(void)
{
	uint64_t held;

	check(get(GLOBAL_STATUS) == BIT(0), "overflow shows in GlobalStatus with no interrupt");
	SET(reserved_status, 1);
	check(get(GLOBAL_STATUS) & ~BIT(0), "reserved_status adds reserved bits");
	model_reset();
	put(STATUS_CLEAR, BIT(0));
	check(!get(GLOBAL_STATUS), "StatusClr clears it");

	bare_count(0, COUNT_USER | EVENT_CYCLES, 0);
	put(GLOBAL_CTL, 0x3e);
	held = get(COUNTER(0));
	check(get(COUNTER(0)) == held, "GlobalCtl stops a counter");
	put(STATUS_SET, BIT(59));
	put(GLOBAL_CTL, 0x3f);
	check(get(COUNTER(0)) == held, "so does the frozen bit");
	put(STATUS_CLEAR, BIT(59));
	check(get(COUNTER(0)) > held, "it runs again when both allow it");
	put(SELECT(0), 0);
}

/* Sample 2000 rounds every 100. Returns how many different instructions were hit. */
static int places_hit(unsigned long *samples)
{
	struct perf_event_attr attr = counting_attr(PERF_TYPE_RAW, EVENT_TAKEN_BRANCHES);
	struct sample sample;
	struct ring ring;
	uint64_t hit = 0;

	attr.sample_period = 100;
	attr.sample_type = PERF_SAMPLE_IP;
	require(!ring_open(&ring, &attr, 0, -1, -1, 16), "open a sampling event");
	event_enable(ring.fd);
	straight(2000);
	event_disable(ring.fd);
	for (*samples = 0; ring_next(&ring, &sample); ++*samples)
		if (sample.ip >= (uint64_t)straight_start && sample.ip < (uint64_t)straight_end)
			hit |= BIT((sample.ip - (uint64_t)straight_start) % 64);
	ring_close(&ring);
	return __builtin_popcountll(hit);
}

static void check_nmis(void)
{
	unsigned long samples;
	uint64_t injected;

	check(places_hit(&samples) == 1 && samples == 20, "an NMI follows each overflow at once");
	SET(skid, 500);
	check(places_hit(&samples) > 10 && samples >= 19, "skid scatters them and loses none");
	model_reset();

	SET(inject_from, (uint64_t)straight_start);
	SET(inject_to, (uint64_t)straight_end);
	SET(inject, 100);
	injected = TALLY(injected);
	check(places_hit(&samples) >= 60, "injection reaches all over its range");
	check(near(TALLY(injected) - injected, 2000 * 62 / 100, 15), "at the rate asked for");
	model_reset();
}

int main(void)
{
	bare_open();
	check_events();
	check_instructions();
	if (cpu_has_lbr())
		check_global();
	check_nmis();
	return 0;
}
