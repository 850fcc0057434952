//! C and LLVM IR to tdcc's IR. Nothing here knows a machine instruction.

pub mod c;

pub mod llvm;
pub mod lower;
