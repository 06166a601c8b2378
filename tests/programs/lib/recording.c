// SPDX-License-Identifier: GPL-2.0-only
#include <amd_brs_ext/config.h>
#include <unistd.h>

#include "recording.h"
#include "report.h"

static void start_ibs(struct ring *ring, const struct perf_event_attr *like,
		      enum amd_brs_ext_source source, uint64_t period, pid_t pid, int cpu)
{
	struct perf_event_attr attr = counting_attr(our_type(), 0);

	attr.config1 = source;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID;
	attr.freq = like->freq;
	attr.sample_period = like->freq ? like->sample_freq : period;
	attr.inherit = like->inherit;
	require(!ring_open(ring, &attr, pid, cpu, -1, 8), "open IBS source %d", source);
}

void recording_start(struct recording *recording, const struct perf_event_attr *attr, pid_t pid,
		     int cpu, struct subject subject)
{
	struct ring *rings = recording->rings;

	*recording = (struct recording) { .subject = subject };
	must_open_ring(&rings[RING_BRANCHES], attr, pid, cpu, -1);
	/* IBS also counts the kernel, its own NMIs included, so it needs longer periods. */
	start_ibs(&rings[RING_OPS], attr, AMD_BRS_EXT_IBS_OP_CYCLES, 200003, pid, cpu);
	start_ibs(&rings[RING_FETCHES], attr, AMD_BRS_EXT_IBS_FETCHES, 170003, pid, cpu);
	for_each_ring(ring, recording)
		require(!event_enable(ring->fd), "enable an event");
}

void recording_close(struct recording *recording)
{
	for_each_ring(ring, recording)
		ring_close(ring);
}

static const struct workload *workload_at(uint64_t ip)
{
	for (const struct workload *each = workloads; each < workloads + NR_WORKLOADS; each++)
		if (runs_at(each, ip))
			return each;
	return NULL;
}

static void judge(struct recording *recording, int which, const struct sample *sample)
{
	struct evidence *evidence = &recording->evidence;
	bool own = (pid_t)sample->tid == recording->subject.tid;
	const struct workload *runs = own ? recording->subject.workload : &workloads[WORKLOAD_B];
	const struct workload *hit = workload_at(sample->ip);

	recording->stacks_ever += which == RING_BRANCHES;
	if (which == RING_BRANCHES)
		judge_sample(&recording->rings[which].attr, sample, runs,
			     own ? &evidence->own : &evidence->others);
	else if (!sample->ip || is_kernel_address(sample->ip) || (hit && hit != runs))
		evidence->false_tags++;
	else
		evidence->tags[which] += own;
}

void recording_collect(struct recording *recording)
{
	struct sample sample;

	for_each_ring(ring, recording) {
		/* No further than it is now: a short period fills it as fast as we judge. */
		uint64_t head = ring->page->data_head;

		while (ring->page->data_tail < head && ring_next(ring, &sample))
			judge(recording, ring - recording->rings, &sample);
		require(!ring->malformed, "no sample is malformed");
	}
}

static bool has_lie(const struct evidence *evidence)
{
	return evidence->own.bad || evidence->others.bad || evidence->false_tags;
}

static bool has_both_units(const struct evidence *evidence)
{
	return evidence->tags[RING_OPS] && evidence->tags[RING_FETCHES];
}

static bool verdict(struct recording *recording, bool good)
{
	struct evidence *evidence = &recording->evidence;

	if (!good) {
		note_findings(&evidence->own);
		note("%lu bad stacks of other tasks; %lu ops, %lu fetches, %lu false IBS samples",
		     evidence->others.bad, evidence->tags[RING_OPS], evidence->tags[RING_FETCHES],
		     evidence->false_tags);
		for_each_ring(ring, recording) {
			struct event_count count = {};

			event_read(ring->fd, &count);
			note("counted %lu in %lu of %lu ns, throttled %lu times", count.value,
			     count.running, count.enabled, ring->throttles);
		}
	}
	*evidence = (struct evidence) {};
	return good;
}

bool recording_has_no_lie(struct recording *recording)
{
	recording_collect(recording);
	return verdict(recording, recording->stacks_ever && !has_lie(&recording->evidence));
}

bool recording_is_whole(struct recording *recording)
{
	const struct evidence *evidence = &recording->evidence;

	recording_collect(recording);
	return verdict(recording, !has_lie(evidence) && has_both_units(evidence) &&
		       true_profile(&recording->rings[RING_BRANCHES].attr,
				    recording->subject.workload, &evidence->own));
}

bool recording_becomes_whole(struct recording *recording)
{
	const struct evidence *evidence = &recording->evidence;
	uint32_t wanted = wanted_edges(recording->subject.workload,
				       recording->rings[RING_BRANCHES].attr.branch_sample_type);

	for (int naps = 0; naps < 300; naps++) {
		if (evidence->own.seen == wanted && has_both_units(evidence))
			break;
		usleep(3000);
		recording_collect(recording);
	}
	return recording_is_whole(recording);
}
