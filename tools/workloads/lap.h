/* SPDX-License-Identifier: GPL-2.0-only */
/* Assembler macros that emit one workload and its struct workload. */
#ifndef WORKLOADS_LAP_H
#define WORKLOADS_LAP_H

#include "edges.h"

/* The values of PERF_BR_*, which is an enum. */
#define COND		1
#define UNCOND		2
#define IND		3
#define CALL		4
#define IND_CALL	5
#define RET		6

#ifdef __x86_64__
#define LAPS		%rdi
#define TARGET		%r8
#define STACK		%rsp
#define RET_AND_POP	"ret $8"
#define AT(label)	label(%rip)
#define GETPPID		110
#define ENTER_KERNEL	syscall
#define ADDRESS(value)	.quad value
#else
#define LAPS		%edi
#define TARGET		%edx
#define STACK		%esp
#define RET_AND_POP	"ret $4"
#define AT(label)	label
#define GETPPID		64
#define ENTER_KERNEL	int $0x80
#define ADDRESS(value)	.long value, 0
#endif

#define TABLE		.pushsection .data.rel.ro, "aw"

/* Newer assemblers take this prefix by name only with MPX enabled. */
.macro bnd_call target
	.byte 0xf2
	call \target
.endm

/* Emit a branch that is always taken, and its row. Rows are in the order taken. */
.macro edge type, to, fusible, instruction:vararg
.Lfrom\@:
	\instruction
	TABLE
	ADDRESS(.Lfrom\@)
	ADDRESS(\to)
	.long \type, \fusible
	.popsection
.endm

/* A call and the return of its callee, which sits out of line. */
.macro round_trip type, callee, return, instruction:vararg
	edge \type, \callee, 0, \instruction
.Lback\@:
	.subsection 1
\callee:
	edge RET, .Lback\@, 0, \return
	int3
	.subsection 0
.endm

/* A branch over a trap. */
.macro skip type, fusible, mnemonic:vararg
	edge \type, .Lover\@, \fusible, \mnemonic .Lover\@
	int3
.Lover\@:
.endm

.macro workload name, with_syscall=0
	TABLE
.L\name\()_table:
	ADDRESS(\name)
	ADDRESS(.L\name\()_start)
	ADDRESS(.L\name\()_end)
	.if \with_syscall
	ADDRESS(.L\name\()_syscall)
	.else
	ADDRESS(0)
	.endif
	.popsection

	.section .text.\name, "ax"
	.balign 64
	.globl \name
	.type \name, @function
	/* The way out lies before the start, so that the last lap is like any other. */
\name:
	sub $1, LAPS
	jb .L\name\()_done
	nop
.L\name\()_start:
	/* Conditional branches: after something that can fuse, after something that cannot. */
	xor %eax, %eax
	cmp $0x12345678, %eax
	skip COND, 1, jne
	mov $1, %ecx
	skip COND, 0, jne
	round_trip CALL, .L\name\()_direct, ret, call .L\name\()_direct

	test %ecx, %ecx
	jz .L\name\()_done		/* never taken */
	test %ecx, %ecx
	skip COND, 1, {disp32} jnz
	skip UNCOND, 0, jmp
	lea AT(.L\name\()_by_register), TARGET
	round_trip IND_CALL, .L\name\()_by_register, "rep ret", call *TARGET

	lea AT(1f), TARGET
	edge IND, 1f, 0, jmp *TARGET
	int3
	/* A zero-length call, as old position-independent code makes. */
1:	edge CALL, 2f, 0, call 2f
2:	pop TARGET

	.if \with_syscall
	mov $GETPPID, %eax
.L\name\()_syscall:
	ENTER_KERNEL
	.endif

	/* One byte in 32-bit code, where 64-bit code would see a REX prefix. */
	mov $3, %ecx
	dec %ecx
	skip COND, 1, jnz
	skip COND, 0, loop
	lea AT(.L\name\()_by_memory), TARGET
	push TARGET
	round_trip IND_CALL, .L\name\()_by_memory, RET_AND_POP, call *(STACK)

	/* The operands look like a call, a return and a jump. */
	push $0
	cmpl $0xebc3e874, (STACK)
	skip COND, 1, jne
	pop TARGET
	lea AT(3f), TARGET
	push TARGET
	edge IND, 3f, 0, notrack jmp *(STACK)
	int3
3:	pop TARGET
	skip UNCOND, 0, {disp32} jmp

	/* Two calls deep. */
	edge CALL, 5f, 0, bnd_call 5f
4:	.subsection 2
5:	round_trip CALL, .L\name\()_inner, ret, call .L\name\()_inner
	.subsection 2
	edge RET, 4b, 0, ret
	.subsection 0

	mov $0, %ecx
	skip COND, 0, jecxz
	edge UNCOND, \name, 0, jmp \name

	.subsection 3
	int3
.L\name\()_end:
	int3
.L\name\()_done:
	ret
	.size \name, . - \name

	TABLE
	.if . - .L\name\()_table != 32 + 24 * LAP_EDGES
	.error "LAP_EDGES does not match the lap"
	.endif
	.popsection
.endm

	.section .note.GNU-stack, "", @progbits

#endif
