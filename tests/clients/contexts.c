// SPDX-License-Identifier: GPL-2.0-only
/* choose() behaves one way for each of its callers, which a context-sensitive profile shows. */
#include <stdlib.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static unsigned long state;

APART void even(void)
{
	for (int i = 0; i < 5; i++)
		asm volatile("incq %0" : "+m" (state));
}

APART void odd(void)
{
	for (int i = 0; i < 5; i++)
		asm volatile("decq %0" : "+m" (state));
}

APART void choose(int side)
{
	if (side)
		odd();
	else
		even();
	state++;
}

APART void left(void)
{
	choose(0);
	state++;
}

APART void right(void)
{
	choose(1);
	state++;
}

/*
 * With an argument it spends most of its time in system calls. Some samples must still
 * fall into the program, or perf would not note its build ID for perf2bolt.
 */
int main(int argc, char **argv)
{
	for (int round = 0; round < (argc > 1 ? 100000 : 200000); round++) {
		left();
		right();
		if (argc > 1 && round % 4 == 0)
			getppid();
	}
	return EXIT_SUCCESS;
}
