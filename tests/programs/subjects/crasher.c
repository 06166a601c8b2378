// SPDX-License-Identifier: GPL-2.0-only
/* The program of docs/crashes.md: a tail call through a stale pointer. */
void (*callback)(void) = (void (*)(void))0x57a1e000;

static __attribute__((noipa)) void run_callback(void)
{
	callback();
}

int main(void)
{
	run_callback();
	return 0;
}
