// Vectors of floats and doubles, on SSE2.

// `predicate` is the immediate of `cmpps`.
class PackedTest<SDNode op, int predicate> {
  SDNode Op = op;
  int Predicate = predicate;
}
defvar PackedTests = [PackedTest<setoeq, 0>, PackedTest<setolt, 1>, PackedTest<setole, 2>, PackedTest<setuo, 3>,
                      PackedTest<setune, 4>, PackedTest<setfuge, 5>, PackedTest<setfugt, 6>, PackedTest<seto, 7>];

class PackedUnary<list<int> prefixes, int opcode, string mnemonic, list<dag> sources, RegisterClass rc = VR128>
    : SSE<prefixes, opcode, MRMSrcReg, (outs rc:$dst), (ins VR128:$a), mnemonic # " $dst, $a",
          !foreach(source, sources, (set rc:$dst, source))>;

foreach f = [Single, Double] in {
  defvar isSingle = !eq(f.Int.Bits, 32);
  defvar vt = !if(isSingle, v4f32, v2f64);
  defvar ints = !if(isSingle, v4i32, v2i64);
  defvar suffix = !if(isSingle, "ps", "pd");
  defvar name = !toupper(suffix);
  defvar family = !if(isSingle, "sse", "sse2");
  defm ADD#name : Packed<0x58, "add" # suffix, fadd, [vt], f.Packed>;
  defm MUL#name : Packed<0x59, "mul" # suffix, fmul, [vt], f.Packed>;
  defm STRICT_ADD#name : Packed<0x58, "add" # suffix, strict_fadd, [vt], f.Packed>;
  defm STRICT_MUL#name : Packed<0x59, "mul" # suffix, strict_fmul, [vt], f.Packed>;
  defm SUB#name : Packed<0x5C, "sub" # suffix, fsub, [vt], f.Packed>;
  defm DIV#name : Packed<0x5E, "div" # suffix, fdiv, [vt], f.Packed>;
  def SQRT#name : PackedUnary<f.Packed, 0x51, "sqrt" # suffix, [(fsqrt (vt VR128:$a))]>;
  def MOVMSK#name : PackedUnary<f.Packed, 0x50, "movmsk" # suffix,
                                [(sign_mask (vt VR128:$a)), (sign_mask (ints VR128:$a))], GR32>;
  def CMP#name#rri : SSE<f.Packed, 0xC2, MRMSrcReg, (outs VR128:$dst), (ins VR128:$a, VR128:$b, i8imm:$n),
                         "cmp" # suffix # " $dst, $b, $n">, TwoAddress;
  foreach t = PackedTests in
    def : Pat<(t.Op (vt VR128:$a), VR128:$b), (!cast<I>("CMP" # name # "rri") $a, $b, t.Predicate)>;

  // `min` is `a < b ? a : b`, and `max` is `a > b ? a : b`. The scalar forms keep the other lanes of `a`.
  foreach isPacked = [0, 1] in {
    defvar ending = !if(isPacked, suffix, f.Suffix);
    defvar prefixes = !if(isPacked, f.Packed, f.Scalar);
    defm !strconcat(family, "_min_", ending) : PackedIntrinsic<0x5D, "min" # ending, vt, vt, "min" # ending, prefixes>;
    defm !strconcat(family, "_max_", ending) : PackedIntrinsic<0x5F, "max" # ending, vt, vt, "max" # ending, prefixes>;
  }
}

def CVTDQ2PS : PackedUnary<[], 0x5B, "cvtdq2ps", [(v4f32 (sint_to_fp (v4i32 VR128:$a)))]>;
def CVTDQ2PD : PackedUnary<[0xF3], 0xE6, "cvtdq2pd", [(v2f64 (sint_to_fp (v2i32 VR128:$a)))]>;
def CVTTPS2DQ : PackedUnary<[0xF3], 0x5B, "cvttps2dq", [(v4i32 (fp_to_sint (v4f32 VR128:$a)))]>;
def CVTTPD2DQ : PackedUnary<[0x66], 0xE6, "cvttpd2dq", [(v2i32 (fp_to_sint (v2f64 VR128:$a)))]>;
def CVTPS2PD : PackedUnary<[], 0x5A, "cvtps2pd", [(fpextend VR128:$a)]>;
def CVTPD2PS : PackedUnary<[0x66], 0x5A, "cvtpd2ps", [(fpround VR128:$a)]>;

// What C cannot say: estimates, and conversions that round as the processor is set to, or that must overflow as it does.
multiclass UnaryIntrinsic<list<int> prefixes, int opcode, string mnemonic, ValueType result, ValueType vt,
                          string builtin = mnemonic> {
  def int_x86_#NAME : VectorIntrinsic<result, [vt], builtin>;
  let hasREX_W = !eq(result, i64) in
  def !toupper(NAME)
      : PackedUnary<prefixes, opcode, mnemonic, [(!cast<Intrinsic>("int_x86_" # NAME) VR128:$a)],
                    !cond(!eq(result, i32) : GR32, !eq(result, i64) : GR64, true : VR128)>;
}
defm sse_rcp_ps : UnaryIntrinsic<[], 0x53, "rcpps", v4f32, v4f32>;
defm sse_rsqrt_ps : UnaryIntrinsic<[], 0x52, "rsqrtps", v4f32, v4f32>;
defm sse2_cvtps2dq : UnaryIntrinsic<[0x66], 0x5B, "cvtps2dq", v4i32, v4f32>;
defm sse2_cvttps2dq : UnaryIntrinsic<[0xF3], 0x5B, "cvttps2dq", v4i32, v4f32>;
defm sse2_cvtpd2dq : UnaryIntrinsic<[0xF2], 0xE6, "cvtpd2dq", v4i32, v2f64>;
defm sse2_cvttpd2dq : UnaryIntrinsic<[0x66], 0xE6, "cvttpd2dq", v4i32, v2f64>;
defm sse2_cvtpd2ps : UnaryIntrinsic<[0x66], 0x5A, "cvtpd2ps", v4f32, v2f64>;
foreach result = [i32, i64] in {
  defvar ending = !if(!eq(result, i64), "64", "");
  defm sse_cvtss2si#ending : UnaryIntrinsic<[0xF3], 0x2D, "cvtss2si", result, v4f32, "cvtss2si" # ending>;
  defm sse_cvttss2si#ending : UnaryIntrinsic<[0xF3], 0x2C, "cvttss2si", result, v4f32, "cvttss2si" # ending>;
  defm sse2_cvtsd2si#ending : UnaryIntrinsic<[0xF2], 0x2D, "cvtsd2si", result, v2f64, "cvtsd2si" # ending>;
  defm sse2_cvttsd2si#ending : UnaryIntrinsic<[0xF2], 0x2C, "cvttsd2si", result, v2f64, "cvttsd2si" # ending>;
}
