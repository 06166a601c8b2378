// SPDX-License-Identifier: GPL-2.0-only
/* A KVM guest's branches reach no host sampler, and exclude_guest and exclude_host hold. */
#include <amd_brs_ext/config.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/activity.h"
#include "lib/machine.h"
#include "lib/model.h"
#include "lib/random.h"
#include "lib/report.h"
#include "lib/task.h"

#define PERIOD		1009
#define RUNS		12
#define GUEST_BRANCHES	(20 * PERIOD)
#define HOST_LAPS	LAPS_FOR(10, PERIOD)

#define SHORT_RUNS	1000
#define SHORT_LAPS	500

#define LONG_RUNS	60
#define LONG_LAPS	1000000
#define TICK_PERIOD	10000
#define USER_PERIOD	0x1000

#define CR0_PROTECTED	1
#define FLAGS_IOPL_3	0x3002

enum whom { HOST_ONLY, GUEST_ONLY, BOTH };

struct result {
	struct findings findings;
	unsigned long in_guest, in_host;	/* samples */
	unsigned long in_host_user;
	unsigned long guest_records;
	uint64_t count;
};

static const struct workload *const laps = &workloads[WORKLOAD_A];

static int kvm, vm, vcpu;

/* At the same address in the host, where the module would find real branches behind records. */
static unsigned char page[4096] __attribute__((aligned(4096)));

#define CODE_AT	((uintptr_t)page)

/* A lap is two branches. The number is the operand of the guest's move to %ecx. */
static void set_guest_laps(uint32_t guest_laps)
{
	memcpy(page + 7, &guest_laps, sizeof(guest_laps));
}

/* The guest runs in user mode, so that a user-only counter overflows in it too. */
static void create_guest(void)
{
	static const unsigned char code[] = {
		0xff, 0xe3,	/* jmp *%ebx, to the next instruction */
		0xe2, 0xfc,	/* loop back */
		0xe6, 0x10,	/* out %al, $0x10 */
		0xb9, 0, 0, 0, 0,	/* mov to %ecx */
		0xeb, 0xf3,	/* jmp to the start */
	};
	struct kvm_userspace_memory_region memory = {
		.guest_phys_addr = CODE_AT, .memory_size = sizeof(page), .userspace_addr = CODE_AT,
	};
	struct kvm_regs regs = { .rip = CODE_AT + 6, .rbx = CODE_AT + 2, .rflags = FLAGS_IOPL_3 };
	struct kvm_segment flat = { .limit = ~0U, .present = 1, .dpl = 3, .db = 1, .s = 1, .g = 1 };
	struct kvm_sregs system;

	memcpy(page, code, sizeof(code));
	set_guest_laps(GUEST_BRANCHES / 2);
	kvm = open("/dev/kvm", O_RDWR);
	vm = ioctl(kvm, KVM_CREATE_VM, 0);
	require(vm >= 0 && !ioctl(vm, KVM_SET_USER_MEMORY_REGION, &memory), "create a guest");
	vcpu = ioctl(vm, KVM_CREATE_VCPU, 0);
	require(!ioctl(vcpu, KVM_GET_SREGS, &system), "create its CPU");
	system.cr0 |= CR0_PROTECTED;
	system.cs = flat;
	system.cs.selector = 8 | 3;
	system.cs.type = 11;
	system.ss = flat;
	system.ss.selector = 16 | 3;
	system.ss.type = 3;
	require(!ioctl(vcpu, KVM_SET_SREGS, &system) && !ioctl(vcpu, KVM_SET_REGS, &regs),
		"set its registers");
}

static void destroy_guest(void)
{
	close(vcpu);
	close(vm);
	close(kvm);
}

static bool is_guest_address(uint64_t address)
{
	return address - CODE_AT < sizeof(page);
}

static bool is_marked_guest(const struct sample *sample)
{
	unsigned int mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	return mode == PERF_RECORD_MISC_GUEST_USER || mode == PERF_RECORD_MISC_GUEST_KERNEL;
}

static void judge(const struct ring *ring, const struct sample *sample, struct result *result)
{
	unsigned int mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	if (is_marked_guest(sample) || is_guest_address(sample->ip))
		result->in_guest++;
	else
		result->in_host++;
	result->in_host_user += mode == PERF_RECORD_MISC_USER;
	for (uint64_t i = 0; i < sample->nr_branches; i++)
		result->guest_records += is_guest_address(sample->branches[i].from) ||
					 is_guest_address(sample->branches[i].to);
	judge_sample(&ring->attr, sample, laps, &result->findings);
}

static struct result run_with(struct ring *ring)
{
	/* A period that suits the kernel's branches needs more laps to see each edge. */
	bool long_period = ring->attr.sample_period == BOTH_PERIOD;
	uint64_t guest_taken = TALLY(guest_taken);
	struct result result = {};
	struct sample sample;

	event_enable(ring->fd);
	for (int run = 0; run < RUNS; run++) {
		require(!ioctl(vcpu, KVM_RUN, 0), "run the guest");
		run_laps(laps, long_period ? LAPS_FOR(10, BOTH_PERIOD) : HOST_LAPS);
	}
	event_disable(ring->fd);
	require(near(TALLY(guest_taken) - guest_taken, RUNS * GUEST_BRANCHES, 2),
		"the guest takes its branches");
	result.count = count_of(ring->fd).value;
	while (ring_next(ring, &sample))
		judge(ring, &sample, &result);
	return result;
}

static struct result record(struct perf_event_attr attr, enum whom whom)
{
	struct result result;
	struct ring ring;

	attr.exclude_guest = whom == HOST_ONLY;
	attr.exclude_host = whom == GUEST_ONLY;
	must_open_ring(&ring, &attr, 0, -1, -1);
	result = run_with(&ring);
	ring_close(&ring);
	return result;
}

static bool explained(bool good, const struct result *result)
{
	if (!good)
		note("%lu samples in the host and %lu in the guest, %lu guest records, a count of %lu",
		     result->in_host, result->in_guest, result->guest_records, result->count);
	return good;
}

static bool shows_only_host(const struct perf_event_attr *attr, const struct result *result)
{
	return true_profile(attr, laps, &result->findings) && !result->guest_records;
}

/* @strays: NMIs of the guest that skid past its exit, as they do for any driver. */
static void check_branches(const char *cpu, unsigned int strays)
{
	struct perf_event_attr user = our_sampler(PERIOD, BRANCH_ANY_USER);
	struct perf_event_attr both = our_sampler(BOTH_PERIOD, BRANCH_ANY_BOTH);
	struct perf_event_attr sparse = our_sampler(101, PERF_SAMPLE_BRANCH_IND_JUMP |
						    PERF_SAMPLE_BRANCH_USER);
	struct result got = record(user, HOST_ONLY);

	check(explained(shows_only_host(&user, &got) && !got.in_guest &&
			near(got.count, RUNS * HOST_LAPS * LAP_EDGES, 5), &got),
	      "%s: exclude_guest neither counts nor shows the guest", cpu);
	got = record(both, HOST_ONLY);
	check(explained(shows_only_host(&both, &got) && !got.in_guest, &got),
	      "%s: nor does it with kernel branches", cpu);

	got = record(user, GUEST_ONLY);
	check(explained(got.in_host <= strays &&
			near(got.in_guest + got.in_host, RUNS * GUEST_BRANCHES / PERIOD, 2) &&
			got.findings.empty == got.findings.stacks &&
			near(got.count, RUNS * GUEST_BRANCHES, 2), &got),
	      "%s: exclude_host counts and samples the guest alone, with empty stacks", cpu);

	got = record(both, BOTH);
	check(explained(shows_only_host(&both, &got) && got.in_guest, &got),
	      "%s: with neither, the guest has samples and only the host has records", cpu);
	sparse.config1 = history_if_possible();
	sparse.sample_period = PERIOD / 2;
	got = record(sparse, BOTH);
	check(explained(shows_only_host(&sparse, &got) && !got.in_guest, &got),
	      "%s: a user-only sampler with a sparse filter shows nothing of the guest", cpu);
}

static struct perf_event_attr ibs_sampler(void)
{
	struct perf_event_attr attr = counting_attr(our_type(), 0);

	attr.config1 = AMD_BRS_EXT_IBS_OP_CYCLES;
	attr.sample_period = 0x8000;
	attr.sample_type = PERF_SAMPLE_IP;
	return attr;
}

static void check_ibs(void)
{
	struct perf_event_attr attr = ibs_sampler();
	struct result got;

	/* Under KASAN, only a tenth of the ops run in the host's user mode. */
	attr.sample_period = USER_PERIOD;
	got = record(attr, BOTH);
	check(explained(got.in_host && !got.in_guest, &got), "user-only IBS shows no guest");
	attr = ibs_sampler();
	attr.exclude_kernel = 0;
	got = record(attr, HOST_ONLY);
	check(explained(got.in_host && !got.in_guest, &got), "IBS honours exclude_guest");
	got = record(attr, GUEST_ONLY);
	/* Linux counts KVM's own way in and out as the guest's time. */
	check(explained(!got.in_host_user && got.in_host <= RUNS && got.in_guest, &got),
	      "IBS honours exclude_host");
}

/* With skid, many of the ops of a short run raise their NMI after the guest has left. */
static void check_late_ibs(void)
{
	struct perf_event_attr attr = ibs_sampler();
	unsigned long as_guest = 0, as_host = 0;
	struct sample sample;
	struct ring ring;

	attr.exclude_kernel = 0;
	attr.exclude_guest = 0;
	set_guest_laps(SHORT_LAPS);
	must_open_ring(&ring, &attr, 0, -1, -1);
	event_enable(ring.fd);
	for (int run = 0; run < SHORT_RUNS; run++)
		require(!ioctl(vcpu, KVM_RUN, 0), "run the guest");
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		as_guest += is_marked_guest(&sample);
		as_host += !is_marked_guest(&sample) && is_guest_address(sample.ip);
	}
	ring_close(&ring);
	note("%lu of the guest's ops are marked as its own, %lu as the host's", as_guest, as_host);
	check(as_guest && !as_host, "a late IBS sample of the guest does not pass for the host's");
}

/* Return: the address of the kernel's function @name. @end receives that of the next symbol. */
static uint64_t kernel_function(const char *name, uint64_t *end)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	uint64_t start = 0;
	char symbol[256];

	while (fscanf(symbols, "%lx %*c %255s%*[^\n]", end, symbol) == 2 &&
	       (!start || *end == start))
		if (!strcmp(symbol, name))
			start = *end;
	fclose(symbols);
	require(start, "find %s()", name);
	return start;
}

/* Does a sample of a busy guest's CPU lie in the host's timer interrupt, within @runs? */
static bool samples_a_tick(struct perf_event_attr attr, enum whom whom, int runs)
{
	uint64_t end, start = kernel_function("hrtimer_interrupt", &end);
	unsigned long samples = 0;
	struct sample sample;
	bool found = false;
	struct ring ring;

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr.exclude_kernel = 0;
	attr.exclude_callchain_user = 1;
	attr.exclude_guest = whom == HOST_ONLY;
	attr.exclude_host = whom == GUEST_ONLY;
	must_open_ring(&ring, &attr, 0, -1, -1);
	event_enable(ring.fd);
	while (runs-- && !found) {
		/* Else the host's work between ticks is so even that a period could match it. */
		spin(below(PERIOD));
		require(!ioctl(vcpu, KVM_RUN, 0), "run the guest");
		for (; ring_next(&ring, &sample); samples++)
			for (uint64_t i = 0; i < sample.nr_callchain; i++)
				found |= sample.callchain[i] - start < end - start;
	}
	if (!found)
		note("no tick in %lu samples for a count of %lu", samples, count_of(ring.fd).value);
	ring_close(&ring);
	return found;
}

/* KVM serves the interrupt that ended a run before it stops charging time to the guest. */
static void check_host_interrupts(void)
{
	struct perf_event_attr ibs = ibs_sampler();
	struct perf_event_attr branches = our_sampler(BOTH_PERIOD, BRANCH_ANY_BOTH);
	bool good;

	ibs.sample_period = TICK_PERIOD;
	set_guest_laps(LONG_LAPS);
	good = !samples_a_tick(ibs, GUEST_ONLY, LONG_RUNS);
	if (!good)
		note("a guest-only event samples the host's tick");
	/* An older perf takes them for the guest's, so the module has to drop them. */
	if (kernel_is_at_least(6, 12)) {
		bool by_ibs = samples_a_tick(ibs, HOST_ONLY, LONG_RUNS);
		bool by_branches = samples_a_tick(branches, HOST_ONLY, 10 * LONG_RUNS);

		note("the host's tick is seen by IBS: %d, by branches: %d", by_ibs, by_branches);
		good = good && by_ibs && by_branches;
	}
	set_guest_laps(GUEST_BRANCHES / 2);
	check(good, "the host's interrupts are not the guest's");
}

/* Its tracepoints come and go with it. */
static void check_kvm_as_a_module(void)
{
	struct perf_event_attr attr = our_sampler(PERIOD, BRANCH_ANY_BOTH);
	struct result got;
	struct ring ring;

	attr.exclude_kernel = 1;
	must_open_ring(&ring, &attr, 0, -1, -1);
	for (int round = 0; round < 2; round++) {
		require(!system("modprobe kvm-amd"), "load KVM");
		create_guest();
		got = run_with(&ring);
		check(explained(shows_only_host(&attr, &got), &got),
		      "KVM may be loaded %s while a sampler is open", round ? "again" : "first");
		if (round)
			break;
		destroy_guest();
		require(!system("rmmod kvm-amd kvm"), "unload KVM");
	}
	ring_close(&ring);
}

int main(void)
{
	static const char *const lbr_guests[] = {
		"LBR runs on in a guest", "a guest leaves its own stack",
		"a guest leaves an empty stack", "LBR does not see a guest",
	};

	pin_to_cpu(0);
	load_module();
	if (access("/dev/kvm", F_OK))
		check_kvm_as_a_module();
	else
		create_guest();

	for (int way = 0; way < (backend_is("brs") ? 1 : 4); way++) {
		SET(lbr_guest, way);
		check_branches(backend_is("brs") ? "BRS" : lbr_guests[way], 0);
	}
	check_ibs();
	check_host_interrupts();
	SET(lbr_guest, 0);
	SET(skid, 300);
	/* Each run ends with an exit, and a few ticks bring more. */
	check_branches("with skid", RUNS + 4);
	check_ibs();
	check_late_ibs();
	return 0;
}
