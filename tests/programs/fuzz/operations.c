// SPDX-License-Identifier: GPL-2.0-only
/* What one worker does, at random, with its events and its children. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "fuzz.h"
#include "lib/ibs.h"
#include "lib/task.h"

#define MAX_EVENTS	12
#define MAX_CHILDREN	3
#define CHILD_STEPS	16

static struct event {
	struct request request;
	int fd;			/* 0 if the slot is free */
	struct ring ring;	/* on a copy of fd, so that either can go first */
	bool mapped;
	bool judged;		/* the ring holds only this event's samples, and they are ours */
	bool shares_ring;
} events[MAX_EVENTS];

/* A child lives until the worker ends it, so a request and its twin find the same tasks. */
static pid_t children[MAX_CHILDREN];
static int cgroup;

/* Return: NULL if none is open. */
static struct event *any_event(void)
{
	unsigned int first = below(MAX_EVENTS);

	for (unsigned int i = 0; i < MAX_EVENTS; i++)
		if (events[(first + i) % MAX_EVENTS].fd)
			return &events[(first + i) % MAX_EVENTS];
	return NULL;
}

/* Only the cpu PMU's own events can be read with RDPMC. */
static bool is_served_by_us(const struct event *event)
{
	/* On Zen6 the newest kernels filter IBS themselves. */
	if (names_stock_ibs(&event->request))
		return event->request.attr.exclude_kernel && !(ibs_caps() & IBS_CAP_ZEN6);
	if (!is_core_event(&event->request))
		return names_our_pmu(&event->request);
	return !event->request.attr.precise_ip && !event->ring.page->cap_user_rdpmc;
}

static void map(struct event *event)
{
	if (event->mapped)
		return;
	event->mapped = !ring_map(&event->ring, &event->request.attr, dup(event->fd),
				  1 << below(4));
	event->judged = event->mapped && !event->request.attr.write_backward &&
			is_served_by_us(event);
}

static void drain(struct event *event)
{
	if (!event->mapped)
		return;
	if (event->judged && !event->shares_ring)
		judge_samples(&event->request, &event->ring);
	else
		event->ring.page->data_tail = event->ring.page->data_head;
}

static void unmap(struct event *event)
{
	drain(event);
	if (event->mapped)
		ring_close(&event->ring);
	event->mapped = false;
}

static void close_event(struct event *event)
{
	if (one_in(2))
		unmap(event);
	close(event->fd);
	event->fd = 0;
	unmap(event);
}

static struct request request_for_any_target(struct event *leader)
{
	pid_t child = children[below(MAX_CHILDREN)];
	bool whole_cpu = one_in(getuid() ? 40 : 3), by_cgroup = whole_cpu && one_in(4);
	pid_t pid = by_cgroup ? cgroup : whole_cpu ? -1 : one_in(4) ? child : 0;
	int cpu = whole_cpu || one_in(3) ? (int)below(nr_cpus()) : -1;
	struct request request;

	if (one_in(60) && !by_cgroup)
		pid = ONE_OF(1, INT32_MAX);
	if (one_in(60))
		cpu = nr_cpus();
	request = random_request(pid, cpu, leader ? &leader->request : NULL,
				 leader ? leader->fd : -1);
	if (by_cgroup && request.pid == cgroup)
		request.flags |= PERF_FLAG_PID_CGROUP;
	return request;
}

/* Return: NULL if it was refused. */
static struct event *open_in_group(struct event *leader)
{
	struct event *event = &events[below(MAX_EVENTS)];
	struct request request = request_for_any_target(leader);
	int fd = judged_open(&request);

	if (fd < 0)
		return NULL;
	count(OPENED);
	if (leader && request.flags & PERF_FLAG_FD_OUTPUT)
		leader->shares_ring = true;
	if (event->fd)
		close_event(event);
	*event = (struct event) {
		.request = request,
		.fd = fd,
		.shares_ring = request.flags & PERF_FLAG_FD_OUTPUT,
	};
	if (!one_in(5))
		map(event);
	if (event->judged && names_cpu_pmu(&request))
		count(ADOPTED);
	return event;
}

static void open_one(void)
{
	open_in_group(one_in(4) ? any_event() : NULL);
}

static void open_group(void)
{
	struct event *leader = open_in_group(NULL);

	for (int members = below(10); leader && members; members--)
		open_in_group(leader);
}

static void map_oddly(struct event *event)
{
	size_t size = PAGE_BYTES * ONE_OF(1, 2, 3, 4, 5, 9, 1 << 20);
	void *memory = mmap(NULL, size, ONE_OF(PROT_READ, PROT_READ | PROT_WRITE),
			    one_in(8) ? MAP_PRIVATE : MAP_SHARED, event->fd,
			    one_in(8) ? PAGE_BYTES * below(16) : 0);

	if (memory == MAP_FAILED)
		return;
	run_laps(workload_of(!getuid()), below(100));
	munmap(memory, size);
}

static void control(struct event *event)
{
	ioctl(event->fd, ONE_OF(PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_ENABLE,
				PERF_EVENT_IOC_DISABLE, PERF_EVENT_IOC_RESET),
	      one_in(3) ? PERF_IOC_FLAG_GROUP : 0);
}

static void control_oddly(struct event *event)
{
	struct perf_event_attr attr = event->request.attr;

	/* For any PMU, perf warns if a cgroup's event uses up its refreshes during a switch. */
	if (one_in(2) && !(event->request.flags & PERF_FLAG_PID_CGROUP))
		ioctl(event->fd, ONE_OF(PERF_EVENT_IOC_REFRESH, PERF_EVENT_IOC_REFRESH,
					PERF_EVENT_IOC_PAUSE_OUTPUT, PERF_EVENT_IOC_SET_BPF),
		      below(4));
	else
		ioctl(event->fd, ONE_OF(PERF_EVENT_IOC_ID, PERF_EVENT_IOC_SET_FILTER,
					PERF_EVENT_IOC_QUERY_BPF, PERF_EVENT_IOC_MODIFY_ATTRIBUTES,
					_IO('$', 0x80 + below(0x80))), &attr);
}

static void set_period(struct event *event)
{
	if (!event->request.keeps_period)
		judged_set_period(&event->request, event->fd, random_period());
}

static void redirect(struct event *event)
{
	struct event *target = any_event();

	if (one_in(4)) {
		ioctl(event->fd, PERF_EVENT_IOC_SET_OUTPUT, -1);
	} else if (!ioctl(event->fd, PERF_EVENT_IOC_SET_OUTPUT, target->fd)) {
		event->shares_ring = true;
		target->shares_ring = true;
	}
}

static void read_counts(struct event *event)
{
	uint64_t words[64];

	(void)!read(event->fd, words, one_in(8) ? below(sizeof(words)) : sizeof(words));
}

/*
 * A real-time kernel sends the signal from a thread, and perf lifts a task's throttle when
 * it comes back from that switch. With a tiny period the task would never get on.
 */
static void ask_for_signals(struct event *event)
{
	struct utsname kernel;

	if (!uname(&kernel) && strstr(kernel.version, "PREEMPT_RT"))
		return;
	fcntl(event->fd, F_SETOWN, getpid());
	fcntl(event->fd, F_SETFL, one_in(4) ? 0 : O_ASYNC);
}

static void work(void)
{
	run_laps(workload_of(!getuid()), below(1 << (6 + below(6))));
}

static void nap(void)
{
	usleep(below(1 << below(13)));
}

static void migrate(void)
{
	pin_to_cpu(below(nr_cpus()));
}

static void on_quit(int)
{
}

/* A signal that would dump core, for fatal_signals. It comes between two laps. */
static void survive_signal(void)
{
	signal(SIGQUIT, on_quit);
	work();
	raise(SIGQUIT);
}

static void switch_all(void)
{
	prctl(one_in(4) ? PR_TASK_PERF_EVENTS_DISABLE : PR_TASK_PERF_EVENTS_ENABLE);
}

static void *work_in_thread(void *laps)
{
	for (int turn = 0; turn < 4; turn++) {
		run_laps(workload_of(!getuid()), (unsigned long)laps);
		sched_yield();
	}
	return NULL;
}

static void run_thread(void)
{
	void *laps = (void *)below(100);
	pthread_t thread;

	/* perf may fail to pass on a group that it once accepted. */
	if (pthread_create(&thread, NULL, work_in_thread, laps))
		return;
	work_in_thread(laps);
	pthread_join(thread, NULL);
}

/*
 * The cpu PMU lets a group outgrow the counters through members that are disabled. If
 * they are enabled by the time of a fork, that fails. Return: as fork().
 */
static pid_t try_fork(void)
{
	pid_t child = fork();

	require(child >= 0 || errno == EINVAL, "fork");
	if (!child)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return child;
}

static void run_program(void)
{
	pid_t child = try_fork();

	if (child < 0)
		return;
	if (!child) {
		execl("/proc/self/exe", "fuzz", "laps", NULL);
		_exit(EXIT_FAILURE);
	}
	reap(child);
}

static void end_child(pid_t *child)
{
	if (*child)
		kill_child(*child);
	*child = 0;
}

static void replace_child(void);

static const struct operation {
	unsigned int weight;
	bool suits_child;	/* which has no rings, and must leave the log alone */
	void (*run)(void);
	void (*run_on)(struct event *event);
} operations[] = {
	{ 16, false, open_one, NULL },
	{  2, false, open_group, NULL },
	{  4, false, NULL, close_event },
	{  2, false, NULL, map },
	{  1, false, NULL, unmap },
	{  1, false, NULL, map_oddly },
	{  8, false, NULL, drain },
	{  6, false, NULL, set_period },
	{  1, false, NULL, redirect },
	{ 12, true, NULL, control },
	{  4, true, NULL, control_oddly },
	{  4, true, NULL, read_counts },
	{  1, true, NULL, ask_for_signals },
	{ 24, true, work, NULL },
	{  3, true, nap, NULL },
	{  4, true, migrate, NULL },
	{  2, true, survive_signal, NULL },
	{  1, true, switch_all, NULL },
	{  1, false, run_thread, NULL },
	{  1, false, run_program, NULL },
	{  2, false, replace_child, NULL },
};

static void operate(bool in_child)
{
	const struct operation *operation;
	struct event *event = any_event();

	do
		operation = &operations[below(ARRAY_SIZE(operations))];
	while (below(24) >= operation->weight || (in_child && !operation->suits_child) ||
	       (operation->run_on && !event));

	if (operation->run_on)
		operation->run_on(event);
	else
		operation->run();
	count(OPERATIONS);
}

static void replace_child(void)
{
	pid_t *child = &children[below(MAX_CHILDREN)];
	long seed = mrand48();
	pid_t forked;

	end_child(child);
	forked = try_fork();
	if (forked) {
		*child = forked > 0 ? forked : 0;
		return;
	}
	srand48(seed);
	for (int step = 0; step < CHILD_STEPS; step++)
		operate(true);
	for (;;)
		pause();
}

void run_operations(unsigned int nr)
{
	cgroup = open("/sys/fs/cgroup", O_RDONLY | O_DIRECTORY);
	require(cgroup >= 0, "open the root cgroup");
	/* A handler's branches would lie in the middle of a lap. */
	signal(SIGIO, SIG_IGN);
	signal(SIGTRAP, SIG_IGN);

	while (nr--)
		operate(false);
	for (int i = 0; i < MAX_CHILDREN; i++)
		end_child(&children[i]);
	/* Exit closes the events. */
	for (int i = 0; i < MAX_EVENTS; i++)
		drain(&events[i]);
}
