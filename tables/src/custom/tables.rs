//! The rows that custom instructions and aliases add to the tables.

use crate::{InstructionId, List, Type};

/// An instruction that has a `Meaning`.
#[derive(Clone, Copy, Debug)]
pub struct Custom {
    /// The instruction. Its first operand is its one output.
    pub instruction: InstructionId,
    /// The type of each operand. An immediate's is `i8`.
    pub types: List<Type>,
    /// What it computes. A term's arguments stand before it, and the last is the result.
    pub meaning: List<Term>,
    /// How assembly writes it.
    pub syntax: Spellings,
    /// The intrinsic that stands for it, and which of that one's arguments each input is.
    pub intrinsic: Option<(u32, List<u8>)>,
    /// Its record gives no opcode.
    pub automatic_encoding: bool,
    /// It replaces ordinary code that computes the same.
    pub auto_select: bool,
}

impl Custom {
    /// The row of an instruction, if it is custom.
    pub fn find(customs: &[Custom], instruction: InstructionId) -> Option<usize> {
        customs.binary_search_by_key(&instruction, |custom| custom.instruction).ok()
    }
}

/// One value in a meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    /// Its type.
    pub ty: Type,
    /// How it is computed.
    pub kind: TermKind,
}

/// How a [`Term`] is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TermKind {
    /// It is this one of the instruction's inputs.
    FromInput(u8),
    /// It is this number, in every lane.
    Literal(i64),
    /// It is the IR operation of this name, on these earlier terms.
    Applied(&'static str, List<u32>),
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
    /// What each operand that it does not write must be.
    pub implied: List<(u8, Implied)>,
}

/// An operand that an [`Alias`] leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Implied {
    /// The same as this other operand.
    LikeOperand(u8),
    /// This immediate, or the register with this encoding.
    Exactly(i64),
}
