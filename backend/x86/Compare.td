// Comparisons, and the instructions that read the flags.

class IntTest<SDNode op, CondCode cc, CondCode swapped> {
  SDNode Op = op;
  CondCode CC = cc;
  // For a comparison with its operands the other way round.
  CondCode Swapped = swapped;
}
defvar Equalities = [IntTest<seteq, COND_E, COND_E>, IntTest<setne, COND_NE, COND_NE>];
defvar Orderings = [
  IntTest<setlt, COND_L, COND_G>, IntTest<setle, COND_LE, COND_GE>,
  IntTest<setgt, COND_G, COND_L>, IntTest<setge, COND_GE, COND_LE>,
  IntTest<setult, COND_B, COND_A>, IntTest<setule, COND_BE, COND_AE>,
  IntTest<setugt, COND_A, COND_B>, IntTest<setuge, COND_AE, COND_BE>,
];

let Defs = [EFLAGS] in
foreach w = AllWidths in {
  def CMP#w.Bits#rr : IB<w, 0x38, MRMDestReg, (outs), (ins w.RC:$a, w.RC:$b), "cmp $a, $b">;
  def CMP#w.Bits#rm : IB<w, 0x3A, MRMSrcMem, (outs), (ins w.RC:$a, mem:$p), "cmp $a, $p">;
  def CMP#w.Bits#ri : IB<w, 0x80, MRM7r, (outs), (ins w.RC:$a, w.Imm:$n), "cmp $a, $n">;
  def CMP#w.Bits#mi : IB<w, 0x80, MRM7m, (outs), (ins mem:$p, w.Imm:$n), "cmp $p, $n">;
  if !ne(w.Bits, 8) then {
    def CMP#w.Bits#ri8 : IW<w, 0x83, MRM7r, (outs), (ins w.RC:$a, simm8:$n), "cmp $a, $n">;
    def CMP#w.Bits#mi8 : IW<w, 0x83, MRM7m, (outs), (ins mem:$p, simm8:$n), "cmp $p, $n">;
  }
  def TEST#w.Bits#rr : IB<w, 0x84, MRMDestReg, (outs), (ins w.RC:$a, w.RC:$b), "test $a, $b">;
  def TEST#w.Bits#r : IB<w, 0x84, MRMDestReg, (outs), (ins w.RC:$a), "test $a, $a">;
  def TEST#w.Bits#ri : IB<w, 0xF6, MRM0r, (outs), (ins w.RC:$a, w.Imm:$n), "test $a, $n">;
  def TEST#w.Bits#mi : IB<w, 0xF6, MRM0m, (outs), (ins mem:$p, w.Imm:$n), "test $p, $n">;
}

// `source` is nonzero exactly when `result` clears the zero flag.
multiclass ZeroTest<dag source, dag result> {
  def : CondPat<source, result, COND_NE>;
  foreach t = Equalities in def : CondPat<(t.Op source, 0), result, t.CC>;
}

foreach w = AllWidths in {
  defvar cmp = "CMP" # w.Bits;
  defvar test = "TEST" # w.Bits;
  defvar loaded = (w.VT (load addr:$p));

  foreach t = !listconcat(Equalities, Orderings) in {
    def : CondPat<(t.Op w.RC:$a, w.RC:$b), (!cast<I>(cmp # "rr") $a, $b), t.CC>;
    def : CondPat<(t.Op w.RC:$a, loaded), (!cast<I>(cmp # "rm") $a, $p), t.CC>;
    def : CondPat<(t.Op w.RC:$a, 0), (!cast<I>(test # "r") $a), t.CC>;
    if !ne(w.Bits, 8) then {
      def : CondPat<(t.Op w.RC:$a, simm8:$n), (!cast<I>(cmp # "ri8") $a, $n), t.CC>;
      def : CondPat<(t.Op loaded, simm8:$n), (!cast<I>(cmp # "mi8") $p, $n), t.CC>;
    }
    def : CondPat<(t.Op w.RC:$a, w.Imm:$n), (!cast<I>(cmp # "ri") $a, $n), t.CC>;
    def : CondPat<(t.Op loaded, w.Imm:$n), (!cast<I>(cmp # "mi") $p, $n), t.CC>;
  }
  foreach t = Orderings in
    def : CondPat<(t.Op loaded, w.RC:$b), (!cast<I>(cmp # "rm") $b, $p), t.Swapped>;

  def : CondPat<(w.VT w.RC:$a), (!cast<I>(test # "r") $a), COND_NE>;
  def : CondPat<loaded, (!cast<I>(cmp # !if(!eq(w.Bits, 8), "mi", "mi8")) $p, 0), COND_NE>;
  // A small mask needs only the low byte.
  if !ne(w.Bits, 8) then {
    defm : ZeroTest<(and w.RC:$a, uimm7:$n), (TEST8ri (COPY_TO_REGCLASS $a, GR8), $n)>;
    defm : ZeroTest<(and loaded, uimm7:$n), (TEST8mi $p, $n)>;
  }
  defm : ZeroTest<(and w.RC:$a, w.Imm:$n), (!cast<I>(test # "ri") $a, $n)>;
  defm : ZeroTest<(and loaded, w.Imm:$n), (!cast<I>(test # "mi") $p, $n)>;
  defm : ZeroTest<(and w.RC:$a, w.RC:$b), (!cast<I>(test # "rr") $a, $b)>;
}

def SETCCr : I<0x90, MRM0r, (outs GR8:$dst), (ins ccode:$cc), "set${cc} $dst", [(set GR8:$dst, cond:$cc)]>, TB;

foreach w = [W32, W64] in
  def CMOV#w.Bits#rr : IW<w, 0x40, MRMSrcReg, (outs w.RC:$dst), (ins w.RC:$a, w.RC:$b, ccode:$cc), "cmov${cc} $dst, $b",
                          [(set w.RC:$dst, (select cond:$cc, w.RC:$b, w.RC:$a))]>, TB, TwoAddress;
foreach w = [W8, W16] in
  def : Pat<(select cond:$cc, w.RC:$b, w.RC:$a),
            (COPY_TO_REGCLASS (CMOV32rr (COPY_TO_REGCLASS $a, GR32), (COPY_TO_REGCLASS $b, GR32), $cc), w.RC)>;

// A scan of zero leaves its result undefined and sets the zero flag.
def : Pat<(cttz GR32:$a), (CMOV32rr (BSF32rr $a), (MOV32ri 32), COND_E)>;
def : Pat<(cttz GR64:$a), (CMOV64rr (BSF64rr $a), (MOV64ri32 64), COND_E)>;
def : Pat<(ctlz GR32:$a), (XOR32ri8 (CMOV32rr (BSR32rr $a), (MOV32ri 63), COND_E), 31)>;
def : Pat<(ctlz GR64:$a), (XOR64ri8 (CMOV64rr (BSR64rr $a), (MOV64ri32 127), COND_E), 63)>;

// The limit is made first, since the sum's flags must last until the move.
foreach w = AllWidths in {
  defvar moved = !if(!eq(w.Bits, 64), W64, W32);
  defvar greatest = !srl(-1, !sub(65, w.Bits));
  defvar sign = (!cast<I>("SAR" # w.Bits # "ri") $a, !sub(w.Bits, 1));
  defvar bySign = !if(!eq(w.Bits, 64), (XOR64rr sign, (MOV64ri greatest)), (!cast<I>("XOR" # w.Bits # "ri") sign, greatest));
  foreach i = 0...3 in {
    defvar op = [saddsat, ssubsat, uaddsat, usubsat][i];
    defvar limit = [bySign, bySign, (MOV64ri32 -1), (MOV32r0)][i];
    defvar result = (!cast<I>(["ADD", "SUB"][!and(i, 1)] # w.Bits # "rr") $a, $b);
    def : Pat<(op w.RC:$a, w.RC:$b),
              (COPY_TO_REGCLASS (!cast<I>("CMOV" # moved.Bits # "rr") (COPY_TO_REGCLASS limit, moved.RC),
                                  (COPY_TO_REGCLASS result, moved.RC), !if(!lt(i, 2), COND_NO, COND_AE)), w.RC)>;
  }
}
