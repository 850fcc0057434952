// float and double, on SSE2.

// `scalar` is the prefix of the arithmetic, and `packed` that of the comparison. `integer` has the same width.
class FloatKind<string suffix, ValueType vt, RegisterClass rc, Width integer, list<int> scalar, list<int> packed> {
  string Name = !toupper(suffix);
  string Suffix = suffix;
  ValueType VT = vt;
  RegisterClass RC = rc;
  Width Int = integer;
  list<int> Scalar = scalar;
  list<int> Packed = packed;
}
def Single : FloatKind<"ss", f32, FR32, W32, [0xF3], []>;
def Double : FloatKind<"sd", f64, FR64, W64, [0xF2], [0x66]>;

class SSE<list<int> prefixes, int opcode, Format form, dag outs, dag ins, string asm, list<dag> pattern = []>
    : I<opcode, form, outs, ins, asm, pattern>, TB {
  let Prefixes = prefixes;
}

// A value that is read from memory, whether the program or the compiler put it there.
def in_memory : PatFrags<(ops node:$p), [(load addr:$p), (constant_pool:$p)]>;

multiclass FloatBinary<FloatKind f, string mnemonic, int opcode, SDNode op> {
  let isCommutable = !not(!empty(op.Properties)) in
  def rr : SSE<f.Scalar, opcode, MRMSrcReg, (outs f.RC:$dst), (ins f.RC:$a, f.RC:$b), mnemonic # f.Suffix # " $dst, $b",
               [(set f.RC:$dst, (op f.RC:$a, f.RC:$b))]>, TwoAddress;
  def rm : SSE<f.Scalar, opcode, MRMSrcMem, (outs f.RC:$dst), (ins f.RC:$a, mem:$p), mnemonic # f.Suffix # " $dst, $p",
               [(set f.RC:$dst, (op f.RC:$a, (in_memory $p)))]>, TwoAddress;
}

multiclass FloatMoves<FloatKind f> {
  defvar move = !if(!eq(f.Int.Bits, 32), "movd", "movq");
  def MOV#NAME#rm : SSE<f.Scalar, 0x10, MRMSrcMem, (outs f.RC:$dst), (ins mem:$p), "mov" # f.Suffix # " $dst, $p",
                        [(set f.RC:$dst, (in_memory $p))]>;
  def MOV#NAME#mr : SSE<f.Scalar, 0x11, MRMDestMem, (outs), (ins mem:$p, f.RC:$src), "mov" # f.Suffix # " $p, $src",
                        [(store f.RC:$src, addr:$p)]>;
  def MOV#NAME#rr : SSE<[], 0x28, MRMSrcReg, (outs f.RC:$dst), (ins f.RC:$src), "movaps $dst, $src">;
  def MOV#NAME#r0 : SSE<[], 0x57, MRMSrcReg, (outs f.RC:$dst), (ins), "xorps $dst, $dst", [(set f.RC:$dst, 0)]>;
  let hasREX_W = !eq(f.Int.Bits, 64) in {
    def MOV#NAME#_FROM_INT : SSE<[0x66], 0x6E, MRMSrcReg, (outs f.RC:$dst), (ins f.Int.RC:$src), move # " $dst, $src",
                                 [(set f.RC:$dst, (bitconvert f.Int.RC:$src))]>;
    def MOV#NAME#_TO_INT : SSE<[0x66], 0x7E, MRMDestReg, (outs f.Int.RC:$dst), (ins f.RC:$src), move # " $dst, $src",
                               [(set f.Int.RC:$dst, (bitconvert f.RC:$src))]>;
  }
}

// These write only the low lane, so `$a` gives the rest and decides what they wait for.
class FloatConvert<list<int> prefixes, int opcode, RegisterClass to, RegisterClass from, string mnemonic>
    : SSE<prefixes, opcode, MRMSrcReg, (outs to:$dst), (ins to:$a, from:$src), mnemonic # " $dst, $src">, TwoAddress;

class FloatTest<SDNode op, CondCode cc, bit swap = 0> {
  SDNode Op = op;
  CondCode CC = cc;
  bit Swap = swap;
}
// An unordered comparison sets the zero, parity and carry flags.
defvar FloatTests = [
  FloatTest<setogt, COND_A>, FloatTest<setoge, COND_AE>, FloatTest<setolt, COND_A, 1>, FloatTest<setole, COND_AE, 1>,
  FloatTest<setfult, COND_B>, FloatTest<setfule, COND_BE>, FloatTest<setfugt, COND_B, 1>, FloatTest<setfuge, COND_BE, 1>,
  FloatTest<setone, COND_NE>, FloatTest<setueq, COND_E>, FloatTest<seto, COND_NP>, FloatTest<setuo, COND_P>,
];

foreach f = [Single, Double] in {
  defm "" # f.Name : FloatMoves<f>;
  defm ADD#f.Name : FloatBinary<f, "add", 0x58, fadd>;
  defm MUL#f.Name : FloatBinary<f, "mul", 0x59, fmul>;
  defm STRICT_ADD#f.Name : FloatBinary<f, "add", 0x58, strict_fadd>;
  defm STRICT_MUL#f.Name : FloatBinary<f, "mul", 0x59, strict_fmul>;
  defm SUB#f.Name : FloatBinary<f, "sub", 0x5C, fsub>;
  defm DIV#f.Name : FloatBinary<f, "div", 0x5E, fdiv>;

  def SQRT#f.Name#rr : FloatConvert<f.Scalar, 0x51, f.RC, f.RC, "sqrt" # f.Suffix>;
  def AND#f.Name#rr : SSE<[], 0x54, MRMSrcReg, (outs f.RC:$dst), (ins f.RC:$a, f.RC:$b), "andps $dst, $b">, TwoAddress;
  def XOR#f.Name#rr : SSE<[], 0x57, MRMSrcReg, (outs f.RC:$dst), (ins f.RC:$a, f.RC:$b), "xorps $dst, $b">, TwoAddress;
  def UCOMI#f.Name#rr : SSE<f.Packed, 0x2E, MRMSrcReg, (outs), (ins f.RC:$a, f.RC:$b), "ucomi" # f.Suffix # " $a, $b">,
                        SetsFlags;
  def CMP#f.Name#rri : SSE<f.Scalar, 0xC2, MRMSrcReg, (outs f.RC:$dst), (ins f.RC:$a, f.RC:$b, i8imm:$n),
                           "cmp" # f.Suffix # " $dst, $b, $n">, TwoAddress;

  defvar zero = !cast<I>("MOV" # f.Name # "r0");
  defvar read = !cast<I>("MOV" # f.Name # "rm");
  defvar sign = !shl(1, !sub(f.Int.Bits, 1));
  def : Pat<(fsqrt f.RC:$x), (!cast<I>("SQRT" # f.Name # "rr") (zero), $x)>;
  def : Pat<(fneg f.RC:$x), (!cast<I>("XOR" # f.Name # "rr") $x, (read (constant_pool sign)))>;
  def : Pat<(fabs f.RC:$x), (!cast<I>("AND" # f.Name # "rr") $x, (read (constant_pool !xor(sign, -1))))>;

  defvar compare = !cast<I>("UCOMI" # f.Name # "rr");
  foreach t = FloatTests in
    def : CondPat<(t.Op f.RC:$a, f.RC:$b), !if(t.Swap, (compare $b, $a), (compare $a, $b)), t.CC>;
  // No one condition code says "ordered and equal", so these two test a mask.
  defvar mask = (!cast<I>("MOV" # f.Name # "_TO_INT") (!cast<I>("CMP" # f.Name # "rri") $a, $b, 0));
  def : CondPat<(setoeq f.RC:$a, f.RC:$b), (TEST8ri (COPY_TO_REGCLASS mask, GR8), 1), COND_NE>;
  def : CondPat<(setune f.RC:$a, f.RC:$b), (TEST8ri (COPY_TO_REGCLASS mask, GR8), 1), COND_E>;

  foreach w = [W32, W64] in {
    let hasREX_W = !eq(w.Bits, 64) in {
      def CVTSI#w.Bits#_#f.Name : FloatConvert<f.Scalar, 0x2A, f.RC, w.RC, "cvtsi2" # f.Suffix>;
      def CVTT#f.Name#_SI#w.Bits : SSE<f.Scalar, 0x2C, MRMSrcReg, (outs w.RC:$dst), (ins f.RC:$src),
                                       "cvtt" # f.Suffix # "2si $dst, $src", [(set w.RC:$dst, (fp_to_sint f.RC:$src))]>;
    }
    def : Pat<(f.VT (sint_to_fp w.RC:$x)), (!cast<I>("CVTSI" # w.Bits # "_" # f.Name) (zero), $x)>;
  }
}

def CVTSS2SD : FloatConvert<Single.Scalar, 0x5A, FR64, FR32, "cvtss2sd">;
def CVTSD2SS : FloatConvert<Double.Scalar, 0x5A, FR32, FR64, "cvtsd2ss">;
def : Pat<(fpextend FR32:$x), (CVTSS2SD (MOVSDr0), $x)>;
def : Pat<(fpround FR64:$x), (CVTSD2SS (MOVSSr0), $x)>;

def : UseClass<FR32, MOVSSrr, MOVSSrm, MOVSSmr>;
def : UseClass<FR64, MOVSDrr, MOVSDrm, MOVSDmr>;
