// SPDX-License-Identifier: GPL-2.0-only
/*
 * Loads one of the programs of bpf/branches.c with libbpf, and judges what it saw.
 * Usage: bpf_branches read_records | read_attr | snapshot | stock_snapshot
 * The last is for kernels whose own driver serves bpf_get_branch_snapshot().
 */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "lib/bpf.h"
#include "lib/machine.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define MAX_CPUS	64
#define OPCODE_RET	0xc3

static struct probe probe;

/* Perforator tells its events apart by their type and config. */
static void check_attr(void)
{
	struct perf_event_attr attr = branch_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS,
						  100003, BRANCH_ANY_USER);
	struct capture capture;
	int fd;

	/* EL8 cuts a larger size down to its own. */
	attr.size = PERF_ATTR_SIZE_VER3;
	attr.config1 = 5;
	fd = must_open(&attr, 0, -1, -1);
	probe_attach_to(&probe, fd);
	run_laps(&workloads[WORKLOAD_A], 10000);
	close(fd);
	check(probe_next(&probe, &capture) &&
	      memmem(capture.event, sizeof(capture.event), &attr,
		     offsetof(struct perf_event_attr, sample_regs_user)),
	      "a BPF program finds the attr of an adopted event as its caller wrote it");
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

	must_open_ring(&ring, &attr, 0, -1, -1);
	probe_attach_to(&probe, ring.fd);
	run_laps(workload, LAPS_FOR(CAPTURES - 4, attr.sample_period));
	event_disable(ring.fd);
	while (probe_next(&probe, &capture) && capture.result >= 0) {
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
	return probe_snapshot(&probe);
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

static bool shows_program(struct capture capture)
{
	return probe_shows_itself(&probe, capture);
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
	require(argc == 2 && nr_cpus() <= MAX_CPUS, "name the test");
	pin_to_cpu(0);
	probe = probe_load(strstr(argv[1], "snapshot") ? "snapshot" : argv[1]);
	if (!strcmp(argv[1], "read_records")) {
		check_read_records();
	} else if (!strcmp(argv[1], "read_attr")) {
		check_attr();
	} else {
		probe_attach(&probe);
		if (!strcmp(argv[1], "snapshot"))
			check_snapshot();
		else
			check_stock_snapshot();
	}
	return 0;
}
