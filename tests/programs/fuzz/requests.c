// SPDX-License-Identifier: GPL-2.0-only
/* Random requests. Most are nearly right, or none would get past perf's own checks. */
#include <amd_brs_ext/config.h>
#include <time.h>
#include <unistd.h>

#include "fuzz.h"
#include "lib/ibs.h"
#include "lib/leak.h"

#define FAULTS_DESCRIBED	5

#define STOCK_IBS_PERIOD	0x4000
#define ENDLESS_PERIOD		(1ULL << 40)
#define LONGER_THAN_AN_NMI	200003

static uint32_t ours, stock_ibs[IBS_KINDS];
static bool has_stock_branches;

void requests_init(void)
{
	ours = our_type();
	has_stock_branches = kernel_has_branch_driver();
	for_each_ibs_kind()
		stock_ibs[kind - ibs_kinds] = pmu_type(kind->stock_pmu);
}

bool names_our_pmu(const struct request *request)
{
	return request->attr.type == ours;
}

bool names_cpu_pmu(const struct request *request)
{
	return request->attr.type == PERF_TYPE_HARDWARE || request->attr.type == PERF_TYPE_RAW ||
	       request->attr.type == PERF_TYPE_HW_CACHE;
}

bool names_stock_ibs(const struct request *request)
{
	return request->attr.type == stock_ibs[OP_CYCLES] ||
		request->attr.type == stock_ibs[FETCHES];
}

bool is_core_event(const struct request *request)
{
	return names_cpu_pmu(request) ||
	       (names_our_pmu(request) && !(request->attr.config1 & AMD_BRS_EXT_SOURCE_MASK));
}

bool has_stack(const struct request *request)
{
	return request->attr.sample_type & PERF_SAMPLE_BRANCH_STACK;
}

static bool may_reach_stock_ibs(const struct request *request)
{
	return names_stock_ibs(request) || (is_core_event(request) && request->attr.precise_ip);
}

/* Each of the low @bits, with a chance of one in @n. */
static uint64_t some_bits(unsigned int bits, unsigned int n)
{
	uint64_t value = 0;

	while (bits--)
		value = value << 1 | one_in(n);
	return value;
}

static uint64_t stray_bit(unsigned int n)
{
	return one_in(n) ? 1ULL << below(64) : 0;
}

uint64_t random_period(void)
{
	switch (below(8)) {
	case 0:
		return ONE_OF(0, 1, 0xf, 0x10, 0x11, 0x8f, 0x90, 0x91);
	case 1:
		return (1ULL << ONE_OF(20, 27, 31, 32, 47, 48, 62, 63)) + below(0x40) - 0x20;
	case 2:
		return random_bits() >> below(64);
	default:
		return 1 + below(1 << (6 + below(8)));
	}
}

static uint64_t random_filter(void)
{
	uint64_t filter = ONE_OF(PERF_SAMPLE_BRANCH_ANY, PERF_SAMPLE_BRANCH_ANY,
				 PERF_SAMPLE_BRANCH_ANY, PERF_SAMPLE_BRANCH_ANY_CALL,
				 PERF_SAMPLE_BRANCH_ANY_RETURN, PERF_SAMPLE_BRANCH_IND_CALL,
				 PERF_SAMPLE_BRANCH_COND, PERF_SAMPLE_BRANCH_IND_JUMP,
				 PERF_SAMPLE_BRANCH_CALL);

	filter |= one_in(2) ? PERF_SAMPLE_BRANCH_USER : 0;
	filter |= one_in(getuid() ? 30 : 3) ? PERF_SAMPLE_BRANCH_KERNEL : 0;
	filter |= one_in(3) ? PERF_SAMPLE_BRANCH_TYPE_SAVE : 0;
	return filter ^ some_bits(21, 60);
}

static uint64_t random_event_select(void)
{
	/* 0x03 takes a pair of counters. */
	return ONE_OF(EVENT_TAKEN_BRANCHES, EVENT_TAKEN_BRANCHES, EVENT_CYCLES, EVENT_INSTRUCTIONS,
		      EVENT_BRANCHES, EVENT_MISPREDICTS, 0, 0x03, below(0x10000)) | stray_bit(20);
}

static void choose_our_event(struct perf_event_attr *attr)
{
	attr->type = ours;
	attr->config1 = ONE_OF(AMD_BRS_EXT_CORE, AMD_BRS_EXT_CORE, AMD_BRS_EXT_CORE,
			       below(AMD_BRS_EXT_FATAL_SIGNALS + 1),
			       AMD_BRS_EXT_IBS_OP_CYCLES + below(3));
	switch (attr->config1) {
	case AMD_BRS_EXT_CORE:
		attr->config = random_event_select();
		attr->config1 |= one_in(6) ? AMD_BRS_EXT_KEEP_HISTORY : 0;
		attr->sample_type |= one_in(5) ? 0 : PERF_SAMPLE_BRANCH_STACK;
		break;
	case AMD_BRS_EXT_RECORDER:
		attr->config1 |= one_in(3) ? AMD_BRS_EXT_KEEP_HISTORY : 0;
		attr->sample_type |= one_in(2) ? 0 : PERF_SAMPLE_BRANCH_STACK;
		attr->sample_period *= one_in(10);
		break;
	case AMD_BRS_EXT_FATAL_SIGNALS:
		attr->sample_type |= one_in(5) ? 0 : PERF_SAMPLE_BRANCH_STACK;
		break;
	case AMD_BRS_EXT_TALLY:
		attr->config = below(AMD_BRS_EXT_NR_TALLIES + 2);
		attr->sample_period *= one_in(10);
		break;
	default:
		attr->config1 |= one_in(8) ? AMD_BRS_EXT_L3MISSONLY : 0;
		attr->config1 |= one_in(8) ? AMD_BRS_EXT_RAND_EN : 0;
		attr->config1 |= one_in(8) ? AMD_BRS_EXT_LDLAT(below(0x1000) >> below(4)) : 0;
		attr->config1 |= one_in(16) ? AMD_BRS_EXT_FETCHLAT(below(0x800)) : 0;
		attr->config1 |= one_in(16) ? AMD_BRS_EXT_STRMST : 0;
	}
	attr->sample_type |= one_in(30) ? PERF_SAMPLE_BRANCH_STACK : 0;
	attr->config ^= stray_bit(40);
	attr->config1 ^= stray_bit(40) ^ some_bits(12, 300);
	attr->config2 = stray_bit(60);
}

/* The module adopts those of these that have a branch stack, unless the cpu PMU takes them. */
static void choose_cpu_event(struct perf_event_attr *attr)
{
	attr->type = ONE_OF(PERF_TYPE_HARDWARE, PERF_TYPE_HARDWARE, PERF_TYPE_RAW, PERF_TYPE_RAW,
			    PERF_TYPE_HW_CACHE);
	if (attr->type == PERF_TYPE_RAW)
		attr->config = random_event_select();
	else if (attr->type == PERF_TYPE_HARDWARE)
		attr->config = below(PERF_COUNT_HW_MAX + 1);
	else
		attr->config = below(PERF_COUNT_HW_CACHE_MAX + 1) | below(2) << 8 | below(2) << 16;
	if (attr->type != PERF_TYPE_RAW && one_in(10))
		attr->config |= (uint64_t)ONE_OF(PERF_TYPE_RAW, ours) << PERF_PMU_TYPE_SHIFT;
	attr->config1 = stray_bit(20);
	attr->sample_type |= one_in(4) ? 0 : PERF_SAMPLE_BRANCH_STACK;
}

/* Something for ours to share a group or a unit with. */
static void choose_neighbour(struct perf_event_attr *attr)
{
	attr->type =
		with_stock_ibs && !one_in(3) ? stock_ibs[below(IBS_KINDS)] : PERF_TYPE_SOFTWARE;
	if (attr->type == PERF_TYPE_SOFTWARE) {
		attr->config = ONE_OF(PERF_COUNT_SW_DUMMY, PERF_COUNT_SW_CONTEXT_SWITCHES);
		return;
	}
	attr->config = ONE_OF(0, 0, IBS_OP_COUNT_UOPS, IBS_FETCH_RAND_EN, IBS_OP_L3MISSONLY);
	/* With these bits set, the module adopts it. */
	if (one_in(2))
		return;
	attr->exclude_user = 0;
	attr->exclude_kernel = 0;
	attr->exclude_hv = 0;
	attr->exclude_guest = 0;
}

static void choose_fields(struct perf_event_attr *attr)
{
	/* These few are missing from some kernel, or need a right. */
	const uint64_t rare = PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_AUX | PERF_SAMPLE_CGROUP |
			      PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE |
			      PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_READ;

	attr->sample_type = some_bits(25, 3) & ~PERF_SAMPLE_BRANCH_STACK &
			    (~rare | some_bits(25, 6));
	attr->read_format = some_bits(4, 2) | (one_in(30) ? PERF_FORMAT_LOST : 0);
	attr->branch_sample_type = random_filter();
	attr->sample_regs_user = (ALL_REGISTERS & ONE_OF(~0ULL, random_bits())) | stray_bit(80);
	attr->sample_regs_intr = (ALL_REGISTERS & ONE_OF(~0ULL, random_bits())) | stray_bit(80);
	/* Never 0: see spare_perf(). */
	attr->sample_stack_user = 8 * (1 + below(64)) + one_in(60);
	attr->sample_max_stack = one_in(4) ? below(16) : 0;
	attr->aux_sample_size = one_in(100);
	attr->wakeup_events = below(4);
	attr->use_clockid = one_in(30);
	attr->clockid = ONE_OF(CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_REALTIME);
}

static void choose_flags(struct perf_event_attr *attr)
{
	attr->disabled = one_in(4);
	attr->inherit = one_in(3);
	attr->pinned = one_in(10);
	attr->exclusive = one_in(20);
	attr->exclude_user = one_in(15);
	attr->exclude_kernel = getuid() ? !one_in(30) : one_in(2);
	attr->exclude_hv = attr->exclude_kernel ? !one_in(20) : one_in(2);
	attr->exclude_idle = one_in(20);
	attr->exclude_host = one_in(30);
	attr->exclude_guest = one_in(3);
	attr->exclude_callchain_kernel = getuid() ? !one_in(4) : one_in(4);
	attr->exclude_callchain_user = one_in(8);
	attr->precise_ip = one_in(25) ? 1 + below(3) : 0;
	attr->inherit_stat = one_in(8);
	attr->inherit_thread = attr->inherit && one_in(20);
	attr->enable_on_exec = one_in(8);
	attr->remove_on_exec = one_in(20);
	/* No sigtrap: 6.1 can wait for ever for the signal of an event that it is freeing. */
	attr->watermark = one_in(8);
	attr->write_backward = one_in(30);
	attr->sample_id_all = one_in(2);
	attr->mmap = one_in(8);
	attr->comm = one_in(8);
	attr->task = one_in(8);
	attr->context_switch = one_in(20);
	attr->aux_output = one_in(100);
}

static void join(struct request *request, const struct request *leader, int group)
{
	/* Once its leader is closed, some kernels pad such a sample, for any PMU. */
	if (request->attr.sample_type & PERF_SAMPLE_READ)
		request->attr.read_format &= ~PERF_FORMAT_GROUP;
	request->group = group;
	request->flags |= one_in(20) ? PERF_FLAG_FD_OUTPUT : 0;
	request->flags |= one_in(40) ? PERF_FLAG_FD_NO_GROUP : 0;
	if (one_in(20))
		return;
	request->pid = leader->pid;
	request->cpu = leader->cpu;
	request->flags |= leader->flags & PERF_FLAG_PID_CGROUP;
	request->attr.inherit = leader->attr.inherit;
	request->attr.inherit_thread = leader->attr.inherit_thread;
	request->attr.use_clockid = leader->attr.use_clockid;
	request->attr.clockid = leader->attr.clockid;
	request->attr.pinned = 0;
	request->attr.exclusive = 0;
}

static bool may_be_stock_sampler(const struct request *request)
{
	return is_core_event(request) && request->attr.sample_period &&
	       (!has_stack(request) || (names_cpu_pmu(request) && has_stock_branches));
}

static void fix_period(struct request *request, uint64_t period)
{
	request->attr.freq = 0;
	request->attr.sample_period = period;
	request->keeps_period = true;
}

/* They are not under test, and fail in these ways without the module as well. */
static void spare_stock_drivers(struct request *request, const struct request *leader)
{
	struct perf_event_attr *attr = &request->attr;

	/* The IBS driver, which also serves precise cycles, may program an illegal period. */
	if (!with_stock_ibs && is_core_event(request) &&
	    (names_cpu_pmu(request) || !has_stack(request)))
		attr->precise_ip = 0;
	if (may_reach_stock_ibs(request))
		fix_period(request, STOCK_IBS_PERIOD);

	/*
	 * A counter that overflows again inside the NMI that throttles it is restarted past its
	 * overflow. x86_pmu_stop() later warns if another NMI comes while it waits for that one.
	 */
	if (may_be_stock_sampler(request) && !attr->exclude_kernel && !request->keeps_period)
		fix_period(request, LONGER_THAN_AN_NMI);

	/* The cpu PMU warns if one member throttles the group just as another overflows. */
	if (leader && (may_be_stock_sampler(request) || may_be_stock_sampler(leader)) &&
	    attr->sample_period)
		fix_period(request, ENDLESS_PERIOD);
}

/* For any PMU, some kernels malform a stack dump of size 0, such as an exiting task's. */
static void spare_perf(struct perf_event_attr *attr)
{
	if (!attr->exclude_kernel)
		attr->sample_type &= ~PERF_SAMPLE_STACK_USER;
}

struct request random_request(pid_t pid, int cpu, const struct request *leader, int group)
{
	struct request request = { .pid = pid, .cpu = cpu, .group = -1 };
	struct perf_event_attr *attr = &request.attr;

	attr->size = sizeof(*attr);
	if (one_in(40)) {
		attr->size += 8 * below(ARRAY_SIZE(request.newer_fields) + 1);
		request.newer_fields[below(ARRAY_SIZE(request.newer_fields))] = stray_bit(2);
	}
	attr->freq = one_in(5);
	attr->sample_period = attr->freq ? below(1 << below(13)) : one_in(8) ? 0 : random_period();
	choose_fields(attr);
	choose_flags(attr);
	if (one_in(9))
		choose_neighbour(attr);
	else if (one_in(4))
		choose_cpu_event(attr);
	else
		choose_our_event(attr);
	if (leader)
		join(&request, leader, group);
	spare_stock_drivers(&request, leader);
	spare_perf(attr);
	return request;
}

bool fault(enum outcome kind, const struct request *request, const char *what)
{
	const struct perf_event_attr *attr = &request->attr;

	if (count(kind) > FAULTS_DESCRIBED)
		return false;
	note("round %lu, user %d: %s", round_seed, getuid(), what);
	note("  type %u (ours is %u), config %#llx, config1 %#llx, period %#llx, flags %#llx",
	     attr->type, ours, attr->config, attr->config1, attr->sample_period,
	     (&attr->read_format)[1]);
	note("  fields %#llx, filter %#llx; pid %d, CPU %d, group %d, open flags %#lx",
	     attr->sample_type, attr->branch_sample_type, request->pid, request->cpu,
	     request->group, request->flags);
	return true;
}
