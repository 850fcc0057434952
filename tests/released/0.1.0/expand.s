# These macros teach GNU as the mnemonics that it does not know.
	.macro tdcc_operand n, text
	.set .Lsize\n, 0
	.ifb \text
	.set .Lsize\n, -1
	.endif
	.set .Lnumber, 0
	.irp name, %eax, %ecx, %edx, %ebx, %esp, %ebp, %esi, %edi, %r8d, %r9d, %r10d, %r11d, %r12d, %r13d, %r14d, %r15d
	.ifc \text, \name
	.set .Lsize\n, 4
	.set .Lvalue\n, .Lnumber
	.endif
	.set .Lnumber, .Lnumber + 1
	.endr
	.endm
	.macro flip op0
	tdcc_operand 0, \op0
	.if (.Lsize0 == 4)
	xorl $85, \op0
	.else
	.error "flip does not take these operands"
	.endif
	.endm

	.file "mix.c"

	.text
	.type flip, @function
	.balign 16
flip:
	.cfi_startproc
	movl    %edi, %eax
	flip %eax
	retq
	.cfi_endproc
	.size flip, .-flip

	.text
	.globl mix
	.type mix, @function
	.balign 16
mix:
	.cfi_startproc
	pushq   %rbx
	.cfi_def_cfa %rsp, 16
	.cfi_offset %rbx, -16
	pushq   %rbp
	.cfi_def_cfa %rsp, 24
	.cfi_offset %rbp, -24
	pushq   %r14
	.cfi_def_cfa %rsp, 32
	.cfi_offset %r14, -32
	pushq   %r15
	.cfi_def_cfa %rsp, 40
	.cfi_offset %r15, -40
	subq    $8, %rsp
	.cfi_def_cfa %rsp, 48
	movq    %rdi, %r14
	movq    %rsi, %rbx
	leaq    calls@tlsdesc(%rip), %rax
	call    *calls@tlscall(%rax)
	addq    %fs:0, %rax
	movl    (%rax), %ecx
	movq    %rcx, %rdx
	addl    $1, %edx
	movl    %edx, (%rax)
	movabsq $81985529216486895, %rbp
	addq    %rcx, %rbp
	xorl    %eax, %eax
	movq    %rax, (%rsp)
	.balign 16
.L_1_1:
	cmpl    %ebx, %r14d
	movq    %rbx, %rdx
	cmoval  %r14d, %edx
	cmpl    %ebx, %r14d
	movq    %rbx, %rax
	cmovbl  %r14d, %eax
	subl    %eax, %edx
	movd    %r14d, %xmm0
	movd    %ebx, %xmm1
	pmaxub  %xmm1, %xmm0
	movd    %xmm0, %eax
	addl    %eax, %edx
	addl    %r14d, %edx
	movq    %rdx, %rax
	bswapl  %eax
	xorl    $40503, %eax
	movq    (%rsp), %rsi
	movslq  %esi, %rcx
	leaq    steps(%rip), %rsi
	movzbl  (%rcx,%rsi), %edi
	movq    %rdi, %rcx
	andl    $3, %ecx
	shll    $1, %ecx
	movl    $180, %esi
	shrl    %cl, %esi
	andl    $3, %esi
	shll    $4, %esi
	movq    %rbx, %rcx
	shrl    $28, %ecx
	orl     %ecx, %esi
	addl    %esi, %eax
	xorl    %ebx, %eax
	leal    (%rdx,%rax), %ecx
	movq    %rcx, %r15
	roll    $7, %r15d
	roll    $16, %ecx
	subl    %ecx, %r15d
	movd    %r15d, %xmm0
	movd    %eax, %xmm1
	paddusw %xmm1, %xmm0
	movd    %xmm0, %ebx
	movq    %r15, %r8
	notl    %r8d
	movq    %r8, %rcx
	shrl    $1, %ecx
	andl    $1431655765, %r8d
	andl    $1431655765, %ecx
	addl    %ecx, %r8d
	movq    %r8, %rcx
	shrl    $2, %ecx
	andl    $858993459, %r8d
	andl    $858993459, %ecx
	addl    %ecx, %r8d
	movq    %r8, %rcx
	shrl    $4, %ecx
	andl    $252645135, %r8d
	andl    $252645135, %ecx
	addl    %ecx, %r8d
	imull   $16843009, %r8d, %ecx
	shrl    $24, %ecx
	imull   %ecx, %ebx
	addl    %eax, %ebx
	leal    (%r15,%rbx), %r9d
	leal    -1(%rdi), %esi
	movl    $1, %ecx
	testl   %esi, %esi
	movq    %rsi, %rdi
	cmovel  %ecx, %edi
	xorl    %edx, %edx
	movq    %r9, %rax
	divl    %edi
	movl    $-1, %ecx
	testl   %esi, %esi
	movq    %rax, %rdi
	cmovel  %ecx, %edi
	call    flip
	movq    %rax, %r14
	xorl    %r15d, %r14d
	leaq    -3(%rbp), %rcx
	movq    %rbp, %rdx
	movq    %rdx, %rax
	mulq    %rcx
	movq    %rdx, %rbp
	movq    %r14, %rax
	rolq    $8, %rax
	addq    %rax, %rbp
	addq    %rbx, %rbp
	movq    (%rsp), %rdx
	leal    1(%rdx), %edx
	cmpl    $8, %edx
	jge     .L_1_3
	movq    %rdx, (%rsp)
	jmp     .L_1_1
.L_1_3:
	movq    %rbp, %rax
	addq    $8, %rsp
	.cfi_def_cfa %rsp, 40
	popq    %r15
	.cfi_def_cfa %rsp, 32
	popq    %r14
	.cfi_def_cfa %rsp, 24
	popq    %rbp
	.cfi_def_cfa %rsp, 16
	popq    %rbx
	.cfi_def_cfa %rsp, 8
	retq
	.cfi_endproc
	.size mix, .-mix

	.text
	.type tdcc.meanings.8, @function
	.balign 16
tdcc.meanings.8:
	.cfi_startproc
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 3, 0, 104, 0, 0, 0
	.ascii "{\"code\":\"Xor_rm32_imm8\",\"notation\":{\"att\":[\"flip\",[0]],\"intel\":[\"flip\",[0]],\"fixed\":[[1,85]]}}\000\000"
	.popsection
	.cfi_endproc
	.size tdcc.meanings.8, .-tdcc.meanings.8

	.section ".tbss", "awT", @nobits
	.type calls, @object
	.balign 4
	.size calls, 4
calls:
	.zero 4

	.section .rodata
	.type steps, @object
	.size steps, 8
steps:
	.byte 3, 1, 4, 1, 5, 9, 2, 6

	.section .note.GNU-stack, "", @progbits
