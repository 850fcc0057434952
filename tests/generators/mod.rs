//! Seeded random programs that have no undefined behaviour under `-fwrapv -fno-strict-aliasing`.

#![allow(dead_code, reason = "each suite uses a part")]

pub mod calls;
pub mod expressions;
pub mod idioms;
pub mod lanes;
pub mod llvm_vectors;
pub mod loops;
pub mod meanings;
pub mod pointers;
pub mod statements;
pub mod tir;
pub mod volatiles;
