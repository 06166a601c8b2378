// SPDX-License-Identifier: GPL-2.0-only
/* When the two IBS units tag. An instruction is one fetch, one op and one cycle. */
#include "ibs.h"

#define MSR_FETCH_CONTROL	0xc0011030
#define MSR_FETCH_LINEAR	0xc0011031
#define MSR_FETCH_PHYSICAL	0xc0011032
#define MSR_OP_CONTROL		0xc0011033
#define MSR_OP_RIP		0xc0011034
#define MSR_OP_DATA		0xc0011035
#define MSR_OP_DATA2		0xc0011036
#define MSR_OP_DATA3		0xc0011037
#define MSR_DATA_LINEAR		0xc0011038
#define MSR_DATA_PHYSICAL	0xc0011039
#define MSR_IBS_CONTROL		0xc001103a
#define MSR_BRANCH_TARGET	0xc001103b
#define MSR_FETCH_EXTENDED	0xc001103c
#define MSR_OP_CONTROL2		0xc001103e
#define MSR_FETCH_CONTROL2	0xc001103f

#define LVT_OFFSET_VALID	BIT(8)
#define FETCH_LEAST		0x10
#define OP_LEAST		0x90

static uint64_t fetch_period(uint64_t control)
{
	return FIELD_EX64(control, FETCH, MAX_COUNT) << 4;
}

static uint64_t op_period(uint64_t control)
{
	return FIELD_EX64(control, OP, MAX_COUNT) << 4 | (control & R_OP_MAX_HIGH_MASK);
}

/*
 * The hardware compares the count without its low four bits. Tagging anywhere
 * in that span keeps a short loop from being sampled at one place for ever.
 */
static void run(struct amd_pmu *pmu, struct ibs_unit *unit, uint64_t count, uint64_t period)
{
	unit->began = pmu_now(pmu);
	unit->due = unit->began + (period - MIN(count, period)) + pmu_random(pmu) % 16;
	if (!period || SWITCH(ibs_silent) || (count >= period + 16 && SWITCH(ibs_stalls)))
		unit->due = NEVER;
	pmu->due = 0;
}

static void restart_fetch(struct amd_pmu *pmu)
{
	struct ibs_unit *fetch = &pmu->ibs.fetch;

	fetch->control = FIELD_DP64(fetch->control, FETCH, COUNT, 0);
	run(pmu, fetch, 0, fetch_period(fetch->control));
}

static void randomise_op_count(struct amd_pmu *pmu)
{
	pmu->ibs.op.control = FIELD_DP64(pmu->ibs.op.control, OP, COUNT, pmu_random(pmu) % 128);
}

static void restart_op(struct amd_pmu *pmu)
{
	struct ibs_unit *op = &pmu->ibs.op;

	randomise_op_count(pmu);
	run(pmu, op, FIELD_EX64(op->control, OP, COUNT), op_period(op->control));
}

static void complete(struct amd_pmu *pmu, struct ibs_unit *unit, uint64_t valid)
{
	TALLY(pmu, ibs_samples);
	unit->control |= valid;
	unit->due = NEVER;
	if (!pmu_one_in(pmu, SWITCH(ibs_lost_nmi)))
		nmi_send(pmu, TIMER_IBS, !pmu->injecting);
}

void ibs_begin(struct amd_pmu *pmu)
{
	struct ibs_unit *fetch = &pmu->ibs.fetch;

	pmu->ibs.tagged = pmu_now(pmu) >= pmu->ibs.op.due;
	if (pmu_now(pmu) < fetch->due)
		return;
	if (!ibs_sample_fetch(pmu)) {
		restart_fetch(pmu);
		return;
	}
	fetch->control = FIELD_DP64(fetch->control, FETCH, COUNT,
				    FIELD_EX64(fetch->control, FETCH, MAX_COUNT));
	complete(pmu, fetch, R_FETCH_VALID_MASK);
}

void ibs_retire(struct amd_pmu *pmu, const struct branch *branch)
{
	if (!pmu->ibs.tagged)
		return;
	pmu->ibs.tagged = false;
	pmu->events[EVENT_TAGGED]++;
	if (!ibs_sample_op(pmu, branch)) {
		restart_op(pmu);
		return;
	}
	randomise_op_count(pmu);
	complete(pmu, &pmu->ibs.op, R_OP_VALID_MASK);
}

/* The tagged op, if any, will not retire. */
void ibs_abort(struct amd_pmu *pmu)
{
	if (pmu->ibs.tagged)
		restart_op(pmu);
	pmu->ibs.tagged = false;
}

/* Make a running unit tag the next instruction. */
bool ibs_force(struct amd_pmu *pmu)
{
	struct ibs_unit *op = &pmu->ibs.op, *fetch = &pmu->ibs.fetch;
	struct ibs_unit *unit = op->due < fetch->due ? op : fetch;

	if (unit->due == NEVER)
		return false;
	unit->due = pmu_now(pmu);
	return true;
}

static uint64_t count_now(struct amd_pmu *pmu, struct ibs_unit *unit, uint64_t count,
			  uint64_t period)
{
	return unit->due == NEVER ? count : MIN(count + pmu_now(pmu) - unit->began, period);
}

static uint64_t read_fetch_control(struct amd_pmu *pmu)
{
	uint64_t control = pmu->ibs.fetch.control;
	uint64_t count = count_now(pmu, &pmu->ibs.fetch, FIELD_EX64(control, FETCH, COUNT) << 4,
				   fetch_period(control));

	return FIELD_DP64(control, FETCH, COUNT, count >> 4);
}

static uint64_t read_op_control(struct amd_pmu *pmu)
{
	uint64_t control = pmu->ibs.op.control;
	uint64_t count = count_now(pmu, &pmu->ibs.op, FIELD_EX64(control, OP, COUNT),
				   op_period(control));

	return FIELD_DP64(control, OP, COUNT, count);
}

/* A sample that completes just as the unit is disabled loses its Val, but not its NMI. */
static void load(struct amd_pmu *pmu, struct ibs_unit *unit, uint64_t control, bool enabled)
{
	if (unit->due != NEVER && !enabled && pmu_one_in(pmu, SWITCH(ibs_late))) {
		TALLY(pmu, ibs_late_nmis);
		nmi_send(pmu, TIMER_IBS, false);
	}
	unit->control = control;
	unit->due = NEVER;
}

static void start(struct amd_pmu *pmu, struct ibs_unit *unit, uint64_t count, uint64_t period,
		  uint64_t least)
{
	if (period < least)
		TALLY(pmu, ibs_illegal);
	else if (count >= period + 16)
		UNDEFINED(pmu, ibs);
	run(pmu, unit, count, period);
}

static bool is_disabled(const struct ibs_unit *unit)
{
	return unit->control2 & R_BOTH2_DISABLE_MASK;
}

static bool write_fetch_control(struct amd_pmu *pmu, uint64_t control)
{
	int width = pmu_profile->ibs_caps & IBS_CAP_ZEN4 ? 62 : 59;
	bool enabled = control & R_FETCH_ENABLE_MASK && !is_disabled(&pmu->ibs.fetch);

	if (control >> width)
		return false;
	load(pmu, &pmu->ibs.fetch, control, enabled);
	if (enabled && !(control & R_FETCH_VALID_MASK))
		start(pmu, &pmu->ibs.fetch, FIELD_EX64(control, FETCH, COUNT) << 4,
		      fetch_period(control), FETCH_LEAST);
	return true;
}

static bool write_op_control(struct amd_pmu *pmu, uint64_t control)
{
	uint64_t reserved = R_OP_RESERVED_MASK;
	bool enabled = control & R_OP_ENABLE_MASK && !is_disabled(&pmu->ibs.op);

	if (!(pmu_profile->ibs_caps & IBS_CAP_ZEN4))
		reserved |= R_OP_L3_MISS_ONLY_MASK;
	if (!(pmu_profile->ibs_caps & IBS_CAP_LOAD_LATENCY))
		reserved |= R_OP_THRESHOLD_MASK | R_OP_LATENCY_FILTER_MASK;
	if (control & reserved)
		return false;

	pmu->ibs.tagged = false;
	load(pmu, &pmu->ibs.op, control, enabled);
	if (!enabled || (control & R_OP_VALID_MASK))
		return true;
	/* Zen5 defines the latency filter only together with L3MissOnly. */
	if ((control & R_OP_LATENCY_FILTER_MASK) && !(control & R_OP_L3_MISS_ONLY_MASK) &&
	    !(pmu_profile->ibs_caps & IBS_CAP_ZEN6))
		UNDEFINED(pmu, ibs);
	start(pmu, &pmu->ibs.op, FIELD_EX64(control, OP, COUNT), op_period(control), OP_LEAST);
	return true;
}

/* Dis stops a unit where it is, with no late NMI, and leaves En as it was. */
static bool write_control2(struct amd_pmu *pmu, bool fetch, uint64_t value)
{
	struct ibs_unit *unit = fetch ? &pmu->ibs.fetch : &pmu->ibs.op;
	bool toggles = (unit->control2 ^ value) & R_BOTH2_DISABLE_MASK;
	uint64_t control = fetch ? read_fetch_control(pmu) : read_op_control(pmu);

	if (!(pmu_profile->ibs_caps & IBS_CAP_ZEN6) || value >> (fetch ? 7 : 4))
		return false;
	unit->control2 = value;
	if (!toggles)
		return true;
	unit->due = NEVER;
	return fetch ? write_fetch_control(pmu, control) : write_op_control(pmu, control);
}

static uint64_t *op_register(struct ibs *ibs, uint32_t msr)
{
	switch (msr) {
	case MSR_OP_RIP:
		return &ibs->rip;
	case MSR_OP_DATA:
		return &ibs->data;
	case MSR_OP_DATA2:
		return &ibs->data2;
	case MSR_OP_DATA3:
		return &ibs->data3;
	case MSR_DATA_LINEAR:
		return &ibs->linear;
	case MSR_DATA_PHYSICAL:
		return &ibs->physical;
	case MSR_BRANCH_TARGET:
		return &ibs->target;
	default:
		return NULL;
	}
}

bool ibs_read(struct amd_pmu *pmu, uint32_t msr, uint64_t *value)
{
	uint64_t *data = op_register(&pmu->ibs, msr);

	if (data)
		*value = *data;
	else if (msr == MSR_FETCH_CONTROL)
		*value = read_fetch_control(pmu);
	else if (msr == MSR_OP_CONTROL)
		*value = read_op_control(pmu);
	else if (msr == MSR_FETCH_LINEAR)
		*value = pmu->ibs.fetch_linear;
	else if (msr == MSR_FETCH_PHYSICAL)
		*value = pmu->ibs.fetch_physical;
	else if (msr == MSR_FETCH_EXTENDED)
		*value = 0;	/* the TLB never misses */
	else if (msr >= MSR_OP_CONTROL2 && pmu_profile->ibs_caps & IBS_CAP_ZEN6)
		*value = (msr == MSR_OP_CONTROL2 ? &pmu->ibs.op : &pmu->ibs.fetch)->control2;
	else if (msr == MSR_IBS_CONTROL)
		*value = LVT_OFFSET_VALID | IBS_LVT;
	else
		return false;
	return true;
}

bool ibs_write(struct amd_pmu *pmu, uint32_t msr, uint64_t value)
{
	uint64_t *data = op_register(&pmu->ibs, msr);

	if (msr == MSR_FETCH_CONTROL)
		return write_fetch_control(pmu, value);
	if (msr == MSR_OP_CONTROL)
		return write_op_control(pmu, value);
	if (msr == MSR_OP_CONTROL2 || msr == MSR_FETCH_CONTROL2)
		return write_control2(pmu, msr == MSR_FETCH_CONTROL2, value);
	if (data)
		*data = value;
	return data;
}
