// The processor that `tdcc isa eval` estimates cycles for: a wide out-of-order core, such as AMD's
// Zen 5. Of the records that name one thing the last wins, so an --isa file can describe another.

// Execution units of one kind. Each starts one instruction in a cycle.
class ProcResource<int count> { int NumUnits = count; }
def ALUs : ProcResource<6>;
def Shifters : ProcResource<3>;
def Multipliers : ProcResource<3>;
def Dividers : ProcResource<1>;
def BranchUnits : ProcResource<3>;
def TakenBranches : ProcResource<1>;
def LoadPorts : ProcResource<4>;
def StorePorts : ProcResource<2>;
def VectorALUs : ProcResource<4>;
def VectorMultipliers : ProcResource<2>;
def FloatAdders : ProcResource<2>;

class SchedMachineModel {
  // The instructions that start in a cycle.
  int IssueWidth = 8;
  // How many can wait for their inputs, so that later ones overlap them.
  int MicroOpBufferSize = 160;
  // From an address to the loaded value.
  int LoadLatency = 4;
  // From a stored value to a load of it.
  int ForwardingLatency = 1;
  // How many levels of logic fit in a cycle.
  int GatesPerCycle = 24;
  ProcResource LoadUnit = LoadPorts;
  ProcResource StoreUnit = StorePorts;
  ProcResource TakenBranchUnit = TakenBranches;
  // For a custom instruction that no InstrTiming names: of one cycle, and of more.
  ProcResource SimpleUnit = ALUs;
  ProcResource ComplexUnit = Multipliers;
}
def : SchedMachineModel;

// The register forms of the instructions with these Intel mnemonics. A final `*` stands for any
// ending, and the longest match wins. Their throughput is NumUnits / ResourceCycles in a cycle.
class InstrTiming<string mnemonics, int latency, ProcResource unit, int cycles = 1> {
  string Mnemonics = mnemonics;
  int Latency = latency;
  ProcResource Resource = unit;
  int ResourceCycles = cycles;
  // With a memory operand, it is just the load or the store.
  bit isMove = 0;
  // A conditional jump right after it is issued with it.
  bit FusesWithBranch = 0;
}

def : InstrTiming<"*", 1, ALUs>;
let FusesWithBranch = 1 in def : InstrTiming<"cmp test add sub and or xor inc dec", 1, ALUs>;
let isMove = 1 in {
  def : InstrTiming<"mov movaps movapd movups movupd movdqa movdqu push pop nop endbr64 fxch", 0, ?>;
  def : InstrTiming<"movzx movsx movsxd", 1, ALUs>;
  def : InstrTiming<"movss movsd fld fst fstp", 2, VectorALUs>;
  def : InstrTiming<"movd movq", 4, FloatAdders>;
}
def : InstrTiming<"shl* shr* sar* rol ror* bt btc btr bts bextr bzhi set*", 1, Shifters>;
def : InstrTiming<"popcnt", 1, ALUs>;
def : InstrTiming<"imul mul mulx crc32 pdep pext", 3, Multipliers>;
def : InstrTiming<"div idiv", 12, Dividers, 6>;
def : InstrTiming<"j* call ret", 0, BranchUnits>;
def : InstrTiming<"lock xchg mfence", 18, Dividers, 18>;
def : InstrTiming<"p* andp* andnp* orp* xorp* shufp* unpck* movh* movl*", 2, VectorALUs>;
def : InstrTiming<"pmul* pmadd* psad* pclmul* mulp* muls*", 3, VectorMultipliers>;
def : InstrTiming<"addp* adds* subp* subs* min* max* cmpp* cmps*", 2, FloatAdders>;
def : InstrTiming<"cvt* ucomi* comi* round* pmovmskb movmsk* pextr* pinsr* f*", 5, FloatAdders>;
def : InstrTiming<"divp* divs* fdiv*", 13, Dividers, 5>;
def : InstrTiming<"sqrt* fsqrt", 20, Dividers, 9>;

// The IR operations with these names, at 32 bits.
class NodeTiming<string nodes, int latency, int gates> {
  string Nodes = nodes;
  // In cycles, when ordinary instructions do it.
  int Latency = latency;
  // In levels of logic, as a part of a custom instruction, and as Yosys maps it.
  int Gates = gates;
  // The levels grow with the logarithm of the width.
  bit isTree = !gt(gates, 2);
  // With a constant as the last argument, it is only wires.
  bit isWiring = 0;
}

def : NodeTiming<"*", 1, 18>;
def : NodeTiming<"trunc bitconvert result narrow_vector widen_vector", 0, 0>;
def : NodeTiming<"zext sext bswap fneg fabs splat_vector build_vector sign_mask store cond_store", 1, 0>;
def : NodeTiming<"bitreverse", 9, 0>;
def : NodeTiming<"xor", 1, 1>;
def : NodeTiming<"select vselect", 1, 2>;
let isWiring = 1 in {
  def : NodeTiming<"and or", 1, 1>;
  def : NodeTiming<"shl srl sra rotl rotr fshl fshr sext_inreg extractelt insertelt vector_shuffle", 1, 5>;
}
def : NodeTiming<"add sub avgceilu", 1, 18>;
def : NodeTiming<"seteq setne vecreduce_and vecreduce_or vecreduce_xor", 1, 6>;
def : NodeTiming<"set*", 1, 12>;
def : NodeTiming<"smin smax umin umax abs", 2, 12>;
def : NodeTiming<"uaddsat saddsat usubsat ssubsat abdu abds", 3, 19>;
def : NodeTiming<"ctlz cttz", 3, 10>;
def : NodeTiming<"ctpop", 12, 20>;
def : NodeTiming<"clmul", 40, 6>;
def : NodeTiming<"lookup", 5, 8>;
def : NodeTiming<"mul* umul_lohi smul_lohi sum_abs_diff vecreduce_*", 3, 44>;
def : NodeTiming<"mul", 3, 36>;
// These take as long as in processors, whose units are far better than what `isa export` writes.
def : NodeTiming<"udiv* sdiv* urem srem", 12, 288>;
def : NodeTiming<"fadd fsub strict_fadd fpextend fpround", 2, 48>;
def : NodeTiming<"fmul strict_fmul sint_to_fp uint_to_fp fp_to_*", 3, 72>;
def : NodeTiming<"fma vecreduce_f* f80*", 5, 96>;
def : NodeTiming<"fdiv", 13, 312>;
def : NodeTiming<"fsqrt", 20, 480>;
