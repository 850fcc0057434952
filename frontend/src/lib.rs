//! C and LLVM IR to IR.
