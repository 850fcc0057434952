// Vectors in XMM registers, and SSE2's integer operations on them.
//
// A vector of fewer than 16 bytes lies in the low part of its register, and the rest holds anything.
// Legalisation widens operations on it, and builds those that have no pattern here from the others.

def MOVAPSrr : SSE<[], 0x28, MRMSrcReg, (outs VR128:$dst), (ins VR128:$src), "movaps $dst, $src">;
def MOVUPSrm : SSE<[], 0x10, MRMSrcMem, (outs VR128:$dst), (ins mem:$p), "movups $dst, $p">;
def MOVUPSmr : SSE<[], 0x11, MRMDestMem, (outs), (ins mem:$p, VR128:$src), "movups $p, $src">;
def V_SET0 : SSE<[], 0x57, MRMSrcReg, (outs VR128:$dst), (ins), "xorps $dst, $dst", [(set VR128:$dst, 0)]>;
def V_SETALLONES : SSE<[0x66], 0x76, MRMSrcReg, (outs VR128:$dst), (ins), "pcmpeqd $dst, $dst", [(set VR128:$dst, -1)]>;
def : UseClass<VR128, MOVAPSrr, MOVUPSrm, MOVUPSmr>;

defvar PackedInts = [v16i8, v8i16, v4i32, v2i64];

foreach vt = !listconcat(PackedInts, [v4f32, v2f64]) in {
  def : Pat<(vt (in_memory $p)), (MOVUPSrm $p)>;
  def : Pat<(store (vt VR128:$x), addr:$p), (MOVUPSmr $p, $x)>;
}
foreach vt = [v4i8, v2i16, v8i8, v4i16, v2i32, v2f32] in {
  defvar f = !if(!eq(vt.Size, 32), Single, Double);
  def : Pat<(vt (in_memory $p)), (COPY_TO_REGCLASS (!cast<I>("MOV" # f.Name # "rm") $p), VR128)>;
  def : Pat<(store (vt VR128:$x), addr:$p), (!cast<I>("MOV" # f.Name # "mr") $p, (COPY_TO_REGCLASS $x, f.RC))>;
}

// These change only how a register is seen.
foreach op = [bitconvert, widen_vector, narrow_vector] in def : Pat<(op VR128:$x), (COPY_TO_REGCLASS $x, VR128)>;
foreach f = [Single, Double] in {
  def : Pat<(bitconvert f.RC:$x), (COPY_TO_REGCLASS $x, VR128)>;
  def : Pat<(bitconvert VR128:$x), (COPY_TO_REGCLASS $x, f.RC)>;
  def : Pat<(bitconvert f.Int.RC:$x), (COPY_TO_REGCLASS (!cast<I>("MOV" # f.Name # "_FROM_INT") $x), VR128)>;
  def : Pat<(bitconvert (f.Int.VT (load addr:$p))), (COPY_TO_REGCLASS (!cast<I>("MOV" # f.Name # "rm") $p), VR128)>;
  def : Pat<(bitconvert VR128:$x), (!cast<I>("MOV" # f.Name # "_TO_INT") (COPY_TO_REGCLASS $x, f.RC))>;
}

// Two bytes pass through a general register.
defvar TwoBytes = (COPY_TO_REGCLASS (MOVSS_TO_INT (COPY_TO_REGCLASS $x, FR32)), GR16);
def : Pat<(i16 (bitconvert VR128:$x)), TwoBytes>;
def : Pat<(store (v2i8 VR128:$x), addr:$p), (MOV16mr $p, TwoBytes)>;
def : Pat<(bitconvert GR16:$x), (COPY_TO_REGCLASS (MOVSS_FROM_INT (COPY_TO_REGCLASS $x, GR32)), VR128)>;
def : Pat<(v2i8 (in_memory $p)), (COPY_TO_REGCLASS (MOVSS_FROM_INT (MOVZX32rm16 $p)), VR128)>;

// `op` takes two of each of `types`. A memory operand must be aligned, which only constants are sure to be.
multiclass Packed<int opcode, string mnemonic, SDPatternOperator op, list<ValueType> types, list<int> prefixes = [0x66]> {
  let isCommutable = !if(!isa<IRNode>(op), !not(!empty(!cast<IRNode>(op).Properties)), 0) in
  def rr : SSE<prefixes, opcode, MRMSrcReg, (outs VR128:$dst), (ins VR128:$a, VR128:$b), mnemonic # " $dst, $b",
               !foreach(vt, types, (set VR128:$dst, (op (vt VR128:$a), (vt VR128:$b))))>, TwoAddress;
  def rm : SSE<prefixes, opcode, MRMSrcMem, (outs VR128:$dst), (ins VR128:$a, mem:$p), mnemonic # " $dst, $p",
               !foreach(vt, types, (set VR128:$dst, (op (vt VR128:$a), (vt constant_pool:$p))))>, TwoAddress;
}

def and_not : PatFrag<(ops node:$a, node:$b), (and (not node:$a), node:$b)>;

defm PADDB : Packed<0xFC, "paddb", add, [v16i8]>;
defm PADDW : Packed<0xFD, "paddw", add, [v8i16]>;
defm PADDD : Packed<0xFE, "paddd", add, [v4i32]>;
defm PADDQ : Packed<0xD4, "paddq", add, [v2i64]>;
defm PSUBB : Packed<0xF8, "psubb", sub, [v16i8]>;
defm PSUBW : Packed<0xF9, "psubw", sub, [v8i16]>;
defm PSUBD : Packed<0xFA, "psubd", sub, [v4i32]>;
defm PSUBQ : Packed<0xFB, "psubq", sub, [v2i64]>;
defm PADDUSB : Packed<0xDC, "paddusb", uaddsat, [v16i8]>;
defm PADDUSW : Packed<0xDD, "paddusw", uaddsat, [v8i16]>;
defm PADDSB : Packed<0xEC, "paddsb", saddsat, [v16i8]>;
defm PADDSW : Packed<0xED, "paddsw", saddsat, [v8i16]>;
defm PSUBUSB : Packed<0xD8, "psubusb", usubsat, [v16i8]>;
defm PSUBUSW : Packed<0xD9, "psubusw", usubsat, [v8i16]>;
defm PSUBSB : Packed<0xE8, "psubsb", ssubsat, [v16i8]>;
defm PSUBSW : Packed<0xE9, "psubsw", ssubsat, [v8i16]>;
defm PAVGB : Packed<0xE0, "pavgb", avgceilu, [v16i8]>;
defm PAVGW : Packed<0xE3, "pavgw", avgceilu, [v8i16]>;
defm PMULLW : Packed<0xD5, "pmullw", mul, [v8i16]>;
defm PMULHUW : Packed<0xE4, "pmulhuw", mulhu, [v8i16]>;
defm PMULHW : Packed<0xE5, "pmulhw", mulhs, [v8i16]>;
defm PMADDWD : Packed<0xF5, "pmaddwd", mul_add_pairs, [v8i16]>;
defm PSADBW : Packed<0xF6, "psadbw", sum_abs_diff, [v16i8]>;
defm PMINUB : Packed<0xDA, "pminub", umin, [v16i8]>;
defm PMAXUB : Packed<0xDE, "pmaxub", umax, [v16i8]>;
defm PMINSW : Packed<0xEA, "pminsw", smin, [v8i16]>;
defm PMAXSW : Packed<0xEE, "pmaxsw", smax, [v8i16]>;
defm PAND : Packed<0xDB, "pand", and, PackedInts>;
defm PANDN : Packed<0xDF, "pandn", and_not, PackedInts>;
defm POR : Packed<0xEB, "por", or, PackedInts>;
defm PXOR : Packed<0xEF, "pxor", xor, PackedInts>;
defm PCMPEQB : Packed<0x74, "pcmpeqb", seteq, [v16i8]>;
defm PCMPEQW : Packed<0x75, "pcmpeqw", seteq, [v8i16]>;
defm PCMPEQD : Packed<0x76, "pcmpeqd", seteq, [v4i32]>;
defm PCMPGTB : Packed<0x64, "pcmpgtb", setgt, [v16i8]>;
defm PCMPGTW : Packed<0x65, "pcmpgtw", setgt, [v8i16]>;
defm PCMPGTD : Packed<0x66, "pcmpgtd", setgt, [v4i32]>;

def PMOVMSKB : SSE<[0x66], 0xD7, MRMSrcReg, (outs GR32:$dst), (ins VR128:$a), "pmovmskb $dst, $a",
                   [(set GR32:$dst, (sign_mask (v16i8 VR128:$a)))]>;
def PEXTRW : SSE<[0x66], 0xC5, MRMSrcReg, (outs GR32:$dst), (ins VR128:$a, i8imm:$n), "pextrw $dst, $a, $n">;
def PINSRW : SSE<[0x66], 0xC4, MRMSrcReg, (outs VR128:$dst), (ins VR128:$a, GR32:$b, i8imm:$n), "pinsrw $dst, $b, $n">,
             TwoAddress;
def : Pat<(extractelt (v8i16 VR128:$a), uimm7:$n), (COPY_TO_REGCLASS (PEXTRW $a, $n), GR16)>;
def : Pat<(insertelt (v8i16 VR128:$a), GR16:$b, uimm7:$n), (PINSRW $a, (COPY_TO_REGCLASS $b, GR32), $n)>;

// An intrinsic on vectors. Those with a builtin have LLVM's name and gcc's; the others serve legalisation.
class VectorIntrinsic<ValueType result, list<ValueType> params, string builtin = "", list<IntrinsicProperty> more = []>
    : Intrinsic<[LLVMType<result>], !foreach(vt, params, LLVMType<vt>), !listconcat([IntrNoMem], more)>,
      ClangBuiltin<!if(!empty(builtin), "", "__builtin_ia32_" # builtin)>;

// An instruction that only its intrinsic `int_x86_NAME` selects.
multiclass PackedIntrinsic<int opcode, string mnemonic, ValueType result, ValueType vt, string builtin = "",
                           list<int> prefixes = [0x66], ValueType second = vt> {
  def int_x86_#NAME : VectorIntrinsic<result, [vt, second], builtin>;
  def !toupper(NAME)
      : SSE<prefixes, opcode, MRMSrcReg, (outs VR128:$dst), (ins VR128:$a, VR128:$b), mnemonic # " $dst, $b",
            [(set VR128:$dst, (!cast<Intrinsic>("int_x86_" # NAME) VR128:$a, VR128:$b))]>, TwoAddress;
}

defm sse2_pmulu_dq : PackedIntrinsic<0xF4, "pmuludq", v2i64, v4i32, "pmuludq128">;

// The intrinsic's count is the low 64 bits of a vector, and a count beyond the width shifts all bits out.
multiclass PackedShift<int opcode, int byNumber, Format form, string mnemonic, SDNode op, ValueType vt> {
  defm "" # NAME : PackedIntrinsic<opcode, mnemonic, vt, vt, mnemonic # "128">;
  def !toupper(NAME) # "ri"
      : SSE<[0x66], byNumber, form, (outs VR128:$dst), (ins VR128:$a, i8imm:$n), mnemonic # " $dst, $n",
            [(set VR128:$dst, (vt (op VR128:$a, uimm7:$n)))]>, TwoAddress;
}
defm sse2_psll_w : PackedShift<0xF1, 0x71, MRM6r, "psllw", shl, v8i16>;
defm sse2_psll_d : PackedShift<0xF2, 0x72, MRM6r, "pslld", shl, v4i32>;
defm sse2_psll_q : PackedShift<0xF3, 0x73, MRM6r, "psllq", shl, v2i64>;
defm sse2_psrl_w : PackedShift<0xD1, 0x71, MRM2r, "psrlw", srl, v8i16>;
defm sse2_psrl_d : PackedShift<0xD2, 0x72, MRM2r, "psrld", srl, v4i32>;
defm sse2_psrl_q : PackedShift<0xD3, 0x73, MRM2r, "psrlq", srl, v2i64>;
defm sse2_psra_w : PackedShift<0xE1, 0x71, MRM4r, "psraw", sra, v8i16>;
defm sse2_psra_d : PackedShift<0xE2, 0x72, MRM4r, "psrad", sra, v4i32>;
