//! The facts of the calling convention that front ends need. The target supplies them.

use super::Type;

/// One kind of argument register: the integer ones, or those for floats and vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterBank {
    /// How many take arguments.
    pub arguments: u32,
    /// How many take results.
    pub results: u32,
    /// Where the first one lies in the area in which a variadic function saves them.
    pub saved_start: u32,
    /// The room that each has there.
    pub saved_bytes: u32,
    /// The offset in a `va_list` of the `i32` that says where in that area the next one lies.
    pub position_field: u32,
}

impl RegisterBank {
    /// Where a register is saved. The index after the last gives the end.
    pub fn saved_at(&self, index: u32) -> u32 {
        self.saved_start + index * self.saved_bytes
    }
}

/// What a [`Module`](super::Module) knows of how functions are called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Abi {
    /// By [`Abi::bank`].
    pub banks: [RegisterBank; 2],
    /// The offset in a `va_list` of the address of the next stack argument.
    pub stack_field: u32,
    /// That of the address of the saved registers.
    pub save_area_field: u32,
    /// The size of a `va_list`.
    pub va_list_bytes: u32,
    /// That of the stack at a call, and of what `alloca` gives.
    pub stack_alignment: u32,
    /// The registers that a function preserves besides the frame pointer, as `asm` names them.
    pub callee_saved: &'static [&'static str],
}

impl Abi {
    /// The index of the bank that a value is passed in.
    pub fn bank(ty: Type) -> usize {
        usize::from(!ty.is_int())
    }
}
