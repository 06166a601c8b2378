// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bpf.h>
#include <linux/bpf_perf_event.h>
#include <bpf/bpf_helpers.h>

#include "branches.h"

char program_license[] SEC("license") = "GPL";

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct capture);
} scratch SEC(".maps");

/* Keeps the newest captures. */
struct {
	__uint(type, BPF_MAP_TYPE_QUEUE);
	__uint(max_entries, CAPTURES);
	__uint(value_size, sizeof(struct capture));
} captures SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct profile);
} profiles SEC(".maps");

static __always_inline struct capture *take_snapshot(void)
{
	__u32 first = 0;
	struct capture *capture = bpf_map_lookup_elem(&scratch, &first);

	if (capture)
		capture->result = bpf_get_branch_snapshot(capture->entries,
							  sizeof(capture->entries), 0);
	return capture;
}

static __always_inline int report(struct capture *capture)
{
	if (!capture)
		return 0;
	for (int i = 0; i < CAPTURE_ENTRIES; i++)
		bpf_probe_read_kernel(&capture->opcodes[i], 1, (void *)capture->entries[i].from);
	bpf_map_push_elem(&captures, capture, BPF_EXIST);
	return 0;
}

/* Runs at every system call, and reports those that the loader marks. */
SEC("raw_tp/sys_enter")
int snapshot(struct bpf_raw_tracepoint_args *context)
{
	struct capture *capture = take_snapshot();

	return context->args[1] == MARKED_SYSCALL ? report(capture) : 0;
}

SEC("kprobe/__x64_sys_getsid")
int snapshot_at_kprobe(void *context)
{
	return report(take_snapshot());
}

SEC("fexit/__x64_sys_getsid")
int snapshot_at_exit(void *context)
{
	return report(take_snapshot());
}

SEC("perf_event")
int snapshot_at_sample(struct bpf_perf_event_data *context)
{
	take_snapshot();
	return 1;
}

/* The kernel's context is three pointers, of which the last leads to the event. */
SEC("perf_event")
int read_attr(struct bpf_perf_event_data *context)
{
	__u32 first = 0;
	struct capture *capture = bpf_map_lookup_elem(&scratch, &first);
	void *pointers[3];

	if (!capture)
		return 0;
	bpf_probe_read_kernel(pointers, sizeof(pointers), context);
	bpf_probe_read_kernel(capture->event, sizeof(capture->event), pointers[2]);
	bpf_map_push_elem(&captures, capture, BPF_EXIST);
	return 0;
}

SEC("perf_event")
int profile(struct bpf_perf_event_data *context)
{
	__u32 first = 0;
	struct profile *seen = bpf_map_lookup_elem(&profiles, &first);
	__u64 ip = context->regs.rip;

	if (!seen)
		return 0;
	seen->samples++;
	seen->in_range += ip >= seen->start && ip < seen->end;
	seen->with_stack += bpf_read_branch_records(context, NULL, 0,
						    BPF_F_GET_BRANCH_RECORDS_SIZE) > 0;
	return 0;
}

SEC("perf_event")
int read_records(struct bpf_perf_event_data *context)
{
	__u32 first = 0;
	struct capture *capture = bpf_map_lookup_elem(&scratch, &first);

	if (!capture)
		return 0;
	capture->size = bpf_read_branch_records(context, NULL, 0, BPF_F_GET_BRANCH_RECORDS_SIZE);
	capture->result = bpf_read_branch_records(context, capture->entries,
						  sizeof(capture->entries), 0);
	bpf_map_push_elem(&captures, capture, BPF_EXIST);
	/* Let the sample through as well, for comparison. */
	return 1;
}
