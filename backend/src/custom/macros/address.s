	.macro tdcc_address_part text
	.set .Lword, 0
	.set .Lnumber, 0
	.set .Lradix, 0
	.irpc char, \text
	.set .Lcode, 0
	.set .Lseen, 0
	.irpc known, ALPHABET
	.set .Lseen, .Lseen + 1
	.ifeqs "\char", "\known"
	.set .Lcode, .Lseen
	.endif
	.endr
	.if .Lcode == 0
	.error "write this address with registers and numbers alone"
	.elseif .Lcode > LAST_LETTER
	tdcc_address_term .Lcode
	.elseif (.Lword != 0) || ((.Lradix == 0) && (.Lcode > 10))
	.set .Lword, .Lword * 64 + .Lcode
	.elseif .Lcode == LAST_LETTER
	tdcc_hexadecimal
	.else
	tdcc_digit (.Lcode-1)
	.endif
	.endr
	tdcc_address_term 0
	.endm
	.macro tdcc_address_register then
	.set .Lregister, -1
	.set .Lseen, 0
	.irp word, REGISTERS
	.if .Lword == \word
	.set .Lregister, .Lseen
	.endif
	.set .Lseen, .Lseen + 1
	.endr
	.set .Lwrong, (.Lregister < 0) || (.Lsign < 0) || ((.Lbracket != OPEN_ROUND) && (.Lbracket != OPEN_SQUARE))
	.if (.Lbase < 0) && (.Lcommas == 0) && (.Lfactor == 0) && (\then != TIMES)
	.set .Lbase, .Lregister
	.else
	.set .Lwrong, .Lwrong || (.Lindex >= 0) || (.Lfactor == 1)
	.set .Lindex, .Lregister
	.endif
	.endm
	.macro tdcc_address_number then
	.if .Lbracket == OPEN_ROUND
	.set .Lwrong, (.Lcommas != 2) || (\then != CLOSE_ROUND)
	.set .Lscale, .Lsign * .Lnumber
	.elseif (.Lfactor != 0) || (\then == TIMES)
	.set .Lwrong, .Lfactor == 2
	.set .Lscale, .Lsign * .Lnumber
	.else
	.set .Lwrong, .Lcommas != 0
	.set .Ldisplacement, .Ldisplacement + .Lsign * .Lnumber
	.endif
	.endm
	.macro tdcc_address_term then
	.if .Lword != 0
	tdcc_address_register \then
	.set .Lterm, 1
	.set .Lsign, 1
	.elseif .Lradix != 0
	tdcc_address_number \then
	.set .Lterm, 2
	.set .Lsign, 1
	.else
	.set .Lwrong, (.Lfactor != 0) || (\then == TIMES)
	.endif
	.if .Lwrong || ((.Lfactor != 0) && (\then == TIMES))
	.error "write this address as a base, an index with its scale, and a sum of numbers"
	.endif
	.set .Lfactor, 0
	.if \then == TIMES
	.set .Lfactor, .Lterm
	.elseif \then == MINUS
	.set .Lsign, -.Lsign
	.elseif \then >= OPEN_ROUND
	.set .Lbracket, \then
	.endif
	.set .Lword, 0
	.set .Lnumber, 0
	.set .Lradix, 0
	.endm
	.macro tdcc_address first, second, third
	.set .Lbase, -1
	.set .Lindex, -1
	.set .Lscale, 1
	.set .Ldisplacement, 0
	.set .Lsign, 1
	.set .Lterm, 0
	.set .Lfactor, 0
	.set .Lbracket, 0
	.set .Lcommas, 0
	tdcc_address_part "\first"
	.ifnb \second
	.set .Lcommas, 1
	tdcc_address_part "\second"
	.endif
	.ifnb \third
	.set .Lcommas, 2
	tdcc_address_part "\third"
	.endif
	.if (.Lindex == 4) || ((.Lscale & (.Lscale - 1)) != 0) || (.Lscale < 1) || (.Lscale > 8)
	.error "x86 has no such index"
	.endif
	.if (.Ldisplacement < -0x80000000) || (.Ldisplacement > 0x7fffffff)
	.error "the displacement does not fit 32 bits"
	.endif
	.set .Laddress_rex, ((.Lbase > 7) & 1) + ((.Lindex > 7) & 2)
	.endm
	.macro tdcc_modrm
	.set .Lmode, 0x80
	.set .Lrm, .Lbase & 7
	.if .Lbase < 0
	.set .Lmode, 0
	.set .Lrm, 5
	.elseif (.Ldisplacement == 0) && (.Lrm != 5)
	.set .Lmode, 0
	.elseif (.Ldisplacement >= -128) && (.Ldisplacement < 128)
	.set .Lmode, 0x40
	.endif
	.if .Lindex >= 0
	.byte .Lmodrm + .Lmode + 4, (.Lscale / 2 - .Lscale / 8) * 64 + (.Lindex & 7) * 8 + .Lrm
	.elseif (.Lbase < 0) || (.Lrm == 4)
	.byte .Lmodrm + .Lmode + 4, 0x20 + .Lrm
	.else
	.byte .Lmodrm + .Lmode + .Lrm
	.endif
	.if .Lmode == 0x40
	.byte .Ldisplacement
	.elseif (.Lmode == 0x80) || (.Lbase < 0)
	.long .Ldisplacement
	.endif
	.endm
