// SPDX-License-Identifier: GPL-2.0-only
/* The program of docs/crashes.md: a tail call through a stale pointer. */
#include "workloads/crashes.h"

int main(void)
{
	tail_call_stale();
	return 0;
}
