// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/bpf.h"
#include "report.h"

#define OBJECT	"/rig/bin/branches.bpf.o"

static const uint32_t first;

struct probe probe_load(const char *name)
{
	struct bpf_object *object = bpf_object__open(OBJECT);
	struct bpf_program *each;
	struct probe probe;

	require(object, "open " OBJECT);
	probe.program = bpf_object__find_program_by_name(object, name);
	bpf_object__for_each_program(each, object)
		bpf_program__set_autoload(each, each == probe.program);
	require(probe.program && !bpf_object__load(object), "verify the program %s", name);
	probe.captures = bpf_object__find_map_fd_by_name(object, "captures");
	probe.profile = bpf_object__find_map_fd_by_name(object, "profiles");
	return probe;
}

struct bpf_link *probe_attach(const struct probe *probe)
{
	struct bpf_link *link = bpf_program__attach(probe->program);

	require(link, "attach %s", bpf_program__name(probe->program));
	return link;
}

void probe_attach_to(const struct probe *probe, int event)
{
	require(!ioctl(event, PERF_EVENT_IOC_SET_BPF, bpf_program__fd(probe->program)) &&
		!ioctl(event, PERF_EVENT_IOC_ENABLE, 0), "attach a program to an event");
}

bool probe_next(const struct probe *probe, struct capture *capture)
{
	return !bpf_map_lookup_and_delete_elem(probe->captures, NULL, capture);
}

struct capture probe_snapshot(const struct probe *probe)
{
	struct capture capture;

	syscall(MARKED_SYSCALL, 0);
	require(probe_next(probe, &capture), "the BPF program runs");
	return capture;
}

bool probe_shows_itself(const struct probe *probe, struct capture capture)
{
	uint64_t start = 0;
	uint32_t length = 0;
	struct bpf_prog_info info = {
		.nr_jited_ksyms = 1, .jited_ksyms = (uintptr_t)&start,
		.nr_jited_func_lens = 1, .jited_func_lens = (uintptr_t)&length,
	};
	uint32_t size = sizeof(info);

	require(!bpf_obj_get_info_by_fd(bpf_program__fd(probe->program), &info, &size),
		"find the program");
	for (int i = 0; i < capture.result / ENTRY_BYTES; i++)
		if (capture.entries[i].from - start < length)
			return true;
	note("the helper returned %lld, and no entry is from %#lx", capture.result, start);
	return false;
}

void probe_set_profile(const struct probe *probe, struct profile profile)
{
	require(!bpf_map_update_elem(probe->profile, &first, &profile, 0), "write a map");
}

struct profile probe_profile(const struct probe *probe)
{
	struct profile profile;

	require(!bpf_map_lookup_elem(probe->profile, &first, &profile), "read a map");
	return profile;
}
