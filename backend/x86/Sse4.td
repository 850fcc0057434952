// What SSSE3, SSE4.1 and SSE4.2 add. Each pattern turns off a longer expansion.

let OpMap = [0x0F, 0x38] in {
  let Predicates = [HasSSSE3] in {
    def PABSB : PackedUnary<[0x66], 0x1C, "pabsb", [(abs (v16i8 VR128:$a))]>;
    def PABSW : PackedUnary<[0x66], 0x1D, "pabsw", [(abs (v8i16 VR128:$a))]>;
    def PABSD : PackedUnary<[0x66], 0x1E, "pabsd", [(abs (v4i32 VR128:$a))]>;
  }
  let Predicates = [HasSSE41] in {
    defm PMINSB : Packed<0x38, "pminsb", smin, [v16i8]>;
    defm PMINSD : Packed<0x39, "pminsd", smin, [v4i32]>;
    defm PMINUW : Packed<0x3A, "pminuw", umin, [v8i16]>;
    defm PMINUD : Packed<0x3B, "pminud", umin, [v4i32]>;
    defm PMAXSB : Packed<0x3C, "pmaxsb", smax, [v16i8]>;
    defm PMAXSD : Packed<0x3D, "pmaxsd", smax, [v4i32]>;
    defm PMAXUW : Packed<0x3E, "pmaxuw", umax, [v8i16]>;
    defm PMAXUD : Packed<0x3F, "pmaxud", umax, [v4i32]>;
    defm PMULLD : Packed<0x40, "pmulld", mul, [v4i32]>;
    defm PCMPEQQ : Packed<0x29, "pcmpeqq", seteq, [v2i64]>;
    foreach i = 0...5 in {
      defvar widths = ["bw", "bd", "bq", "wd", "wq", "dq"][i];
      defvar from = [v8i8, v4i8, v2i8, v4i16, v2i16, v2i32][i];
      defvar to = [v8i16, v4i32, v2i64, v4i32, v2i64, v2i64][i];
      def PMOVSX#!toupper(widths) : PackedUnary<[0x66], !add(0x20, i), "pmovsx" # widths, [(to (sext (from VR128:$a)))]>;
      def PMOVZX#!toupper(widths) : PackedUnary<[0x66], !add(0x30, i), "pmovzx" # widths, [(to (zext (from VR128:$a)))]>;
    }
  }
  let Predicates = [HasSSE42] in defm PCMPGTQ : Packed<0x37, "pcmpgtq", setgt, [v2i64]>;
}

// A builtin works in any function, as an `asm` would. Legalisation asks before it uses one.
def int_x86_ssse3_pshuf_b_128 : VectorIntrinsic<v16i8, [v16i8, v16i8], "pshufb128">;
let OpMap = [0x0F, 0x38] in defm PSHUFB : Packed<0x00, "pshufb", int_x86_ssse3_pshuf_b_128, [v16i8]>;

foreach w = AllWidths in {
  defvar sum = !if(!eq(w.Bits, 64), W64, W32);
  defvar name = "int_x86_sse42_crc32_" # sum.Bits # "_" # w.Bits;
  defvar mode = !cond(!eq(w.Bits, 8) : "qi", !eq(w.Bits, 16) : "hi", !eq(w.Bits, 32) : "si", true : "di");
  def "" # name : Intrinsic<[LLVMType<sum.VT>], [LLVMType<sum.VT>, LLVMType<w.VT>], [IntrNoMem]>,
                  ClangBuiltin<"__builtin_ia32_crc32" # mode>;
  let OpMap = [0x0F, 0x38], Prefixes = !if(!eq(w.Bits, 16), [0x66, 0xF2], [0xF2]) in
  def CRC32r#w.Bits : IB<w, 0xF0, MRMSrcReg, (outs sum.RC:$dst), (ins sum.RC:$a, w.RC:$b), "crc32 $dst, $b",
                         [(set sum.RC:$dst, (!cast<Intrinsic>(name) sum.RC:$a, w.RC:$b))]>, TwoAddress;
}
