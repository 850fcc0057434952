//! The second suite: tdcc beside gcc, clang and LLVM, and on real programs.
//!
//! It runs only as `cargo test --release --test peers`, and fails if a tool that it needs is missing.

#[path = "../fuzz/rounds.rs"]
mod fuzz;
#[path = "../generators/mod.rs"]
mod generators;
#[path = "../support/mod.rs"]
mod support;

mod bitcode;
mod build_tools;
mod campaign;
mod csmith;
mod custom;
mod debuggers;
mod eval;
mod export;
mod kernels;
mod llvm_calls;
mod llvm_ir;
mod llvm_vectors;
mod packages;
mod patched_llc;
mod preprocessor;
mod programs;
mod stages;
mod study;
mod tblgen;
