// SPDX-License-Identifier: GPL-2.0-only
/*
 * A seeded fuzzer for the module's share of perf_event_open(). In each round, root
 * and a normal user work at once. Round N does what "fuzz N 1" does, timing aside.
 */
#include <err.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "lib/ibs.h"
#include "lib/kmsg.h"
#include "lib/machine.h"
#include "lib/model.h"
#include "lib/registers.h"
#include "lib/task.h"

#define OPERATIONS_EACH		150

struct shared *shared;
unsigned long round_seed;
bool with_stock_ibs, freezes_early;
unsigned int adopts;

[[noreturn]] static void bad_arguments(void)
{
	errx(2, "usage: fuzz SEED ROUNDS [FILE]\nIt stops early once FILE exists.");
}

static unsigned long number(const char *text)
{
	char *rest;
	unsigned long value = strtoul(text, &rest, 10);

	if (*text < '0' || *text > '9' || *rest)
		bad_arguments();
	return value;
}

static void share_memory(void)
{
	pthread_mutexattr_t attr;

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	require(shared != MAP_FAILED, "map shared memory");
	pthread_mutexattr_init(&attr);
	pthread_mutexattr_setpshared(&attr, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&attr, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&shared->log_lock, &attr);
}

/* Only what real hardware may do. */
static void choose_machine(void)
{
	static const char *const modes[] = { "N", "Y", "all" };
	uint64_t skid = ONE_OF(0, 0, 20, 200);

	adopts = ONE_OF(0, 1, 1, 1, 2, 2);
	freezes_early = skid && cpu_can_freeze();
	must_write(ADOPT_PARAMETER, modes[adopts]);
	SET(seed, round_seed);
	SET(skid, skid);
	SET(wrong_path, ONE_OF(0, 20));
	SET(ibs_rip_invalid, ONE_OF(0, 10));
	set_max_sample_rate(ONE_OF(250, 4000, 16000, 16000));
	/* Or a dozen events would leave no time for work, above all under KASAN. */
	must_write("/proc/sys/kernel/perf_cpu_time_max_percent", "4");
}

static pid_t start_worker(bool root)
{
	long seed = mrand48();
	pid_t worker = must_fork();

	if (worker)
		return worker;
	if (!root)
		become_nobody();
	srand48(seed);
	pin_to_cpu(below(nr_cpus()));
	run_operations(OPERATIONS_EACH);
	exit(EXIT_SUCCESS);
}

static bool samples_branches(void)
{
	const struct perf_event_attr attr = our_sampler(101, BRANCH_ANY_USER);
	const struct workload *workload = &workloads[WORKLOAD_A];
	struct findings findings = sample_laps(&attr, workload, LAPS_FOR(8, 101));

	return true_profile(&attr, workload, &findings);
}

static bool samples_ibs(const struct ibs_kind *kind)
{
	const struct perf_event_attr attr = ibs_attr(kind, 0x1000);
	struct ring ring;
	bool sampled;

	require(!ring_open(&ring, &attr, 0, -1, -1, 1), "open %s", kind->name);
	event_enable(ring.fd);
	run_laps(&workloads[WORKLOAD_A], 400);
	sampled = ring.page->data_head;
	ring_close(&ring);
	return sampled;
}

/* A counter, a unit or a pause that the round failed to give back would show here. */
static void check_aftermath(void)
{
	model_reset();
	set_usual_sample_rate();
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		pin_to_cpu(cpu);
		if (counter_of(cpu, EVENT_CYCLES) < 0) {
			note("after round %lu, CPU %d has no watchdog", round_seed, cpu);
			count(BAD_AFTERMATHS);
		}
		if ((backend_is("none") || samples_branches()) &&
		    samples_ibs(&ibs_kinds[OP_CYCLES]) && samples_ibs(&ibs_kinds[FETCHES]))
			continue;
		note("after round %lu, sampling fails on CPU %d", round_seed, cpu);
		count(BAD_AFTERMATHS);
	}
}

static void run_round(void)
{
	uint64_t illegal = TALLY(ibs_illegal);
	pid_t root, user;

	srand48(round_seed);
	with_stock_ibs = one_in(2);
	choose_machine();
	root = start_worker(true);
	user = start_worker(false);
	reap(root);
	reap(user);
	check_aftermath();

	/* Older kernels' own driver programs such periods. */
	if (!with_stock_ibs && TALLY(ibs_illegal) != illegal) {
		note("round %lu gave IBS an illegal period", round_seed);
		count(BAD_PERIODS);
	}
}

static void report(unsigned long seed)
{
	const unsigned long *total = shared->outcomes;

	note("seed %lu, %lu rounds, %lu operations", seed, round_seed - seed, total[OPERATIONS]);
	note("%lu events opened, of which %lu seen to be adopted", total[OPENED], total[ADOPTED]);
	check(!total[BAD_LOGS] && total[EXPLAINED],
	      "each of our %lu refusals logs one reason, and the other %lu are the kernel's own",
	      total[EXPLAINED], total[REFUSED_BY_PERF]);
	check(!total[BAD_SAMPLES] && total[USER_SAMPLES] && (total[STACKS] || backend_is("none")),
	      "%lu stacks of known edges are true, and %lu user-only samples show no kernel value",
	      total[STACKS], total[USER_SAMPLES]);
	check(!total[BAD_PERIODS], "IBS gets no illegal period from us");
	check(!total[BAD_AFTERMATHS], "after each round, every CPU samples and has its watchdog");
}

int main(int argc, char **argv)
{
	unsigned long seed, rounds;

	/* What a worker's child becomes after exec. */
	if (argc == 2 && !strcmp(argv[1], "laps")) {
		run_laps(workload_of(!getuid()), 200);
		return 0;
	}
	if (argc != 3 && argc != 4)
		bad_arguments();
	seed = number(argv[1]);
	rounds = number(argv[2]);

	share_memory();
	requests_init();
	kmsg_mark();
	for (round_seed = seed; round_seed - seed < rounds; round_seed++) {
		if (argv[3] && !access(argv[3], F_OK))
			break;
		note("round %lu", round_seed);
		run_round();
	}
	report(seed);
	return 0;
}
