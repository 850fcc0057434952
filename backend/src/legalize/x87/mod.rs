//! Keeps `long double`s in x87 registers.
//!
//! The IR has them in memory, and copies them as a 64-bit and a 16-bit integer. `variables` finds
//! the slots and the pairs of integers that are really variables, and copies those whole.
//! `registers` merges the variables that copies join, and gives the busiest ones registers.
//! `stack` spells each operation as the x87 runs it.
//!
//! No stack discipline is needed, because the x87 can store to any of its registers, full or empty.
//! Between operations its top stays where it was on entry, so `st(0)` to `st(5)` are ordinary
//! registers. An operation pushes at most two values, into the other two. Before a call or a
//! return, the registers that may be full are marked as empty.

mod registers;
mod stack;
mod variables;

use tdcc_ir::{Function, Op, Slot, Value};

pub(super) use registers::allocate;
pub(super) use variables::find;

/// How many registers hold variables.
const REGISTERS: usize = 6;

/// The slot at whose start `address` points.
fn whole_slot(function: &Function, address: Value) -> Option<Slot> {
    if let Op::Slot(slot, 0) = function.op(address) { Some(slot) } else { None }
}

/// Whether other code runs in an operation, which expects all registers to be empty.
fn leaves_function(op: Op) -> bool {
    matches!(op, Op::Call(_) | Op::ThreadLocal(_) | Op::Asm(_))
}
