/* SPDX-License-Identifier: GPL-2.0-only */
/* See blame.h. */

.macro begin name
	.type \name, @function
\name:
	push %rbp
	mov %rsp, %rbp
.endm

.macro end name
	pop %rbp
	ret
.L\name\()_end:
	.size \name, . - \name
.endm

	.text
	.globl run_blame
begin run_blame
	mov $1, %esi
1:	call long_straight
.Lafter_long:
	call erratic
.Lafter_erratic:
	call jumpy
.Lafter_jumpy:
	dec %rdi
	jnz 1b
end run_blame

/* The model sees an overflow only at a branch, so there are some that are never taken. */
begin long_straight
	.rept 10
	.fill 42, 1, 0x90
	test %rsp, %rsp
	jz long_straight
	.endr
end long_straight

/* Either way, a branch within the function follows the one that is mispredicted. */
begin erratic
	imul $1103515245, %esi, %esi
	add $12345, %esi
	test $0x10000, %esi
	jz 1f
	nop
1:	jmp 2f
2:	nop
end erratic

begin jumpy
	.rept 20
	jmp 1f
1:
	.endr
end jumpy

	.section .data.rel.ro, "aw"
	.globl blame_functions
blame_functions:
	.quad long_straight, .Llong_straight_end, .Lafter_long
	.quad erratic, .Lerratic_end, .Lafter_erratic
	.quad jumpy, .Ljumpy_end, .Lafter_jumpy

	.section .note.GNU-stack, "", @progbits
