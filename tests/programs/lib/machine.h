/* SPDX-License-Identifier: GPL-2.0-only */
/* What an administrator does to the machine. Needs root. */
#ifndef LIB_MACHINE_H
#define LIB_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

/* Return false with errno set. */
bool try_write(const char *path, const char *text);
bool try_load_module(void);

/* These must work. Unloading waits for events that perf has yet to free. */
void must_write(const char *path, const char *text);
void load_module(void);
void unload_module(void);
void set_cpu_online(int cpu, bool online);
void set_watchdog(bool on);

/* The registers that say what the PMUs of all online CPUs are doing, and the LBR stacks. */
struct registers {
	unsigned int nr;
	struct {
		int cpu;
		uint32_t msr;
		uint64_t value;
	} each[512];
};

void registers_save(struct registers *registers);
bool registers_are(const struct registers *before);

/* The counter of @cpu that is enabled for @event, or -1. */
int counter_of(int cpu, unsigned int event);

#endif
