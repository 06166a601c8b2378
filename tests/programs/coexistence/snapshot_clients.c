// SPDX-License-Identifier: GPL-2.0-only
/* bpf_get_branch_snapshot() works for the requests of real tools, under every value of adopt. */
#include <bpf/libbpf.h>
#include <string.h>
#include <unistd.h>

#include "lib/bpf.h"
#include "lib/machine.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define SAMPLES		100
#define SNAPSHOTS	15

static const struct client {
	const char *name;
	uint64_t kinds, frequency, fields;
} clients[] = {
	{ "retsnoop", PERF_SAMPLE_BRANCH_ANY_RETURN, 0, 0 },
	{ "bcc", PERF_SAMPLE_BRANCH_COND, 0, 0 },
	{ "bpfsnoop", PERF_SAMPLE_BRANCH_ANY, 4000, 0 },
	{ "bpfsnoop with an IP", PERF_SAMPLE_BRANCH_ANY, 4000, PERF_SAMPLE_IP },
};

static int open_client(const struct client *client)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.freq = !!client->frequency,
		.sample_freq = client->frequency,
		.sample_type = PERF_SAMPLE_BRANCH_STACK | client->fields,
		.branch_sample_type = PERF_SAMPLE_BRANCH_KERNEL | client->kinds,
	};

	return event_open(&attr, -1, 0, -1);
}

/* An empty snapshot of the kernel's own has 16 stale entries, so look for fresh ones. */
static bool snapshot_works(const struct probe *probe)
{
	struct capture first = probe_snapshot(probe), second;

	/* Another path to the hook shows in the stack only if LBR is running. */
	usleep(1000);
	second = probe_snapshot(probe);
	return first.result >= ENTRY_BYTES && second.result >= ENTRY_BYTES &&
	       is_kernel_address(first.entries[0].from & second.entries[0].from);
}

/* A sampling client's own interrupt can come between the program's start and its snapshot. */
static bool mostly_shows_program(const struct probe *probe)
{
	int shown = 0;

	for (int n = 0; n < SNAPSHOTS; n++)
		shown += probe_shows_itself(probe, probe_snapshot(probe));
	return shown > SNAPSHOTS / 2;
}

static void check_hook(const char *hook, const char *program)
{
	static const char *const modes[] = { "N", "Y", "all" };
	struct probe probe = probe_load(program);
	struct bpf_link *link = probe_attach(&probe);

	for (unsigned int mode = 0; mode < ARRAY_SIZE(modes); mode++) {
		bool good = true;

		must_write(ADOPT_PARAMETER, modes[mode]);
		for (const struct client *client = clients; client < clients + ARRAY_SIZE(clients);
		     client++) {
			int fd = open_client(client);

			/* Some kernels refuse a request with no period, unless it is adopted. */
			if (fd < 0 && !mode && !client->frequency)
				continue;
			if (fd < 0 || !snapshot_works(&probe) ||
			    (client->frequency && !mostly_shows_program(&probe))) {
				note("it fails for %s", client->name);
				good = false;
			}
			close(fd);
		}
		check(good, "adopt=%s: every client gets snapshots from a %s", modes[mode], hook);
	}
	bpf_link__destroy(link);
}

static void check_snapshot_at_sample(const char *name, uint64_t filter)
{
	struct perf_event_attr attr = our_sampler(20021, filter);
	const struct workload *laps = &workloads[WORKLOAD_A];
	struct probe probe = probe_load("snapshot_at_sample");
	struct findings found = {};
	struct ring ring;

	attr.exclude_kernel = 1;
	must_open_ring(&ring, &attr, 0, -1, -1);
	probe_attach_to(&probe, ring.fd);
	judge_laps(&ring, laps, LAPS_FOR(SAMPLES, attr.sample_period) + 10, &found);
	check(true_profile(&attr, laps, &found) && found.stacks == SAMPLES && !found.empty,
	      "%s: a snapshot at each sample costs no stack (%lu, %lu empty)", name, found.stacks,
	      found.empty);
	ring_close(&ring);
}

int main(void)
{
	pin_to_cpu(0);
	load_module();
	check_hook("tracepoint", "snapshot");
	check_hook("kprobe", "snapshot_at_kprobe");
	check_hook("fexit", "snapshot_at_exit");
	check_snapshot_at_sample("any,u", BRANCH_ANY_USER);
	check_snapshot_at_sample("any,u,k", BRANCH_ANY_BOTH);
	return 0;
}
