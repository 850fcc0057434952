// The bit counts, and the bit manipulation of BMI1 and BMI2.

// A three-byte VEX prefix, with every register zero. `map` is 2 for 0F 38 and 3 for 0F 3A, and
// `prefix` is 1, 2 or 3 for 66, F3 or F2.
class VEX<Width w, int map, int prefix> {
  list<int> Prefixes = [0xC4, !or(0xE0, map), !or(!if(!eq(w.Bits, 64), 0xF8, 0x78), prefix)];
}

multiclass BitCount<Width w, int opcode, string mnemonic, SDNode op> {
  let Prefixes = [0xF3], OpMap = [0x0F], Defs = [EFLAGS] in {
    def rr : IW<w, opcode, MRMSrcReg, (outs w.RC:$dst), (ins w.RC:$a), mnemonic # " $dst, $a", [(set w.RC:$dst, (op w.RC:$a))]>;
    def rm : IW<w, opcode, MRMSrcMem, (outs w.RC:$dst), (ins mem:$p), mnemonic # " $dst, $p",
                [(set w.RC:$dst, (op (load addr:$p)))]>;
  }
}

class VexUnary<Width w, Format form, string mnemonic, dag source>
    : I<0xF3, form, (outs w.RC:$dst), (ins w.RC:$a), mnemonic # " $dst, $a", [(set w.RC:$dst, source)]>, VEX<w, 2, 0>, SetsFlags;

class VexBinary<Width w, int prefix, int opcode, string mnemonic, list<dag> sources>
    : I<opcode, MRMSrcReg, (outs w.RC:$dst), (ins w.RC:$a, w.RC:$b), mnemonic # " $dst, $a, $b",
        !foreach(source, sources, (set w.RC:$dst, source))>, VEX<w, 2, prefix>;

// The count is in any register, and the flags are left alone.
multiclass ShiftWithoutFlags<Width w, int prefix, string mnemonic, SDNode op> {
  def rr : VexBinary<w, prefix, 0xF7, mnemonic, [(op w.RC:$a, w.RC:$b), (op w.RC:$a, (and w.RC:$b, !sub(w.Bits, 1)))]>;
  if !eq(w.Bits, 64) then
    def : Pat<(op w.RC:$a, (zext GR32:$n)), (!cast<I>(NAME # "rr") $a, (COPY_TO_REGCLASS $n, GR64))>;
}

// A builtin works in any function, as an `asm` would, so only the patterns of plain code are gated.
multiclass VexBuiltin<Width w, int prefix, int opcode, string mnemonic, string builtin> {
  defvar ty = LLVMType<w.VT>;
  def int_x86_#NAME : Intrinsic<[ty], [ty, ty], [IntrNoMem]>, ClangBuiltin<"__builtin_ia32_" # builtin>;
  def !toupper(NAME) : VexBinary<w, prefix, opcode, mnemonic, [(!cast<Intrinsic>("int_x86_" # NAME) w.RC:$a, w.RC:$b)]>, SetsFlags;
}

foreach w = [W32, W64] in {
  let AddedComplexity = 1 in {
    let Predicates = [HasPOPCNT] in defm POPCNT#w.Bits : BitCount<w, 0xB8, "popcnt", ctpop>;
    let Predicates = [HasLZCNT] in defm LZCNT#w.Bits : BitCount<w, 0xBD, "lzcnt", ctlz>;
    let Predicates = [HasBMI] in {
      defm TZCNT#w.Bits : BitCount<w, 0xBC, "tzcnt", cttz>;
      def ANDN#w.Bits#rr : VexBinary<w, 0, 0xF2, "andn", [(and (not w.RC:$a), w.RC:$b)]>, SetsFlags;
      def BLSR#w.Bits#rr : VexUnary<w, MRM1r, "blsr", (and w.RC:$a, (add w.RC:$a, -1))>;
      def BLSMSK#w.Bits#rr : VexUnary<w, MRM2r, "blsmsk", (xor w.RC:$a, (add w.RC:$a, -1))>;
      def BLSI#w.Bits#rr : VexUnary<w, MRM3r, "blsi", (and w.RC:$a, (ineg w.RC:$a))>;
    }
    let Predicates = [HasBMI2] in {
      defm SHLX#w.Bits : ShiftWithoutFlags<w, 1, "shlx", shl>;
      defm SARX#w.Bits : ShiftWithoutFlags<w, 2, "sarx", sra>;
      defm SHRX#w.Bits : ShiftWithoutFlags<w, 3, "shrx", srl>;
      def RORX#w.Bits#ri : I<0xF0, MRMSrcReg, (outs w.RC:$dst), (ins w.RC:$a, i8imm:$n), "rorx $dst, $a, $n",
                             [(set w.RC:$dst, (rotr w.RC:$a, uimm7:$n))]>, VEX<w, 3, 3>;
      foreach n = !range(1, w.Bits) in
        def : Pat<(rotl w.RC:$a, n), (!cast<I>("RORX" # w.Bits # "ri") $a, !sub(w.Bits, n))>;
      def MULX#w.Bits#rr : I<0xF6, MRMSrcReg, (outs w.RC:$low, w.RC:$high), (ins w.D:$a, w.RC:$b), "mulx $high, $low, $b",
                             [(set w.RC:$low, w.RC:$high, (umul_lohi w.RC:$a, w.RC:$b))]>, VEX<w, 2, 3>;
    }
  }

  defvar mode = !if(!eq(w.Bits, 32), "si", "di");
  defm bmi_bextr_#w.Bits : VexBuiltin<w, 0, 0xF7, "bextr", "bextr_u" # w.Bits>;
  defm bmi_bzhi_#w.Bits : VexBuiltin<w, 0, 0xF5, "bzhi", "bzhi_" # mode>;
  defm bmi_pext_#w.Bits : VexBuiltin<w, 2, 0xF5, "pext", "pext_" # mode>;
  defm bmi_pdep_#w.Bits : VexBuiltin<w, 3, 0xF5, "pdep", "pdep_" # mode>;

  // The IR takes a count modulo the width, and `bzhi` does not.
  defvar count = (!cast<I>("AND" # w.Bits # "ri8") $n, !sub(w.Bits, 1));
  let Predicates = [HasBMI2] in
    foreach mask = [(add (shl 1, w.RC:$n), -1), (not (shl -1, w.RC:$n))] in
      def : Pat<(and w.RC:$a, mask), (!cast<I>("BMI_BZHI_" # w.Bits) $a, count)>;
}
