// The short way to add an instruction. MaxQb.td shows the long way, which this abbreviates.
//
//   def absdiff : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$b),
//                             (sub (umax $a, $b), (umin $a, $b))>;

// In an opcode's place: a form of `ud1` that holds a hash of the record's name.
defvar AutomaticOpcode = -1;

// One record is the instruction, the intrinsic that selects it, and that intrinsic's builtin.
// The intrinsic's types and an empty AsmString follow from the operands.
class CustomInstr<dag outs, dag ins, dag meaning>
    : I<AutomaticOpcode, MRMSrcReg, outs, ins, "">, SetsFlags,
      Intrinsic<[], [], [IntrNoMem]>, ClangBuiltin<"__builtin_x86_" # NAME> {
  let Meaning = meaning;
}

// A hidden register. Each thread has its own, which starts at zero.
class State<ValueType vt> { ValueType VT = vt; }

// Constants for `(lookup TABLE, index)`, which takes the index modulo the length.
class Table<ValueType vt, list<int> entries> {
  ValueType VT = vt;
  list<int> Entries = entries;
}
def lookup;

// `(parallel effect, …)`: all read the old values, and then the writes happen in order.
def parallel;
// `(when condition, effect, …)`: nothing in it loads or writes if the condition is zero.
def when;

// LLVM's other names for nodes that a meaning may use.
def anyext : PatFrag<(ops node:$a), (zext node:$a)>;
def ctlz_zero_undef : PatFrag<(ops node:$a), (ctlz node:$a)>;
def cttz_zero_undef : PatFrag<(ops node:$a), (cttz node:$a)>;
def vnot : PatFrag<(ops node:$a), (not node:$a)>;
def extract_vector_elt : PatFrag<(ops node:$v, node:$i), (extractelt node:$v, node:$i)>;
def insert_vector_elt : PatFrag<(ops node:$v, node:$x, node:$i), (insertelt node:$v, node:$x, node:$i)>;
def shufflevector : PatFrag<(ops node:$a, node:$b, node:$lanes), (vector_shuffle node:$a, node:$b, node:$lanes)>;
def fminnum : PatFrag<(ops node:$a, node:$b), (select (or (setolt node:$b, node:$a), (setuo node:$a, node:$a)), node:$b, node:$a)>;
def fmaxnum : PatFrag<(ops node:$a, node:$b), (select (or (setogt node:$b, node:$a), (setuo node:$a, node:$a)), node:$b, node:$a)>;
foreach vt = [i8, i16, i32] in {
  def "zextload" # vt : PatFrag<(ops node:$p), (zext (vt (load node:$p)))>;
  def "sextload" # vt : PatFrag<(ops node:$p), (sext (vt (load node:$p)))>;
  def "truncstore" # vt : PatFrag<(ops node:$v, node:$p), (store (vt (trunc node:$v)), node:$p)>;
}

// Another name for an instruction, printed wherever the operands fit `result`. An immediate there
// may be a meaning of the alias's own immediates.
class InstAlias<string asm, dag result, bit emit = 1> {
  string AsmString = asm;
  dag ResultInst = result;
  bit Emit = emit;
}
