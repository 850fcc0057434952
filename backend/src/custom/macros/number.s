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
	.macro tdcc_number n, text
	.set .Lnumber, 0
	.set .Lradix, 0
	.set .Lsign, 1
	.irpc char, \text
	.ifc \char, -
	.set .Lsign, -.Lsign
	.else
	.ifc \char, x
	.set .Lradix, 16
	.else
	.ifnc \char, $
	tdcc_digit 0x\char
	.endif
	.endif
	.endif
	.endr
	.set .Lvalue\n, .Lsign * .Lnumber
	.endm
