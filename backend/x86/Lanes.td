// Packed lanes in the low part of an XMM register, for the meanings of custom instructions and
// for block copies. An operation with no pattern here is done one lane at a time.

def MOVAPSrr : SSE<[], 0x28, MRMSrcReg, (outs VR128:$dst), (ins VR128:$src), "movaps $dst, $src">;
def MOVUPSrm : SSE<[], 0x10, MRMSrcMem, (outs VR128:$dst), (ins mem:$p), "movups $dst, $p",
                   [(set VR128:$dst, (v2i64 (load addr:$p)))]>;
def MOVUPSmr : SSE<[], 0x11, MRMDestMem, (outs), (ins mem:$p, VR128:$src), "movups $p, $src",
                   [(store (v2i64 VR128:$src), addr:$p)]>;
def V_SET0 : SSE<[], 0x57, MRMSrcReg, (outs VR128:$dst), (ins), "xorps $dst, $dst", [(set VR128:$dst, 0)]>;
def : UseClass<VR128, MOVAPSrr, MOVUPSrm, MOVUPSmr>;

defvar Bytes = [v4i8, v8i8];
defvar Words = [v2i16, v4i16];
defvar Dwords = [v2i32];
defvar AllLanes = !listconcat(Bytes, Words, Dwords);

foreach vt = AllLanes in {
  defvar f = !if(!eq(vt.Size, 32), Single, Double);
  def : Pat<(vt constant_pool:$p), (COPY_TO_REGCLASS (!cast<I>("MOV" # f.Name # "rm") $p), VR128)>;
  def : Pat<(vt (bitconvert f.Int.RC:$x)), (COPY_TO_REGCLASS (!cast<I>("MOV" # f.Name # "_FROM_INT") $x), VR128)>;
  def : Pat<(f.Int.VT (bitconvert (vt VR128:$x))), (!cast<I>("MOV" # f.Name # "_TO_INT") (COPY_TO_REGCLASS $x, f.RC))>;
  foreach other = AllLanes in
    if !and(!eq(other.Size, vt.Size), !ne(other, vt)) then
      def : Pat<(vt (bitconvert (other VR128:$x))), (COPY_TO_REGCLASS $x, VR128)>;
}

class Packed<int opcode, string mnemonic, SDNode op, list<ValueType> types>
    : SSE<[0x66], opcode, MRMSrcReg, (outs VR128:$dst), (ins VR128:$a, VR128:$b), mnemonic # " $dst, $b",
          !foreach(vt, types, (set VR128:$dst, (vt (op (vt VR128:$a), VR128:$b))))>, TwoAddress {
  let isCommutable = !not(!empty(op.Properties));
}

def PADDB : Packed<0xFC, "paddb", add, Bytes>;
def PADDW : Packed<0xFD, "paddw", add, Words>;
def PADDD : Packed<0xFE, "paddd", add, Dwords>;
def PSUBB : Packed<0xF8, "psubb", sub, Bytes>;
def PSUBW : Packed<0xF9, "psubw", sub, Words>;
def PSUBD : Packed<0xFA, "psubd", sub, Dwords>;
def PADDUSB : Packed<0xDC, "paddusb", uaddsat, Bytes>;
def PADDUSW : Packed<0xDD, "paddusw", uaddsat, Words>;
def PADDSB : Packed<0xEC, "paddsb", saddsat, Bytes>;
def PADDSW : Packed<0xED, "paddsw", saddsat, Words>;
def PSUBUSB : Packed<0xD8, "psubusb", usubsat, Bytes>;
def PSUBUSW : Packed<0xD9, "psubusw", usubsat, Words>;
def PSUBSB : Packed<0xE8, "psubsb", ssubsat, Bytes>;
def PSUBSW : Packed<0xE9, "psubsw", ssubsat, Words>;
def PMULLW : Packed<0xD5, "pmullw", mul, Words>;
def PMULHUW : Packed<0xE4, "pmulhuw", mulhu, Words>;
def PMULHW : Packed<0xE5, "pmulhw", mulhs, Words>;
def PMINUB : Packed<0xDA, "pminub", umin, Bytes>;
def PMAXUB : Packed<0xDE, "pmaxub", umax, Bytes>;
def PMINSW : Packed<0xEA, "pminsw", smin, Words>;
def PMAXSW : Packed<0xEE, "pmaxsw", smax, Words>;
def PAND : Packed<0xDB, "pand", and, AllLanes>;
def POR : Packed<0xEB, "por", or, AllLanes>;
def PXOR : Packed<0xEF, "pxor", xor, AllLanes>;
def PCMPEQB : Packed<0x74, "pcmpeqb", seteq, Bytes>;
def PCMPEQW : Packed<0x75, "pcmpeqw", seteq, Words>;
def PCMPEQD : Packed<0x76, "pcmpeqd", seteq, Dwords>;
def PCMPGTB : Packed<0x64, "pcmpgtb", setgt, Bytes>;
def PCMPGTW : Packed<0x65, "pcmpgtw", setgt, Words>;
def PCMPGTD : Packed<0x66, "pcmpgtd", setgt, Dwords>;
foreach vt = AllLanes in {
  defvar greater = !cond(!eq(vt, v2i32) : PCMPGTD, !or(!eq(vt, v2i16), !eq(vt, v4i16)) : PCMPGTW, true : PCMPGTB);
  def : Pat<(vt (setlt (vt VR128:$a), VR128:$b)), (greater $b, $a)>;
}

// All lanes shift by one count, which is the whole second operand.
multiclass PackedShift<int byNumber, Format form, string mnemonic, SDNode op, list<ValueType> types> {
  def ri : SSE<[0x66], byNumber, form, (outs VR128:$dst), (ins VR128:$a, i8imm:$n), mnemonic # " $dst, $n",
               !foreach(vt, types, (set VR128:$dst, (vt (op VR128:$a, uimm7:$n))))>, TwoAddress;
}
defm PSLLW : PackedShift<0x71, MRM6r, "psllw", shl, Words>;
defm PSLLD : PackedShift<0x72, MRM6r, "pslld", shl, Dwords>;
defm PSRLW : PackedShift<0x71, MRM2r, "psrlw", srl, Words>;
defm PSRLD : PackedShift<0x72, MRM2r, "psrld", srl, Dwords>;
defm PSRAW : PackedShift<0x71, MRM4r, "psraw", sra, Words>;
defm PSRAD : PackedShift<0x72, MRM4r, "psrad", sra, Dwords>;
