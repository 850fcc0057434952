// Jumps, calls and the stack.

def JMP : I<0xE9, RawFrm, (outs), (ins brtarget:$to), "jmp $to">;
def JCC : I<0x80, RawFrm, (outs), (ins brtarget:$to, ccode:$cc), "j${cc} $to">, TB;
def JMP64r : I<0xFF, MRM4r, (outs), (ins GR64:$to), "jmp $to">;
def JMP64m : I<0xFF, MRM4m, (outs), (ins mem:$p), "jmp $p">;
def CALL : I<0xE8, RawFrm, (outs), (ins brtarget:$to), "call $to">;
def CALL64r : I<0xFF, MRM2r, (outs), (ins GR64:$to), "call $to">;
def CALL64m : I<0xFF, MRM2m, (outs), (ins mem:$p), "call $p">;
def RET : I<0xC3, RawFrm, (outs), (ins), "ret">;
def UD2 : I<0x0B, RawFrm, (outs), (ins), "ud2", [(trap)]>, TB;
def ENDBR64 : I<0x1E, FixedModRM<0xFA>, (outs), (ins), "endbr64">, TB, XS;

def PUSH64r : I<0x50, AddRegFrm, (outs), (ins GR64:$src), "push $src">;
def POP64r : I<0x58, AddRegFrm, (outs GR64:$dst), (ins), "pop $dst">;

// These change a register that is not allocated, so they list it among their ins.
def MOV64_INTO : IW<W64, 0x89, MRMDestReg, (outs), (ins GR64:$to, GR64:$src), "mov $to, $src">;
def SUB64_FROM : IW<W64, 0x29, MRMDestReg, (outs), (ins GR64:$to, GR64:$n), "sub $to, $n">, SetsFlags;

def : Pattern<(alloca GR64:$size), [(SUB64_FROM RSP, $size), (MOV64rr RSP)]>;
def : Pat<(stack_save), (MOV64rr RSP)>;
def : Pat<(stack_restore GR64:$saved), (MOV64_INTO RSP, $saved)>;
def : Pat<(frame_address), (MOV64rr RBP)>;

// The first word of the FS segment is the thread pointer.
let Prefixes = [0x64] in
def ADD64rm_FS : I<0x03, MRMSrcMem, (outs GR64:$dst), (ins GR64:$a, mem:$p), "add $dst, $p">, REX_W, TwoAddress, SetsFlags;

// An instruction without operands that C reaches by a builtin, or by `asm` with its mnemonic.
multiclass Bare<int opcode, Format form, string mnemonic, list<int> prefixes = [], list<int> map = []> {
  def int_x86_#NAME : Intrinsic<[]>, ClangBuiltin<"__builtin_ia32_" # mnemonic> { let InlineAsm = mnemonic; }
  let Prefixes = prefixes, OpMap = map in
  def !toupper(NAME) : I<opcode, form, (outs), (ins), mnemonic, [(!cast<Intrinsic>("int_x86_" # NAME))]>;
}
defm nop : Bare<0x90, RawFrm, "nop">;
defm int3 : Bare<0xCC, RawFrm, "int3">;
defm sse2_pause : Bare<0x90, RawFrm, "pause", [0xF3]>;
defm sse2_lfence : Bare<0xAE, FixedModRM<0xE8>, "lfence", [], [0x0F]>;
defm sse2_mfence : Bare<0xAE, FixedModRM<0xF0>, "mfence", [], [0x0F]>;
defm sse_sfence : Bare<0xAE, FixedModRM<0xF8>, "sfence", [], [0x0F]>;
