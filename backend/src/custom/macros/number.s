	.macro tdcc_digit digit
	.if .Lradix == 0
	.set .Lradix, 10
	.if \digit == 0
	.set .Lradix, 8
	.endif
	.endif
	.if \digit >= .Lradix
	.error "write the number in decimal, or in hexadecimal after 0x"
	.endif
	.set .Lnumber, .Lnumber * .Lradix + \digit
	.endm
	.macro tdcc_hexadecimal
	.if (.Lradix != 8) || (.Lnumber != 0)
	.error "write the number in decimal, or in hexadecimal after 0x"
	.endif
	.set .Lradix, 16
	.endm
	.macro tdcc_number n, text
	.set .Lnumber, 0
	.set .Lradix, 0
	.set .Lsign, 1
	.irpc char, \text
	.ifc \char, -
	.set .Lsign, -.Lsign
	.if .Lradix != 0
	.error "write this immediate as one number"
	.endif
	.else
	.ifc \char, x
	tdcc_hexadecimal
	.else
	.ifnc \char, $
	tdcc_digit 0x\char
	.endif
	.endif
	.endif
	.endr
	.if .Lradix == 0
	.error "write this immediate as one number"
	.endif
	.set .Lvalue\n, .Lsign * .Lnumber
	.endm
