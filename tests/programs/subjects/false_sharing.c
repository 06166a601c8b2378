// SPDX-License-Identifier: GPL-2.0-only
/* Two threads on two CPUs count in one cache line, for perf c2c to find. */
#include <pthread.h>
#include <stdint.h>

#include "lib/task.h"

long shared_line[8] __attribute__((aligned(64)));

static void *count(void *cpu)
{
	long *mine = &shared_line[(intptr_t)cpu];

	pin_to_cpu((intptr_t)cpu);
	for (int i = 0; i < 2000000; i++)
		__atomic_store_n(mine, __atomic_load_n(mine, __ATOMIC_RELAXED) + 1,
				 __ATOMIC_RELAXED);
	return NULL;
}

int main(void)
{
	pthread_t other;

	pthread_create(&other, NULL, count, (void *)1);
	count(0);
	return pthread_join(other, NULL);
}
