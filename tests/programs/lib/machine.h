/* SPDX-License-Identifier: GPL-2.0-only */
/* What an administrator does to the machine. Needs root. */
#ifndef LIB_MACHINE_H
#define LIB_MACHINE_H

/* Six, less the NMI watchdog's. */
#define FREE_COUNTERS		5
#define MOST_HZ			1000
#define ADOPT_PARAMETER		"/sys/module/amd_brs_ext/parameters/adopt"

bool kernel_is_at_least(int major, int minor);

/* Return false with errno set. */
bool try_load_module(void);
bool try_unload_module(void);

/* These must work. Unloading waits for events that perf has yet to free. */
void must_write(const char *path, const char *text);
void load_module(void);
void unload_module(void);
void set_cpu_online(int cpu, bool online);
void set_watchdog(bool on);
void set_max_sample_rate(unsigned int rate);
void set_usual_sample_rate(void);

#endif
