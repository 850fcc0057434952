// The instructions that move lanes. Legalisation builds each `vector_shuffle` from their intrinsics.

defm sse2_punpcklbw : PackedIntrinsic<0x60, "punpcklbw", v16i8, v16i8>;
defm sse2_punpcklwd : PackedIntrinsic<0x61, "punpcklwd", v8i16, v8i16>;
defm sse2_punpckldq : PackedIntrinsic<0x62, "punpckldq", v4i32, v4i32>;
defm sse2_punpcklqdq : PackedIntrinsic<0x6C, "punpcklqdq", v2i64, v2i64>;
defm sse2_punpckhbw : PackedIntrinsic<0x68, "punpckhbw", v16i8, v16i8>;
defm sse2_punpckhwd : PackedIntrinsic<0x69, "punpckhwd", v8i16, v8i16>;
defm sse2_punpckhdq : PackedIntrinsic<0x6A, "punpckhdq", v4i32, v4i32>;
defm sse2_punpckhqdq : PackedIntrinsic<0x6D, "punpckhqdq", v2i64, v2i64>;
defm sse2_packsswb_128 : PackedIntrinsic<0x63, "packsswb", v16i8, v8i16, "packsswb128">;
defm sse2_packuswb_128 : PackedIntrinsic<0x67, "packuswb", v16i8, v8i16, "packuswb128">;
defm sse2_packssdw_128 : PackedIntrinsic<0x6B, "packssdw", v8i16, v4i32, "packssdw128">;
defm sse_move_ss : PackedIntrinsic<0x10, "movss", v4f32, v4f32, "", [0xF3]>;

// An instruction of one vector and an immediate. One whose vector is in ModRM's r/m field overwrites it.
multiclass PackedByNumber<int prefix, int opcode, Format form, string mnemonic> {
  defvar inPlace = !ne(form, MRMSrcReg);
  def int_x86_#NAME : VectorIntrinsic<v4i32, [v4i32, i8], "", [ImmArg<ArgIndex<1>>]>;
  let Constraints = !if(inPlace, "$a = $dst", "") in
  def !toupper(NAME) : SSE<[prefix], opcode, form, (outs VR128:$dst), (ins VR128:$a, i8imm:$n),
                 mnemonic # !if(inPlace, " $dst, $n", " $dst, $a, $n"),
                 [(set VR128:$dst, (!cast<Intrinsic>("int_x86_" # NAME) VR128:$a, imm:$n))]>;
}
defm sse2_pshufd : PackedByNumber<0x66, 0x70, MRMSrcReg, "pshufd">;
defm sse2_pshuflw : PackedByNumber<0xF2, 0x70, MRMSrcReg, "pshuflw">;
defm sse2_pshufhw : PackedByNumber<0xF3, 0x70, MRMSrcReg, "pshufhw">;
defm sse2_pslldq : PackedByNumber<0x66, 0x73, MRM7r, "pslldq">;
defm sse2_psrldq : PackedByNumber<0x66, 0x73, MRM3r, "psrldq">;

def int_x86_sse_shufps : VectorIntrinsic<v4f32, [v4f32, v4f32, i8], "", [ImmArg<ArgIndex<2>>]>;
def SHUFPS : SSE<[], 0xC6, MRMSrcReg, (outs VR128:$dst), (ins VR128:$a, VR128:$b, i8imm:$n), "shufps $dst, $b, $n",
                 [(set VR128:$dst, (int_x86_sse_shufps VR128:$a, VR128:$b, imm:$n))]>, TwoAddress;
