// Copies, constants, loads, stores and changes of width.

foreach w = AllWidths in {
  def MOV#w.Bits#rr : IB<w, 0x88, MRMDestReg, (outs w.RC:$dst), (ins w.RC:$src), "mov $dst, $src">;
  def MOV#w.Bits#rm : IB<w, 0x8A, MRMSrcMem, (outs w.RC:$dst), (ins mem:$p), "mov $dst, $p",
                         !if(!ge(w.Bits, 32), [(set w.RC:$dst, (load addr:$p))], []<dag>)>;
  def MOV#w.Bits#mr : IB<w, 0x88, MRMDestMem, (outs), (ins mem:$p, w.RC:$src), "mov $p, $src",
                         [(store w.RC:$src, addr:$p)]>;
  def MOV#w.Bits#mi : IB<w, 0xC6, MRM0m, (outs), (ins mem:$p, w.Imm:$n), "mov $p, $n",
                         [(store (w.VT w.Imm:$n), addr:$p)]>;
}

def MOV32r0 : I<0x31, MRMDestReg, (outs GR32:$dst), (ins), "xor $dst, $dst", [(set GR32:$dst, 0)]>, SetsFlags;
def MOV32ri : I<0xB8, AddRegFrm, (outs GR32:$dst), (ins i32imm:$n), "mov $dst, $n", [(set GR32:$dst, imm:$n)]>;
foreach w = [W8, W16, W64] in {
  def : Pat<(w.VT 0), (COPY_TO_REGCLASS (MOV32r0), w.RC)>;
  def : Pat<(w.VT !if(!eq(w.Bits, 64), uimm32, imm):$n), (COPY_TO_REGCLASS (MOV32ri $n), w.RC)>;
}
def MOV64ri32 : IW<W64, 0xC7, MRM0r, (outs GR64:$dst), (ins simm32:$n), "mov $dst, $n", [(set GR64:$dst, simm32:$n)]>;
def MOV64ri : IW<W64, 0xB8, AddRegFrm, (outs GR64:$dst), (ins i64imm:$n), "mov $dst, $n", [(set GR64:$dst, imm:$n)]>;

def LEA32r : I<0x8D, MRMSrcMem, (outs GR32:$dst), (ins mem:$p), "lea $dst, $p", [(set GR32:$dst, addr32:$p)]>;
def LEA64r : IW<W64, 0x8D, MRMSrcMem, (outs GR64:$dst), (ins mem:$p), "lea $dst, $p", [(set GR64:$dst, addr:$p)]>;

multiclass Extend<Width to, Width from, int opcode, string mnemonic, SDNode op> {
  def rr#from.Bits : IW<to, opcode, MRMSrcReg, (outs to.RC:$dst), (ins from.RC:$src), mnemonic # " $dst, $src",
                        [(set to.RC:$dst, (op from.RC:$src))]>;
  def rm#from.Bits : IW<to, opcode, MRMSrcMem, (outs to.RC:$dst), (ins mem:$p), mnemonic # " $dst, $p",
                        [(set to.RC:$dst, (op (from.VT (load addr:$p))))]>;
}
let OpMap = [0x0F] in {
  let ZeroExtends = 8 in defm MOVZX32 : Extend<W32, W8, 0xB6, "movzx", zext>;
  let ZeroExtends = 16 in defm MOVZX32 : Extend<W32, W16, 0xB7, "movzx", zext>;
  foreach to = [W32, W64] in {
    defm MOVSX#to.Bits : Extend<to, W8, 0xBE, "movsx", sext>;
    defm MOVSX#to.Bits : Extend<to, W16, 0xBF, "movsx", sext>;
  }
}
defm MOVSX64 : Extend<W64, W32, 0x63, "movsxd", sext>;

// Writing a 32-bit register clears the upper half.
let ZeroExtends = 32 in
def MOVZX64rr32 : I<0x89, MRMDestReg, (outs GR32:$dst), (ins GR32:$src), "mov $dst, $src">;
def : Pat<(i64 (zext GR32:$src)), (COPY_TO_REGCLASS (MOVZX64rr32 $src), GR64)>;
def : Pat<(i64 (zext (i32 (load addr:$p)))), (COPY_TO_REGCLASS (MOV32rm $p), GR64)>;

foreach w = [W8, W16] in {
  defvar fromRegister = !cast<I>("MOVZX32rr" # w.Bits);
  defvar fromMemory = !cast<I>("MOVZX32rm" # w.Bits);
  // A narrow load would wait for the register's old contents.
  def : Pat<(w.VT (load addr:$p)), (COPY_TO_REGCLASS (fromMemory $p), w.RC)>;
  def : Pat<(i64 (zext w.RC:$src)), (COPY_TO_REGCLASS (fromRegister $src), GR64)>;
  def : Pat<(i64 (zext (w.VT (load addr:$p)))), (COPY_TO_REGCLASS (fromMemory $p), GR64)>;
  foreach to = [W32, W64] in
    def : Pat<(and to.RC:$a, !sub(!shl(1, w.Bits), 1)), (COPY_TO_REGCLASS (fromRegister (COPY_TO_REGCLASS $a, w.RC)), to.RC)>;
}
def : Pat<(and GR64:$a, 0xFFFFFFFF), (COPY_TO_REGCLASS (MOVZX64rr32 (EXTRACT_SUBREG $a, sub_32bit)), GR64)>;
def : Pat<(i16 (zext GR8:$src)), (EXTRACT_SUBREG (MOVZX32rr8 $src), sub_16bit)>;
def : Pat<(i16 (sext GR8:$src)), (EXTRACT_SUBREG (MOVSX32rr8 $src), sub_16bit)>;

foreach from = AllWidths in
  foreach to = AllWidths in
    if !lt(to.Bits, from.Bits) then
      def : Pat<(to.VT (trunc from.RC:$src)), (COPY_TO_REGCLASS $src, to.RC)>;

def : UseClass<GR8, MOV8rr, MOV8rm, MOV8mr>;
def : UseClass<GR16, MOV16rr, MOV16rm, MOV16mr>;
def : UseClass<GR32, MOV32rr, MOV32rm, MOV32mr>;
def : UseClass<GR64, MOV64rr, MOV64rm, MOV64mr>;
