//! The rows that custom instructions and aliases add to the tables.

use std::fmt;

use super::Meaning;
use crate::{ClassId, Effects, InstructionId, List, RegisterId, Type};

/// An instruction that has a `Meaning`.
#[derive(Clone, Copy, Debug)]
pub struct Custom {
    /// The instruction.
    pub instruction: InstructionId,
    /// The outs, and then the ins.
    pub operands: List<CustomOperand>,
    /// How many of the operands are outs.
    pub output_count: u8,
    /// The states whose old values it uses.
    pub reads: List<State>,
    /// The states that it changes.
    pub writes: List<State>,
    /// It may read memory.
    pub loads: bool,
    /// It may write memory.
    pub stores: bool,
    /// All that it does besides giving its outputs.
    pub effects: Effects,
    /// Its `Latency` in cycles, if the record gives one.
    pub latency: Option<u32>,
    /// What it computes.
    pub meaning: Meaning,
    /// How assembly writes it.
    pub syntax: Spellings,
    /// The intrinsic that stands for it, and which of that one's arguments each input is.
    pub intrinsic: Option<(u32, List<u8>)>,
    /// Its record gives no opcode.
    pub automatic_encoding: bool,
    /// A no-op ends the encoding that its record gives.
    pub has_guard: bool,
    /// The operands that have no bits, each with its register's number.
    pub implicit: List<(u8, u8)>,
    /// It replaces ordinary code that computes the same.
    pub auto_select: bool,
}

impl Custom {
    /// The row of an instruction, if it is custom.
    pub fn find(customs: &[Custom], instruction: InstructionId) -> Option<usize> {
        customs.binary_search_by_key(&instruction, |custom| custom.instruction).ok()
    }

    /// The number of the register that an operand without bits is in.
    pub fn implicit_register(&self, operand: usize) -> Option<u8> {
        self.implicit.iter().find(|it| usize::from(it.0) == operand).map(|it| it.1)
    }

    /// The registers that it writes.
    pub fn outputs(&self) -> &'static [CustomOperand] {
        &self.operands.0[..self.output_count.into()]
    }

    /// The operands that it reads.
    pub fn inputs(&self) -> &'static [CustomOperand] {
        &self.operands.0[self.output_count.into()..]
    }

    /// Whether its outputs depend on its inputs alone, and it changes nothing else.
    pub fn is_pure(&self) -> bool {
        Effects::RAISES.contains(self.effects)
    }
}

/// One of the outs or ins of a [`Custom`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CustomOperand {
    /// Its name, without the `$`.
    pub name: &'static str,
    /// A register's type, where `v2i64` stands for any 128-bit vector; the type that is as wide as
    /// an immediate's bytes; or `i64` for an address.
    pub ty: Type,
    /// The same, but for a vector the type with which the meaning reads or writes it.
    pub seen: Type,
    /// What it takes.
    pub kind: CustomKind,
    /// For an input, the output whose register it shares.
    pub tied: Option<u8>,
}

/// What a [`CustomOperand`] takes.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum CustomKind {
    /// Where the class lacks some registers of its bank, compiled code always uses `fixed`.
    Register { class: ClassId, fixed: Option<RegisterId> },
    /// A constant in the instruction's bytes.
    Immediate { min: i64, max: i64 },
    /// An x86 address.
    Memory,
}

/// In the printed tables, `OperandKind` has the variants' short names.
impl fmt::Debug for CustomKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("CustomKind::")?;
        match self {
            Self::Register { class, fixed } => {
                write!(f, "Register {{ class: {class}, fixed: {fixed:?} }}")
            }
            Self::Immediate { min, max } => write!(f, "Immediate {{ min: {min}, max: {max} }}"),
            Self::Memory => f.write_str("Memory"),
        }
    }
}

impl CustomOperand {
    /// Whether it is a register.
    pub fn is_register(&self) -> bool {
        matches!(self.kind, CustomKind::Register { .. })
    }

    /// Whether it is an immediate.
    pub fn is_immediate(&self) -> bool {
        matches!(self.kind, CustomKind::Immediate { .. })
    }

    /// Whether it is an immediate that is sign-extended: it may be negative, and its highest bit
    /// is set only then.
    pub fn is_signed(&self) -> bool {
        matches!(self.kind, CustomKind::Immediate { min, max } if min < 0 && self.ty.signed(max) == max)
    }
}

/// A `State` record: a hidden register, of which each thread has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// The record's name.
    pub name: &'static str,
    /// What it holds.
    pub ty: Type,
}

impl State {
    /// How the name of every state's variable starts.
    pub const PREFIX: &str = "__tdcc_state_";

    /// The thread-local variable that holds it, where no hardware does. With the type in the name,
    /// files that disagree about a state cannot overrun each other's variable.
    pub fn symbol(&self) -> String {
        format!("{}{}_{}", Self::PREFIX, self.name, self.ty)
    }
}

/// An `AsmString`, for each syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Spellings {
    pub att: Spelling,
    pub intel: Spelling,
}

/// A mnemonic and what follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spelling {
    /// The mnemonic.
    pub mnemonic: &'static str,
    /// Indices into the instruction's operands, in the order they are written.
    pub operands: List<u8>,
}

/// An `InstAlias` record.
#[derive(Clone, Copy, Debug)]
pub struct Alias {
    /// The record's name.
    pub name: &'static str,
    /// The instruction that it is another name for.
    pub instruction: InstructionId,
    /// How assembly writes it.
    pub syntax: Spellings,
    /// What each operand that it does not write must be, unless it is computed.
    pub implied: List<(u8, Implied)>,
    /// The immediates that it computes, if any.
    pub computed: Option<Computed>,
}

/// Immediates of an instruction that follow from those of its [`Alias`].
#[derive(Clone, Copy, Debug)]
pub struct Computed {
    /// The alias's own immediates. Its [`Spelling`] counts them after the instruction's operands.
    pub parameters: List<CustomOperand>,
    /// The operands that they give.
    pub operands: List<u8>,
    /// From the parameters to those operands.
    pub meaning: Meaning,
}

/// An operand that an [`Alias`] leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Implied {
    /// The same as this other operand.
    LikeOperand(u8),
    /// This immediate, or the register with this encoding.
    Exactly(i64),
}
