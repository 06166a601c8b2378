// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bitfield.h>
#include <linux/capability.h>

#include "decode/ibs_memory.h"
#include "event/sample.h"
#include "ibs/ibs.h"
#include "ibs/ibs_registers.h"
#include "ibs/ibs_sample.h"
#include "kernel/compat.h"
#include "kernel/frames.h"
#include "kernel/linger.h"
#include "kernel/nmi.h"
#include "kernel/symbols.h"

/* perf's decoder expects the capability word and then these registers, with no padding. */
enum { OP_CTL, OP_RIP, OP_DATA, OP_DATA2, OP_DATA3, OP_LINEAR, OP_PHYSICAL, OP_OPTIONAL };
enum { FETCH_CTL, FETCH_LINEAR, FETCH_PHYSICAL, FETCH_OPTIONAL };

struct payload {
	u32 nr;		/* Of registers. It is not part of the record, and aligns them. */
	u32 caps;
	u64 msr[OP_OPTIONAL + 2];
};

#define ADDRESSES_VALID	(ABX_IBS_LINEAR_VALID | ABX_IBS_PHYSICAL_VALID)
#define MEMORY_FIELDS	(PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_SRC | \
			 ABX_SAMPLE_WEIGHTS)

static struct abx_ibs_traits traits __ro_after_init;
static u32 caps __ro_after_init;

/*
 * perf_ibs_handle_irq() passes on a copy of the registers with the tagged IP and its
 * CS put in, which is no use for unwinding. Only the NMI touches this.
 */
static DEFINE_PER_CPU(struct pt_regs *, interrupted_regs);

static int note_regs(unsigned int type, struct pt_regs *regs)
{
	__this_cpu_write(interrupted_regs, regs);
	return NMI_DONE;
}

static struct nmiaction first_nmi = { .flags = NMI_FLAG_FIRST, .name = KBUILD_MODNAME "_first" };

static int attach_nmi(void)
{
	return abx_nmi_attach(&first_nmi, note_regs);
}

static void detach_nmi(void)
{
	abx_nmi_detach(&first_nmi);
}

ABX_DEFINE_LINGER(regs_hook, attach_nmi, detach_nmi);

void abx_ibs_sample_init(u32 found)
{
	caps = found;
	traits.wide_source = caps & ABX_IBS_HAS_L3MISS;
	traits.tlb_needs_physical = caps & ABX_IBS_HAS_PAGE_SIZES;
	traits.names_socket = caps & ABX_IBS_HAS_STRMST;
	traits.early_zen3 = boot_cpu_data.x86 == 0x19 && boot_cpu_data.x86_model <= 0x0f;
}

void abx_ibs_sample_exit(void)
{
	abx_linger_exit(&regs_hook);
}

/* At open, decide what the event needs and what its owner may see. */
void abx_ibs_sample_prepare(struct perf_event *event, struct abx_request *request)
{
	u64 fields = event->attr.sample_type;

	request->needs_ibs_data = fields & PERF_SAMPLE_RAW || request->min_latency ||
				  (request->unit == ABX_UNIT_IBS_OP && fields & MEMORY_FIELDS);
	request->needs_nmi_regs = fields & (PERF_SAMPLE_CALLCHAIN | ABX_SAMPLE_DUMPS);

	/* perf has already checked the right to PERF_SAMPLE_PHYS_ADDR and to kernel mode. */
	request->sees_physical = fields & PERF_SAMPLE_PHYS_ADDR ||
				 (fields & PERF_SAMPLE_RAW &&
				  (!event->attr.exclude_kernel || perfmon_capable()));
	if (fields & PERF_SAMPLE_CALLCHAIN)
		event->attr.sample_type |= ABX_SAMPLE_OWN_CALLCHAIN;
}

int abx_ibs_sample_open(const struct abx_request *request)
{
	return request->needs_nmi_regs ? abx_linger_get(&regs_hook) : 0;
}

void abx_ibs_sample_close(const struct abx_request *request)
{
	if (request->needs_nmi_regs)
		abx_linger_put(&regs_hook);
}

/* A register that this op or fetch did not set still holds an earlier one's value. */
static __always_inline u64 read_if(bool is_valid, u32 msr)
{
	return is_valid ? abx_rdmsr(msr) : 0;
}

static bool missed_on_load(u64 data3)
{
	return data3 & ABX_IBS_LOAD && data3 & ABX_IBS_DC_MISS && !(data3 & ABX_IBS_UNCACHED);
}

/* Return: whether to keep the sample. */
static bool read_op(struct perf_event *event, struct payload *raw)
{
	const struct abx_request *request = abx_request_of(event);
	bool whole = event->attr.sample_type & PERF_SAMPLE_RAW;
	u64 *msr = raw->msr, data3 = abx_rdmsr(MSR_IBS_OP_DATA3), target = 0;
	bool spoilt = abx_ibs_hit_by_1293(traits, data3);
	bool has_source = data3 & ABX_IBS_LOAD && data3 & (ABX_IBS_DC_MISS | ABX_IBS_UNCACHED);

	if (request->min_latency &&
	    (!missed_on_load(data3) ||
	     FIELD_GET(ABX_IBS_MISS_LATENCY, data3) <= request->min_latency))
		return false;

	if (whole)
		has_source = data3 & (ABX_IBS_LOAD | ABX_IBS_STORE);
	msr[OP_DATA] = read_if(whole || missed_on_load(data3), MSR_IBS_OP_DATA);
	msr[OP_DATA2] = read_if(has_source && !spoilt, MSR_IBS_OP_DATA2);
	msr[OP_DATA3] = spoilt ? data3 & ~(ABX_IBS_L2_MISS | ABX_IBS_OPEN_MISSES) : data3;
	msr[OP_LINEAR] = read_if(data3 & ABX_IBS_LINEAR_VALID, MSR_IBS_OP_LINEAR);
	msr[OP_PHYSICAL] = read_if((data3 & ADDRESSES_VALID) == ADDRESSES_VALID &&
				   request->sees_physical, MSR_IBS_OP_PHYSICAL);
	raw->nr = OP_OPTIONAL;
	if (whole) {
		/* perf's decoder expects both bits, but the driver clears them in a throttle. */
		msr[OP_CTL] = abx_rdmsr(MSR_IBS_OP_CTL) | OP_CTL_EN | OP_CTL_VAL;
		if (caps & ABX_IBS_HAS_TARGET) {
			target = read_if(msr[OP_DATA] & OP_DATA_IS_BRANCH, MSR_IBS_OP_TARGET);
			msr[raw->nr++] = target;
		}
		if (caps & ABX_IBS_HAS_DATA4)
			msr[raw->nr++] = abx_rdmsr(MSR_IBS_OP_DATA4);
	}
	return !event->attr.exclude_kernel || !abx_in_kernel(msr[OP_LINEAR] | target);
}

/* Return: whether to keep the sample. */
static bool read_fetch(struct perf_event *event, struct payload *raw)
{
	const struct abx_request *request = abx_request_of(event);
	u64 *msr = raw->msr, control = abx_rdmsr(MSR_IBS_FETCH_CTL);

	if (FIELD_GET(FETCH_CTL_LATENCY, control) < request->min_latency)
		return false;
	if (traits.early_zen3)		/* Erratum 1238. */
		control &= ~FETCH_CTL_ICACHE_MISS;
	msr[FETCH_CTL] = control | FETCH_CTL_EN | FETCH_CTL_VAL;
	msr[FETCH_PHYSICAL] = read_if(control & FETCH_CTL_PHYSICAL_VALID && request->sees_physical,
				      MSR_IBS_FETCH_PHYSICAL);
	raw->nr = FETCH_OPTIONAL;
	if (caps & ABX_IBS_HAS_FETCH_EXTD)
		msr[raw->nr++] = abx_rdmsr(MSR_IBS_FETCH_EXTENDED);
	return true;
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
				       FIELD_GET(OP_DATA_TAG_TO_RETIRE, msr[OP_DATA]));
}

/* Return: whether to keep the sample. */
static bool fill_from_registers(struct perf_event *event, struct perf_sample_data *data,
				struct payload *raw, struct perf_raw_record *record,
				const struct pt_regs *tagged)
{
	bool fetch = abx_request_of(event)->unit == ABX_UNIT_IBS_FETCH;

	if (fetch ? !read_fetch(event, raw) : !read_op(event, raw))
		return false;
	if (!fetch)
		fill_memory(event, data, raw->msr);
	if (!(event->attr.sample_type & PERF_SAMPLE_RAW))
		return true;

	raw->caps = caps;
	raw->msr[fetch ? FETCH_LINEAR : OP_RIP] =
		tagged->flags & PERF_EFLAGS_EXACT ? tagged->ip : 0;
	*record = (struct perf_raw_record) { .size = sizeof(u32) + raw->nr * sizeof(u64) };
	record->frag.size = record->size;
	record->frag.data = &raw->caps;
	data->raw = record;
	abx_sample_filled(data, PERF_SAMPLE_RAW, sizeof(u32) + record->size);
	return true;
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
		user = abx_user_frame(regs);
	if (!user_mode(regs) && user_mode(tagged)) {
		user = user ?: abx_blank_frame(ip);
		regs = user;
		*tagged = *user;
		tagged->ip = ip;
		tagged->flags |= exact;
	}
	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		abx_sample_set_chain(data, abx_unexported(perf_callchain)(event, regs));
	abx_sample_set_dumps(event, data, user, regs);
}

/*
 * perf marks a sample as the guest's only if its NMI is what ended the guest's run. If
 * the guest left for another reason first, its address would pass for one of the host's.
 * No user code of the host runs under PF_VCPU.
 */
static bool is_unmarked_guest_op(struct perf_event *event, struct pt_regs *tagged)
{
	return abx_cpu_mode(event, tagged) == PERF_RECORD_MISC_USER;
}

static bool is_excluded(struct perf_event *event, struct pt_regs *tagged)
{
	/* Erratum 1197 leaves a fetch without an address. */
	if (!tagged->ip || abx_sample_on_wrong_side(event, tagged))
		return true;
	if (unlikely(current->flags & PF_VCPU) && is_unmarked_guest_op(event, tagged))
		return true;
	/* Without its IP, nothing tells in which mode the op ran. */
	if (!(tagged->flags & PERF_EFLAGS_EXACT))
		return event->attr.exclude_kernel || event->attr.exclude_user;
	return abx_in_kernel(tagged->ip) ? event->attr.exclude_kernel : event->attr.exclude_user;
}

/* This runs in NMI. @tagged is the driver's copy, which it has no further use for. */
void abx_ibs_sample(struct perf_event *event, struct pt_regs *tagged)
{
	const struct abx_request *request = abx_request_of(event);
	struct perf_raw_record record;
	struct perf_sample_data data;
	struct payload raw;

	perf_sample_data_init(&data, 0, event->hw.last_period);
	if (is_excluded(event, tagged) ||
	    (request->needs_ibs_data &&
	     !fill_from_registers(event, &data, &raw, &record, tagged))) {
		abx_sample_discard(event);
		return;
	}
	if (request->needs_nmi_regs)
		fill_frames(event, &data, tagged);
	abx_sample_deliver(event, &data, tagged);
}
