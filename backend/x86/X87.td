// long double. An operand is the address of its memory. Legalisation may put -1 there, for the top of
// the x87 stack, or -2 - n for st(n).

class X87Memory<int opcode, Format form, string mnemonic> : I<opcode, form, (outs), (ins mem:$p), mnemonic # " $p">;
def FLD32m : X87Memory<0xD9, MRM0m, "fld">;
def FLD64m : X87Memory<0xDD, MRM0m, "fld">;
def FLD80m : X87Memory<0xDB, MRM5m, "fld">;
def FILD64m : X87Memory<0xDF, MRM5m, "fild">;
def FSTP32m : X87Memory<0xD9, MRM3m, "fstp">;
def FSTP64m : X87Memory<0xDD, MRM3m, "fstp">;
def FSTP80m : X87Memory<0xDB, MRM7m, "fstp">;
// The one instruction that needs SSE3.
def FISTTP64m : X87Memory<0xDD, MRM1m, "fisttp">;

class X87Stack<int opcode, int modrm, string asm> : I<opcode, FixedModRM<modrm>, (outs), (ins), asm>;
def FADDP : X87Stack<0xDE, 0xC1, "faddp st(1), st">;
def FMULP : X87Stack<0xDE, 0xC9, "fmulp st(1), st">;
def FSUBP : X87Stack<0xDE, 0xE9, "fsubp st(1), st">;
def FDIVP : X87Stack<0xDE, 0xF9, "fdivp st(1), st">;
def FPOP : X87Stack<0xDD, 0xD8, "fstp st(0)">;
def FXCH : X87Stack<0xD9, 0xC9, "fxch st(1)">;
def FCHS : X87Stack<0xD9, 0xE0, "fchs">;
def FABS : X87Stack<0xD9, 0xE1, "fabs">;

// With a value pushed, the six registers that hold variables are st(1) to st(6).
foreach n = 1...6 in {
  defvar below = !sub(n, 1);
  def FLDst#below : X87Stack<0xD9, !add(0xC0, below), "fld st(" # below # ")">;
  def FFREEst#below : X87Stack<0xDD, !add(0xC0, below), "ffree st(" # below # ")">;
  def FSTPst#n : X87Stack<0xDD, !add(0xD8, n), "fstp st(" # n # ")">;
  def FUCOMIPst#n : X87Stack<0xDF, !add(0xE8, n), "fucomip st, st(" # n # ")">, SetsFlags;
  def : Pattern<(f80_copy -1, !sub(-2, below)), [(!cast<I>("FLDst" # below))]>;
  def : Pattern<(f80_free !sub(-2, below)), [(!cast<I>("FFREEst" # below))]>;
  def : Pattern<(f80_copy !sub(-2, n), -1), [(!cast<I>("FSTPst" # n))]>;
}
def : Pattern<(f80_copy -1, addr:$p), [(FLD80m $p)]>;
def : Pattern<(f80_copy addr:$dst, -1), [(FSTP80m $dst)]>;
def : Pattern<(f80_copy addr:$dst, addr:$p), [(FLD80m $p), (FSTP80m $dst)]>;

multiclass X87Unary<SDNode op, I instruction> {
  def : Pattern<(op -1, -1), [(instruction)]>;
  def : Pattern<(op addr:$dst, addr:$p), [(FLD80m $p), (instruction), (FSTP80m $dst)]>;
}
defm : X87Unary<f80_neg, FCHS>;
defm : X87Unary<f80_abs, FABS>;

// `modrm` is that of the form which takes st and st(0). `popping` takes the top two values.
multiclass X87Binary<SDNode op, string mnemonic, int modrm, I popping> {
  def : Pattern<(op addr:$dst, addr:$a, addr:$b), [(FLD80m $a), (FLD80m $b), (popping), (FSTP80m $dst)]>;
  def : Pattern<(op -1, -1, addr:$b), [(FLD80m $b), (popping)]>;
  foreach n = 1...6 in {
    def st#n : X87Stack<0xD8, !add(modrm, n), mnemonic # " st, st(" # n # ")">;
    def : Pattern<(op -1, -1, !sub(-2, n)), [(!cast<I>(NAME # "st" # n))]>;
  }
}
defm FADD : X87Binary<f80_add, "fadd", 0xC0, FADDP>;
defm FMUL : X87Binary<f80_mul, "fmul", 0xC8, FMULP>;
defm FSUB : X87Binary<f80_sub, "fsub", 0xE0, FSUBP>;
defm FDIV : X87Binary<f80_div, "fdiv", 0xF0, FDIVP>;

multiclass X87Compare<SDNode op, CondCode cc> {
  defvar test = [(FUCOMIPst1), (FPOP), (SETCCr cc)];
  def : Pattern<(op addr:$a, addr:$b), !listconcat([(FLD80m $b), (FLD80m $a)], test)>;
  def : Pattern<(op -1, addr:$b), !listconcat([(FLD80m $b), (FXCH)], test)>;
  foreach n = 1...6 in def : Pattern<(op -1, !sub(-2, n)), [(!cast<I>("FUCOMIPst" # n)), (SETCCr cc)]>;
}
defm : X87Compare<f80_setogt, COND_A>;
defm : X87Compare<f80_setoge, COND_AE>;

multiclass X87Convert<RegisterClass rc, ValueType vt, I write, I push, I pop, I read> {
  def : Pattern<(f80_from addr:$dst, rc:$x), [(write stack_temp, $x), (push stack_temp), (FSTP80m $dst)]>;
  def : Pattern<(f80_from -1, rc:$x), [(write stack_temp, $x), (push stack_temp)]>;
  def : Pattern<(f80_from -1, (vt (in_memory $p))), [(push $p)]>;
  def : Pattern<(f80_to addr:$p), [(FLD80m $p), (pop stack_temp), (read stack_temp)]>;
  def : Pattern<(f80_to -1), [(pop stack_temp), (read stack_temp)]>;
}
defm : X87Convert<FR32, f32, MOVSSmr, FLD32m, FSTP32m, MOVSSrm>;
defm : X87Convert<FR64, f64, MOVSDmr, FLD64m, FSTP64m, MOVSDrm>;
defm : X87Convert<GR64, i64, MOV64mr, FILD64m, FISTTP64m, MOV64rm>;
