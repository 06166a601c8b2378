// SPDX-License-Identifier: GPL-2.0-only
/* A textbook branch predictor: regular code is predicted and erratic code is not. */
#include "pmu.h"

#define SLOT(table, key)	(&(table)[(key) % ARRAY_SIZE(table)])

static bool direction_missed(uint8_t *bias, bool taken)
{
	bool predicted = *bias >= 2;

	if (taken && *bias < 3)
		++*bias;
	if (!taken && *bias > 0)
		--*bias;
	return predicted != taken;
}

static bool target_missed(uint64_t *last, uint64_t target)
{
	bool missed = *last != target;

	*last = target;
	return missed;
}

bool predictor_misses(struct predictor *predictor, const struct branch *branch)
{
	if (branch->kind == KIND_CALL || branch->kind == KIND_INDIRECT_CALL)
		*SLOT(predictor->returns, predictor->depth++) = branch->from + branch->size;

	switch (branch->kind) {
	case KIND_CONDITIONAL:
		return direction_missed(SLOT(predictor->bias, branch->from), branch->taken);
	case KIND_INDIRECT_CALL:
	case KIND_INDIRECT_JUMP:
		return target_missed(SLOT(predictor->targets, branch->from), branch->to);
	case KIND_RETURN:
		return *SLOT(predictor->returns, --predictor->depth) != branch->to;
	default:
		return false;
	}
}
