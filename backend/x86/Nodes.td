// The IR's operations, as patterns name them. docs/ir.md says what each computes.

class IRNode<string name, SDTypeProfile profile, list<SDNodeProperty> properties = []> : SDNode<name, profile, properties>;

def SDTIntBinOp : SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisInt<0>]>;
// The count has the value's type, but a constant one may be written as any, as in `(i8 3)`.
def SDTIntShiftOp : SDTypeProfile<1, 2, SDTIntBinOp.Constraints>;
def SDTIntUnaryOp : SDTypeProfile<1, 1, [SDTCisSameAs<0, 1>, SDTCisInt<0>]>;
def SDTFPBinOp : SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisFP<0>]>;
def SDTFPUnaryOp : SDTypeProfile<1, 1, [SDTCisSameAs<0, 1>, SDTCisFP<0>]>;
def SDTIntExtendOp : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<1, 0>]>;
def SDTIntCompare : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisInt<1>, SDTCisSameAs<1, 2>]>;
def SDTFPCompare : SDTypeProfile<1, 2, [SDTCisVT<0, i8>, SDTCisFP<1>, SDTCisSameAs<1, 2>]>;
def SDTNone : SDTypeProfile<0, 0, []>;
def SDTAddress : SDTypeProfile<1, 0, [SDTCisPtrTy<0>]>;

foreach n = ["add", "mul", "mulhu", "mulhs", "and", "or", "xor", "smin", "smax", "umin", "umax", "uaddsat", "saddsat"] in
  def "" # n : IRNode<n, SDTIntBinOp, [SDNPCommutative]>;
foreach n = ["sub", "udiv", "sdiv", "urem", "srem"] in
  def "" # n : IRNode<n, SDTIntBinOp>;
foreach n = ["shl", "srl", "sra", "rotl", "rotr"] in
  def "" # n : IRNode<n, SDTIntShiftOp>;
foreach n = ["usubsat", "ssubsat"] in
  def "" # n : IRNode<n, SDTIntBinOp>;
foreach n = ["abs", "ctpop", "ctlz", "cttz", "bswap"] in
  def "" # n : IRNode<n, SDTIntUnaryOp>;

def zext : IRNode<"zext", SDTIntExtendOp>;
def sext : IRNode<"sext", SDTIntExtendOp>;
def trunc : IRNode<"trunc", SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<0, 1>]>>;
def bitconvert : IRNode<"bitconvert", SDTypeProfile<1, 1, [SDTCisSameSizeAs<0, 1>]>>;
def select : IRNode<"select", SDTypeProfile<1, 3, [SDTCisInt<1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>>;

foreach n = ["seteq", "setne"] in
  def "" # n : IRNode<n, SDTIntCompare, [SDNPCommutative]>;
foreach n = ["setlt", "setle", "setgt", "setge", "setult", "setule", "setugt", "setuge"] in
  def "" # n : IRNode<n, SDTIntCompare>;
foreach n = ["EQ", "NE", "LT", "LE", "GT", "GE", "ULT", "ULE", "UGT", "UGE"] in
  def "SET" # n : SetCondition<!cast<SDNode>("set" # !tolower(n))>;
foreach n = ["setoeq", "setone", "setolt", "setole", "setogt", "setoge", "seto", "setuo",
             "setueq", "setune", "setfult", "setfule", "setfugt", "setfuge"] in
  def "" # n : IRNode<n, SDTFPCompare>;

foreach n = ["fadd", "fmul"] in def "" # n : IRNode<n, SDTFPBinOp, [SDNPCommutative]>;
foreach n = ["fsub", "fdiv"] in def "" # n : IRNode<n, SDTFPBinOp>;
foreach n = ["fneg", "fabs", "fsqrt"] in def "" # n : IRNode<n, SDTFPUnaryOp>;
def fpextend : IRNode<"fpextend", SDTypeProfile<1, 1, [SDTCisVT<0, f64>, SDTCisVT<1, f32>]>>;
def fpround : IRNode<"fpround", SDTypeProfile<1, 1, [SDTCisVT<0, f32>, SDTCisVT<1, f64>]>>;
foreach n = ["sint_to_fp", "uint_to_fp"] in
  def "" # n : IRNode<n, SDTypeProfile<1, 1, [SDTCisFP<0>, SDTCisInt<1>]>>;
foreach n = ["fp_to_sint", "fp_to_uint"] in
  def "" # n : IRNode<n, SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisFP<1>]>>;

foreach n = ["f80_add", "f80_sub", "f80_mul", "f80_div"] in
  def "" # n : IRNode<n, SDTypeProfile<0, 3, [SDTCisPtrTy<0>, SDTCisPtrTy<1>, SDTCisPtrTy<2>]>>;
foreach n = ["f80_setogt", "f80_setoge"] in
  def "" # n : IRNode<n, SDTypeProfile<1, 2, [SDTCisVT<0, i8>, SDTCisPtrTy<1>, SDTCisPtrTy<2>]>>;
def f80_from : IRNode<"f80_from", SDTypeProfile<0, 2, [SDTCisPtrTy<0>]>>;
def f80_to : IRNode<"f80_to", SDTypeProfile<1, 1, [SDTCisPtrTy<1>]>>;

// Volatile accesses use these patterns too, but are never merged with another operation.
def load : IRNode<"load", SDTypeProfile<1, 1, [SDTCisPtrTy<1>]>>;
def store : IRNode<"store", SDTypeProfile<0, 2, [SDTCisPtrTy<1>]>>;

foreach n = ["atomic_swap", "atomic_load_add"] in
  def "" # n : IRNode<n, SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisPtrTy<1>, SDTCisSameAs<0, 2>]>>;
def atomic_cmp_swap : IRNode<"atomic_cmp_swap",
    SDTypeProfile<1, 3, [SDTCisInt<0>, SDTCisPtrTy<1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>>;
foreach n = ["atomic_fence", "barrier", "trap"] in def "" # n : IRNode<n, SDTNone>;

def alloca : IRNode<"alloca", SDTypeProfile<1, 1, [SDTCisPtrTy<0>, SDTCisPtrTy<1>]>>;
def stack_save : IRNode<"stack_save", SDTAddress>;
def stack_restore : IRNode<"stack_restore", SDTypeProfile<0, 1, [SDTCisPtrTy<0>]>>;
def frame_address : IRNode<"frame_address", SDTAddress>;

def not : PatFrag<(ops node:$a), (xor node:$a, -1)>;
def ineg : PatFrag<(ops node:$a), (sub 0, node:$a)>;
