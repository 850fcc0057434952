// long double. Each pattern leaves the x87 stack empty, so those registers need no allocation.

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

class X87Binary<SDNode op, I instruction>
    : Pattern<(op addr:$dst, addr:$a, addr:$b), [(FLD80m $a), (FLD80m $b), (instruction), (FSTP80m $dst)]>;
def : X87Binary<f80_add, FADDP>;
def : X87Binary<f80_sub, FSUBP>;
def : X87Binary<f80_mul, FMULP>;
def : X87Binary<f80_div, FDIVP>;

class X87Compare<SDNode op, CondCode cc>
    : Pattern<(op addr:$a, addr:$b), [(FLD80m $b), (FLD80m $a), (FUCOMIP), (FPOP), (SETCCr cc)]>;
def : X87Compare<f80_setogt, COND_A>;
def : X87Compare<f80_setoge, COND_AE>;

multiclass X87Convert<RegisterClass rc, I write, I push, I pop, I read> {
  def : Pattern<(f80_from addr:$dst, rc:$x), [(write stack_temp, $x), (push stack_temp), (FSTP80m $dst)]>;
  def : Pattern<(f80_to addr:$p), [(FLD80m $p), (pop stack_temp), (read stack_temp)]>;
}
defm : X87Convert<FR32, MOVSSmr, FLD32m, FSTP32m, MOVSSrm>;
defm : X87Convert<FR64, MOVSDmr, FLD64m, FSTP64m, MOVSDrm>;
defm : X87Convert<GR64, MOV64mr, FILD64m, FISTTP64m, MOV64rm>;
