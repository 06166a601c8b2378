/* SPDX-License-Identifier: GPL-2.0-only */
/* A 32-bit program whose first branch is a call through NULL, two bytes after its entry. */

	.text
	.globl _start
_start:
	xor %eax, %eax
	call *%eax

	.section .note.GNU-stack, "", @progbits
