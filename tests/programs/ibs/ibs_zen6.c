// SPDX-License-Identifier: GPL-2.0-only
/* What Zen6 adds to IBS works on every kernel, and the kernel's driver finds Dis as it left it. */
#include <errno.h>
#include <unistd.h>

#include "lib/ibs.h"
#include "lib/kmsg.h"
#include "lib/machine.h"
#include "lib/model.h"
#include "lib/report.h"
#include "lib/task.h"

#define PERIOD	0x2010

static void check_mode_filter(const struct ibs_kind *kind)
{
	struct perf_event_attr attr = ibs_attr(kind, PERIOD);
	unsigned long samples, nmis = TALLY(nmis), kernel = TALLY(kernel_insns);
	unsigned long user = TALLY(user_insns);
	struct ring ring;

	attr.exclude_kernel = 1;
	attr.sample_type &= ~PERF_SAMPLE_RAW;
	ring_start(&ring, &attr, 0, -1);
	for (int i = 0; i < 100000; i++)
		getppid();
	event_disable(ring.fd);
	nmis = TALLY(nmis) - nmis;
	samples = ring_count_samples(&ring);
	check(TALLY(kernel_insns) - kernel > 4 * (TALLY(user_insns) - user) && samples > 20 &&
	      samples >= nmis * 8 / 10,
	      "%s:u, mostly in the kernel, has %lu samples from %lu interrupts", kind->name,
	      samples, nmis);
	ring_close(&ring);
}

static void check_fetchlat(void)
{
	struct perf_event_attr attr = ibs_attr(&ibs_kinds[FETCHES], 0x400);
	unsigned long samples = 0, quick = 0;
	struct sample sample;
	struct ring ring;

	attr.config1 |= AMD_BRS_EXT_FETCHLAT(300);
	attr.exclude_kernel = 1;
	ring_start(&ring, &attr, 0, -1);
	walk_table(100000);
	event_disable(ring.fd);
	for (; ring_next(&ring, &sample); samples++)
		quick += IBS_FETCH_LATENCY(((const struct ibs_raw *)sample.raw)->control) < 300;
	check(samples > 20 && !quick, "fetchlat=300 keeps only slow fetches (%lu)", samples);
	ring_close(&ring);

	attr.config1 = AMD_BRS_EXT_IBS_FETCHES | AMD_BRS_EXT_FETCHLAT(2000);
	kmsg_mark();
	check(was_refused(event_open(&attr, 0, -1, -1), EINVAL, "1920"), "fetchlat=2000 is refused");
}

static void check_strmst(void)
{
	struct perf_event_attr attr = ibs_attr(&ibs_kinds[OP_CYCLES], 0x410);
	unsigned long samples = 0, others = 0;
	struct sample sample;
	struct ring ring;

	attr.config1 |= AMD_BRS_EXT_STRMST;
	attr.exclude_kernel = 1;
	ring_start(&ring, &attr, 0, -1);
	stream_to_table(100000);
	event_disable(ring.fd);
	for (; ring_next(&ring, &sample); samples++) {
		const struct ibs_raw *raw = sample.raw;

		others += !(raw->op.data2 & IBS_DATA2_STREAMING) || !is_in_table(raw->op.linear);
	}
	check(samples > 20 && !others, "strmst keeps only streaming stores (%lu)", samples);
	ring_close(&ring);
}

static void check_remote_socket(void)
{
	struct perf_event_attr attr = ibs_attr(&ibs_kinds[OP_CYCLES], PERIOD);
	unsigned long remote = 0, wrong = 0;
	struct sample sample;
	struct ring ring;

	attr.sample_type |= PERF_SAMPLE_DATA_SRC;
	attr.exclude_kernel = 1;
	SET(remote_memory, 2);
	ring_start(&ring, &attr, 0, -1);
	walk_table(1000000);
	event_disable(ring.fd);
	model_reset();
	while (ring_next(&ring, &sample)) {
		bool far = ((const struct ibs_raw *)sample.raw)->op.data2 & IBS_DATA2_REMOTE_SOCKET;

		remote += far;
		wrong += far != sample.data_src.mem_remote ||
			 (far && kernel_is_at_least(5, 17) &&
			  sample.data_src.mem_hops != PERF_MEM_HOPS_2);
	}
	check(remote > 5 && !wrong, "%lu loads from another socket are decoded so", remote);
	ring_close(&ring);
}

static bool stock_samples_kernel(void)
{
	struct perf_event_attr attr = stock_ibs_attr(&ibs_kinds[OP_CYCLES], 0x4000);
	unsigned long samples = 0;
	struct sample sample;
	struct ring ring;

	ring_start(&ring, &attr, -1, 1);
	for (int i = 0; i < 5000; i++)
		getppid();
	event_disable(ring.fd);
	while (ring_next(&ring, &sample))
		samples += sample.ip >> 63;
	ring_close(&ring);
	return samples > 10;
}

static void check_hand_back(void)
{
	uint64_t op = msr_read(1, IBS_OP_CTL2), fetch = msr_read(1, IBS_FETCH_CTL2);
	bool same = true;

	for (int unplug = 0; unplug < 2; unplug++) {
		struct ring rings[2];

		pin_to_cpu(1);
		for (int i = 0; i < 2; i++) {
			struct perf_event_attr attr = ibs_attr(&ibs_kinds[i ? FETCHES : OP_CYCLES],
							       PERIOD);

			attr.exclude_kernel = 1;
			ring_start(&rings[i], &attr, -1, 1);
		}
		walk_table(10000);
		if (unplug) {
			pin_to_cpu(0);
			set_cpu_online(1, false);
			set_cpu_online(1, true);
			pin_to_cpu(1);
		}
		for (int i = 0; i < 2; i++) {
			same &= drain_walk(&rings[i]) > 0;
			ring_close(&rings[i]);
		}
		same &= msr_read(1, IBS_OP_CTL2) == op && msr_read(1, IBS_FETCH_CTL2) == fetch;
		check(same && stock_samples_kernel(),
		      "after a user-only event%s, the kernel's driver has its registers (Dis is %lu)",
		      unplug ? " and hotplug" : "", op);
	}
}

int main(void)
{
	pin_to_cpu(0);
	walk_table(1);
	set_max_sample_rate(1000000);
	check_mode_filter(&ibs_kinds[OP_CYCLES]);
	check_mode_filter(&ibs_kinds[FETCHES]);
	check_fetchlat();
	check_strmst();
	check_remote_socket();
	check_hand_back();
	return 0;
}
