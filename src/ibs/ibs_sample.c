// SPDX-License-Identifier: GPL-2.0-only
/* Make an event's sample of what the kernel's IBS driver gave its carrier. */

#include <linux/bitfield.h>
#include <linux/capability.h>

#include "decode/ibs_memory.h"
#include "event/sample.h"
#include "ibs/ibs.h"
#include "ibs/ibs_sample.h"
#include "kernel/compat.h"
#include "kernel/nmi.h"
#include "kernel/symbols.h"

/* The raw record: the capability word, then these registers. */
enum { OP_CTL, OP_RIP, OP_DATA, OP_DATA2, OP_DATA3, OP_LINEAR, OP_PHYSICAL, OP_TARGET };
enum { FETCH_CTL, FETCH_LINEAR, FETCH_PHYSICAL };

#define CAPS_BRANCH_TARGET	BIT(5)
#define CAPS_NEW_PAGE_SIZES	BIT(19)

#define DATA_TAG_TO_RETIRE	GENMASK_ULL(31, 16)
#define DATA_IS_BRANCH		BIT_ULL(37)
#define FETCH_ICACHE_MISS	BIT_ULL(51)
#define FETCH_PHYSICAL_VALID	BIT_ULL(52)

#define ADDRESSES_VALID		(ABX_IBS_LINEAR_VALID | ABX_IBS_PHYSICAL_VALID)

#define MEMORY_FIELDS	(PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_SRC | \
			 ABX_SAMPLE_WEIGHTS)
#define FRAME_FIELDS	(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | \
			 PERF_SAMPLE_REGS_INTR)

static struct abx_ibs_traits traits __ro_after_init;
static bool has_branch_target __ro_after_init;

/*
 * The driver passes on a copy of the registers with the tagged IP and its CS put
 * in, which is no use for unwinding. Only the NMI touches this.
 */
static DEFINE_PER_CPU(struct pt_regs *, interrupted_regs);

static int note_regs(unsigned int type, struct pt_regs *regs)
{
	__this_cpu_write(interrupted_regs, regs);
	return NMI_DONE;
}

ABX_DEFINE_NMI(first_nmi, NMI_FLAG_FIRST);

void abx_ibs_sample_init(u32 caps)
{
	traits.wide_source = caps & ABX_IBS_HAS_L3MISS;
	traits.tlb_needs_physical = caps & CAPS_NEW_PAGE_SIZES;
	traits.early_zen3 = boot_cpu_data.x86 == 0x19 && boot_cpu_data.x86_model <= 0x0f;
	has_branch_target = caps & CAPS_BRANCH_TARGET;
}

void abx_ibs_exit(void)
{
	abx_nmi_exit(&first_nmi);
}

/* At open: decide what the event needs, and what its owner may see. */
void abx_ibs_sample_prepare(struct perf_event *event, struct abx_request *request)
{
	u64 fields = event->attr.sample_type;

	request->needs_ibs_data = fields & PERF_SAMPLE_RAW || request->min_load_latency ||
				  (request->unit == ABX_UNIT_IBS_OP && fields & MEMORY_FIELDS);
	request->needs_nmi_regs = fields & FRAME_FIELDS;

	/* perf has already checked the right to either of the first two. */
	request->sees_physical = !event->attr.exclude_kernel || fields & PERF_SAMPLE_PHYS_ADDR ||
				 (fields & PERF_SAMPLE_RAW && perfmon_capable());
	if (fields & PERF_SAMPLE_CALLCHAIN)
		event->attr.sample_type |= ABX_SAMPLE_OWN_CALLCHAIN;
}

int abx_ibs_sample_open(const struct abx_request *request)
{
	return request->needs_nmi_regs ? abx_nmi_get(&first_nmi, note_regs) : 0;
}

void abx_ibs_sample_close(const struct abx_request *request)
{
	if (request->needs_nmi_regs)
		abx_nmi_put(&first_nmi);
}

static bool missed_on_load(u64 data3)
{
	return data3 & ABX_IBS_LOAD && data3 & ABX_IBS_DC_MISS && !(data3 & ABX_IBS_UNCACHED);
}

/*
 * Clear what the errata spoil, what the event may not see, and the addresses that
 * this op did not set, which are some earlier op's. Return: whether to keep it.
 */
static bool clean_op(struct perf_event *event, u64 *msr)
{
	const struct abx_request *request = abx_request_of(event);
	u64 data3 = msr[OP_DATA3], target = 0;

	if (request->min_load_latency &&
	    (!missed_on_load(data3) ||
	     FIELD_GET(ABX_IBS_MISS_LATENCY, data3) <= request->min_load_latency))
		return false;

	if (abx_ibs_hit_by_1293(traits, data3)) {
		msr[OP_DATA2] = 0;
		msr[OP_DATA3] &= ~(ABX_IBS_L2_MISS | ABX_IBS_OPEN_MISSES);
	}
	if (!(data3 & ABX_IBS_LINEAR_VALID))
		msr[OP_LINEAR] = 0;
	if ((data3 & ADDRESSES_VALID) != ADDRESSES_VALID || !request->sees_physical)
		msr[OP_PHYSICAL] = 0;
	if (has_branch_target) {
		if (!(msr[OP_DATA] & DATA_IS_BRANCH))
			msr[OP_TARGET] = 0;
		target = msr[OP_TARGET];
	}
	return !event->attr.exclude_kernel || !abx_in_kernel(msr[OP_LINEAR] | target);
}

static void clean_fetch(struct perf_event *event, u64 *msr)
{
	if (traits.early_zen3)		/* erratum 1238 */
		msr[FETCH_CTL] &= ~FETCH_ICACHE_MISS;
	if (!(msr[FETCH_CTL] & FETCH_PHYSICAL_VALID) || !abx_request_of(event)->sees_physical)
		msr[FETCH_PHYSICAL] = 0;
}

static void fill_memory(struct perf_event *event, struct perf_sample_data *data, const u64 *msr)
{
	u64 data3 = msr[OP_DATA3];

	if (!(data3 & (ABX_IBS_LOAD | ABX_IBS_STORE)))
		return;

	data->addr = msr[OP_LINEAR];
	data->data_src.val = abx_ibs_data_source(traits, msr[OP_DATA2], data3);
	abx_sample_filled(data, PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC, 0);
	if (msr[OP_PHYSICAL]) {
		data->phys_addr = msr[OP_PHYSICAL];
		abx_sample_filled(data, PERF_SAMPLE_PHYS_ADDR, 0);
	}
	if (missed_on_load(data3))
		abx_sample_set_weights(data, event, FIELD_GET(ABX_IBS_MISS_LATENCY, data3),
				       FIELD_GET(DATA_TAG_TO_RETIRE, msr[OP_DATA]));
}

/* Return: whether to keep the sample. */
static bool fill_from_registers(struct perf_event *event, struct perf_sample_data *data,
				struct perf_raw_record *raw)
{
	u64 *msr = raw->frag.data + sizeof(u32);

	if (abx_request_of(event)->unit == ABX_UNIT_IBS_FETCH)
		clean_fetch(event, msr);
	else if (clean_op(event, msr))
		fill_memory(event, data, msr);
	else
		return false;

	if (event->attr.sample_type & PERF_SAMPLE_RAW) {
		data->raw = raw;
		abx_sample_filled(data, PERF_SAMPLE_RAW, sizeof(u32) + raw->size);
	}
	return true;
}

static void fill_dump(struct perf_event *event, struct perf_sample_data *data, u64 field,
		      struct pt_regs *regs)
{
	bool user = field == PERF_SAMPLE_REGS_USER;
	u64 mask = user ? event->attr.sample_regs_user : event->attr.sample_regs_intr;
	u64 size = (1 + hweight64(mask)) * sizeof(u64);
	struct perf_regs *dump = user ? &data->regs_user : &data->regs_intr;

	if (!ABX_CAN_FILL_REGS || !regs)
		return;
	dump->regs = regs;
	dump->abi = user_mode(regs) && !user_64bit_mode(regs) ? PERF_SAMPLE_REGS_ABI_32 :
								PERF_SAMPLE_REGS_ABI_64;
	abx_sample_filled(data, field, event->attr.sample_type & field ? size : 0);
}

/*
 * The tagged IP is the sample's address and no more: the call chain and the
 * registers are those at the NMI, which may have hit the other side of a system call.
 */
static void fill_frames(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *tagged)
{
	struct pt_regs *regs = __this_cpu_read(interrupted_regs), *user = regs;
	unsigned long ip = tagged->ip, exact = tagged->flags & PERF_EFLAGS_EXACT;

	if (!user_mode(regs))
		user = abx_sample_user_frame(regs);
	if (!user_mode(regs) && user_mode(tagged)) {
		user = user ?: abx_sample_blank_frame(ip);
		regs = user;
		*tagged = *user;
		tagged->ip = ip;
		tagged->flags |= exact;
	}

	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) {
		data->callchain = abx_unexported(perf_callchain)(event, regs);
		abx_sample_filled(data, PERF_SAMPLE_CALLCHAIN,
				  (1 + data->callchain->nr) * sizeof(u64));
	}
	fill_dump(event, data, PERF_SAMPLE_REGS_USER, user);
	fill_dump(event, data, PERF_SAMPLE_REGS_INTR, regs);
}

static bool is_excluded(struct perf_event *event, struct pt_regs *tagged)
{
	/* Erratum 1197 leaves a fetch without an address. */
	if (!tagged->ip || abx_sample_on_wrong_side(event))
		return true;
	/* Without its IP, nothing tells in which mode the op ran. */
	if (!(tagged->flags & PERF_EFLAGS_EXACT))
		return event->attr.exclude_kernel || event->attr.exclude_user;
	return abx_in_kernel(tagged->ip) ? event->attr.exclude_kernel : event->attr.exclude_user;
}

/* @carried and @tagged are the driver's copies, which it has no further use for. */
void abx_ibs_sample(struct perf_event *event, struct perf_sample_data *carried,
		    struct pt_regs *tagged)
{
	const struct abx_request *request = abx_request_of(event);
	struct perf_sample_data data;

	perf_sample_data_init(&data, 0, event->hw.last_period);
	if (is_excluded(event, tagged) ||
	    (request->needs_ibs_data && !fill_from_registers(event, &data, carried->raw))) {
		abx_sample_discard(event);
		return;
	}
	if (request->needs_nmi_regs)
		fill_frames(event, &data, tagged);
	abx_sample_deliver(event, &data, tagged);
}
