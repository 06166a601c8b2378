// SPDX-License-Identifier: GPL-2.0-only
/* Faults that drivers for this hardware have had, and that no other test would show. */
#include <asm/perf_regs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/ibs.h"
#include "lib/machine.h"
#include "lib/model.h"
#include "lib/registers.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/tally.h"
#include "lib/task.h"

#define PERIOD		1009
#define IBS_PERIOD	0x2010
#define PLENTY		20

static const struct workload *const laps = &workloads[WORKLOAD_A];

static void unplugging_another_cpu(void)
{
	struct perf_event_attr attr = our_sampler(PERIOD, BRANCH_ANY_BOTH);
	const uint32_t msrs[] = { DEBUG_EXTN, DEBUG_CTL, LBR_SELECT };
	const int nr = backend_is("brs") ? 1 : ARRAY_SIZE(msrs);
	uint64_t before[ARRAY_SIZE(msrs)];
	struct findings findings = {};
	struct ring ring;
	bool same = true;

	/* Only the laps may overflow, since a sample would repair the registers. */
	attr.exclude_kernel = 1;
	attr.sample_period = 100 * PERIOD;
	ring_start(&ring, &attr, -1, 0);
	for (int i = 0; i < nr; i++)
		before[i] = msr_read(0, msrs[i]);
	set_cpu_online(1, false);
	for (int i = 0; i < nr; i++)
		same &= msr_read(0, msrs[i]) == before[i];
	set_cpu_online(1, true);
	judge_laps(&ring, laps, LAPS_FOR(PLENTY, attr.sample_period), &findings);
	check(same && true_profile(&attr, laps, &findings),
	      "taking a CPU down leaves the registers and the recording of another alone");
	ring_close(&ring);
}

/* Return: how many records have a bit set besides those for prediction and speculation. */
static unsigned long records_with_extras(uint64_t filter, unsigned long *records)
{
	struct perf_event_attr attr = our_sampler(PERIOD, filter);
	unsigned long extras = 0;
	struct sample sample;
	struct ring ring;

	ring_start(&ring, &attr, 0, -1);
	run_laps(laps, LAPS_FOR(PLENTY, PERIOD));
	event_disable(ring.fd);
	for (*records = 0; ring_next(&ring, &sample); *records += sample.nr_branches) {
		for (uint64_t i = 0; i < sample.nr_branches; i++) {
			const struct perf_branch_entry *record = &sample.branches[i];

			extras += record->in_tx || record->abort || record->cycles ||
				  record->type || record->new_type || record->priv ||
				  record->reserved;
		}
	}
	ring_close(&ring);
	return extras;
}

static void reused_records(void)
{
	unsigned long typed, records;

	typed = records_with_extras(BRANCH_ANY_USER | PERF_SAMPLE_BRANCH_TYPE_SAVE, &records);
	check(typed && !records_with_extras(BRANCH_ANY_USER, &records) && records,
	      "records keep no flag from an earlier event's");
}

static int count_traced_writes(uint32_t msr)
{
	FILE *file = fopen("/sys/kernel/tracing/events/msr/write_msr/id", "r");
	struct perf_event_attr attr = counting_attr(PERF_TYPE_TRACEPOINT, 0);
	char filter[64];
	int fd;

	require(file && fscanf(file, "%llu", &attr.config) == 1, "find the tracepoint write_msr");
	fclose(file);
	attr.exclude_kernel = 0;
	fd = must_open(&attr, -1, 0, -1);
	snprintf(filter, sizeof(filter), "msr == %#x", msr);
	require(!ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter) && !event_enable(fd), "trace MSRs");
	return fd;
}

static void tracing_in_idle(void)
{
	struct perf_event_attr attr = our_sampler(PERIOD, BRANCH_ANY_USER);
	int ours = count_traced_writes(DEBUG_EXTN);
	int control = count_traced_writes(MODEL_MSR_SWITCH + MODEL_SWITCH_skid);
	struct tally pauses = tally_start(AMD_BRS_EXT_IDLE_PAUSES);
	int fd = must_open(&attr, -1, 0, -1);

	event_enable(fd);
	for (int nap = 0; nap < PLENTY; nap++)
		usleep(1000);
	SET(skid, 0);
	check(tally_stop(&pauses) && count_of(control).value && !count_of(ours).value,
	      "pausing BRS for idle fires no MSR tracepoint, where another write does");
	close(fd);
	close(ours);
	close(control);
}

struct physical {
	unsigned long valid, shown;
};

static struct physical sample_physical(uid_t opener, uid_t runner)
{
	struct perf_event_attr attr = ibs_attr(&ibs_kinds[OP_CYCLES], IBS_PERIOD);
	struct physical seen = {};
	struct sample sample;
	struct ring ring;

	attr.exclude_kernel = 1;
	require(!seteuid(opener), "become user %d", opener);
	ring_start(&ring, &attr, 0, -1);
	require(!seteuid(0) && !seteuid(runner), "become user %d", runner);
	walk_table(PLENTY * IBS_PERIOD);
	require(!seteuid(0), "become root again");
	event_disable(ring.fd);
	while (ring_next(&ring, &sample)) {
		const struct ibs_raw *raw = sample.raw;

		seen.valid += !!(raw->op.data3 & IBS_DATA3_PHYSICAL);
		seen.shown += !!raw->op.physical;
	}
	ring_close(&ring);
	return seen;
}

static void physical_addresses(void)
{
	struct physical users = sample_physical(NOBODY, 0), roots = sample_physical(0, NOBODY);

	check(users.valid >= PLENTY, "hiding a physical address keeps its valid bit");
	check(!users.shown && roots.shown >= PLENTY,
	      "the right to physical addresses is the opener's, not the sampled task's");
}

/* R12 says which half is running. */
extern const char first_half[], second_half[], halves_end[];

static __attribute__((noinline, noclone)) void run_halves(unsigned long turns)
{
	asm volatile("1: mov $1, %%r12\n"
		     "first_half: .fill 60, 1, 0x90\n\t"
		     "mov $2, %%r12\n"
		     "second_half: .fill 58, 1, 0x90\n\t"
		     "dec %0\n"
		     "halves_end: jnz 1b"
		     : "+r" (turns) : : "r12", "cc");
}

static uint64_t half_at(uint64_t ip)
{
	if (ip < (uintptr_t)first_half || ip >= (uintptr_t)halves_end)
		return 0;
	return ip < (uintptr_t)second_half ? 1 : 2;
}

static void late_interrupts(bool with_dumps)
{
	struct perf_event_attr attr = ibs_attr(&ibs_kinds[OP_CYCLES], IBS_PERIOD);
	unsigned long late = 0, mixed_chains = 0, mixed_dumps = 0;
	struct sample sample;
	struct ring ring;

	attr.exclude_kernel = 1;
	attr.exclude_callchain_kernel = 1;
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER;
	attr.sample_regs_user = 1 << PERF_REG_X86_IP | 1 << PERF_REG_X86_R12;
	SET(skid, 100);
	ring_start(&ring, &attr, 0, -1);
	run_halves(2 * IBS_PERIOD);
	event_disable(ring.fd);
	SET(skid, 0);
	while (ring_next(&ring, &sample)) {
		uint64_t half = sample.user_regs.values[1];

		if (!half_at(sample.ip) || !half_at(sample.callchain[1]))
			continue;
		late += half_at(sample.ip) != half;
		mixed_chains += half_at(sample.callchain[1]) != half;
		mixed_dumps += half_at(sample.user_regs.values[0]) != half;
	}
	ring_close(&ring);
	check(late >= PLENTY && !mixed_chains,
	      "a call chain starts where the NMI hit, not at the tagged op");
	if (with_dumps)
		check(late >= PLENTY && !mixed_dumps, "so does a register dump");
}

int main(void)
{
	pin_to_cpu(0);
	walk_table(1);
	unplugging_another_cpu();
	reused_records();
	if (backend_is("brs"))
		tracing_in_idle();
	physical_addresses();
	/* Older kernels take the register dump from the same frame as the IP. */
	late_interrupts(kernel_is_at_least(6, 3));
	return 0;
}
