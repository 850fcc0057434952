// Shifts, rotations and bit scans.

// The processor takes the count modulo 32 or 64, as the IR does.
multiclass Shift<Width w, string mnemonic, Format form, SDNode op> {
  let Constraints = "$a = $dst", Defs = [EFLAGS] in {
    def ri : IB<w, 0xC0, form, (outs w.RC:$dst), (ins w.RC:$a, i8imm:$n), mnemonic # " $dst, $n",
                [(set w.RC:$dst, (op w.RC:$a, uimm7:$n))]>;
    def rCL : IB<w, 0xD2, form, (outs w.RC:$dst), (ins w.RC:$a, CL:$n), mnemonic # " $dst, cl">;
  }
  defvar byRegister = !cast<I>(NAME # "rCL");
  def : Pat<(op w.RC:$a, w.RC:$n), (byRegister $a, (COPY_TO_REGCLASS $n, GR8))>;
  if !ge(w.Bits, 32) then {
    def : Pat<(op w.RC:$a, (and w.RC:$n, !sub(w.Bits, 1))), (byRegister $a, (COPY_TO_REGCLASS $n, GR8))>;
    if !eq(w.Bits, 64) then
      def : Pat<(op w.RC:$a, (zext GR32:$n)), (byRegister $a, (COPY_TO_REGCLASS $n, GR8))>;
  }
}

foreach w = AllWidths in {
  defm ROL#w.Bits : Shift<w, "rol", MRM0r, rotl>;
  defm ROR#w.Bits : Shift<w, "ror", MRM1r, rotr>;
  defm SHL#w.Bits : Shift<w, "shl", MRM4r, shl>;
  defm SHR#w.Bits : Shift<w, "shr", MRM5r, srl>;
  defm SAR#w.Bits : Shift<w, "sar", MRM7r, sra>;
}

// `$a` is shifted, and `$b` gives the bits that come in.
multiclass DoubleShift<Width w, string mnemonic, int opcode, SDPatternOperator op> {
  let Constraints = "$a = $dst", Defs = [EFLAGS], OpMap = [0x0F] in {
    def rri : IW<w, opcode, MRMDestReg, (outs w.RC:$dst), (ins w.RC:$a, w.RC:$b, i8imm:$n), mnemonic # " $dst, $b, $n",
                 [(set w.RC:$dst, (op w.RC:$a, w.RC:$b, uimm7:$n))]>;
    def rrCL : IW<w, !add(opcode, 1), MRMDestReg, (outs w.RC:$dst), (ins w.RC:$a, w.RC:$b, CL:$n), mnemonic # " $dst, $b, cl">;
  }
  def : Pat<(op w.RC:$a, w.RC:$b, w.RC:$n), (!cast<I>(NAME # "rrCL") $a, $b, (COPY_TO_REGCLASS $n, GR8))>;
}
def fshr_low_first : PatFrag<(ops node:$low, node:$high, node:$n), (fshr node:$high, node:$low, node:$n)>;
foreach w = [W32, W64] in {
  defm SHLD#w.Bits : DoubleShift<w, "shld", 0xA4, fshl>;
  defm SHRD#w.Bits : DoubleShift<w, "shrd", 0xAC, fshr_low_first>;
}

def : Pat<(bswap GR16:$a), (ROL16ri $a, 8)>;

foreach w = [W32, W64] in {
  def BSWAP#w.Bits#r : IW<w, 0xC8, AddRegFrm, (outs w.RC:$dst), (ins w.RC:$a), "bswap $dst",
                          [(set w.RC:$dst, (bswap w.RC:$a))]>, TB, TwoAddress;
  def BSF#w.Bits#rr : IW<w, 0xBC, MRMSrcReg, (outs w.RC:$dst), (ins w.RC:$a), "bsf $dst, $a">, TB, SetsFlags;
  def BSR#w.Bits#rr : IW<w, 0xBD, MRMSrcReg, (outs w.RC:$dst), (ins w.RC:$a), "bsr $dst, $a">, TB, SetsFlags;
}
