	.macro tdcc_register n, class, text, names:vararg
	.set .Lnumber, 0
	.irp name, \names
	.ifeqs "\text", "\name"
	.set .Lclass\n, \class
	.set .Lvalue\n, .Lnumber
	.endif
	.set .Lnumber, .Lnumber + 1
	.endr
	.endm
