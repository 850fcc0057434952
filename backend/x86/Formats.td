// How x86 instructions are encoded, and the operands that they take.

// What follows the opcode. `digit` is ModRM's reg field, or the whole byte for "Fixed".
class Format<string kind, int digit = 0> {
  string Kind = kind;
  int Digit = digit;
}
def RawFrm : Format<"Raw">;
def AddRegFrm : Format<"AddReg">;
def MRMDestReg : Format<"DestReg">;
def MRMDestMem : Format<"DestMem">;
def MRMSrcReg : Format<"SrcReg">;
def MRMSrcMem : Format<"SrcMem">;
foreach n = 0...7 in {
  def MRM#n#r : Format<"ExtReg", n>;
  def MRM#n#m : Format<"ExtMem", n>;
}
class FixedModRM<int byte> : Format<"Fixed", byte>;

class I<int opcode, Format form, dag outs, dag ins, string asm, list<dag> pattern = []> : Instruction {
  int Opcode = opcode;
  Format Form = form;
  // The bytes before REX, and those between REX and the opcode.
  list<int> Prefixes = [];
  list<int> OpMap = [];
  bit hasREX_W = 0;
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = asm;
  let Pattern = pattern;
}

class TB { list<int> OpMap = [0x0F]; }
class T8 { list<int> OpMap = [0x0F, 0x38]; }
class TA { list<int> OpMap = [0x0F, 0x3A]; }
class OpSize16 { list<int> Prefixes = [0x66]; }
class OpSize32;
class PD { list<int> Prefixes = [0x66]; }
class XD { list<int> Prefixes = [0xF2]; }
class XS { list<int> Prefixes = [0xF3]; }
class REX_W { bit hasREX_W = 1; }
class SetsFlags { list<Register> Defs = [EFLAGS]; }
class TwoAddress { string Constraints = "$a = $dst"; }

def imm : ImmOperand<!shl(1, 63), 0x7FFFFFFFFFFFFFFF>;
def timm : ImmOperand<imm.Min, imm.Max>;
def i64imm : ImmOperand<imm.Min, imm.Max>;
def i8imm : ImmOperand<-128, 255>;
def u8imm : ImmOperand<i8imm.Min, i8imm.Max>;
def i16imm : ImmOperand<-32768, 65535>;
def i32imm : ImmOperand<-2147483648, 0xFFFFFFFF>;
// The processor sign-extends these two.
def simm8 : ImmOperand<-128, 127>;
def simm32 : ImmOperand<-2147483648, 0x7FFFFFFF>;
def uimm7 : ImmOperand<0, 127>;
def uimm31 : ImmOperand<0, 0x7FFFFFFF>;
def uimm32 : ImmOperand<0, 0xFFFFFFFF>;

def mem : MemOperand;
foreach n = ["i8", "i16", "i32", "i64", "f32", "f64"] in def n#mem : MemOperand;
def ccode : CondOperand;
def brtarget : BranchOperand;

def addr : AddressLeaf<[i64], ["add", "mul", "slot", "global"]>;
def addr32 : AddressLeaf<[i32], ["add", "mul"]>;

defvar ConditionNames = ["O", "NO", "B", "AE", "E", "NE", "BE", "A", "S", "NS", "P", "NP", "L", "GE", "LE", "G"];
foreach n = 0...15 in def !strconcat("COND_", ConditionNames[n]) : CondCode<n, !xor(n, 1)>;

// One integer width, for the multiclasses that make an instruction at each.
class Width<ValueType vt, RegisterClass rc, ImmOperand immediate, Register a, Register d> {
  int Bits = vt.Size;
  ValueType VT = vt;
  RegisterClass RC = rc;
  ImmOperand Imm = immediate;
  Register A = a;
  Register D = d;
}
def W8 : Width<i8, GR8, i8imm, AL, DL>;
def W16 : Width<i16, GR16, i16imm, AX, DX>;
def W32 : Width<i32, GR32, i32imm, EAX, EDX>;
def W64 : Width<i64, GR64, simm32, RAX, RDX>;
defvar AllWidths = [W8, W16, W32, W64];

// An instruction with the prefix or the REX.W of a width.
class IW<Width w, int opcode, Format form, dag outs, dag ins, string asm, list<dag> pattern = []>
    : I<opcode, form, outs, ins, asm, pattern> {
  let Prefixes = !if(!eq(w.Bits, 16), [0x66], []<int>);
  let hasREX_W = !eq(w.Bits, 64);
}

// The same, where `opcode` is the byte form's and the wider forms have the next one.
class IB<Width w, int opcode, Format form, dag outs, dag ins, string asm, list<dag> pattern = []>
    : IW<w, !add(opcode, !ne(w.Bits, 8)), form, outs, ins, asm, pattern>;
