// SPDX-License-Identifier: GPL-2.0-only

#include "event/carrier.h"
#include "event/sample.h"
#include "event/tally.h"
#include "kernel/compat.h"
#include "kernel/nmi.h"
#include "kernel/symbols.h"

/*
 * vcpu_enter_guest() serves the host's interrupts before it clears PF_VCPU. Their
 * samples are the host's, but some kernels would give them the guest's mark and IP.
 */
bool abx_sample_of_vcpu_on_wrong_side(struct perf_event *event, struct pt_regs *regs)
{
	if (abx_nmi_hit_interrupt()) {
		if (event->attr.exclude_host)
			return true;
		if (abx_cpu_mode(event, regs) == PERF_RECORD_MISC_KERNEL)
			return false;
	}
	return event->attr.exclude_guest ||
	       (event->attr.exclude_kernel && !event->attr.exclude_host);
}

/* The event must have had ABX_SAMPLE_OWN_CALLCHAIN added to its sample_type at open. */
void abx_sample_set_chain(struct perf_sample_data *data, struct perf_callchain_entry *chain)
{
	data->callchain = chain;
	abx_sample_filled(data, PERF_SAMPLE_CALLCHAIN, (1 + chain->nr) * sizeof(u64));
}

static void set_dump(struct perf_event *event, struct perf_sample_data *data, u64 field,
		     struct pt_regs *regs)
{
	bool user = field == PERF_SAMPLE_REGS_USER;
	u64 mask = user ? event->attr.sample_regs_user : event->attr.sample_regs_intr;
	u64 size = (1 + hweight64(mask)) * sizeof(u64);
	struct perf_regs *dump = user ? &data->regs_user : &data->regs_intr;

	if (!regs)
		return;
	dump->regs = regs;
	dump->abi = user_mode(regs) && !user_64bit_mode(regs) ? PERF_SAMPLE_REGS_ABI_32 :
								PERF_SAMPLE_REGS_ABI_64;
	abx_sample_filled(data, field, event->attr.sample_type & field ? size : 0);
}

/* Take the register dumps from other frames than the IP, where the kernel allows that. */
void abx_sample_set_dumps(struct perf_event *event, struct perf_sample_data *data,
			  struct pt_regs *user, struct pt_regs *interrupted)
{
	if (!ABX_CAN_FILL_REGS || !(event->attr.sample_type & ABX_SAMPLE_DUMPS))
		return;
	set_dump(event, data, PERF_SAMPLE_REGS_USER, user);
	set_dump(event, data, PERF_SAMPLE_REGS_INTR, interrupted);
}

void abx_sample_deliver(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	abx_tally(AMD_BRS_EXT_SAMPLES, 1);
	if (abx_unexported(perf_event_overflow)(event, data, regs))
		abx_carrier_stop(event, 0);
}

/* The interrupt cost as much as a sample, so it counts towards the throttle. */
void abx_sample_discard(struct perf_event *event)
{
	if (abx_unexported(perf_event_account_interrupt)(event))
		abx_carrier_stop(event, 0);
}

/* Discard an interrupt whose sample comes with a later one. Frequency mode times only that. */
void abx_sample_postpone(struct perf_event *event)
{
	u64 stamp = event->hw.freq_time_stamp;

	/* Without an earlier time, __perf_event_account_interrupt() leaves the period alone. */
	event->hw.freq_time_stamp = 0;
	abx_sample_discard(event);
	event->hw.freq_time_stamp = stamp;
}
