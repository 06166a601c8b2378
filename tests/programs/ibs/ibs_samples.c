// SPDX-License-Identifier: GPL-2.0-only
/* What the samples of our IBS events say, with each option and each erratum. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "lib/ibs.h"
#include "lib/kmsg.h"
#include "lib/machine.h"
#include "lib/model.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define PERIOD		0x1010
#define WALKS		30000
#define STEPS		10	/* few, so that the loop's end is sampled too */
#define PLENTY		20
#define TRIES		8
#define MEMORY_FIELDS	(PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_SRC | \
			 PERF_SAMPLE_WEIGHT)

enum outcome { IRRELEVANT, RIGHT, WRONG };

typedef enum outcome judge_fn(const struct sample *sample);

/* Whether a claim about the walk's samples was put to the test often, and always held. */
struct claim {
	const char *what;
	judge_fn *judge;
	unsigned long outcomes[WRONG + 1];
};

/* Of the samples that are being judged. */
static const struct ibs_kind *sampled;

static enum outcome right_if(bool right)
{
	return right ? RIGHT : WRONG;
}

static void note_sample(const struct sample *sample)
{
	const struct ibs_raw *raw = sample->raw;

	note("IP %#lx, address %#lx, weight %llu, source %#llx", sample->ip, sample->addr,
	     sample->weight.full, sample->data_src.val);
	if (raw)
		note("control %#lx", raw->control);
	if (raw && !is_fetch(sampled))
		note("data %#lx %#lx %#lx, target %#lx", raw->op.data, raw->op.data2, raw->op.data3,
		     raw->op.target);
}

static void try_claims(const struct perf_event_attr *attr, struct claim *claims)
{
	struct sample sample;
	struct ring ring;

	ring_start(&ring, attr, 0, -1);
	for (unsigned int walk = 0; walk < WALKS; walk++)
		walk_table(STEPS);
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		for (struct claim *claim = claims; claim->what; claim++) {
			enum outcome outcome = claim->judge(&sample);

			if (!claim->outcomes[outcome]++ && outcome == WRONG)
				note_sample(&sample);
		}
	}
	ring_close(&ring);
}

static void check_claims(const struct ibs_kind *kind, struct perf_event_attr attr,
			 struct claim *claims)
{
	sampled = kind;
	/* Few samples bear on some claims, and how few is a matter of chance. */
	for (struct claim *claim = claims; claim->what; claim++)
		for (int try = 0; try < TRIES && claim->outcomes[RIGHT] < PLENTY; try++)
			try_claims(&attr, claims);
	for (struct claim *claim = claims; claim->what; claim++)
		check(claim->outcomes[RIGHT] >= PLENTY && !claim->outcomes[WRONG],
		      "%s: %s (%lu right, %lu wrong)", kind->name, claim->what,
		      claim->outcomes[RIGHT], claim->outcomes[WRONG]);
}

#define CHECK_CLAIMS(kind, attr, ...) \
	check_claims(kind, attr, (struct claim[]) { __VA_ARGS__, {} })
#define CLAIM(text, function)	{ .what = text, .judge = function }

static enum outcome raw_layout(const struct sample *sample)
{
	const struct ibs_raw *raw = sample->raw;
	uint64_t set = is_fetch(sampled) ? IBS_FETCH_ENABLE | IBS_FETCH_VALID :
					IBS_OP_ENABLE | IBS_OP_VALID;
	bool counts_uops = sampled == &ibs_kinds[OP_UOPS];
	enum step_insn next;

	if (sample->raw_size != sampled->raw_size || raw->caps != ibs_caps() ||
	    (raw->control & set) != set)
		return WRONG;
	if (is_fetch(sampled))
		return right_if(raw->fetch.physical == physical_address(raw->rip));
	if (counts_uops != !!(raw->control & IBS_OP_COUNT_UOPS))
		return WRONG;
	next = raw->op.data & IBS_DATA_TAKEN ? STEP_LOAD : STEP_INSNS;
	if (step_insn_at(raw->rip) == STEP_BRANCH)
		return right_if(raw->op.data & IBS_DATA_BRANCH &&
				raw->op.target == step_addresses[next]);
	if (step_insn_at(raw->rip) == STEP_STORE)
		return right_if(raw->op.linear == (uintptr_t)&last_probe &&
				raw->op.physical == physical_address(raw->op.linear));
	return IRRELEVANT;
}

static enum outcome exact_ip(const struct sample *sample)
{
	const struct ibs_raw *raw = sample->raw;

	if (!is_fetch(sampled) && raw->op.data & IBS_DATA_RIP_INVALID)
		return IRRELEVANT;
	return right_if(sample->ip && sample->ip == raw->rip &&
			sample->misc & PERF_RECORD_MISC_EXACT_IP);
}

static enum outcome inexact_ip(const struct sample *sample)
{
	const struct ibs_raw *raw = sample->raw;

	if (is_fetch(sampled) || !(raw->op.data & IBS_DATA_RIP_INVALID))
		return IRRELEVANT;
	return right_if(!(sample->misc & PERF_RECORD_MISC_EXACT_IP));
}

/* Needs no raw data. The address also shows that the IP is that very instruction's. */
static enum outcome data_address(const struct sample *sample)
{
	unsigned int operation = sample->data_src.mem_op;

	switch (step_insn_at(sample->ip)) {
	case STEP_LOAD:
		return right_if(operation == PERF_MEM_OP_LOAD && is_in_table(sample->addr) &&
				!(sample->addr % 64) &&
				sample->phys_addr == physical_address(sample->addr));
	case STEP_STORE:
		return right_if(operation == PERF_MEM_OP_STORE &&
				sample->addr == (uintptr_t)&last_probe);
	case STEP_PREFETCH:
	case STEP_INSNS:
		return IRRELEVANT;
	default:
		return sample->addr || sample->weight.full ||
		       operation & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE) ? WRONG : IRRELEVANT;
	}
}

static bool is_load(const struct sample *sample)
{
	return step_insn_at(sample->ip) == STEP_LOAD;
}

static uint64_t data3(const struct sample *sample)
{
	return ((const struct ibs_raw *)sample->raw)->op.data3;
}

static enum outcome latency(const struct sample *sample)
{
	if (!is_load(sample) || !(data3(sample) & IBS_DATA3_L1_MISS))
		return is_load(sample) && sample->weight.full ? WRONG : IRRELEVANT;
	return right_if(sample->weight.full == IBS_DATA3_LATENCY(data3(sample)));
}

/* In the bits that perf 5.10 prints. */
static enum outcome data_source(const struct sample *sample)
{
	const struct ibs_raw *raw = sample->raw;
	unsigned int level = PERF_MEM_LVL_L3;

	if (!is_load(sample) || raw->op.data3 & IBS_DATA3_JOINED_MISS)
		return IRRELEVANT;
	if (!(raw->op.data3 & IBS_DATA3_L1_MISS))
		level = PERF_MEM_LVL_L1;
	else if (!(raw->op.data3 & IBS_DATA3_L2_MISS))
		level = PERF_MEM_LVL_L2;
	else if (raw->op.data2 == IBS_DATA2_DRAM)
		level = PERF_MEM_LVL_LOC_RAM;
	/* Zen3 does not tell its L3 from a neighbour's. */
	return right_if((sample->data_src.mem_lvl & ~PERF_MEM_LVL_REM_CCE1) ==
			(level | PERF_MEM_LVL_HIT));
}

/* An affected CPU gives such samples a false source: I/O, in the model. */
static enum outcome erratum_1293(const struct sample *sample)
{
	if (!(data3(sample) & (IBS_DATA3_JOINED_MISS | IBS_DATA3_PREFETCH)) ||
	    !(data3(sample) & IBS_DATA3_LOAD))
		return IRRELEVANT;
	return right_if(!(sample->data_src.mem_lvl & PERF_MEM_LVL_IO) &&
			sample->data_src.mem_lvl_num != PERF_MEM_LVLNUM_IO);
}

/* An affected CPU sets that bit at random. On others a fetch past L2 missed the cache too. */
static enum outcome erratum_1238(const struct sample *sample)
{
	uint64_t control = ((const struct ibs_raw *)sample->raw)->control;

	if (has_zen3_errata())
		return right_if(!(control & IBS_FETCH_ICACHE_MISS));
	return control & IBS_FETCH_L2_MISS ? right_if(control & IBS_FETCH_ICACHE_MISS) : IRRELEVANT;
}

static enum outcome missed_l3(const struct sample *sample)
{
	const struct ibs_raw *raw = sample->raw;

	if (is_fetch(sampled))
		return right_if(raw->control & IBS_FETCH_L3MISSONLY &&
				raw->control & IBS_FETCH_L3_MISS);
	return right_if(raw->control & IBS_OP_L3MISSONLY && raw->op.data3 & IBS_DATA3_L2_MISS);
}

static enum outcome randomised(const struct sample *sample)
{
	return right_if(((const struct ibs_raw *)sample->raw)->control & IBS_FETCH_RAND_EN);
}

static enum outcome slower_than_256(const struct sample *sample)
{
	return right_if(data3(sample) & IBS_DATA3_LOAD && IBS_DATA3_LATENCY(data3(sample)) > 256);
}

static struct perf_event_attr user_attr(const struct ibs_kind *kind, uint64_t options)
{
	struct perf_event_attr attr = ibs_attr(kind, PERIOD);

	attr.exclude_kernel = 1;
	attr.config1 |= options;
	return attr;
}

static void check_fields(const struct ibs_kind *kind)
{
	struct perf_event_attr attr = user_attr(kind, 0);

	CHECK_CLAIMS(kind, attr, CLAIM("raw data has the kernel's layout", raw_layout),
		     CLAIM("the IP is exact", exact_ip));
	if (is_fetch(kind))
		return;
	attr.sample_type |= MEMORY_FIELDS;
	CHECK_CLAIMS(kind, attr, CLAIM("the weight is a missing load's latency", latency),
		     CLAIM("the data source is the level that was hit", data_source),
		     CLAIM("erratum 1293 gives no false source", erratum_1293));
	attr.sample_type &= ~PERF_SAMPLE_RAW;
	CHECK_CLAIMS(kind, attr, CLAIM("data addresses are the instruction's own", data_address));
}

static void check_flaws(void)
{
	const struct ibs_kind *op = &ibs_kinds[OP_CYCLES], *fetch = &ibs_kinds[FETCHES];

	SET(ibs_rip_invalid, 4);
	CHECK_CLAIMS(op, ibs_attr(op, PERIOD),
		     CLAIM("an invalid RIP is not called exact", inexact_ip));
	CHECK_CLAIMS(fetch, ibs_attr(fetch, PERIOD),
		     CLAIM("only erratum 1238 hides a cache miss", erratum_1238));
	SET(erratum_1197, 4);
	CHECK_CLAIMS(fetch, ibs_attr(fetch, PERIOD),
		     CLAIM("erratum 1197 gives no IP of 0", exact_ip));
}

static bool refuses(const struct ibs_kind *kind, uint64_t options, int error, const char *word)
{
	struct perf_event_attr attr = user_attr(kind, options);

	kmsg_mark();
	return was_refused(event_open(&attr, 0, -1, -1), error, word);
}

static bool check_offer(const char *option, uint64_t bits, bool cpu_has_it)
{
	char file[32], format[32];
	bool offered;

	snprintf(file, sizeof(file), "format/%s", option);
	offered = !pmu_read(PMU_NAME, file, format, sizeof(format));
	if (cpu_has_it)
		return check(offered, "%s is offered", option);
	check(!offered && refuses(&ibs_kinds[OP_CYCLES], bits, EOPNOTSUPP, option),
	      "%s is hidden and refused on a CPU without it", option);
	return false;
}

static void check_options(void)
{
	const struct ibs_kind *op = &ibs_kinds[OP_CYCLES], *fetch = &ibs_kinds[FETCHES];
	struct perf_event_attr attr = ibs_attr(op, PERIOD);

	check_offer("rand_en", AMD_BRS_EXT_RAND_EN, true);
	CHECK_CLAIMS(fetch, user_attr(fetch, AMD_BRS_EXT_RAND_EN),
		     CLAIM("rand_en reaches the hardware", randomised));
	check(refuses(op, AMD_BRS_EXT_RAND_EN, EINVAL, "rand_en"), "rand_en is refused for ops");

	if (check_offer("l3missonly", AMD_BRS_EXT_L3MISSONLY, ibs_caps() & IBS_CAP_L3MISSONLY))
		for_each_ibs_kind()
			CHECK_CLAIMS(kind, user_attr(kind, AMD_BRS_EXT_L3MISSONLY),
				     CLAIM("l3missonly keeps only L3 misses", missed_l3));

	if (check_offer("ldlat", AMD_BRS_EXT_LDLAT(256), ibs_caps() & IBS_CAP_LDLAT)) {
		CHECK_CLAIMS(op, user_attr(op, AMD_BRS_EXT_LDLAT(256)),
			     CLAIM("ldlat=256 keeps only slower loads", slower_than_256));
		check(refuses(op, AMD_BRS_EXT_LDLAT(127), EINVAL, "ldlat") &&
		      refuses(op, AMD_BRS_EXT_LDLAT(2049), EINVAL, "ldlat") &&
		      refuses(fetch, AMD_BRS_EXT_LDLAT(256), EINVAL, "ldlat"),
		      "ldlat is refused outside 128 to 2048, and for fetches");
	}

	attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	attr.branch_sample_type = BRANCH_ANY_USER;
	kmsg_mark();
	check(was_refused(event_open(&attr, 0, -1, -1), EOPNOTSUPP, "branch"),
	      "a branch stack is refused on an IBS event");
}

int main(void)
{
	pin_to_cpu(0);
	walk_table(1);
	set_max_sample_rate(1000000);
	/* The interrupted instruction is then never the sampled one. */
	SET(skid, 50);
	for_each_ibs_kind()
		check_fields(kind);
	check_options();
	check_flaws();
	model_reset();
	return 0;
}
