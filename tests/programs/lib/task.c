// SPDX-License-Identifier: GPL-2.0-only
#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report.h"
#include "task.h"

int nr_cpus(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

void move_to_cpu(pid_t task, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	require(!sched_setaffinity(task, sizeof(set), &set), "move to CPU %d", cpu);
}

void pin_to_cpu(int cpu)
{
	move_to_cpu(0, cpu);
}

void become_nobody(void)
{
	require(!setgroups(0, NULL) && !setgid(NOBODY) && !setuid(NOBODY), "give up root");
	/* Changing user cleared this, and without it we could not watch our own children. */
	require(!prctl(PR_SET_DUMPABLE, 1), "become dumpable");
}

pid_t must_fork(void)
{
	pid_t child = fork();

	require(child >= 0, "fork");
	if (!child)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return child;
}

void reap(pid_t child)
{
	int status = -1;

	require(child > 0 && waitpid(child, &status, 0) == child && !status,
		"a child process succeeds");
}

void kill_child(pid_t child)
{
	require(!kill(child, SIGKILL) && waitpid(child, NULL, 0) == child, "kill a child");
}

void as_nobody(void (*body)(void))
{
	pid_t child = must_fork();

	if (!child) {
		become_nobody();
		body();
		exit(EXIT_SUCCESS);
	}
	reap(child);
}
