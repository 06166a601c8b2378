// SPDX-License-Identifier: GPL-2.0-only
/* Reads the array probed_table, for the perf tool to record. */
#include "workloads/table.h"

int main(void)
{
	walk_table(1000000);
	return 0;
}
