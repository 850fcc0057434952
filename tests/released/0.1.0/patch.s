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
	.set .Lnumber, 0
	.irp name, %rax, %rcx, %rdx, %rbx, %rsp, %rbp, %rsi, %rdi, %r8, %r9, %r10, %r11, %r12, %r13, %r14, %r15
	.ifc \text, \name
	.set .Lsize\n, 8
	.set .Lvalue\n, .Lnumber
	.endif
	.set .Lnumber, .Lnumber + 1
	.endr
	.endm
	.macro tdcc_immediate n, text
	.set .Lvalue\n, 0
	.irpc digit, \text
	.ifc \digit, -
	.set .Lvalue\n, 256
	.else
	.ifnc \digit, $
	.set .Lvalue\n, .Lvalue\n * 10 + \digit
	.endif
	.endif
	.endr
	.if .Lvalue\n > 255
	.error "write the immediate in decimal, from 0 to 255"
	.endif
	.endm
	.macro absdiff op0, op1, op2
	tdcc_operand 0, \op0
	tdcc_operand 1, \op1
	tdcc_operand 2, \op2
	.if (.Lsize0 == 4) && (.Lsize1 == 4) && (.Lsize2 == 4)
	.set .Lrex, 0 + (.Lvalue2 / 8) * 4 + (.Lvalue1 / 8) * 1 + (.Lvalue0 / 8) * 2
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue2 & 7) * 8, 0x00 + (.Lvalue1 & 7) * 1 + (.Lvalue0 & 7) * 8, 0x88, 0xc4, 0x25, 0x8d
.Lend\@:
	.pushsection tdcc_custom, "a", @progbits
	.balign 8
.Lrecord\@:
	.quad 0x7000020001
	.long .Lsite\@ - .
	.org .Lrecord\@ + 24
	.byte .Lend\@ - .Lsite\@
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue2 & 7) * 8, 0x00 + (.Lvalue1 & 7) * 1 + (.Lvalue0 & 7) * 8, 0x88, 0xc4, 0x25, 0x8d
	.org .Lrecord\@ + 56
	.ascii "{\"instruction\":\"absdiff\",\"function\":\"\",\"file\":\"\"}"
	.org .Lrecord\@ + 112
	.popsection
	.else
	.error "absdiff does not take these operands"
	.endif
	.endm
	.macro add_halves op0, op1
	tdcc_operand 0, \op0
	tdcc_operand 1, \op1
	.if (.Lsize0 == 4) && (.Lsize1 == 4)
	.set .Lrex, 0 + (.Lvalue1 / 8) * 4 + (.Lvalue0 / 8) * 1
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue1 & 7) * 8, 0x20 + (.Lvalue0 & 7) * 1, 0xd4, 0x7f, 0xf1, 0x0f
.Lend\@:
	.pushsection tdcc_custom, "a", @progbits
	.balign 8
.Lrecord\@:
	.quad 0x7000020001
	.long .Lsite\@ - .
	.org .Lrecord\@ + 24
	.byte .Lend\@ - .Lsite\@
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue1 & 7) * 8, 0x20 + (.Lvalue0 & 7) * 1, 0xd4, 0x7f, 0xf1, 0x0f
	.org .Lrecord\@ + 56
	.ascii "{\"instruction\":\"add_halves\",\"function\":\"\",\"file\":\"\"}"
	.org .Lrecord\@ + 112
	.popsection
	.else
	.error "add_halves does not take these operands"
	.endif
	.endm
	.macro bitreverse op0, op1
	tdcc_operand 0, \op0
	tdcc_operand 1, \op1
	.if (.Lsize0 == 4) && (.Lsize1 == 4)
	.set .Lrex, 0 + (.Lvalue1 / 8) * 4 + (.Lvalue0 / 8) * 1
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue1 & 7) * 8, 0x20 + (.Lvalue0 & 7) * 1, 0xa6, 0x95, 0x64, 0x1d
.Lend\@:
	.pushsection tdcc_custom, "a", @progbits
	.balign 8
.Lrecord\@:
	.quad 0x7000020001
	.long .Lsite\@ - .
	.org .Lrecord\@ + 24
	.byte .Lend\@ - .Lsite\@
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue1 & 7) * 8, 0x20 + (.Lvalue0 & 7) * 1, 0xa6, 0x95, 0x64, 0x1d
	.org .Lrecord\@ + 56
	.ascii "{\"instruction\":\"bitreverse\",\"function\":\"\",\"file\":\"\"}"
	.org .Lrecord\@ + 112
	.popsection
	.else
	.error "bitreverse does not take these operands"
	.endif
	.endm
	.macro flip op0
	tdcc_operand 0, \op0
	.if (.Lsize0 == 4)
	xorl $85, \op0
	.else
	.error "flip does not take these operands"
	.endif
	.endm
	.macro gray op0, op1, op2
	tdcc_operand 0, \op0
	tdcc_operand 1, \op1
	tdcc_operand 2, \op2
	.if (.Lsize0 == 4) && (.Lsize1 == 4) && (.Lsize2 == 4)
	.set .Lrex, 0 + (.Lvalue2 / 8) * 4 + (.Lvalue1 / 8) * 1 + (.Lvalue0 / 8) * 2
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue2 & 7) * 8, 0x00 + (.Lvalue1 & 7) * 1 + (.Lvalue0 & 7) * 8, 0x9a, 0xb3, 0x9a, 0xba
.Lend\@:
	.pushsection tdcc_custom, "a", @progbits
	.balign 8
.Lrecord\@:
	.quad 0x6800020001
	.long .Lsite\@ - .
	.org .Lrecord\@ + 24
	.byte .Lend\@ - .Lsite\@
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue2 & 7) * 8, 0x00 + (.Lvalue1 & 7) * 1 + (.Lvalue0 & 7) * 8, 0x9a, 0xb3, 0x9a, 0xba
	.org .Lrecord\@ + 56
	.ascii "{\"instruction\":\"gray\",\"function\":\"\",\"file\":\"\"}"
	.org .Lrecord\@ + 104
	.popsection
	.else
	.error "gray does not take these operands"
	.endif
	.endm
	.macro high_sum op0, op1, op2, op3, op4
	tdcc_operand 0, \op0
	tdcc_operand 1, \op1
	tdcc_operand 2, \op2
	tdcc_operand 3, \op3
	tdcc_operand 4, \op4
	.if (.Lsize0 == 0) && (.Lsize1 == 8) && (.Lsize2 == 8) && (.Lsize3 == 8) && (.Lsize4 == 8)
	tdcc_immediate 0, \op0
	.set .Lrex, 8 + (.Lvalue4 / 8) * 4 + (.Lvalue3 / 8) * 1 + (.Lvalue2 / 8) * 2
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue4 & 7) * 8, 0x00 + (.Lvalue3 & 7) * 1 + (.Lvalue2 & 7) * 8, 0xf9, 0x9f, 0xb2, 0xf1, 0x0f, 0x1f, 0x44, 0x00 + (.Lvalue1 & 15) * 1, 0x00 + (.Lvalue0 & 255) * 1
.Lend\@:
	.pushsection tdcc_custom, "a", @progbits
	.balign 8
.Lrecord\@:
	.quad 0x7000020001
	.long .Lsite\@ - .
	.org .Lrecord\@ + 24
	.byte .Lend\@ - .Lsite\@
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue4 & 7) * 8, 0x00 + (.Lvalue3 & 7) * 1 + (.Lvalue2 & 7) * 8, 0xf9, 0x9f, 0xb2, 0xf1, 0x0f, 0x1f, 0x44, 0x00 + (.Lvalue1 & 15) * 1, 0x00 + (.Lvalue0 & 255) * 1
	.org .Lrecord\@ + 56
	.ascii "{\"instruction\":\"high_sum\",\"function\":\"\",\"file\":\"\"}"
	.org .Lrecord\@ + 112
	.popsection
	.else
	.error "high_sum does not take these operands"
	.endif
	.endm
	.macro long_way op0
	tdcc_operand 0, \op0
	.if (.Lsize0 == 4)
	.set .Lrex, 0 + (.Lvalue0 / 8) * 1
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x06, 0xd8 + (.Lvalue0 & 7) * 1, 0x66, 0x90
.Lend\@:
	.pushsection tdcc_custom, "a", @progbits
	.balign 8
.Lrecord\@:
	.quad 0x7000020001
	.long .Lsite\@ - .
	.org .Lrecord\@ + 24
	.byte .Lend\@ - .Lsite\@
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x06, 0xd8 + (.Lvalue0 & 7) * 1, 0x66, 0x90
	.org .Lrecord\@ + 56
	.ascii "{\"instruction\":\"long_way\",\"function\":\"\",\"file\":\"\"}"
	.org .Lrecord\@ + 112
	.popsection
	.else
	.error "long_way does not take these operands"
	.endif
	.endm
	.macro max_qb op0, op1
	tdcc_operand 0, \op0
	tdcc_operand 1, \op1
	.if (.Lsize0 == 4) && (.Lsize1 == 4)
	.set .Lrex, 0 + (.Lvalue1 / 8) * 4 + (.Lvalue0 / 8) * 1
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0xf0, 0xc0 + (.Lvalue1 & 7) * 8 + (.Lvalue0 & 7) * 1, 0x66, 0x90
.Lend\@:
	.pushsection tdcc_custom, "a", @progbits
	.balign 8
.Lrecord\@:
	.quad 0x7000020001
	.long .Lsite\@ - .
	.org .Lrecord\@ + 24
	.byte .Lend\@ - .Lsite\@
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0xf0, 0xc0 + (.Lvalue1 & 7) * 8 + (.Lvalue0 & 7) * 1, 0x66, 0x90
	.org .Lrecord\@ + 56
	.ascii "{\"instruction\":\"max_qb\",\"function\":\"\",\"file\":\"\"}"
	.org .Lrecord\@ + 112
	.popsection
	.else
	.error "max_qb does not take these operands"
	.endif
	.endm
	.macro nudge op0, op1, op2
	tdcc_operand 0, \op0
	tdcc_operand 1, \op1
	tdcc_operand 2, \op2
	.if (.Lsize0 == 0) && (.Lsize1 == 8) && (.Lsize2 == 8)
	tdcc_immediate 0, \op0
	.set .Lrex, 8 + (.Lvalue2 / 8) * 4 + (.Lvalue1 / 8) * 1
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue2 & 7) * 8, 0x20 + (.Lvalue1 & 7) * 1, 0xb8, 0xd8, 0xa5, 0x98, 0x0f, 0x1f, 0x44, 0x00, 0x00 + (.Lvalue0 & 255) * 1
.Lend\@:
	.pushsection tdcc_custom, "a", @progbits
	.balign 8
.Lrecord\@:
	.quad 0x6800020001
	.long .Lsite\@ - .
	.org .Lrecord\@ + 24
	.byte .Lend\@ - .Lsite\@
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue2 & 7) * 8, 0x20 + (.Lvalue1 & 7) * 1, 0xb8, 0xd8, 0xa5, 0x98, 0x0f, 0x1f, 0x44, 0x00, 0x00 + (.Lvalue0 & 255) * 1
	.org .Lrecord\@ + 56
	.ascii "{\"instruction\":\"nudge\",\"function\":\"\",\"file\":\"\"}"
	.org .Lrecord\@ + 104
	.popsection
	.else
	.error "nudge does not take these operands"
	.endif
	.endm
	.macro quotient op0, op1, op2, op3
	tdcc_operand 0, \op0
	tdcc_operand 1, \op1
	tdcc_operand 2, \op2
	tdcc_operand 3, \op3
	.if (.Lsize0 == 4) && (.Lsize1 == 4) && (.Lsize2 == 4) && (.Lsize3 == 4)
	.set .Lrex, 0 + (.Lvalue3 / 8) * 1 + (.Lvalue2 / 8) * 4
.Lsite\@:
	.byte 0xf3
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0x0a, 0xc0 + (.Lvalue3 & 7) * 1 + (.Lvalue2 & 7) * 8, 0x00 + (.Lvalue1 & 15) * 1 + (.Lvalue0 & 15) * 16, 0x66, 0x90
.Lend\@:
	.pushsection tdcc_custom, "a", @progbits
	.balign 8
.Lrecord\@:
	.quad 0x7000020001
	.long .Lsite\@ - .
	.org .Lrecord\@ + 24
	.byte .Lend\@ - .Lsite\@
	.byte 0xf3
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0x0a, 0xc0 + (.Lvalue3 & 7) * 1 + (.Lvalue2 & 7) * 8, 0x00 + (.Lvalue1 & 15) * 1 + (.Lvalue0 & 15) * 16, 0x66, 0x90
	.org .Lrecord\@ + 56
	.ascii "{\"instruction\":\"quotient\",\"function\":\"\",\"file\":\"\"}"
	.org .Lrecord\@ + 112
	.popsection
	.else
	.error "quotient does not take these operands"
	.endif
	.endm
	.macro spin op0, op1, op2, op3
	tdcc_operand 0, \op0
	tdcc_operand 1, \op1
	tdcc_operand 2, \op2
	tdcc_operand 3, \op3
	.if (.Lsize0 == 0) && (.Lsize1 == 4) && (.Lsize2 == 4) && (.Lsize3 == 4)
	tdcc_immediate 0, \op0
	.set .Lrex, 0 + (.Lvalue3 / 8) * 4 + (.Lvalue2 / 8) * 1 + (.Lvalue1 / 8) * 2
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue3 & 7) * 8, 0x00 + (.Lvalue2 & 7) * 1 + (.Lvalue1 & 7) * 8, 0x19, 0xd8, 0x14, 0x09, 0x0f, 0x1f, 0x44, 0x00, 0x00 + (.Lvalue0 & 255) * 1
.Lend\@:
	.pushsection tdcc_custom, "a", @progbits
	.balign 8
.Lrecord\@:
	.quad 0x6800020001
	.long .Lsite\@ - .
	.org .Lrecord\@ + 24
	.byte .Lend\@ - .Lsite\@
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue3 & 7) * 8, 0x00 + (.Lvalue2 & 7) * 1 + (.Lvalue1 & 7) * 8, 0x19, 0xd8, 0x14, 0x09, 0x0f, 0x1f, 0x44, 0x00, 0x00 + (.Lvalue0 & 255) * 1
	.org .Lrecord\@ + 56
	.ascii "{\"instruction\":\"spin\",\"function\":\"\",\"file\":\"\"}"
	.org .Lrecord\@ + 104
	.popsection
	.else
	.error "spin does not take these operands"
	.endif
	.endm
	.macro swap_sum op0, op1, op2
	tdcc_operand 0, \op0
	tdcc_operand 1, \op1
	tdcc_operand 2, \op2
	.if (.Lsize0 == 4) && (.Lsize1 == 4) && (.Lsize2 == 4)
	.set .Lrex, 0 + (.Lvalue2 / 8) * 4 + (.Lvalue1 / 8) * 1 + (.Lvalue0 / 8) * 2
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue2 & 7) * 8, 0x00 + (.Lvalue1 & 7) * 1 + (.Lvalue0 & 7) * 8, 0x19, 0xd8, 0x14, 0x09, 0x0f, 0x1f, 0x44, 0x00, 0x00 + (16 & 255) * 1
.Lend\@:
	.pushsection tdcc_custom, "a", @progbits
	.balign 8
.Lrecord\@:
	.quad 0x6800020001
	.long .Lsite\@ - .
	.org .Lrecord\@ + 24
	.byte .Lend\@ - .Lsite\@
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue2 & 7) * 8, 0x00 + (.Lvalue1 & 7) * 1 + (.Lvalue0 & 7) * 8, 0x19, 0xd8, 0x14, 0x09, 0x0f, 0x1f, 0x44, 0x00, 0x00 + (16 & 255) * 1
	.org .Lrecord\@ + 56
	.ascii "{\"instruction\":\"spin\",\"function\":\"\",\"file\":\"\"}"
	.org .Lrecord\@ + 104
	.popsection
	.else
	.error "swap_sum does not take these operands"
	.endif
	.endm

	.file "mix.c"
	.hidden __tdcc_runtime_v1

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
	movl    (%rax), %edx
	movq    %rdx, %rcx
	addl    $1, %ecx
	movl    %ecx, (%rax)
	movabsq $81985529216486895, %rbp
	addq    %rdx, %rbp
	xorl    %eax, %eax
	movq    %rax, (%rsp)
	.balign 16
.L_1_1:
.L_1_4:
	absdiff %ebx, %r14d, %ecx
.L_1_6:
	movq    %r14, %rdx
.L_1_9:
	max_qb %ebx, %edx
	nop
.L_1_11:
	addl    %edx, %ecx
	addl    %r14d, %ecx
.L_1_14:
	bitreverse %ecx, %edx
.L_1_16:
	movq    (%rsp), %r8
	movslq  %r8d, %rsi
	leaq    steps(%rip), %rax
	movzbl  (%rsi,%rax), %esi
.L_1_19:
	gray %ebx, %esi, %edi
.L_1_21:
	addl    %edi, %edx
	xorl    %ebx, %edx
.L_1_24:
	spin $7, %edx, %ecx, %r15d
.L_1_26:
.L_1_29:
	swap_sum %ecx, %edx, %ecx
.L_1_31:
	subl    %ecx, %r15d
	movq    %r15, %rbx
.L_1_34:
	add_halves %edx, %ebx
.L_1_36:
	movq    %r15, %rcx
.L_1_39:
	long_way %ecx
	nop
.L_1_41:
	imull   %ecx, %ebx
	addl    %edx, %ebx
	leal    -1(%rsi), %eax
.L_1_44:
	quotient %eax, %ebx, %r15d, %edi
.L_1_46:
	call    flip
	movq    %rax, %r14
	xorl    %r15d, %r14d
.L_1_49:
	nudge $253, %rbp, %rax
.L_1_51:
.L_1_54:
	high_sum $200, %r14, %rax, %rbp, %rbp
.L_1_56:
	addq    %rbx, %rbp
	movq    (%rsp), %r8
	leal    1(%r8), %r8d
	cmpl    $8, %r8d
	jge     .L_1_3
	movq    %r8, (%rsp)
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
	# The runtime points the absdiff above at this code.
.L_1_5:
	.cfi_def_cfa %rsp, 48
	.cfi_offset %rbx, -16
	.cfi_offset %rbp, -24
	.cfi_offset %r14, -32
	.cfi_offset %r15, -40
	movq    %rbx, %rax
	cmpl    %eax, %r14d
	movq    %rax, %rcx
	cmoval  %r14d, %ecx
	cmpl    %eax, %r14d
	cmovbl  %r14d, %eax
	subl    %eax, %ecx
	jmp     .L_1_6
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 120, 0, 0, 0
	.long .L_1_4-.
	.long .L_1_5-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 9, 65, 15, 185, 140, 30, 136, 196
	.byte 37, 141, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"absdiff\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000\000\000\000\000\000"
	.popsection
	# The runtime points the max_qb above at this code.
.L_1_10:
	.cfi_def_cfa %rsp, 48
	.cfi_offset %rbx, -16
	.cfi_offset %rbp, -24
	.cfi_offset %r14, -32
	.cfi_offset %r15, -40
	movd    %edx, %xmm0
	movd    %ebx, %xmm1
	pmaxub  %xmm1, %xmm0
	movd    %xmm0, %edx
	jmp     .L_1_11
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 120, 0, 0, 0
	.long .L_1_9-.
	.long .L_1_10-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 4, 240, 211, 102, 144, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"max_qb\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000\000\000\000\000\000\000"
	.popsection
	# The runtime points the bitreverse above at this code.
.L_1_15:
	.cfi_def_cfa %rsp, 48
	.cfi_offset %rbx, -16
	.cfi_offset %rbp, -24
	.cfi_offset %r14, -32
	.cfi_offset %r15, -40
	movq    %rcx, %rax
	bswapl  %eax
	movq    %rax, %rdx
	xorl    $40503, %edx
	jmp     .L_1_16
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 120, 0, 0, 0
	.long .L_1_14-.
	.long .L_1_15-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 8, 15, 185, 148, 33, 166, 149, 100
	.byte 29, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"bitreverse\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000\000\000"
	.popsection
	# The runtime points the gray above at this code.
.L_1_20:
	.cfi_def_cfa %rsp, 48
	.cfi_offset %rbx, -16
	.cfi_offset %rbp, -24
	.cfi_offset %r14, -32
	.cfi_offset %r15, -40
	leaq    -144(%rsp), %rsp
	.cfi_def_cfa %rsp, 192
	movq    %rcx, (%rsp)
	movq    %rsi, %rdi
	movq    %rbx, %rax
	andl    $3, %edi
	movq    %rdi, %rcx
	shll    $1, %ecx
	movl    $180, %edi
	shrl    %cl, %edi
	andl    $3, %edi
	shll    $4, %edi
	shrl    $28, %eax
	orl     %eax, %edi
	movq    (%rsp), %rcx
	leaq    144(%rsp), %rsp
	.cfi_def_cfa %rsp, 48
	jmp     .L_1_21
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 112, 0, 0, 0
	.long .L_1_19-.
	.long .L_1_20-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 8, 15, 185, 188, 30, 154, 179, 154
	.byte 186, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"gray\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000"
	.popsection
	# The runtime points the spin above at this code.
.L_1_25:
	.cfi_def_cfa %rsp, 48
	.cfi_offset %rbx, -16
	.cfi_offset %rbp, -24
	.cfi_offset %r14, -32
	.cfi_offset %r15, -40
	movq    %rcx, %rax
	addl    %edx, %eax
	movq    %rax, %r15
	roll    $7, %r15d
	jmp     .L_1_26
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 112, 0, 0, 0
	.long .L_1_24-.
	.long .L_1_25-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 14, 68, 15, 185, 188, 17, 25, 216
	.byte 20, 9, 15, 31, 68, 0, 7, 0, 14, 72, 137, 200, 1, 208, 73, 137
	.byte 199, 65, 193, 199, 7, 102, 144, 0
	.ascii "{\"instruction\":\"spin\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000"
	.popsection
	# The runtime points the spin above at this code.
.L_1_30:
	.cfi_def_cfa %rsp, 48
	.cfi_offset %rbx, -16
	.cfi_offset %rbp, -24
	.cfi_offset %r14, -32
	.cfi_offset %r15, -40
	movq    %rdx, %rax
	addl    %ecx, %eax
	movq    %rax, %rcx
	roll    $16, %ecx
	jmp     .L_1_31
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 112, 0, 0, 0
	.long .L_1_29-.
	.long .L_1_30-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 13, 15, 185, 140, 10, 25, 216, 20
	.byte 9, 15, 31, 68, 0, 16, 0, 0, 13, 72, 137, 208, 1, 200, 72, 137
	.byte 193, 193, 193, 16, 102, 144, 0, 0
	.ascii "{\"instruction\":\"spin\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000"
	.popsection
	# The runtime points the add_halves above at this code.
.L_1_35:
	.cfi_def_cfa %rsp, 48
	.cfi_offset %rbx, -16
	.cfi_offset %rbp, -24
	.cfi_offset %r14, -32
	.cfi_offset %r15, -40
	movd    %ebx, %xmm0
	movd    %edx, %xmm1
	paddusw %xmm1, %xmm0
	movd    %xmm0, %ebx
	jmp     .L_1_36
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 120, 0, 0, 0
	.long .L_1_34-.
	.long .L_1_35-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 8, 15, 185, 156, 34, 212, 127, 241
	.byte 15, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"add_halves\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000\000\000"
	.popsection
	# The runtime points the long_way above at this code.
.L_1_40:
	.cfi_def_cfa %rsp, 48
	.cfi_offset %rbx, -16
	.cfi_offset %rbp, -24
	.cfi_offset %r14, -32
	.cfi_offset %r15, -40
	movq    %rcx, %rax
	notl    %eax
	movq    %rax, %rcx
	shrl    $1, %ecx
	andl    $1431655765, %eax
	andl    $1431655765, %ecx
	addl    %ecx, %eax
	movq    %rax, %rcx
	shrl    $2, %ecx
	andl    $858993459, %eax
	andl    $858993459, %ecx
	addl    %ecx, %eax
	movq    %rax, %rcx
	shrl    $4, %ecx
	andl    $252645135, %eax
	andl    $252645135, %ecx
	addl    %ecx, %eax
	imull   $16843009, %eax, %ecx
	shrl    $24, %ecx
	jmp     .L_1_41
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 120, 0, 0, 0
	.long .L_1_39-.
	.long .L_1_40-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 4, 6, 217, 102, 144, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"long_way\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000\000\000\000\000"
	.popsection
	# The runtime points the quotient above at this code.
.L_1_45:
	.cfi_def_cfa %rsp, 48
	.cfi_offset %rbx, -16
	.cfi_offset %rbp, -24
	.cfi_offset %r14, -32
	.cfi_offset %r15, -40
	movq    %rbx, %rsi
	movq    %rax, %rdx
	movq    %r15, %rax
	addl    %esi, %eax
	movl    $1, %ecx
	testl   %edx, %edx
	movq    %rdx, %rsi
	cmovel  %ecx, %esi
	movq    %rdx, %rdi
	xorl    %edx, %edx
	divl    %esi
	movl    $-1, %ecx
	movq    %rdi, %rdx
	testl   %edx, %edx
	cmovel  %ecx, %eax
	movq    %rax, %rdi
	jmp     .L_1_46
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 120, 0, 0, 0
	.long .L_1_44-.
	.long .L_1_45-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 8, 243, 68, 15, 10, 255, 3, 102
	.byte 144, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"quotient\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000\000\000\000\000"
	.popsection
	# The runtime points the nudge above at this code.
.L_1_50:
	.cfi_def_cfa %rsp, 48
	.cfi_offset %rbx, -16
	.cfi_offset %rbp, -24
	.cfi_offset %r14, -32
	.cfi_offset %r15, -40
	movq    %rbp, %rax
	addq    $-3, %rax
	jmp     .L_1_51
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 112, 0, 0, 0
	.long .L_1_49-.
	.long .L_1_50-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 14, 72, 15, 185, 132, 37, 184, 216
	.byte 165, 152, 15, 31, 68, 0, 253, 0, 14, 72, 137, 232, 72, 131, 192, 253
	.byte 15, 31, 128, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"nudge\",\"function\":\"mix\",\"file\":\"mix.c\"}\000"
	.popsection
	# The runtime points the high_sum above at this code.
.L_1_55:
	.cfi_def_cfa %rsp, 48
	.cfi_offset %rbx, -16
	.cfi_offset %rbp, -24
	.cfi_offset %r14, -32
	.cfi_offset %r15, -40
	movq    %rax, %rsi
	movq    %r14, %rdx
	movq    %rbp, %rax
	movq    %rdx, %rcx
	mulq    %rsi
	rolq    $8, %rcx
	movq    %rdx, %rax
	addq    %rcx, %rax
	movq    %rax, %rbp
	jmp     .L_1_56
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 120, 0, 0, 0
	.long .L_1_54-.
	.long .L_1_55-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 14, 72, 15, 185, 172, 5, 249, 159
	.byte 178, 241, 15, 31, 68, 14, 200, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"high_sum\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000\000\000\000\000"
	.popsection
	.cfi_endproc
	.size mix, .-mix

	.text
	.type tdcc.meanings.8, @function
	.balign 16
tdcc.meanings.8:
	.cfi_startproc
.L_8_0:
	.cfi_remember_state
	movd    %edi, %xmm0
	movd    %esi, %xmm1
	pmaxub  %xmm1, %xmm0
	movd    %xmm0, %eax
	retq
	.cfi_restore_state
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 1, 0, 240, 0, 0, 0
	.long __tdcc_runtime_v1-.
	.long .L_8_0-.
	.byte 0, 0, 4, 240, 192, 102, 144, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 1, 3, 7, 4, 1, 3, 7, 4, 1, 0, 7, 1, 0, 0, 0, 0
	.byte 0, 0, 0, 0
	.ascii "{\"name\":\"max_qb\",\"sizes\":[4,4,4],\"meaning\":\"(i32 (bitconvert (umax (v4i8 (bitconvert $a)), (v4i8 (bitconvert $b)))))\",\"notations\":[{\"att\":[\"max_qb\",[2,0]],\"intel\":[\"max_qb\",[0,2]]}]}\000\000\000\000\000\000"
	.popsection
.L_8_2:
	.cfi_remember_state
	cmpl    %esi, %edi
	movq    %rsi, %rax
	cmoval  %edi, %eax
	cmpl    %esi, %edi
	cmovbl  %edi, %esi
	subl    %esi, %eax
	retq
	.cfi_restore_state
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 1, 0, 208, 0, 0, 0
	.long __tdcc_runtime_v1-.
	.long .L_8_2-.
	.byte 0, 0, 8, 15, 185, 132, 0, 136, 196, 37, 141, 0, 0, 0, 0, 0
	.byte 2, 3, 7, 4, 3, 0, 7, 1, 3, 3, 7, 2, 0, 0, 0, 0
	.byte 0, 0, 0, 0
	.ascii "{\"name\":\"absdiff\",\"sizes\":[4,4,4],\"meaning\":\"(sub (umax $a, $b), (umin $a, $b))\",\"notations\":[{\"att\":[\"absdiff\",[2,1,0]],\"intel\":[\"absdiff\",[0,1,2]]}]}\000\000\000\000\000"
	.popsection
.L_8_4:
	.cfi_remember_state
	bswapl  %edi
	movq    %rdi, %rax
	xorl    $40503, %eax
	retq
	.cfi_restore_state
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 1, 0, 200, 0, 0, 0
	.long __tdcc_runtime_v1-.
	.long .L_8_4-.
	.byte 0, 0, 8, 15, 185, 132, 32, 166, 149, 100, 29, 0, 0, 0, 0, 0
	.byte 2, 3, 7, 4, 3, 0, 7, 1, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0
	.ascii "{\"name\":\"bitreverse\",\"sizes\":[4,4],\"meaning\":\"(xor (bswap $a), 0x9E37)\",\"notations\":[{\"att\":[\"bitreverse\",[1,0]],\"intel\":[\"bitreverse\",[0,1]]}]}\000\000\000\000"
	.popsection
.L_8_6:
	.cfi_remember_state
	andl    $3, %edi
	movq    %rdi, %rcx
	shll    $1, %ecx
	movl    $180, %eax
	shrl    %cl, %eax
	andl    $3, %eax
	shll    $4, %eax
	shrl    $28, %esi
	orl     %esi, %eax
	retq
	.cfi_restore_state
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 1, 0, 232, 0, 0, 0
	.long __tdcc_runtime_v1-.
	.long .L_8_6-.
	.byte 0, 0, 8, 15, 185, 132, 0, 154, 179, 154, 186, 0, 0, 0, 0, 0
	.byte 2, 3, 7, 4, 3, 0, 7, 1, 3, 3, 7, 2, 0, 0, 0, 0
	.byte 0, 0, 0, 0
	.ascii "{\"name\":\"gray\",\"sizes\":[4,4,4],\"meaning\":\"(or (shl (and (srl 180, (shl (and $a, 3), 1)), 3), 4), (srl $b, 28))\",\"notations\":[{\"att\":[\"gray\",[2,1,0]],\"intel\":[\"gray\",[0,1,2]]}]}\000\000\000\000"
	.popsection
.L_8_8:
	.cfi_remember_state
	addl    %esi, %edi
	movzbl  %dl, %ecx
	movq    %rdi, %rax
	roll    %cl, %eax
	retq
	.cfi_restore_state
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 1, 0, 24, 1, 0, 0
	.long __tdcc_runtime_v1-.
	.long .L_8_8-.
	.byte 0, 0, 13, 15, 185, 132, 0, 25, 216, 20, 9, 15, 31, 68, 0, 0
	.byte 2, 3, 7, 4, 3, 0, 7, 1, 3, 3, 7, 2, 12, 0, 255, 0
	.byte 0, 0, 0, 0
	.ascii "{\"name\":\"spin\",\"sizes\":[4,4,4,0],\"meaning\":\"(rotl (add $a, $b), (i32 (zext $c)))\",\"notations\":[{\"att\":[\"swap_sum\",[2,1,0]],\"intel\":[\"swap_sum\",[0,1,2]],\"fixed\":[[3,16]]},{\"att\":[\"spin\",[3,2,1,0]],\"intel\":[\"spin\",[0,1,2,3]]}]}\000\000\000"
	.popsection
.L_8_10:
	.cfi_remember_state
	movsbq  %sil, %rcx
	movq    %rdi, %rax
	addq    %rcx, %rax
	retq
	.cfi_restore_state
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 1, 0, 192, 0, 0, 0
	.long __tdcc_runtime_v1-.
	.long .L_8_10-.
	.byte 0, 1, 13, 15, 185, 132, 32, 184, 216, 165, 152, 15, 31, 68, 0, 0
	.byte 2, 3, 7, 4, 3, 0, 7, 1, 12, 0, 255, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0
	.ascii "{\"name\":\"nudge\",\"sizes\":[8,8,0],\"meaning\":\"(add $a, (i64 (sext $b)))\",\"notations\":[{\"att\":[\"nudge\",[2,1,0]],\"intel\":[\"nudge\",[0,1,2]]}]}\000\000\000\000"
	.popsection
.L_8_12:
	.cfi_remember_state
	movq    %rdi, %rax
	movq    %rdx, %r8
	mulq    %rsi
	movq    %rdx, %rax
	movzbl  %cl, %ecx
	movq    %r8, %rdx
	rolq    %cl, %rdx
	addq    %rdx, %rax
	retq
	.cfi_restore_state
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 1, 0, 240, 0, 0, 0
	.long __tdcc_runtime_v1-.
	.long .L_8_12-.
	.byte 0, 1, 13, 15, 185, 132, 0, 249, 159, 178, 241, 15, 31, 68, 0, 0
	.byte 2, 3, 7, 4, 3, 0, 7, 1, 3, 3, 7, 2, 11, 0, 15, 0
	.byte 12, 0, 255, 0
	.ascii "{\"name\":\"high_sum\",\"sizes\":[8,8,8,8,0],\"meaning\":\"(add (mulhu $a, $b), (rotl $c, (i64 (zext $d))))\",\"notations\":[{\"att\":[\"high_sum\",[4,3,2,1,0]],\"intel\":[\"high_sum\",[0,1,2,3,4]]}]}\000\000\000\000\000\000\000\000"
	.popsection
.L_8_14:
	.cfi_remember_state
	movd    %edi, %xmm0
	movd    %esi, %xmm1
	paddusw %xmm1, %xmm0
	movd    %xmm0, %eax
	retq
	.cfi_restore_state
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 1, 0, 0, 1, 0, 0
	.long __tdcc_runtime_v1-.
	.long .L_8_14-.
	.byte 0, 0, 8, 15, 185, 132, 32, 212, 127, 241, 15, 0, 0, 0, 0, 0
	.byte 2, 3, 7, 4, 2, 3, 7, 4, 3, 0, 7, 1, 0, 0, 0, 0
	.byte 0, 0, 0, 0
	.ascii "{\"name\":\"add_halves\",\"sizes\":[4,4,4],\"meaning\":\"(i32 (bitconvert (uaddsat (v2i16 (bitconvert $a)), (v2i16 (bitconvert $b)))))\",\"notations\":[{\"att\":[\"add_halves\",[2,0]],\"intel\":[\"add_halves\",[0,2]]}]}\000\000\000\000\000"
	.popsection
.L_8_16:
	.cfi_remember_state
	movq    %rdi, %rax
	addl    %esi, %eax
	movl    $1, %ecx
	testl   %edx, %edx
	movq    %rdx, %rsi
	cmovel  %ecx, %esi
	movq    %rdx, %r8
	xorl    %edx, %edx
	divl    %esi
	movl    $-1, %ecx
	movq    %r8, %rdx
	testl   %edx, %edx
	cmovel  %ecx, %eax
	retq
	.cfi_restore_state
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 1, 0, 208, 0, 0, 0
	.long __tdcc_runtime_v1-.
	.long .L_8_16-.
	.byte 243, 0, 6, 15, 10, 192, 0, 102, 144, 0, 0, 0, 0, 0, 0, 0
	.byte 2, 0, 7, 1, 2, 3, 7, 4, 3, 0, 15, 0, 3, 4, 15, 0
	.byte 0, 0, 0, 0
	.ascii "{\"name\":\"quotient\",\"sizes\":[4,4,4,4],\"meaning\":\"(udiv (add $a, $b), $c)\",\"notations\":[{\"att\":[\"quotient\",[3,2,1,0]],\"intel\":[\"quotient\",[0,1,2,3]]}]}\000\000\000\000\000\000\000"
	.popsection
.L_8_18:
	.cfi_remember_state
	notl    %edi
	movq    %rdi, %rax
	shrl    $1, %eax
	andl    $1431655765, %edi
	andl    $1431655765, %eax
	addl    %eax, %edi
	movq    %rdi, %rax
	shrl    $2, %eax
	andl    $858993459, %edi
	andl    $858993459, %eax
	addl    %eax, %edi
	movq    %rdi, %rax
	shrl    $4, %eax
	andl    $252645135, %edi
	andl    $252645135, %eax
	addl    %eax, %edi
	imull   $16843009, %edi, %eax
	shrl    $24, %eax
	retq
	.cfi_restore_state
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 1, 0, 184, 0, 0, 0
	.long __tdcc_runtime_v1-.
	.long .L_8_18-.
	.byte 0, 0, 4, 6, 216, 102, 144, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 1, 0, 7, 1, 1, 0, 7, 1, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0
	.ascii "{\"name\":\"long_way\",\"sizes\":[4,4],\"meaning\":\"(ctpop (xor $a, -1))\",\"notations\":[{\"att\":[\"long_way\",[0]],\"intel\":[\"long_way\",[0]]}]}\000\000"
	.popsection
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
