//! Runs one custom instruction on the registers that the kernel saved.

use super::{code_at, profile, table};
use crate::table::{Record, records};

/// The start of the kernel's `ucontext_t`.
#[repr(C)]
pub struct Context {
    header: [u64; 5],
    registers: [u64; 16],
    pub instruction_pointer: usize,
    other_state: [u64; 15],
    pub blocked_signals: u64,
}

impl Context {
    /// The register with this number in an encoding.
    fn register(&mut self, number: u8) -> &mut u64 {
        const SAVED_AT: [u8; 16] = [13, 14, 12, 11, 15, 10, 9, 8, 0, 1, 2, 3, 4, 5, 6, 7];
        &mut self.registers[usize::from(SAVED_AT[usize::from(number % 16)] % 16)]
    }
}

/// Steps over the instruction that trapped, if it is one of this module's.
pub extern "C" fn emulate(context: &mut Context) -> bool {
    let code = code_at(context.instruction_pointer);
    for instruction in records(table()).filter_map(Record::instruction) {
        let encoding = instruction.encoding();
        let (Some(function), Some((operands, length))) =
            (instruction.function(), encoding.decode(code))
        else {
            continue;
        };
        let mut input = |index: usize| match encoding.fields[index].mask {
            u8::MAX => operands[index].into(),
            _ => *context.register(operands[index]),
        };
        // SAFETY: the compiler made this function, which takes at most four integers.
        let function: extern "C" fn(u64, u64, u64, u64) -> u64 =
            unsafe { core::mem::transmute(function) };
        let result = function(input(1), input(2), input(3), input(4));
        *context.register(operands[0]) = result;
        profile::count(context.instruction_pointer);
        context.instruction_pointer += length;
        return true;
    }
    false
}
