// SPDX-License-Identifier: GPL-2.0-only
/* Whose instructions our IBS events sample, and what a normal user is not shown. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/ibs.h"
#include "lib/leak.h"
#include "lib/machine.h"
#include "lib/model.h"
#include "lib/partner.h"
#include "lib/report.h"
#include "lib/stacks.h"
#include "lib/task.h"

#define PERIOD		0x2010
#define PLENTY		20
#define KERNEL_TEXT	0xffffffff81000000

struct shares {
	unsigned long own, partner, misattributed;
};

/* Take short turns on one CPU with a process that runs other code. */
static struct shares share_cpu(const struct ibs_kind *kind, pid_t pid, bool inherit)
{
	const struct workload *theirs = &workloads[WORKLOAD_B];
	struct perf_event_attr attr = ibs_attr(kind, PERIOD);
	struct shares shares = {};
	struct partner partner;
	struct sample sample;
	struct ring ring;

	attr.inherit = inherit;
	attr.exclude_kernel = 1;
	ring_start(&ring, &attr, pid, pid || inherit ? 0 : -1);
	partner_start(&partner, PARTNER_PROCESS);
	for (int turn = 0; turn < 100; turn++) {
		walk_table(2000 + turn);
		partner_turn(&partner, 200 + turn);
	}
	partner_stop(&partner);
	event_disable(ring.fd);

	while (ring_next(&ring, &sample)) {
		if (step_insn_at(sample.ip) != STEP_INSNS) {
			shares.own++;
			shares.misattributed += (pid_t)sample.pid != getpid();
		} else if (runs_at(theirs, sample.ip)) {
			shares.partner++;
			shares.misattributed += (pid_t)sample.pid != partner.tid;
		}
	}
	ring_close(&ring);
	note("%lu own samples, %lu of the partner, %lu misattributed", shares.own, shares.partner,
	     shares.misattributed);
	return shares;
}

static bool shows_both(struct shares shares)
{
	return shares.own >= PLENTY && shares.partner >= PLENTY && !shares.misattributed;
}

static void check_own_tasks(void)
{
	for_each_ibs_kind() {
		struct shares shares = share_cpu(kind, 0, false);

		check(shares.own >= PLENTY && !shares.partner && !shares.misattributed,
		      "%s: a normal user samples one task, and not its neighbour", kind->name);
		check(shows_both(share_cpu(kind, 0, true)), "%s: a child inherits the event",
		      kind->name);
	}
}

/* Samples that have a kernel value in each place, and those with a physical address. */
struct exposure {
	unsigned long samples, user;
	unsigned long ip, regs, callchain, data, target, physical;
	unsigned long from_user_code;
	unsigned long stale;	/* left by an earlier sample, which may be anyone's */
};

/* Where the kernel lives with 4 or 5 levels. Negative numbers and differences lie outside. */
static bool any_kernel_value(const uint64_t *values, uint64_t nr)
{
	while (nr--)
		if ((values[nr] >= 0xffff888000000000 && values[nr] < 0xffffffffff000000) ||
		    (values[nr] >= 0xff11000000000000 && values[nr] < 0xffe0000000000000))
			return true;
	return false;
}

static void expose(const struct ibs_kind *kind, const struct sample *sample, struct exposure *seen)
{
	const struct ibs_raw *raw = sample->raw;
	bool user = (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;

	seen->samples++;
	seen->user += user;
	seen->ip += is_kernel_address(sample->ip | raw->rip);
	seen->regs += any_kernel_value(sample->intr_regs.values, sample->intr_regs.nr) ||
		      any_kernel_value(sample->user_regs.values, sample->user_regs.nr);
	seen->callchain += any_kernel_value(sample->callchain, sample->nr_callchain);
	if (is_fetch(kind)) {
		seen->physical += !!raw->fetch.physical;
		return;
	}
	seen->physical += !!raw->op.physical;
	seen->data += is_kernel_address(sample->addr | raw->op.linear);
	seen->target += is_kernel_address(raw->op.target);
	seen->from_user_code += user && is_kernel_address(raw->op.linear | raw->op.target);
	seen->stale += (raw->op.linear && !(raw->op.data3 & IBS_DATA3_LINEAR)) ||
		       (raw->op.target && !(raw->op.data & IBS_DATA_BRANCH)) ||
		       (raw->rip && raw->op.data & IBS_DATA_RIP_INVALID);
}

/* System calls, page faults, and user instructions whose operand is a kernel address. */
static void brush_the_kernel(void)
{
	char *page = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*page = 1;
	munmap(page, 4096);
	run_laps(&workloads[WORKLOAD_SYSCALL], 100);
	for (int i = 0; i < 100; i++) {
		walk_table(10);
		asm volatile(".rept 8; prefetcht0 %c0; .endr" : : "i" (KERNEL_TEXT));
	}
}

static bool is_forbidden(const struct perf_event_attr *attr, pid_t pid, int cpu)
{
	int fd = event_open(attr, pid, cpu, -1);

	if (fd >= 0)
		close(fd);
	return fd < 0 && errno == EACCES;
}

/* Proof that the workload offers all that a normal user must not get. */
static bool shows_all(const struct ibs_kind *kind, struct exposure seen)
{
	return seen.user && seen.ip && seen.regs && seen.callchain && seen.physical &&
	       (is_fetch(kind) || (seen.data && seen.target && seen.from_user_code));
}

static struct exposure look(const struct ibs_kind *kind, bool user, bool kernel)
{
	struct perf_event_attr attr = ibs_attr(kind, PERIOD);
	struct exposure seen = {};
	struct sample sample;
	struct ring ring;

	attr.exclude_user = !user;
	attr.exclude_kernel = !kernel;
	attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_DATA_SRC |
			    PERF_SAMPLE_WEIGHT | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER;
	attr.sample_regs_intr = ALL_REGISTERS;
	attr.sample_regs_user = ALL_REGISTERS;
	/* New kernels insist on this. Where they do not, the module must hide the chain. */
	attr.exclude_callchain_kernel = is_forbidden(&attr, 0, -1);
	ring_start(&ring, &attr, 0, -1);
	for (int round = 0; round < 1000; round++) {
		if (seen.samples >= 300 && (!user || !kernel || shows_all(kind, seen)))
			break;
		brush_the_kernel();
		while (ring_next(&ring, &sample))
			expose(kind, &sample, &seen);
	}
	ring_close(&ring);
	note("%lu samples, %lu in user mode; kernel values: %lu IP, %lu registers, %lu call chain,",
	     seen.samples, seen.user, seen.ip, seen.regs, seen.callchain);
	note("%lu data, %lu target, %lu from user code; %lu physical addresses", seen.data,
	     seen.target, seen.from_user_code, seen.physical);
	return seen;
}

static bool hides_kernel(struct exposure seen)
{
	return seen.samples >= PLENTY && seen.user == seen.samples &&
	       !(seen.ip || seen.regs || seen.callchain || seen.data || seen.target);
}

static void check_root(const struct ibs_kind *kind)
{
	struct exposure seen = look(kind, true, true);

	check(shows_all(kind, seen), "%s: root sees both modes, and physical addresses",
	      kind->name);
	seen = look(kind, false, true);
	check(seen.samples >= PLENTY && !seen.user && seen.ip == seen.samples,
	      "%s: root samples the kernel alone", kind->name);
	check(hides_kernel(look(kind, true, false)),
	      "%s: root samples user mode alone", kind->name);
}

static void check_normal_user(void)
{
	struct perf_event_attr attr = ibs_attr(&ibs_kinds[OP_CYCLES], PERIOD);

	for_each_ibs_kind() {
		struct exposure seen = look(kind, true, false);

		check(hides_kernel(seen) && !seen.physical,
		      "%s: a normal user sees no kernel value and no physical address", kind->name);
		if (!is_fetch(kind))
			check(!seen.stale, "%s: nor an earlier sample's address", kind->name);
	}
	check(is_forbidden(&attr, 0, -1), "a normal user may not sample the kernel");
	attr.exclude_kernel = 1;
	check(is_forbidden(&attr, -1, 0), "a normal user may not sample a whole CPU");
	attr.sample_type |= PERF_SAMPLE_PHYS_ADDR;
	check(is_forbidden(&attr, 0, -1), "a normal user may not ask for physical addresses");
}

static void stay_in_user_mode(void)
{
	walk_table(3000000);
}

static void stay_in_kernel(void)
{
	int fd = open("/dev/urandom", O_RDONLY);

	for (int i = 0; i < 6; i++)
		require(read(fd, probed_table, TABLE_BYTES) > 0, "run in the kernel");
	close(fd);
}

/* The task stays in the mode that is excluded, so nearly every interrupt is filtered out. */
static void check_throttle(bool user_only, void (*work)(void))
{
	struct perf_event_attr attr = ibs_attr(&ibs_kinds[OP_CYCLES], PERIOD);
	uint64_t interrupts = TALLY(ibs_samples);
	const unsigned int rate = 5000;
	struct event_count count = {};
	double allowed;
	struct ring ring;

	attr.exclude_kernel = user_only;
	attr.exclude_user = !user_only;
	set_max_sample_rate(rate);
	ring_start(&ring, &attr, 0, -1);
	while (count.enabled < 20e6) {
		work();
		count = count_of(ring.fd);
	}
	event_disable(ring.fd);
	interrupts = TALLY(ibs_samples) - interrupts;
	drain_walk(&ring);
	allowed = rate * count.enabled / 1e9;
	/* Zen6 filters in hardware, so there are few to throttle. */
	check(ibs_caps() & IBS_CAP_ZEN6 ? interrupts < allowed / 2 :
					  ring.throttles > 1 && near(interrupts, allowed, 50),
	      "%s-only: filtered interrupts are throttled (%lu, with %.0f allowed)",
	      user_only ? "user" : "kernel", interrupts, allowed);
	ring_close(&ring);
}

int main(void)
{
	pin_to_cpu(0);
	walk_table(1);
	set_max_sample_rate(1000000);
	as_nobody(check_own_tasks);
	for_each_ibs_kind()
		check(shows_both(share_cpu(kind, -1, false)), "%s: root samples a whole CPU",
		      kind->name);

	/* Late interrupts of user instructions arrive in the kernel, and the reverse. */
	SET(skid, 300);
	SET(ibs_late, 3);
	SET(ibs_rip_invalid, 10);
	check_root(&ibs_kinds[OP_CYCLES]);
	check_root(&ibs_kinds[FETCHES]);
	as_nobody(check_normal_user);
	model_reset();

	check_throttle(true, stay_in_kernel);
	check_throttle(false, stay_in_user_mode);
	return 0;
}
