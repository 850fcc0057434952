//! A function in machine instructions over virtual registers: the selector's output and the
//! allocator's input.

use std::ops::Range;

use cranelift_entity::PrimaryMap;
use regalloc2::{Block, Operand, PReg, PRegSet, VReg};
use smallvec::SmallVec;
use tdcc_tables::{InstructionId, TypeSet};

use crate::error::Error;
use crate::listing::ReferenceKind;
use crate::select::Pressure;
use tdcc_ir::{FunctionAttributes, InlineAsm, Line, Signature, Slot, SlotData, Symbol};

/// A function after instruction selection. No edge is critical, and only jumps pass arguments.
pub struct Selected {
    pub(crate) symbol: Symbol,
    pub(crate) name: String,
    pub(crate) line: Line,
    pub(crate) attributes: FunctionAttributes,
    /// The targets of indirect branches must be marked as such.
    pub(crate) marks_branch_targets: bool,
    /// In layout order.
    pub(crate) blocks: Vec<MachineBlock>,
    pub(crate) insts: Vec<Inst>,
    pub(crate) operands: Vec<Operand>,
    pub(crate) vreg_count: usize,
    pub(crate) frame: FrameNeeds,
    /// The bytes of each constant in memory: 4, 8 or a multiple of 16.
    pub(crate) pool: Vec<SmallVec<[u8; 16]>>,
    pub(crate) jump_tables: Vec<Vec<Block>>,
    /// Where each label of the computed goto leads.
    pub(crate) goto_targets: Vec<Block>,
    /// The signatures of the calls that need more than the instruction.
    pub(crate) special_calls: Vec<Signature>,
    pub(crate) asms: Vec<SelectedAsm>,
    /// The types that its registers hold.
    pub(crate) types: TypeSet,
    /// The registers that an instruction or the calling convention demands or destroys by name.
    pub(crate) fixed: PRegSet,
    pub(crate) pressure: Pressure,
}

/// What selection learns about the stack frame.
pub(crate) struct FrameNeeds {
    /// None for a slot that nothing uses.
    pub slots: PrimaryMap<Slot, Option<SlotData>>,
    pub incoming: Slot,
    pub outgoing: Slot,
    pub has_calls: bool,
    pub moves_stack_pointer: bool,
    pub frame_pointer: bool,
    /// The code runs in the middle of another function. So it has no return address, preserves no
    /// register by convention, and keeps out of the red zone.
    pub is_stub: bool,
}

#[derive(Clone, Default)]
pub(crate) struct MachineBlock {
    pub insts: Range<u32>,
    pub successors: SmallVec<[Block; 2]>,
    pub predecessors: SmallVec<[Block; 2]>,
    pub params: SmallVec<[VReg; 2]>,
    /// What its jump passes.
    pub args: SmallVec<[VReg; 2]>,
    /// It stands on an edge of the IR, to hold that edge's moves.
    pub is_edge: bool,
    pub is_cold: bool,
    /// The block of the IR that it is, unless it stands on an edge.
    pub origin: Option<tdcc_ir::Block>,
    /// It is emitted even if it only jumps.
    pub is_kept: bool,
}

/// One instruction. None has more than one immediate, one address or one condition code.
#[derive(Clone, Debug)]
pub(crate) struct Inst {
    pub kind: Kind,
    /// The record's register operands in order, with an address's base and index in its place.
    /// A call's and a return's follow those of the record.
    pub operands: Range<u32>,
    pub record: InstructionId,
    pub condition: u8,
    /// A custom instruction may have two, the second in the upper half.
    pub immediate: i64,
    pub address: Address,
    pub line: Line,
    /// What chose it, unless the selector did by itself.
    pub pattern: Option<&'static tdcc_tables::Pattern>,
}

impl Inst {
    /// The immediate of a [`Kind::Dispatch`] whose address comes from a jump table.
    pub const THROUGH_TABLE: i64 = 1;
}

/// What an [`Inst`] means to control flow and to the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Plain,
    /// Defines the parameters, and is no instruction.
    Entry,
    /// From its second operand to its first, either of which may be in a spill slot.
    Copy,
    /// Destroys the registers that the callee need not preserve.
    Call,
    /// Inline assembly. Its immediate is an index into [`Selected::asms`].
    Asm,
    /// A return or a tail call, which the epilogue precedes.
    Leave,
    Jump,
    /// To the first successor if the condition holds, and otherwise to the second.
    Branch,
    /// To the address in a register.
    Dispatch,
    Unreachable,
}

/// Inline assembly whose operands have their kinds.
pub(crate) struct SelectedAsm {
    pub source: &'static InlineAsm,
    /// One for each constraint.
    pub operands: Vec<AsmOperand>,
    pub clobbers: PRegSet,
}

/// What stands for an operand in the text. `at` is an index into the instruction's operands.
#[derive(Clone, Copy)]
pub(crate) enum AsmOperand {
    Register {
        at: usize,
        bytes: u32,
    },
    /// The stack pointer or the frame pointer.
    Reserved {
        register: PReg,
        bytes: u32,
    },
    Number {
        value: i64,
        bytes: u32,
    },
    Symbol(Symbol, i32),
    /// Its size is 0 if that is not known.
    Memory {
        address: Address,
        at: usize,
        bytes: u32,
    },
}

/// A memory operand or a call's target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub base: Base,
    /// Zero if there is no index.
    pub scale: u8,
    pub displacement: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Base {
    #[default]
    None,
    Register,
    Slot(Slot),
    Symbol(Symbol, ReferenceKind),
    /// The descriptor in a register, which the linker must know to be this symbol's.
    Descriptor(Symbol),
    Pool(u32),
    JumpTable(u32),
}

impl Address {
    /// Its base and its index, where it has them, from the next of an instruction's operands.
    #[inline]
    pub fn registers(self, operands: &mut impl Iterator<Item = PReg>) -> [Option<PReg>; 2] {
        let has_base = matches!(self.base, Base::Register | Base::Descriptor(_));
        [has_base, self.scale != 0].map(|has_one| has_one.then(|| operands.next()).flatten())
    }
}

impl Selected {
    #[inline]
    pub(crate) fn operands_of(&self, inst: &Inst) -> &[Operand] {
        &self.operands[inst.operands.start as usize..inst.operands.end as usize]
    }

    #[inline]
    pub(crate) fn insts_of(&self, block: &MachineBlock) -> &[Inst] {
        &self.insts[block.insts.start as usize..block.insts.end as usize]
    }

    /// The signature of a special call. A call's immediate is 1 plus its index, or else 0.
    pub(crate) fn special_call(&self, kind: Kind, immediate: i64) -> Option<&Signature> {
        let is_call = matches!(kind, Kind::Call | Kind::Leave);
        self.special_calls.get((immediate as usize).wrapping_sub(1)).filter(|_| is_call)
    }

    pub(crate) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error { line: self.line, message: format!("in `{}`: {cause}", self.name) }
    }
}
