# These macros teach GNU as the mnemonics that it does not know.
	.macro tdcc_operand n, text
	.set .Lsize\n, 0
	.ifb \text
	.set .Lsize\n, -1
	.endif
	.set .Lnumber, 0
	.irp name, eax, ecx, edx, ebx, esp, ebp, esi, edi, r8d, r9d, r10d, r11d, r12d, r13d, r14d, r15d
	.ifc \text, \name
	.set .Lsize\n, 4
	.set .Lvalue\n, .Lnumber
	.endif
	.set .Lnumber, .Lnumber + 1
	.endr
	.set .Lnumber, 0
	.irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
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
	.set .Lrex, 0 + (.Lvalue0 / 8) * 4 + (.Lvalue1 / 8) * 1 + (.Lvalue2 / 8) * 2
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue0 & 7) * 8, 0x00 + (.Lvalue1 & 7) * 1 + (.Lvalue2 & 7) * 8, 0x88, 0xc4, 0x25, 0x8d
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
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue0 & 7) * 8, 0x00 + (.Lvalue1 & 7) * 1 + (.Lvalue2 & 7) * 8, 0x88, 0xc4, 0x25, 0x8d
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
	.set .Lrex, 0 + (.Lvalue0 / 8) * 4 + (.Lvalue1 / 8) * 1
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue0 & 7) * 8, 0x20 + (.Lvalue1 & 7) * 1, 0xd4, 0x7f, 0xf1, 0x0f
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
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue0 & 7) * 8, 0x20 + (.Lvalue1 & 7) * 1, 0xd4, 0x7f, 0xf1, 0x0f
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
	.set .Lrex, 0 + (.Lvalue0 / 8) * 4 + (.Lvalue1 / 8) * 1
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue0 & 7) * 8, 0x20 + (.Lvalue1 & 7) * 1, 0xa6, 0x95, 0x64, 0x1d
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
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue0 & 7) * 8, 0x20 + (.Lvalue1 & 7) * 1, 0xa6, 0x95, 0x64, 0x1d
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
	xor \op0, 85
	.else
	.error "flip does not take these operands"
	.endif
	.endm
	.macro gray op0, op1, op2
	tdcc_operand 0, \op0
	tdcc_operand 1, \op1
	tdcc_operand 2, \op2
	.if (.Lsize0 == 4) && (.Lsize1 == 4) && (.Lsize2 == 4)
	.set .Lrex, 0 + (.Lvalue0 / 8) * 4 + (.Lvalue1 / 8) * 1 + (.Lvalue2 / 8) * 2
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue0 & 7) * 8, 0x00 + (.Lvalue1 & 7) * 1 + (.Lvalue2 & 7) * 8, 0x9a, 0xb3, 0x9a, 0xba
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
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue0 & 7) * 8, 0x00 + (.Lvalue1 & 7) * 1 + (.Lvalue2 & 7) * 8, 0x9a, 0xb3, 0x9a, 0xba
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
	.if (.Lsize0 == 8) && (.Lsize1 == 8) && (.Lsize2 == 8) && (.Lsize3 == 8) && (.Lsize4 == 0)
	tdcc_immediate 4, \op4
	.set .Lrex, 8 + (.Lvalue0 / 8) * 4 + (.Lvalue1 / 8) * 1 + (.Lvalue2 / 8) * 2
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue0 & 7) * 8, 0x00 + (.Lvalue1 & 7) * 1 + (.Lvalue2 & 7) * 8, 0xf9, 0x9f, 0xb2, 0xf1, 0x0f, 0x1f, 0x44, 0x00 + (.Lvalue3 & 15) * 1, 0x00 + (.Lvalue4 & 255) * 1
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
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue0 & 7) * 8, 0x00 + (.Lvalue1 & 7) * 1 + (.Lvalue2 & 7) * 8, 0xf9, 0x9f, 0xb2, 0xf1, 0x0f, 0x1f, 0x44, 0x00 + (.Lvalue3 & 15) * 1, 0x00 + (.Lvalue4 & 255) * 1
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
	.set .Lrex, 0 + (.Lvalue0 / 8) * 4 + (.Lvalue1 / 8) * 1
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0xf0, 0xc0 + (.Lvalue0 & 7) * 8 + (.Lvalue1 & 7) * 1, 0x66, 0x90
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
	.byte 0xf0, 0xc0 + (.Lvalue0 & 7) * 8 + (.Lvalue1 & 7) * 1, 0x66, 0x90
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
	.if (.Lsize0 == 8) && (.Lsize1 == 8) && (.Lsize2 == 0)
	tdcc_immediate 2, \op2
	.set .Lrex, 8 + (.Lvalue0 / 8) * 4 + (.Lvalue1 / 8) * 1
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue0 & 7) * 8, 0x20 + (.Lvalue1 & 7) * 1, 0xb8, 0xd8, 0xa5, 0x98, 0x0f, 0x1f, 0x44, 0x00, 0x00 + (.Lvalue2 & 255) * 1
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
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue0 & 7) * 8, 0x20 + (.Lvalue1 & 7) * 1, 0xb8, 0xd8, 0xa5, 0x98, 0x0f, 0x1f, 0x44, 0x00, 0x00 + (.Lvalue2 & 255) * 1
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
	.set .Lrex, 0 + (.Lvalue0 / 8) * 1 + (.Lvalue1 / 8) * 4
.Lsite\@:
	.byte 0xf3
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0x0a, 0xc0 + (.Lvalue0 & 7) * 1 + (.Lvalue1 & 7) * 8, 0x00 + (.Lvalue2 & 15) * 1 + (.Lvalue3 & 15) * 16, 0x66, 0x90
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
	.byte 0x0f, 0x0a, 0xc0 + (.Lvalue0 & 7) * 1 + (.Lvalue1 & 7) * 8, 0x00 + (.Lvalue2 & 15) * 1 + (.Lvalue3 & 15) * 16, 0x66, 0x90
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
	.if (.Lsize0 == 4) && (.Lsize1 == 4) && (.Lsize2 == 4) && (.Lsize3 == 0)
	tdcc_immediate 3, \op3
	.set .Lrex, 0 + (.Lvalue0 / 8) * 4 + (.Lvalue1 / 8) * 1 + (.Lvalue2 / 8) * 2
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue0 & 7) * 8, 0x00 + (.Lvalue1 & 7) * 1 + (.Lvalue2 & 7) * 8, 0x19, 0xd8, 0x14, 0x09, 0x0f, 0x1f, 0x44, 0x00, 0x00 + (.Lvalue3 & 255) * 1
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
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue0 & 7) * 8, 0x00 + (.Lvalue1 & 7) * 1 + (.Lvalue2 & 7) * 8, 0x19, 0xd8, 0x14, 0x09, 0x0f, 0x1f, 0x44, 0x00, 0x00 + (.Lvalue3 & 255) * 1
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
	.set .Lrex, 0 + (.Lvalue0 / 8) * 4 + (.Lvalue1 / 8) * 1 + (.Lvalue2 / 8) * 2
.Lsite\@:
	.if .Lrex
	.byte 0x40 + .Lrex
	.endif
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue0 & 7) * 8, 0x00 + (.Lvalue1 & 7) * 1 + (.Lvalue2 & 7) * 8, 0x19, 0xd8, 0x14, 0x09, 0x0f, 0x1f, 0x44, 0x00, 0x00 + (16 & 255) * 1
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
	.byte 0x0f, 0xb9, 0x84 + (.Lvalue0 & 7) * 8, 0x00 + (.Lvalue1 & 7) * 1 + (.Lvalue2 & 7) * 8, 0x19, 0xd8, 0x14, 0x09, 0x0f, 0x1f, 0x44, 0x00, 0x00 + (16 & 255) * 1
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
	.intel_syntax noprefix

	.text
	.type flip, @function
	.balign 16
flip:
	.cfi_startproc
	mov     dword ptr [rsp-4], edi
	mov     eax, dword ptr [rsp-4]
	flip eax
	ret
	.cfi_endproc
	.size flip, .-flip

	.text
	.globl mix
	.type mix, @function
	.balign 16
mix:
	.cfi_startproc
	push    rbp
	.cfi_def_cfa rsp, 16
	.cfi_offset rbp, -16
	mov     rbp, rsp
	.cfi_def_cfa rbp, 16
	sub     rsp, 64
	mov     rcx, rsi
	mov     qword ptr [rbp-8], rdi
	mov     rsi, qword ptr [rbp-8]
	mov     dword ptr [rbp-36], esi
	mov     dword ptr [rbp-40], ecx
	lea     rax, [rip+calls@tlsdesc]
	call    [rax+calls@tlscall]
	mov     qword ptr [rbp-16], rax
	mov     rax, qword ptr [rbp-16]
	add     rax, qword ptr fs:[0]
	mov     edx, dword ptr [rax]
	lea     edi, [rdx+1]
	mov     dword ptr [rax], edi
	mov     esi, edx
	mov     rcx, 81985529216486895
	lea     rdi, [rcx+rsi]
	mov     qword ptr [rbp-56], rdi
	mov     dword ptr [rbp-44], 0
.L_1_1:
	cmp     dword ptr [rbp-44], 8
	jge     .L_1_3
	mov     eax, dword ptr [rbp-36]
	mov     edx, dword ptr [rbp-40]
.L_1_4:
	absdiff esi, eax, edx
.L_1_6:
	mov     ecx, dword ptr [rbp-36]
	mov     edi, dword ptr [rbp-40]
.L_1_9:
	max_qb ecx, edi
	nop
.L_1_11:
	add     esi, ecx
	add     dword ptr [rbp-36], esi
	mov     edx, dword ptr [rbp-36]
.L_1_14:
	bitreverse eax, edx
.L_1_16:
	mov     qword ptr [rbp-24], rax
	movsxd  rdi, dword ptr [rbp-44]
	lea     rcx, [rip+steps]
	movzx   esi, byte ptr [rcx+rdi]
	mov     rdi, qword ptr [rbp-24]
	mov     edx, dword ptr [rbp-40]
.L_1_19:
	gray eax, esi, edx
.L_1_21:
	add     edi, eax
	xor     dword ptr [rbp-40], edi
	mov     ecx, dword ptr [rbp-36]
	mov     edx, dword ptr [rbp-40]
.L_1_24:
	spin esi, ecx, edx, 7
.L_1_26:
	mov     eax, dword ptr [rbp-40]
	mov     edi, dword ptr [rbp-36]
.L_1_29:
	swap_sum edx, eax, edi
.L_1_31:
	sub     esi, edx
	mov     dword ptr [rbp-36], esi
	mov     ecx, dword ptr [rbp-36]
	mov     edi, dword ptr [rbp-40]
.L_1_34:
	add_halves ecx, edi
.L_1_36:
	mov     eax, dword ptr [rbp-36]
.L_1_39:
	long_way eax
	nop
.L_1_41:
	imul    ecx, eax
	add     dword ptr [rbp-40], ecx
	mov     edx, dword ptr [rbp-36]
	mov     esi, dword ptr [rbp-40]
	movsxd  rdi, dword ptr [rbp-44]
	lea     rax, [rip+steps]
	movzx   ecx, byte ptr [rax+rdi]
	sub     ecx, 1
.L_1_44:
	quotient edi, edx, esi, ecx
.L_1_46:
	call    flip
	mov     qword ptr [rbp-32], rax
	mov     rdi, qword ptr [rbp-32]
	xor     dword ptr [rbp-36], edi
	mov     rcx, qword ptr [rbp-56]
	mov     rsi, qword ptr [rbp-56]
.L_1_49:
	nudge rdx, rsi, 253
.L_1_51:
	mov     eax, dword ptr [rbp-36]
.L_1_54:
	high_sum rdi, rcx, rdx, rax, 200
.L_1_56:
	mov     esi, dword ptr [rbp-40]
	add     rdi, rsi
	mov     qword ptr [rbp-56], rdi
	add     dword ptr [rbp-44], 1
	jmp     .L_1_1
.L_1_3:
	mov     rax, qword ptr [rbp-56]
	add     rsp, 64
	pop     rbp
	.cfi_def_cfa rsp, 8
	ret
	# The runtime points the absdiff above at this code.
.L_1_5:
	.cfi_def_cfa rbp, 16
	.cfi_offset rbp, -16
	cmp     eax, edx
	mov     rsi, rdx
	cmova   esi, eax
	cmp     eax, edx
	cmovb   edx, eax
	sub     esi, edx
	jmp     .L_1_6
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 120, 0, 0, 0
	.long .L_1_4-.
	.long .L_1_5-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 8, 15, 185, 180, 16, 136, 196, 37
	.byte 141, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"absdiff\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000\000\000\000\000\000"
	.popsection
	# The runtime points the max_qb above at this code.
.L_1_10:
	.cfi_def_cfa rbp, 16
	.cfi_offset rbp, -16
	movd    xmm0, ecx
	movd    xmm1, edi
	pmaxub  xmm0, xmm1
	movd    ecx, xmm0
	jmp     .L_1_11
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 120, 0, 0, 0
	.long .L_1_9-.
	.long .L_1_10-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 4, 240, 207, 102, 144, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"max_qb\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000\000\000\000\000\000\000"
	.popsection
	# The runtime points the bitreverse above at this code.
.L_1_15:
	.cfi_def_cfa rbp, 16
	.cfi_offset rbp, -16
	bswap   edx
	mov     rax, rdx
	xor     eax, 40503
	jmp     .L_1_16
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 120, 0, 0, 0
	.long .L_1_14-.
	.long .L_1_15-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 8, 15, 185, 132, 34, 166, 149, 100
	.byte 29, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"bitreverse\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000\000\000"
	.popsection
	# The runtime points the gray above at this code.
.L_1_20:
	.cfi_def_cfa rbp, 16
	.cfi_offset rbp, -16
	and     esi, 3
	mov     rcx, rsi
	shl     ecx, 1
	mov     eax, 180
	shr     eax, cl
	and     eax, 3
	shl     eax, 4
	shr     edx, 28
	or      eax, edx
	jmp     .L_1_21
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 112, 0, 0, 0
	.long .L_1_19-.
	.long .L_1_20-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 8, 15, 185, 132, 22, 154, 179, 154
	.byte 186, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"gray\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000"
	.popsection
	# The runtime points the spin above at this code.
.L_1_25:
	.cfi_def_cfa rbp, 16
	.cfi_offset rbp, -16
	add     ecx, edx
	mov     rsi, rcx
	rol     esi, 7
	jmp     .L_1_26
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 112, 0, 0, 0
	.long .L_1_24-.
	.long .L_1_25-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 13, 15, 185, 180, 17, 25, 216, 20
	.byte 9, 15, 31, 68, 0, 7, 0, 0, 13, 1, 209, 72, 137, 206, 193, 198
	.byte 7, 15, 31, 68, 0, 0, 0, 0
	.ascii "{\"instruction\":\"spin\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000"
	.popsection
	# The runtime points the spin above at this code.
.L_1_30:
	.cfi_def_cfa rbp, 16
	.cfi_offset rbp, -16
	add     eax, edi
	mov     rdx, rax
	rol     edx, 16
	jmp     .L_1_31
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 112, 0, 0, 0
	.long .L_1_29-.
	.long .L_1_30-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 13, 15, 185, 148, 56, 25, 216, 20
	.byte 9, 15, 31, 68, 0, 16, 0, 0, 13, 1, 248, 72, 137, 194, 193, 194
	.byte 16, 15, 31, 68, 0, 0, 0, 0
	.ascii "{\"instruction\":\"spin\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000"
	.popsection
	# The runtime points the add_halves above at this code.
.L_1_35:
	.cfi_def_cfa rbp, 16
	.cfi_offset rbp, -16
	movd    xmm0, ecx
	movd    xmm1, edi
	paddusw xmm0, xmm1
	movd    ecx, xmm0
	jmp     .L_1_36
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 120, 0, 0, 0
	.long .L_1_34-.
	.long .L_1_35-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 8, 15, 185, 140, 39, 212, 127, 241
	.byte 15, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"add_halves\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000\000\000"
	.popsection
	# The runtime points the long_way above at this code.
.L_1_40:
	.cfi_def_cfa rbp, 16
	.cfi_offset rbp, -16
	mov     rdx, rax
	not     edx
	mov     rax, rdx
	shr     eax, 1
	and     edx, 1431655765
	and     eax, 1431655765
	add     edx, eax
	mov     rax, rdx
	shr     eax, 2
	and     edx, 858993459
	and     eax, 858993459
	add     edx, eax
	mov     rax, rdx
	shr     eax, 4
	and     edx, 252645135
	and     eax, 252645135
	add     edx, eax
	imul    eax, edx, 16843009
	shr     eax, 24
	jmp     .L_1_41
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 120, 0, 0, 0
	.long .L_1_39-.
	.long .L_1_40-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 4, 6, 216, 102, 144, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"long_way\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000\000\000\000\000"
	.popsection
	# The runtime points the quotient above at this code.
.L_1_45:
	.cfi_def_cfa rbp, 16
	.cfi_offset rbp, -16
	mov     rax, rdx
	mov     rdx, rcx
	add     eax, esi
	mov     ecx, 1
	test    edx, edx
	mov     rsi, rdx
	cmove   esi, ecx
	mov     rdi, rdx
	xor     edx, edx
	div     esi
	mov     ecx, -1
	mov     rdx, rdi
	test    edx, edx
	cmove   eax, ecx
	mov     rdi, rax
	jmp     .L_1_46
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 120, 0, 0, 0
	.long .L_1_44-.
	.long .L_1_45-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 7, 243, 15, 10, 215, 22, 102, 144
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.byte 0, 0, 0, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"quotient\",\"function\":\"mix\",\"file\":\"mix.c\"}\000\000\000\000\000\000"
	.popsection
	# The runtime points the nudge above at this code.
.L_1_50:
	.cfi_def_cfa rbp, 16
	.cfi_offset rbp, -16
	mov     rdx, rsi
	add     rdx, -3
	jmp     .L_1_51
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 112, 0, 0, 0
	.long .L_1_49-.
	.long .L_1_50-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 14, 72, 15, 185, 148, 38, 184, 216
	.byte 165, 152, 15, 31, 68, 0, 253, 0, 14, 72, 137, 242, 72, 131, 194, 253
	.byte 15, 31, 128, 0, 0, 0, 0, 0
	.ascii "{\"instruction\":\"nudge\",\"function\":\"mix\",\"file\":\"mix.c\"}\000"
	.popsection
	# The runtime points the high_sum above at this code.
.L_1_55:
	.cfi_def_cfa rbp, 16
	.cfi_offset rbp, -16
	mov     rsi, rdx
	mov     rdx, rax
	mov     rax, rcx
	mov     rcx, rdx
	mul     rsi
	rol     rcx, 8
	mov     rax, rdx
	add     rax, rcx
	mov     rdi, rax
	jmp     .L_1_56
	.pushsection "tdcc_custom", "a", @progbits
	.balign 8
	.byte 1, 0, 2, 0, 120, 0, 0, 0
	.long .L_1_54-.
	.long .L_1_55-.
	.byte 0, 0, 0, 0, 0, 0, 0, 0, 14, 72, 15, 185, 188, 17, 249, 159
	.byte 178, 241, 15, 31, 68, 0, 200, 0, 0, 0, 0, 0, 0, 0, 0, 0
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
	movd    xmm0, edi
	movd    xmm1, esi
	pmaxub  xmm0, xmm1
	movd    eax, xmm0
	ret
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
	cmp     edi, esi
	mov     rax, rsi
	cmova   eax, edi
	cmp     edi, esi
	cmovb   esi, edi
	sub     eax, esi
	ret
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
	bswap   edi
	mov     rax, rdi
	xor     eax, 40503
	ret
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
	and     edi, 3
	mov     rcx, rdi
	shl     ecx, 1
	mov     eax, 180
	shr     eax, cl
	and     eax, 3
	shl     eax, 4
	shr     esi, 28
	or      eax, esi
	ret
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
	add     edi, esi
	movzx   ecx, dl
	mov     rax, rdi
	rol     eax, cl
	ret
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
	movsx   rcx, sil
	mov     rax, rdi
	add     rax, rcx
	ret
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
	mov     rax, rdi
	mov     r8, rdx
	mul     rsi
	mov     rax, rdx
	movzx   ecx, cl
	mov     rdx, r8
	rol     rdx, cl
	add     rax, rdx
	ret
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
	movd    xmm0, edi
	movd    xmm1, esi
	paddusw xmm0, xmm1
	movd    eax, xmm0
	ret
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
	mov     rax, rdi
	add     eax, esi
	mov     ecx, 1
	test    edx, edx
	mov     rsi, rdx
	cmove   esi, ecx
	mov     r8, rdx
	xor     edx, edx
	div     esi
	mov     ecx, -1
	mov     rdx, r8
	test    edx, edx
	cmove   eax, ecx
	ret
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
	not     edi
	mov     rax, rdi
	shr     eax, 1
	and     edi, 1431655765
	and     eax, 1431655765
	add     edi, eax
	mov     rax, rdi
	shr     eax, 2
	and     edi, 858993459
	and     eax, 858993459
	add     edi, eax
	mov     rax, rdi
	shr     eax, 4
	and     edi, 252645135
	and     eax, 252645135
	add     edi, eax
	imul    eax, edi, 16843009
	shr     eax, 24
	ret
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
