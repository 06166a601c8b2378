/* SPDX-License-Identifier: GPL-2.0-only */
/* Where and as whom a test runs. A failure ends the program with a failed check. */
#ifndef LIB_TASK_H
#define LIB_TASK_H

#include <sys/types.h>

#define NOBODY	65534

int nr_cpus(void);
void move_to_cpu(pid_t task, int cpu);
void pin_to_cpu(int cpu);

/* Give up root for good. */
void become_nobody(void);

/* fork(), with a child that does not outlive its parent. */
pid_t must_fork(void);

/* Wait for a child, which must exit with status 0. */
void reap(pid_t child);
void kill_child(pid_t child);

/* Run @body in a child process, as a normal user, and wait for it. */
void as_nobody(void (*body)(void));

#endif
