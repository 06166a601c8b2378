/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * known_edges32: write our struct workload to standard output, read a 32-bit
 * number of laps from standard input, and run them.
 */
#include "workloads/lap.h"

#define SYS_EXIT	1
#define SYS_READ	3
#define SYS_WRITE	4

	.section .data.rel.ro, "aw"
table:
	workload laps_32
	.section .data.rel.ro, "aw"
table_end:

	.text
	.globl _start
_start:
	mov $SYS_WRITE, %eax
	mov $1, %ebx
	mov $table, %ecx
	mov $table_end - table, %edx
	int $0x80

	push $0
	mov $SYS_READ, %eax
	xor %ebx, %ebx
	mov %esp, %ecx
	mov $4, %edx
	int $0x80
	pop LAPS
	call laps_32

	mov $SYS_EXIT, %eax
	xor %ebx, %ebx
	int $0x80
