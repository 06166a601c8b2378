// SPDX-License-Identifier: GPL-2.0-only
/*
 * Loads one of the programs of bpf/branches.c with libbpf, and judges what it saw.
 * Usage: bpf_branches OBJECT read_records | snapshot | stock_snapshot
 * The last is for kernels whose own driver serves bpf_get_branch_snapshot().
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bpf/branches.h"
#include "lib/machine.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define ENTRY_BYTES	((int)sizeof(struct perf_branch_entry))
#define MAX_CPUS	64
#define OPCODE_RET	0xc3

static struct bpf_program *program;
static int captures;

/* Only the program named: an old kernel may lack the other's helper. */
static void load(const char *path, const char *name)
{
	struct bpf_object *object = bpf_object__open(path);
	struct bpf_program *each;

	require(object, "open %s", path);
	program = bpf_object__find_program_by_name(object, name);
	bpf_object__for_each_program(each, object)
		bpf_program__set_autoload(each, each == program);
	require(program && !bpf_object__load(object), "verify the program %s", name);
	captures = bpf_object__find_map_fd_by_name(object, "captures");
}

static bool next_capture(struct capture *capture)
{
	return !bpf_map_lookup_and_delete_elem(captures, NULL, capture);
}

static void check_read_records(void)
{
	struct perf_event_attr attr = our_sampler(5003, BRANCH_ANY_USER);
	const struct workload *workload = &workloads[WORKLOAD_A];
	struct findings findings = {};
	unsigned long same = 0;
	struct capture capture;
	struct sample sample;
	struct ring ring;

	require(!ring_open(&ring, &attr, 0, -1, -1, 16) &&
		bpf_program__attach_perf_event(program, ring.fd), "attach to a sampler");
	run_laps(workload, LAPS_FOR(CAPTURES - 4, attr.sample_period));
	event_disable(ring.fd);
	while (next_capture(&capture) && capture.result >= 0) {
		check_stack(workload, attr.branch_sample_type, capture.entries,
			    capture.result / ENTRY_BYTES, &findings);
		same += ring_next(&ring, &sample) && capture.size == capture.result &&
			capture.size == (long)sample.nr_branches * ENTRY_BYTES &&
			!memcmp(capture.entries, sample.branches, capture.size);
	}
	check(true_profile(&attr, workload, &findings),
	      "bpf_read_branch_records() gives true, consecutive records");
	check(same >= CAPTURES / 2 && same == findings.stacks,
	      "they and their size are those of the sample (%lu of %lu)", same, findings.stacks);
}

static struct capture snapshot(void)
{
	struct capture capture;

	syscall(MARKED_SYSCALL, 0);
	require(next_capture(&capture), "the BPF program runs");
	return capture;
}

static int events[MAX_CPUS];

/* As retsnoop does: generic cycles with no period, on each CPU. */
static bool open_events(uint64_t kinds)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_type = PERF_SAMPLE_BRANCH_STACK,
		.branch_sample_type = PERF_SAMPLE_BRANCH_KERNEL | kinds,
	};
	bool opened = true;

	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		events[cpu] = event_open(&attr, -1, cpu, -1);
		opened &= events[cpu] >= 0;
	}
	return opened;
}

static void close_events(void)
{
	for (int cpu = 0; cpu < nr_cpus(); cpu++)
		close(events[cpu]);
}

/* The program's own call of the helper must still be on the stack. */
static bool shows_program(struct capture capture)
{
	uint64_t start = 0;
	uint32_t length = 0;
	struct bpf_prog_info info = {
		.nr_jited_ksyms = 1, .jited_ksyms = (uintptr_t)&start,
		.nr_jited_func_lens = 1, .jited_func_lens = (uintptr_t)&length,
	};
	uint32_t size = sizeof(info);

	require(!bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size),
		"find the program");
	for (int i = 0; i < capture.result / ENTRY_BYTES; i++)
		if (capture.entries[i].from - start < length)
			return true;
	note("the helper returned %lld, and no entry is from %#lx", capture.result, start);
	return false;
}

static bool shows_returns(struct capture capture)
{
	int nr = capture.result / ENTRY_BYTES, returns = 0;

	for (int i = 0; i < nr; i++)
		returns += is_kernel_address(capture.entries[i].from & capture.entries[i].to) &&
			   capture.opcodes[i] == OPCODE_RET;
	note("%d of %d entries are returns in the kernel", returns, nr);
	return nr > 0 && returns == nr;
}

static bool records_on_each_cpu(uint64_t kinds, bool (*judge)(struct capture))
{
	bool good = open_events(kinds);

	for (int cpu = nr_cpus() - 1; good && cpu >= 0; cpu--) {
		pin_to_cpu(cpu);
		good = judge(snapshot());
	}
	close_events();
	return good;
}

/* Another CPU keeps calling the helper meanwhile. */
static void check_unload(void)
{
	pid_t caller = must_fork();
	bool good = true;

	pin_to_cpu(!caller);
	while (!caller) {
		for (int i = 0; i < 20; i++)
			getppid();
		usleep(500);
	}
	for (int round = 0; round < 3 && good; round++) {
		good = try_unload_module() && snapshot().result == -ENOENT;
		load_module();
		good = good && records_on_each_cpu(PERF_SAMPLE_BRANCH_ANY, shows_program);
	}
	kill_child(caller);
	check(good, "the module unloads and reloads under a running program");
}

/* A sampling event, which the kernel's own driver accepts, has LBR running. */
static struct capture snapshot_of_stock_driver(void)
{
	uint64_t filter = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_KERNEL;
	struct perf_event_attr attr = branch_attr(PERF_TYPE_RAW, EVENT_CYCLES, 1 << 30, filter);
	int fd = must_open(&attr, 0, -1, -1);
	struct capture capture;

	require(!event_enable(fd), "start the kernel's own LBR driver");
	capture = snapshot();
	close(fd);
	return capture;
}

static void check_snapshot(void)
{
	check(!open_events(PERF_SAMPLE_BRANCH_ANY_RETURN) &&
	      snapshot_of_stock_driver().result == -ENOENT,
	      "without the module, the event is refused and bpf_get_branch_snapshot() is empty");
	load_module();
	check(snapshot().result == -ENOENT, "with the module and no event, it is still empty");
	check(records_on_each_cpu(PERF_SAMPLE_BRANCH_ANY, shows_program),
	      "with an event opened as retsnoop does, it shows the program's own branches");
	check(records_on_each_cpu(PERF_SAMPLE_BRANCH_ANY_RETURN, shows_returns),
	      "with retsnoop's default filter, every entry is a return");
	check(open_events(PERF_SAMPLE_BRANCH_ANY) && !try_unload_module(),
	      "open events pin the module");
	close_events();
	check_unload();
}

static void check_stock_snapshot(void)
{
	check(shows_program(snapshot_of_stock_driver()),
	      "the kernel's own driver serves the helper");
	load_module();
	check(shows_program(snapshot_of_stock_driver()), "it still does with the module loaded");
	check(try_unload_module() && shows_program(snapshot_of_stock_driver()),
	      "and after unloading");
}

int main(int argc, char **argv)
{
	require(argc == 3 && nr_cpus() <= MAX_CPUS, "name the BPF object and the test");
	pin_to_cpu(0);
	if (!strcmp(argv[2], "read_records")) {
		load(argv[1], "read_records");
		check_read_records();
		return 0;
	}
	load(argv[1], "snapshot");
	require(bpf_program__attach(program), "attach to sys_enter");
	if (!strcmp(argv[2], "snapshot"))
		check_snapshot();
	else
		check_stock_snapshot();
	return 0;
}
