// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/model.h"
#include "lib/report.h"
#include "lib/task.h"
#include "loads.h"
#include "workloads/edges.h"

#define THREADS	32

struct pipes {
	int there[2], back[2];
};

void tight_loop(void)
{
	run_laps(&workloads[WORKLOAD_A], 60000);
}

void real_program(void)
{
	static const char script[] =
		"local words, seen = {}, {}\n"
		"for i = 1, 1500 do words[i] = ('%x-%s'):format(i * 7919 % 4099, i / 7) end\n"
		"table.sort(words)\n"
		"for word in table.concat(words, ' '):gmatch('%w+') do\n"
		"  seen[word:upper()] = load('return #\"' .. word .. '\"')() end\n";
	pid_t child = must_fork();

	if (!child) {
		execlp("lua5.4", "lua5.4", "-e", script, NULL);
		_exit(1);
	}
	reap(child);
}

void system_calls(void)
{
	struct stat status;

	for (int i = 0; i < 5000; i++) {
		stat("/dev/null", &status);
		run_laps(&workloads[WORKLOAD_SYSCALL], 4);
	}
}

static void *run_in_turns(void *barrier)
{
	for (int turn = 0; turn < 10; turn++) {
		run_laps(&workloads[WORKLOAD_B], 200);
		pthread_barrier_wait(barrier);
	}
	return NULL;
}

void many_threads(void)
{
	pthread_barrier_t barrier;
	pthread_t threads[THREADS];

	pthread_barrier_init(&barrier, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		require(!pthread_create(&threads[i], NULL, run_in_turns, &barrier), "a thread starts");
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void open_pipes(struct pipes *pipes)
{
	require(!pipe(pipes->there) && !pipe(pipes->back), "the pipes open");
}

static void *echo(void *argument)
{
	struct pipes *pipes = argument;
	char byte;

	while (read(pipes->there[0], &byte, 1) == 1 && byte && write(pipes->back[1], &byte, 1) == 1)
		;
	return NULL;
}

static void go_and_return(struct pipes *pipes, int trips)
{
	char byte = 1;

	while (trips--)
		require(write(pipes->there[1], &byte, 1) == 1 &&
			read(pipes->back[0], &byte, 1) == 1, "the other task answers");
}

void switch_between_threads(void)
{
	static struct pipes pipes;
	pthread_t thread;

	if (!pipes.there[1])
		open_pipes(&pipes);
	require(!pthread_create(&thread, NULL, echo, &pipes), "a thread starts");
	go_and_return(&pipes, SWITCHES / 2);
	require(write(pipes.there[1], "", 1) == 1, "the thread is told to end");
	pthread_join(thread, NULL);
}

static struct pipes bystander;

void start_bystander(void)
{
	open_pipes(&bystander);
	if (!must_fork()) {
		echo(&bystander);
		_exit(0);
	}
}

void switch_to_bystander(void)
{
	go_and_return(&bystander, SWITCHES);
}

void rouse_idle_cpu(void)
{
	for (int i = 0; i < WAKEUPS; i++) {
		msr_read(1, MODEL_MSR_CONTROL);
		usleep(20);
	}
}
