// SPDX-License-Identifier: GPL-2.0-only

#include <linux/cpu.h>
#include <linux/mm.h>

#include "kernel/check.h"
#include "kernel/counters.h"
#include "kernel/log.h"

/* Retired branches, which every Zen CPU counts on any counter. */
#define PROBE_EVENT	0xc2

/* Two kernel counters of one CPU. They never count: only where they are put matters. */
struct trial {
	struct perf_event *probes[2];
	bool needs_counter_0;
	bool handler_called;
	const char *broken;	/* The first assumption that has failed. */
};

static void expect(struct trial *trial, bool holds, const char *otherwise)
{
	if (!holds && !trial->broken)
		trial->broken = otherwise;
}

static void note_overflow(struct perf_event *event, struct perf_sample_data *data,
			  struct pt_regs *regs)
{
	((struct trial *)event->overflow_handler_context)->handler_called = true;
}

static bool is_writable(const void *object)
{
	unsigned int level;
	pte_t *pte = lookup_address((unsigned long)object, &level);

	return pte && pte_flags(*pte) & _PAGE_RW;
}

/* pmu/adopt.c and pmu/wrappers.c replace these callbacks, and pass calls on to them. */
static void check_callbacks(struct trial *trial)
{
	const struct pmu *own = &abx_cpu_pmu_own;

	expect(trial, own->add && own->del && own->start && own->stop && own->read &&
	       own->pmu_enable && own->pmu_disable && own->cancel_txn && own->check_period,
	       "its cpu PMU lacks a callback");
	expect(trial, is_writable(abx_cpu_pmu), "its cpu PMU is read-only");
	expect(trial, abx_lookup("perf_event_output_forward") &&
	       abx_lookup("perf_event_output_backward"),
	       "its own events cannot be told from those of users");
}

static void check_new_event(struct trial *trial)
{
	struct perf_event *probe = trial->probes[0];

	expect(trial, !probe->pmu_private, "its cpu PMU uses pmu_private");
	expect(trial, (probe->hw.config & ABX_CORE_CONFIG_MASK) == PROBE_EVENT,
	       "its cpu PMU keeps the event select elsewhere");
	expect(trial, probe->hw.idx < 0 && probe->hw.last_cpu == ABX_UNASSIGNED,
	       "its cpu PMU marks a new event in another way");
}

/* A carrier that is being stopped relies on this; see carrier.h. */
static void check_overflow(struct trial *trial)
{
	struct pt_regs regs = { .cs = __KERNEL_CS };
	struct perf_sample_data data;

	perf_sample_data_init(&data, 0, 0);
	abx_unexported(perf_event_overflow)(trial->probes[0], &data, &regs);
	expect(trial, !trial->handler_called, "it samples an event that has no period");
}

/* Add both probes with @counters as their hints, and return there what they were given. */
static bool try_placing(struct trial *trial, int *counters)
{
	unsigned int i, added;

	abx_cpu_pmu_disable();
	for (added = 0; added < ARRAY_SIZE(trial->probes); added++) {
		trial->probes[added]->hw.idx = counters[added];
		trial->probes[added]->hw.last_cpu = ABX_UNASSIGNED;
		if (abx_cpu_pmu_own.add(trial->probes[added], 0))
			break;
	}
	abx_cpu_pmu_enable();

	abx_cpu_pmu_disable();
	for (i = 0; i < added; i++) {
		counters[i] = trial->probes[i]->hw.idx;
		abx_cpu_pmu_own.del(trial->probes[i], 0);
	}
	abx_cpu_pmu_enable();
	return added == ARRAY_SIZE(trial->probes);
}

/* abx_counter_prefer() relies on this. With the counters full there is nothing to see. */
static void check_placing(struct trial *trial)
{
	int first[] = { -1, -1 }, swapped[2];

	if (!try_placing(trial, first))
		return;
	swapped[0] = first[1];
	swapped[1] = first[0];
	if (try_placing(trial, swapped))
		expect(trial, swapped[0] == first[1] && swapped[1] == first[0],
		       "its cpu PMU does not leave an event on the counter that it names");
}

/* A check that would use what has failed an earlier one is left out. */
static void run_on_cpu(void *data)
{
	struct trial *trial = data;

	check_new_event(trial);
	if (!trial->broken)
		check_overflow(trial);
	if (!trial->broken && trial->needs_counter_0)
		check_placing(trial);
}

static int run_with_probes(struct trial *trial, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = PROBE_EVENT,
		.disabled = 1,
		.exclude_guest = 1,
	};
	unsigned int made;
	int err = 0;

	for (made = 0; made < ARRAY_SIZE(trial->probes); made++) {
		trial->probes[made] = perf_event_create_kernel_counter(&attr, cpu, NULL,
								       note_overflow, trial);
		err = PTR_ERR_OR_ZERO(trial->probes[made]);
		if (err)
			break;
	}
	if (!err)
		err = smp_call_function_single(cpu, run_on_cpu, trial, true);
	while (made--)
		perf_event_release_kernel(trial->probes[made]);
	return err;
}

/* Return: 0; -ENODEV, with the reason in the log; or the error from making a counter. */
int abx_check_kernel(bool needs_counter_0)
{
	struct trial trial = { .needs_counter_0 = needs_counter_0 };
	int err = 0;

	check_callbacks(&trial);
	if (!trial.broken) {
		cpus_read_lock();
		err = run_with_probes(&trial, raw_smp_processor_id());
		cpus_read_unlock();
	}
	if (trial.broken)
		return abx_refuse(-ENODEV, "this kernel does not behave as the module needs: %s; use a kernel that the manual lists, and report this one",
				  trial.broken);
	return err;
}
