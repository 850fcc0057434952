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
  // (set outs, (NAME ins)). If another record has this name, the error must say so, not the cast.
  let Pattern = !if(!exists<Intrinsic>(NAME),
                    [!con(!setdagop(outs, set), (set !setdagop(ins, !cast<Intrinsic>(NAME))))], []<dag>);
}

// LLVM's other names for nodes that a meaning may use.
def anyext : PatFrag<(ops node:$a), (zext node:$a)>;
def ctlz_zero_undef : PatFrag<(ops node:$a), (ctlz node:$a)>;
def cttz_zero_undef : PatFrag<(ops node:$a), (cttz node:$a)>;
def vnot : PatFrag<(ops node:$a), (not node:$a)>;

// Another name for an instruction, printed wherever the operands fit `result`.
class InstAlias<string asm, dag result, bit emit = 1> {
  string AsmString = asm;
  dag ResultInst = result;
  bit Emit = emit;
}
