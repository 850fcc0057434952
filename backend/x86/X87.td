// long double. Operands and results are in memory, so the x87 registers need no allocation. The
// address -1 stands for the top of their stack, where a result may wait for the next operation.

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
def FUCOMIP : X87Stack<0xDF, 0xE9, "fucomip st, st(1)">, SetsFlags;
def FPOP : X87Stack<0xDD, 0xD8, "fstp st(0)">;
def FXCH : X87Stack<0xD9, 0xC9, "fxch st(1)">;

// One place for a result: its address in a pattern, and the code that puts it there.
multiclass X87Binary<SDNode op, I instruction, dag to, list<dag> finish> {
  defvar rest = !listconcat([(instruction)], finish);
  def : Pattern<!con(to, (op addr:$a, addr:$b)), !listconcat([(FLD80m $a), (FLD80m $b)], rest)>;
  def : Pattern<!con(to, (op -1, addr:$b)), !listconcat([(FLD80m $b)], rest)>;
  def : Pattern<!con(to, (op addr:$a, -1)), !listconcat([(FLD80m $a), (FXCH)], rest)>;
}
multiclass X87Arithmetic<SDNode op, I instruction> {
  defm : X87Binary<op, instruction, (op addr:$dst), [(FSTP80m $dst)]>;
  defm : X87Binary<op, instruction, (op -1), []>;
}
defm : X87Arithmetic<f80_add, FADDP>;
defm : X87Arithmetic<f80_sub, FSUBP>;
defm : X87Arithmetic<f80_mul, FMULP>;
defm : X87Arithmetic<f80_div, FDIVP>;

multiclass X87Compare<SDNode op, CondCode cc> {
  defvar test = [(FUCOMIP), (FPOP), (SETCCr cc)];
  def : Pattern<(op addr:$a, addr:$b), !listconcat([(FLD80m $b), (FLD80m $a)], test)>;
  def : Pattern<(op addr:$a, -1), !listconcat([(FLD80m $a)], test)>;
  def : Pattern<(op -1, addr:$b), !listconcat([(FLD80m $b), (FXCH)], test)>;
}
defm : X87Compare<f80_setogt, COND_A>;
defm : X87Compare<f80_setoge, COND_AE>;

multiclass X87Convert<RegisterClass rc, I write, I push, I pop, I read> {
  def : Pattern<(f80_from addr:$dst, rc:$x), [(write stack_temp, $x), (push stack_temp), (FSTP80m $dst)]>;
  def : Pattern<(f80_from -1, rc:$x), [(write stack_temp, $x), (push stack_temp)]>;
  def : Pattern<(f80_to addr:$p), [(FLD80m $p), (pop stack_temp), (read stack_temp)]>;
  def : Pattern<(f80_to -1), [(pop stack_temp), (read stack_temp)]>;
}
defm : X87Convert<FR32, MOVSSmr, FLD32m, FSTP32m, MOVSSrm>;
defm : X87Convert<FR64, MOVSDmr, FLD64m, FSTP64m, MOVSDrm>;
defm : X87Convert<GR64, MOV64mr, FILD64m, FISTTP64m, MOV64rm>;
