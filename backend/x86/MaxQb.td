// max_qb: the maximum of each of the four unsigned bytes of two 32-bit values.
// It is written the long way, with the records that LLVM needs. Only `Meaning` is tdcc's own.

def int_x86_max_qb : ClangBuiltin<"__builtin_x86_max_qb">,
                     Intrinsic<[llvm_i32_ty], [llvm_i32_ty, llvm_i32_ty], [IntrNoMem, Commutative]>;

def X86max_qb : SDNode<"X86ISD::MAX_QB", SDTIntBinOp, [SDNPCommutative]> {
  let Intrinsic = int_x86_max_qb;
}

let Defs = [EFLAGS], Constraints = "$src1 = $dst", isCommutable = 1 in
def MAX_QB : I<0xF0, MRMSrcReg, (outs GR32:$dst), (ins GR32:$src1, GR32:$src2),
               "max_qb\t{$src2, $dst|$dst, $src2}",
               [(set GR32:$dst, (X86max_qb GR32:$src1, GR32:$src2))]> {
  let Meaning = (bitconvert (umax (v4i8 (bitconvert $src1)), (v4i8 (bitconvert $src2))));
}
