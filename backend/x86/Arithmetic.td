// Integer arithmetic and logic. What has no pattern at some width is widened or expanded first.

let Defs = [EFLAGS] in {

// `digit` is the operation's number, which gives all of its opcodes.
multiclass Binary<Width w, string mnemonic, int digit, SDNode op> {
  defvar base = !shl(digit, 3);
  defvar onRegister = !cast<Format>("MRM" # digit # "r");
  defvar onMemory = !cast<Format>("MRM" # digit # "m");
  defvar loaded = (w.VT (load addr:$p));

  let Constraints = "$a = $dst" in {
    let isCommutable = !not(!empty(op.Properties)) in
    def rr : IB<w, base, MRMDestReg, (outs w.RC:$dst), (ins w.RC:$a, w.RC:$b), mnemonic # " $dst, $b",
                [(set w.RC:$dst, (op w.RC:$a, w.RC:$b))]>;
    def rm : IB<w, !add(base, 2), MRMSrcMem, (outs w.RC:$dst), (ins w.RC:$a, mem:$p), mnemonic # " $dst, $p",
                [(set w.RC:$dst, (op w.RC:$a, loaded))]>;
    if !ne(w.Bits, 8) then
      def ri8 : IW<w, 0x83, onRegister, (outs w.RC:$dst), (ins w.RC:$a, simm8:$n), mnemonic # " $dst, $n",
                   [(set w.RC:$dst, (op w.RC:$a, simm8:$n))]>;
    def ri : IB<w, 0x80, onRegister, (outs w.RC:$dst), (ins w.RC:$a, w.Imm:$n), mnemonic # " $dst, $n",
                [(set w.RC:$dst, (op w.RC:$a, w.Imm:$n))]>;
  }
  def mr : IB<w, base, MRMDestMem, (outs), (ins mem:$p, w.RC:$b), mnemonic # " $p, $b",
              [(store (op loaded, w.RC:$b), addr:$p)]>;
  if !ne(w.Bits, 8) then
    def mi8 : IW<w, 0x83, onMemory, (outs), (ins mem:$p, simm8:$n), mnemonic # " $p, $n",
                 [(store (op loaded, simm8:$n), addr:$p)]>;
  def mi : IB<w, 0x80, onMemory, (outs), (ins mem:$p, w.Imm:$n), mnemonic # " $p, $n",
              [(store (op loaded, w.Imm:$n), addr:$p)]>;
}

foreach w = AllWidths in {
  defm ADD#w.Bits : Binary<w, "add", 0, add>;
  defm OR#w.Bits : Binary<w, "or", 1, or>;
  defm AND#w.Bits : Binary<w, "and", 4, and>;
  defm SUB#w.Bits : Binary<w, "sub", 5, sub>;
  defm XOR#w.Bits : Binary<w, "xor", 6, xor>;
  def NEG#w.Bits#r : IB<w, 0xF6, MRM3r, (outs w.RC:$dst), (ins w.RC:$a), "neg $dst",
                        [(set w.RC:$dst, (ineg w.RC:$a))]>, TwoAddress;
}

foreach w = [W32, W64] in {
  let isCommutable = 1 in
  def IMUL#w.Bits#rr : IW<w, 0xAF, MRMSrcReg, (outs w.RC:$dst), (ins w.RC:$a, w.RC:$b), "imul $dst, $b",
                          [(set w.RC:$dst, (mul w.RC:$a, w.RC:$b))]>, TB, TwoAddress;
  def IMUL#w.Bits#rm : IW<w, 0xAF, MRMSrcMem, (outs w.RC:$dst), (ins w.RC:$a, mem:$p), "imul $dst, $p",
                          [(set w.RC:$dst, (mul w.RC:$a, (load addr:$p)))]>, TB, TwoAddress;
  def IMUL#w.Bits#rri8 : IW<w, 0x6B, MRMSrcReg, (outs w.RC:$dst), (ins w.RC:$a, simm8:$n), "imul $dst, $a, $n",
                            [(set w.RC:$dst, (mul w.RC:$a, simm8:$n))]>;
  def IMUL#w.Bits#rri : IW<w, 0x69, MRMSrcReg, (outs w.RC:$dst), (ins w.RC:$a, w.Imm:$n), "imul $dst, $a, $n",
                           [(set w.RC:$dst, (mul w.RC:$a, w.Imm:$n))]>;
}

}

foreach w = AllWidths in
  def NOT#w.Bits#r : IB<w, 0xF6, MRM2r, (outs w.RC:$dst), (ins w.RC:$a), "not $dst",
                        [(set w.RC:$dst, (not w.RC:$a))]>, TwoAddress;

def CDQ : I<0x99, RawFrm, (outs EDX:$dst), (ins EAX:$a), "cdq">;
def CQO : IW<W64, 0x99, RawFrm, (outs RDX:$dst), (ins RAX:$a), "cqo">;

// `high` is the dividend's upper half.
multiclass Divide<Width w, string mnemonic, Format form, SDNode op, dag high> {
  def r : IW<w, 0xF7, form, (outs w.A:$quotient, w.D:$remainder), (ins w.A:$low, w.D:$high, w.RC:$b), mnemonic # " $b">,
          SetsFlags;
  def : Pat<(op w.RC:$a, w.RC:$b), (!cast<I>(NAME # "r") $a, high, $b)>;
}

class Multiply<Width w, string mnemonic, Format form, SDNode op>
    : IW<w, 0xF7, form, (outs w.A:$low, w.D:$high), (ins w.A:$a, w.RC:$b), mnemonic # " $b",
         [(set w.RC:$low, w.RC:$high, (op w.RC:$a, w.RC:$b))]>, SetsFlags;

foreach w = [W32, W64] in {
  defm DIV#w.Bits : Divide<w, "div", MRM6r, udivrem, (COPY_TO_REGCLASS (MOV32r0), w.RC)>;
  defm IDIV#w.Bits : Divide<w, "idiv", MRM7r, sdivrem, !if(!eq(w.Bits, 32), (CDQ $a), (CQO $a))>;
  def MUL#w.Bits#r : Multiply<w, "mul", MRM4r, umul_lohi>;
  def IMUL#w.Bits#r : Multiply<w, "imul", MRM5r, smul_lohi>;
}
