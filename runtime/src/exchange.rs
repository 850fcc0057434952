//! How the `SIGILL` handler calls a compiled meaning.

use crate::MAX_OPERANDS;

/// The one argument of an instruction's function.
///
/// The function calls `check` before each load, and for all its stores before the first of them.
/// If a check fails, it returns at once, so that an instruction that faults has changed nothing.
#[repr(C)]
pub struct Exchange {
    /// For each operand, its register's bits, its number or its address. The function fills the
    /// outputs', and zero-extends an integer to 64 bits.
    pub values: [u128; MAX_OPERANDS],
    /// Gives 1 if the access would work, and otherwise 0. A size of 0 is no access.
    pub check: extern "C" fn(&mut Exchange, address: usize, size: usize, writes: usize) -> usize,
    /// The address at which a check failed, and whether that was for a store.
    pub fault: Option<(usize, bool)>,
}

impl Exchange {
    /// The offset of `check`.
    pub const CHECK: usize = core::mem::offset_of!(Exchange, check);

    /// The offset of an operand's value.
    pub const fn value(operand: usize) -> usize {
        core::mem::offset_of!(Exchange, values) + operand * size_of::<u128>()
    }
}
