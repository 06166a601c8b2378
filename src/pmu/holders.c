// SPDX-License-Identifier: GPL-2.0-only

#include <linux/cpu.h>
#include <linux/slab.h>

#include "branch/branch.h"
#include "event/carrier.h"
#include "kernel/log.h"
#include "kernel/perf_core.h"
#include "pmu/holders.h"

/* Their lines fit into a page. */
#define MAX_HOLDERS	64

struct holder {
	enum abx_unit unit;
	bool through_module;
	struct abx_owner owner;
};

struct census {
	unsigned int nr;
	struct holder holders[MAX_HOLDERS];
};

struct visit {
	enum abx_unit unit;
	void (*found)(struct visit *visit, struct perf_event *event, bool through_module);
	void *data;
};

static void visit_kernel_event(struct perf_event *event, void *data)
{
	struct visit *visit = data;

	if (event->pmu != abx_carriers_pmu(visit->unit))
		return;
	if (visit->unit != ABX_UNIT_CORE || (needs_branch_stack(event) && !abx_request_of(event)))
		visit->found(visit, event, false);
}

/* Report each event that holds the unit on the local CPU. Interrupts are off. */
static void visit_unit(struct visit *visit)
{
	struct abx_branch_cpu *branch = this_cpu_ptr(&abx_branch_cpu);
	struct abx_carrier *carrier = abx_carriers_first(visit->unit);
	unsigned int i;

	if (!carrier)
		return;
	abx_perf_visit_active(carrier->counter, visit_kernel_event, visit);
	if (visit->unit == ABX_UNIT_CORE)
		for (i = 0; i < branch->nr_users; i++)
			visit->found(visit, branch->users[i], true);
	else if (carrier->event)
		visit->found(visit, carrier->event, true);
}

static void note_any(struct visit *visit, struct perf_event *event, bool through_module)
{
	*(bool *)visit->data = true;
}

/* Is an event of either driver on the local CPU's branch hardware? Interrupts are off. */
bool abx_holders_have_branch_hardware(void)
{
	bool held = false;

	visit_unit(&(struct visit) { ABX_UNIT_CORE, note_any, &held });
	return held;
}

static void note_once(struct visit *visit, struct perf_event *event, bool through_module)
{
	struct holder *each, holder = { visit->unit, through_module };
	struct census *census = visit->data;

	abx_perf_find_owner(event, &holder.owner);
	for (each = census->holders; each < census->holders + census->nr; each++)
		if (each->unit == holder.unit && each->through_module == through_module &&
		    each->owner.pid == holder.owner.pid)
			return;
	if (census->nr < MAX_HOLDERS)
		census->holders[census->nr++] = holder;
}

static void count_on_cpu(void *census)
{
	struct visit visit = { .found = note_once, .data = census };

	for (visit.unit = ABX_UNIT_CORE; visit.unit < ABX_NR_UNITS; visit.unit++)
		visit_unit(&visit);
}

/* Write a line "UNIT DRIVER PID NAME" for each holder. The CPUs are asked one at a time. */
ssize_t abx_holders_show(char *page)
{
	static const char *const unit_names[] = {
		[ABX_UNIT_CORE]		= "branches",
		[ABX_UNIT_IBS_OP]	= "ibs_op",
		[ABX_UNIT_IBS_FETCH]	= "ibs_fetch",
	};
	struct census *census = kzalloc(sizeof(*census), GFP_KERNEL);
	struct holder *each;
	ssize_t length = 0;
	int cpu;

	if (!census)
		return -ENOMEM;
	cpus_read_lock();
	for_each_online_cpu(cpu)
		smp_call_function_single(cpu, count_on_cpu, census, true);
	cpus_read_unlock();

	for (each = census->holders; each < census->holders + census->nr; each++) {
		abx_make_printable(each->owner.name);
		length += sysfs_emit_at(page, length, "%s %s %d %s\n", unit_names[each->unit],
					each->through_module ? "module" : "kernel", each->owner.pid,
					each->owner.name);
	}
	kfree(census);
	return length;
}
