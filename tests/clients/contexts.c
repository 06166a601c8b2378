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

/* With an argument it spends most of its time in system calls. */
int main(int argc, char **argv)
{
	for (int round = 0; round < (argc > 1 ? 40000 : 200000); round++) {
		left();
		right();
		if (argc > 1)
			getppid();
	}
	return EXIT_SUCCESS;
}
