//! The target's registers, as regalloc2 and iced-x86 number them.

use iced_x86::Register;
use regalloc2::{PReg, PRegSet, RegClass};

use tdcc_tables::{Bank, List, RegisterId, Target};

use super::Machine;
use crate::listing::sized_register;
use tdcc_ir::Type;

/// The calling convention in the allocator's terms. Arrays are indexed by [`RegClass`].
pub(crate) struct Abi {
    pub args: [Vec<PReg>; 2],
    pub results: [Vec<PReg>; 2],
    pub callee_saved: PRegSet,
    pub caller_saved: PRegSet,
    pub stack_pointer: PReg,
    pub frame_pointer: PReg,
    /// What each instruction destroys.
    pub clobbers: Vec<PRegSet>,
}

/// The allocator's class for values of a type.
#[inline]
pub(crate) fn register_class(ty: Type) -> RegClass {
    bank_class(Bank::of(ty))
}

fn bank_class(bank: Bank) -> RegClass {
    match bank {
        Bank::General => RegClass::Int,
        Bank::Vector => RegClass::Float,
    }
}

fn physical(target: &Target, id: RegisterId) -> Option<PReg> {
    let register = &target.registers[usize::from(id)];
    Some(PReg::new(register.encoding.into(), bank_class(register.bank?)))
}

impl Abi {
    pub fn new(target: &Target) -> Abi {
        let convention = &target.convention;
        let all = |ids: List<RegisterId>| ids.0.iter().filter_map(|&id| physical(target, id));
        let one = |id| physical(target, id).expect("the convention names general registers");
        let callee_saved: PRegSet = all(convention.callee_saved).collect();
        let allocatable: PRegSet = target
            .homes
            .iter()
            .flat_map(|home| all(target.classes[usize::from(home.class)].orders[0].registers))
            .collect();
        Abi {
            args: [all(convention.int_args).collect(), all(convention.float_args).collect()],
            results: [
                all(convention.int_results).collect(),
                all(convention.float_results).collect(),
            ],
            callee_saved,
            caller_saved: allocatable & callee_saved.invert(),
            stack_pointer: one(convention.stack_pointer),
            frame_pointer: one(convention.frame_pointer),
            clobbers: target
                .instructions
                .iter()
                .map(|instruction| all(instruction.clobbers).collect())
                .collect(),
        }
    }

    /// Whether a register holds the frame's address, and so no value.
    #[inline]
    pub fn is_reserved(&self, register: PReg, has_frame_pointer: bool) -> bool {
        register == self.stack_pointer || register == self.frame_pointer && has_frame_pointer
    }
}

impl Machine {
    /// The allocator's name for a register, unless it holds no value.
    #[inline]
    pub(crate) fn physical(&self, id: RegisterId) -> Option<PReg> {
        physical(&self.target, id)
    }

    /// The register of which inline assembly names a part, such as `ah`, `r8d` or `ymm3`.
    pub(crate) fn named_register(&self, name: &str) -> Option<PReg> {
        let name = match name.to_ascii_lowercase().as_bytes() {
            [letter @ b'a'..=b'd', b'h'] => format!("{}x", char::from(*letter)),
            [b'y' | b'z', b'm', b'm', ..] => format!("xmm{}", &name[3..]),
            _ => name.to_ascii_lowercase(),
        };
        self.physical(self.target.registers.iter().position(|it| it.asm_name == name)? as RegisterId)
    }

    /// Where a call that catches leaves the exception, and the action that was taken.
    pub(crate) fn exception_registers(&self) -> [PReg; 2] {
        let convention = &self.target.convention;
        [convention.scratch, convention.call_target]
            .map(|id| self.physical(id).expect("it is a general one"))
    }

    /// The name in assembly of a register at its full width.
    pub(crate) fn register_name(&self, register: PReg) -> &'static str {
        let id = (0..self.target.registers.len())
            .rfind(|&id| self.physical(id as RegisterId) == Some(register));
        id.map_or("?", |id| self.target.registers[id].asm_name)
    }

    /// A register at its full width.
    #[inline]
    pub(crate) fn whole_register(register: PReg) -> Register {
        sized_register(register, 64)
    }
}
