//! What the code generator does besides computing: asm, frames, sections, unwinding and its limits.

#[path = "../support/mod.rs"]
mod support;

mod asm;
mod protection;
mod registers;
mod sections;
