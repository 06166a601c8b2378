// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bpf.h>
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

/* Runs at every system call, and reports those that the loader marks. */
SEC("raw_tp/sys_enter")
int snapshot(struct bpf_raw_tracepoint_args *context)
{
	__u32 first = 0;
	struct capture *capture = bpf_map_lookup_elem(&scratch, &first);

	if (!capture)
		return 0;
	capture->result = bpf_get_branch_snapshot(capture->entries, sizeof(capture->entries), 0);
	if (context->args[1] != MARKED_SYSCALL)
		return 0;
	for (int i = 0; i < CAPTURE_ENTRIES; i++)
		bpf_probe_read_kernel(&capture->opcodes[i], 1, (void *)capture->entries[i].from);
	bpf_map_push_elem(&captures, capture, BPF_EXIST);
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
