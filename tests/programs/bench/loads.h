/* SPDX-License-Identifier: GPL-2.0-only */
/* What the benchmark runs while it counts. Each does the same work every time. */
#ifndef BENCH_LOADS_H
#define BENCH_LOADS_H

#define SWITCHES	2000
#define WAKEUPS		500

void tight_loop(void);
void real_program(void);
void system_calls(void);
void many_threads(void);
void database(void);
void compiler(void);
void threaded_server(void);

/* SWITCHES switches between two threads that inherit the caller's events. */
void switch_between_threads(void);

/* SWITCHES trips out to a task that has no events, and back. Start that task first. */
void start_bystander(void);
void switch_to_bystander(void);

/* Rouse the idle CPU 1 WAKEUPS times, without running a task there. */
void rouse_idle_cpu(void);

#endif
