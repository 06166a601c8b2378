// SPDX-License-Identifier: GPL-2.0-only
/* A textbook branch predictor: regular code is predicted and erratic code is not. */
#include "pmu.h"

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
	uint8_t *bias = &predictor->bias[branch->from % ARRAY_SIZE(predictor->bias)];
	uint64_t *target = &predictor->targets[branch->from % ARRAY_SIZE(predictor->targets)];

	if (branch->kind == KIND_CALL || branch->kind == KIND_INDIRECT_CALL)
		predictor->returns[predictor->depth++] = branch->from + branch->size;

	switch (branch->kind) {
	case KIND_CONDITIONAL:
		return direction_missed(bias, branch->taken);
	case KIND_INDIRECT_CALL:
	case KIND_INDIRECT_JUMP:
		return target_missed(target, branch->to);
	case KIND_RETURN:
		return predictor->returns[--predictor->depth] != branch->to;
	default:
		return false;
	}
}
