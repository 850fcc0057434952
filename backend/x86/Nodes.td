// The IR's operations, as patterns name them. Each takes its typing from its row in the IR's table
// of operations, and a test keeps these lists equal to that table. docs/ir.md says what each computes.

def SDTOfOperation : SDTypeProfile<1, -1, []>;
class IRNode<string name, list<SDNodeProperty> properties = []> : SDNode<name, SDTOfOperation, properties>;

foreach n = ["add", "mul", "mulhu", "mulhs", "clmul", "umul_lohi", "smul_lohi", "and", "or", "xor",
             "smin", "smax", "umin", "umax", "uaddsat", "saddsat", "abdu", "abds", "avgceilu",
             "fadd", "fmul", "mul_add_pairs", "sum_abs_diff",
             "seteq", "setne", "setoeq", "setone", "seto", "setuo", "setueq", "setune"] in
  def "" # n : IRNode<n, [SDNPCommutative]>;

// Volatile accesses use the patterns of `load` and `store`, but are never merged with another operation.
foreach n = ["sub", "udiv", "sdiv", "urem", "srem", "udivrem", "sdivrem",
             "shl", "srl", "sra", "rotl", "rotr", "fshl", "fshr", "usubsat", "ssubsat", "sext_inreg",
             "abs", "ctpop", "ctlz", "cttz", "bswap", "bitreverse", "zext", "sext", "trunc", "bitconvert", "select",
             "strict_fadd", "strict_fmul", "fsub", "fdiv", "fma", "fneg", "fabs", "fsqrt", "fpextend", "fpround",
             "sint_to_fp", "uint_to_fp", "fp_to_sint", "fp_to_uint",
             "vselect", "extractelt", "insertelt", "splat_vector", "build_vector", "vector_shuffle",
             "vecreduce_add", "vecreduce_mul", "vecreduce_and", "vecreduce_or", "vecreduce_xor", "vecreduce_smin",
             "vecreduce_smax", "vecreduce_umin", "vecreduce_umax", "vecreduce_fadd", "vecreduce_fmul",
             "sign_mask", "widen_vector", "narrow_vector",
             "f80_add", "f80_sub", "f80_mul", "f80_div", "f80_from", "f80_to", "f80_setogt", "f80_setoge",
             "f80_copy", "f80_neg", "f80_abs", "f80_free",
             "load", "store", "cond_load", "cond_store", "atomic_swap", "atomic_load_add", "atomic_cmp_swap", "atomic_fence", "barrier",
             "alloca", "stack_save", "stack_restore", "frame_address", "trap",
             "setlt", "setle", "setgt", "setge", "setult", "setule", "setugt", "setuge",
             "setolt", "setole", "setogt", "setoge", "setfult", "setfule", "setfugt", "setfuge"] in
  def "" # n : IRNode<n>;

foreach n = ["EQ", "NE", "LT", "LE", "GT", "GE", "ULT", "ULE", "UGT", "UGE",
             "OEQ", "ONE", "OLT", "OLE", "OGT", "OGE", "O", "UO", "UEQ", "UNE"] in
  def "SET" # n : SetCondition<!cast<SDNode>("set" # !tolower(n))>;

def not : PatFrag<(ops node:$a), (xor node:$a, -1)>;
def ineg : PatFrag<(ops node:$a), (sub 0, node:$a)>;

// Profiles for nodes of one's own.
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
