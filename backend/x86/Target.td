// The classes that tdgen turns into tables. Where LLVM has the same idea, the name is LLVM's.

//===--- Types -------------------------------------------------------------===//

class ValueType<int size> { int Size = size; }
foreach n = [8, 16, 32, 64] in def i#n : ValueType<n>;
def f32 : ValueType<32>;
def f64 : ValueType<64>;
foreach width = [8, 16, 32, 64] in
  foreach n = [2, 4, 8, 16] in
    if !le(!mul(n, width), 128) then {
      def v#n#i#width : ValueType<!mul(n, width)>;
      if !ge(width, 32) then def v#n#f#width : ValueType<!mul(n, width)>;
    }

//===--- Registers ---------------------------------------------------------===//

// Set operators. `add`, `sub`, `and`, `shl`, `rotl`, `rotr` and `trunc` are also nodes.
def sequence;
def decimate;
def interleave;

class SubRegIndex<int size> { int Size = size; }

class Register<string asmName, int encoding = 0, list<Register> subRegs = []> {
  string AsmName = asmName;
  int HWEncoding = encoding;
  list<Register> SubRegs = subRegs;
}

class HwMode;
def DefaultMode : HwMode;
// The last of these names the mode that is compiled for.
class UseHwMode<HwMode mode> { HwMode Mode = mode; }

// All three are in bits.
class RegInfo<int size, int spillSize, int spillAlignment> {
  int RegSize = size;
  int SpillSize = spillSize;
  int SpillAlignment = spillAlignment;
}
class RegInfoByHwMode<list<HwMode> modes, list<RegInfo> infos> {
  list<HwMode> Modes = modes;
  list<RegInfo> Objects = infos;
}

// What a function must be like for an order to be chosen.
class OrderCondition;
def ForSize : OrderCondition;  // compiled with -Os
def InLeaf : OrderCondition;   // makes no call

// Order 0 is the MemberList, and order 1 is the first of the AltOrders.
class OrderIf<OrderCondition condition, int order> {
  OrderCondition Condition = condition;
  int Order = order;
}

class RegisterClass<string namespace, list<ValueType> types, int alignment, dag members> {
  string Namespace = namespace;
  list<ValueType> RegTypes = types;
  // The members, in allocation order.
  dag MemberList = members;
  list<dag> AltOrders = [];
  // What --alloc-order calls each of the AltOrders.
  list<string> AltOrderNames = [];
  // The first rule that holds picks the order, unless --alloc-order does.
  list<OrderIf> AltOrderSelect = [];
  // Of a spill slot, in bits. Size 0 means that of the first type.
  int Size = 0;
  int Alignment = alignment;
  // Overrides Size and Alignment.
  RegInfoByHwMode RegInfos = ?;
  // -1 means that these registers are never copied, so no value can live in one.
  int CopyCost = 1;
  bit isAllocatable = 1;
  // Added to the error for an operand that does not fit this class.
  string DiagnosticString = "";
}

// One more order for --alloc-order, named as its record. It may list registers of any width.
class AllocationOrder<dag registers> { dag MemberList = registers; }

//===--- Features ----------------------------------------------------------===//

// What some processors have. It is off until `-mNAME`, a `-march` or a function's `target` turns it on.
class Feature<string name, list<Feature> implies = []> {
  string Name = name;
  list<Feature> Implies = implies;
  // What the preprocessor defines while it is on: `__SSE4_1__` for "sse4.1".
  list<string> Macros = ["__" # !toupper(!subst("-", "_", !subst(".", "_", name))) # "__"];
}
// Where `-march=native` looks for a feature.
class Cpuid<int leaf, Register register, int position> {
  int CpuidLeaf = leaf;
  Register CpuidRegister = register;
  int CpuidBit = position;
}
// Names for `-march`.
class Architecture<list<string> names, list<Feature> features> {
  list<string> Names = names;
  list<Feature> Features = features;
}
// Sets an instruction's or a pattern's Predicates.
class Requires<list<Feature> features> { list<Feature> Predicates = features; }

//===--- Instructions ------------------------------------------------------===//

def outs;
def ins;

// An immediate, as an operand and as a pattern's leaf.
class ImmOperand<int min, int max> {
  int Min = min;
  int Max = max;
}
// A memory operand. A pattern fills it from an AddressLeaf or from constant_pool.
class MemOperand;
// A condition code, added to the opcode. A pattern fills it from `cond` or with a CondCode.
class CondOperand;
// The target of a jump or call.
class BranchOperand;

class CondCode<int encoding, int inverse> {
  int Encoding = encoding;
  int Inverse = inverse;
}

class Instruction {
  // An operand is a register class, a fixed register or one of the four classes above.
  dag OutOperandList;
  dag InOperandList;
  // `{att|intel}` gives each syntax its own text.
  string AsmString;
  // `[(set Class:$dst, tree)]` with each of the outs, or `[tree]` without any. Its leaves are named as the ins.
  list<dag> Pattern = [];
  // "$a = $dst" puts both in one register. Commas part several such pairs.
  string Constraints = "";
  // Registers that it destroys.
  list<Register> Defs = [];
  // The first two inputs may change places.
  bit isCommutable = 0;
  // It only zero-extends this many bits, so it is dropped where the others are zero already.
  int ZeroExtends = 0;
  // What it computes from its ins. This makes it a custom instruction: one that no processor has.
  dag Meaning = ?;
  // Also use it for ordinary code that computes its Meaning.
  bit AutoSelect = 0;
  // For a custom instruction, in cycles. Unless it is set, it follows from the Meaning.
  int Latency = ?;
  // For a custom instruction with an Opcode: whether `66 90` ends it, and the operands that have no
  // bits since they are always in one register, as in `(ops EDX:$c)`.
  bit hasGuard = 1;
  dag ImplicitOperands = ?;
  // These three add to the effects of the intrinsics that select it.
  bit hasSideEffects = 0;
  bit mayLoad = 0;
  bit mayStore = 0;
  // It is selected only while all of these are on.
  list<Feature> Predicates = [];
  int AddedComplexity = 0;
}

// Values of this class's types live in it, and move by these instructions. A later record wins.
class UseClass<RegisterClass rc, Instruction copy, Instruction reload, Instruction spill> {
  RegisterClass Class = rc;
  Instruction Copy = copy;
  Instruction Reload = reload;
  Instruction Spill = spill;
}

//===--- Patterns ----------------------------------------------------------===//

def set;
def ops;
def node;
// `(implicit EFLAGS)` in a Pattern says no more than Defs does, and is skipped.
def implicit;

// A node, a fragment or an intrinsic, as a template argument.
class SDPatternOperator;

// In a constraint, the results come first and the operands follow.
class SDTypeConstraint<int index> { int OperandNum = index; }
class SDTCisVT<int index, ValueType vt> : SDTypeConstraint<index> { ValueType VT = vt; }
class SDTCisPtrTy<int index> : SDTCisVT<index, i64>;
class SDTCisInt<int index> : SDTypeConstraint<index>;
class SDTCisFP<int index> : SDTypeConstraint<index>;
class SDTCisRelation<int index, int other> : SDTypeConstraint<index> { int OtherOperandNum = other; }
class SDTCisSameAs<int index, int other> : SDTCisRelation<index, other>;
class SDTCisSameSizeAs<int index, int other> : SDTCisRelation<index, other>;
class SDTCisOpSmallerThanOp<int index, int other> : SDTCisRelation<index, other>;

class SDTypeProfile<int results, int operands, list<SDTypeConstraint> constraints> {
  int NumResults = results;
  int NumOperands = operands;
  list<SDTypeConstraint> Constraints = constraints;
}

class LLVMType<ValueType vt> { ValueType VT = vt; }
foreach n = [8, 16, 32, 64] in def llvm_i#n#_ty : LLVMType<!cast<ValueType>("i"#n)>;
foreach n = ["v16i8", "v8i16", "v4i32", "v2i64", "v4f32", "v2f64"] in def llvm_#n#_ty : LLVMType<!cast<ValueType>(n)>;
def llvm_float_ty : LLVMType<f32>;
def llvm_double_ty : LLVMType<f64>;
def llvm_ptr_ty : LLVMType<i64>;

// An intrinsic may read, write and have side effects, unless its properties say otherwise.
class IntrinsicProperty;
foreach n = ["IntrNoMem", "IntrReadMem", "IntrWriteMem", "IntrArgMemOnly", "IntrInaccessibleMemOnly",
             "IntrInaccessibleMemOrArgMemOnly", "IntrHasSideEffects", "IntrSpeculatable", "IntrWillReturn",
             "Commutative"] in
  def "" # n : IntrinsicProperty;
class ArgIndex<int index> { int Value = index; }
class ImmArg<ArgIndex index> : IntrinsicProperty { int ArgNo = index.Value; }

// `int_x86_NAME` is `x86_NAME` in .tir files and `llvm.x86.NAME` in LLVM IR.
class Intrinsic<list<LLVMType> results, list<LLVMType> params = [], list<IntrinsicProperty> properties = []>
    : SDPatternOperator {
  list<LLVMType> RetTypes = results;
  list<LLVMType> ParamTypes = params;
  list<IntrinsicProperty> IntrProperties = properties;
  string TargetPrefix = "x86";
  // For one without operands, the text of an `asm` statement that means it.
  string InlineAsm = "";
}
class DefaultAttrsIntrinsic<list<LLVMType> results, list<LLVMType> params = [], list<IntrinsicProperty> properties = []>
    : Intrinsic<results, params, properties>;
class ClangBuiltin<string name> { string ClangBuiltinName = name; }
class GCCBuiltin<string name> : ClangBuiltin<name>;

class SDNodeProperty;
def SDNPCommutative : SDNodeProperty;
def SDNPAssociative : SDNodeProperty;

// A node stands for an intrinsic, or else for the IR operation that `opcode` names (Nodes.td).
class SDNode<string opcode, SDTypeProfile profile, list<SDNodeProperty> properties = []> : SDPatternOperator {
  string Opcode = opcode;
  SDTypeProfile TypeProfile = profile;
  list<SDNodeProperty> Properties = properties;
  Intrinsic Intrinsic = ?;
}

// A named piece of a pattern. With several fragments, each is tried.
class PatFrags<dag operands, list<dag> fragments> : SDPatternOperator {
  dag Operands = operands;
  list<dag> Fragments = fragments;
}
class PatFrag<dag operands, dag fragment> : PatFrags<operands, [fragment]>;

// `(setcc $a, $b, SETULT)` is `(setult $a, $b)`.
def setcc;
class SetCondition<SDNode comparison> { SDNode Comparison = comparison; }

// Leaves that the selector matches by its own code. With roots, one can be a whole pattern.
class ComplexLeaf<list<string> roots> { list<string> Roots = roots; }
// Base, scaled index and displacement.
class AddressLeaf<list<ValueType> types, list<string> roots> : ComplexLeaf<roots> { list<ValueType> Types = types; }
// Any integer, tested by the best CondPat.
def cond : ComplexLeaf<["seteq", "setne", "setlt", "setle", "setgt", "setge", "setult", "setule", "setugt", "setuge",
                        "setoeq", "setone", "setolt", "setole", "setogt", "setoge", "seto", "setuo",
                        "setueq", "setune", "setfult", "setfule", "setfugt", "setfuge"]>;
// A constant, read from memory. In a result, `(constant_pool 1)` is the place of those 8 bytes.
def constant_pool : ComplexLeaf<["const"]>;
// In a result, 16 bytes of stack that last until the pattern's end.
def stack_temp;

// In a result, the same register seen as another class or width. They cost no instruction, and
// the bits that a wider view adds are undefined.
def COPY_TO_REGCLASS;
def EXTRACT_SUBREG;

// The instructions run in order, operands first, and the last one gives the value. The pattern
// that covers most wins, and then the one written first.
class Pattern<dag source, list<dag> results> {
  dag PatternToMatch = source;
  list<dag> ResultInstrs = results;
  // It also needs those of its instructions.
  list<Feature> Predicates = [];
  int AddedComplexity = 0;
}
class Pat<dag source, dag result> : Pattern<source, [result]>;

// `result` sets the flags so that `cc` holds exactly when `source` is nonzero.
class CondPat<dag source, dag result, CondCode cc> : Pat<source, result> { CondCode Condition = cc; }
