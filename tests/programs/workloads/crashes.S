/* SPDX-License-Identifier: GPL-2.0-only */
/* See crashes.h. */

.macro global name
	.globl \name
\name:
.endm

.macro function name
	.type \name, @function
	global \name
.endm

	.text
function call_null
	xor %eax, %eax
global call_null_branch
	call *%rax
	.size call_null, . - call_null

function tail_call_stale
	mov $0x57a1e000, %eax
global tail_call_branch
	jmp *%rax
	.size tail_call_stale, . - tail_call_stale

function smash_return
	movq $0x41414141, (%rsp)
global smashed_return_branch
	ret
	.size smash_return, . - smash_return

function touch_after_jump
	nop
global jump_before_touch
	jmp 1f
1:	mov (%rdi), %eax
	ret
	.size touch_after_jump, . - touch_after_jump

	.section .note.GNU-stack, "", @progbits
