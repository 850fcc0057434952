# call_with(state, code): loads every register and the red zone from `state`, calls `code`, and
# stores them back. The state is 16 general registers, 16 vector registers and 128 bytes.
	.globl call_with
call_with:
	.irp r, rbx, rbp, r12, r13, r14, r15
	push %\r
	.endr
	push %rsi
	mov %rdi, state(%rip)
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	movups 128+16*\n(%rdi), %xmm\n
	mov 384+8*\n(%rdi), %rax
	mov %rax, -136+8*\n(%rsp)
	.endr
	.set at, 0
	.irp r, rax, rcx, rdx, rbx, none, rbp, rsi, none, r8, r9, r10, r11, r12, r13, r14, r15
	.ifnc \r, none
	mov at(%rdi), %\r
	.endif
	.set at, at + 8
	.endr
	mov 56(%rdi), %rdi

	call *(%rsp)

	xchg %rdi, state(%rip)
	.set at, 0
	.irp r, rax, rcx, rdx, rbx, none, rbp, rsi, none, r8, r9, r10, r11, r12, r13, r14, r15
	.ifnc \r, none
	mov %\r, at(%rdi)
	.endif
	.set at, at + 8
	.endr
	mov state(%rip), %rax
	mov %rax, 56(%rdi)
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	movups %xmm\n, 128+16*\n(%rdi)
	mov -136+8*\n(%rsp), %rax
	mov %rax, 384+8*\n(%rdi)
	.endr
	.irp r, rsi, r15, r14, r13, r12, rbp, rbx
	pop %\r
	.endr
	ret

	.lcomm state, 8
	.section .note.GNU-stack, "", @progbits
