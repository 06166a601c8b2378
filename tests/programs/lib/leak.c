// SPDX-License-Identifier: GPL-2.0-only
#include "ibs.h"
#include "leak.h"
#include "workloads/edges.h"

static uint64_t register_or(const struct sample_regs *regs, uint64_t mask, int which,
			    uint64_t fallback)
{
	if (!regs->nr || !(mask >> which & 1))
		return fallback;
	return regs->values[__builtin_popcountll(mask & ((1ULL << which) - 1))];
}

static bool is_kernel_frame(const struct sample_regs *regs, uint64_t mask)
{
	return is_kernel_address(register_or(regs, mask, PERF_REG_X86_IP, 0) |
				 register_or(regs, mask, PERF_REG_X86_SP, 0)) ||
	       (register_or(regs, mask, PERF_REG_X86_CS, 3) & 3) != 3;
}

/* What follows the user's marker comes from the user's own stack, and may be anything. */
static bool has_kernel_frames(const struct sample *sample)
{
	return (sample->nr_callchain && sample->callchain[0] != (uint64_t)PERF_CONTEXT_USER) ||
	       (sample->nr_callchain > 1 && is_kernel_address(sample->callchain[1]));
}

/* Other events have an empty raw record. */
static const struct ibs_raw *ibs_raw_of(const struct sample *sample)
{
	return sample->raw_size >= ibs_kinds[FETCHES].raw_size ? sample->raw : NULL;
}

static bool is_fetch_sample(const struct sample *sample)
{
	return sample->raw_size < ibs_kinds[OP_CYCLES].raw_size;
}

const char *kernel_field(const struct perf_event_attr *attr, const struct sample *sample)
{
	const struct ibs_raw *raw = ibs_raw_of(sample);

	if ((sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER)
		return "the mode";
	if (is_kernel_address(sample->ip))
		return "the IP";
	if (is_kernel_address(sample->addr))
		return "the data address";
	if (has_kernel_frames(sample))
		return "the call chain";
	if (is_kernel_frame(&sample->user_regs, attr->sample_regs_user))
		return "the user registers";
	if (is_kernel_frame(&sample->intr_regs, attr->sample_regs_intr))
		return "the interrupted registers";
	if (raw && is_kernel_address(raw->rip))
		return "the raw IP";
	if (raw && !is_fetch_sample(sample) && is_kernel_address(raw->op.linear | raw->op.target))
		return "a raw address";
	return NULL;
}

const char *physical_field(const struct sample *sample)
{
	const struct ibs_raw *raw = ibs_raw_of(sample);

	if (sample->phys_addr)
		return "the physical address";
	if (raw && (is_fetch_sample(sample) ? raw->fetch.physical : raw->op.physical))
		return "the raw physical address";
	return NULL;
}
