//! A function over physical registers: the allocator's output, in a form that can still be improved.
//!
//! The allocator's moves are ordinary instructions here, and its spill slots ordinary slots. Jumps
//! and the frame are not yet instructions. The steps, in order:
//!
//! | step | does |
//! |---|---|
//! | `shrink_wrap` | lets early returns run without a frame |
//! | `known_values` | reads a value where it was first, and does not make it twice |
//! | `peephole` | drops dead moves and tests, folds loads into their users, and narrows moves |
//! | `layout` | orders the blocks, past those that only jump |
//! | `tails` | lets blocks that end alike share their ends |
//!
//! Only `layout` runs without optimisation.

mod build;
mod known_values;
mod layout;
mod liveness;
mod peephole;
mod shrink_wrap;
mod tails;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use regalloc2::PReg;
use smallvec::SmallVec;
use tdcc_ir::{Line, Slot, SlotData, filled_map};
use tdcc_tables::{Home, InstructionId};

use crate::Machine;
use crate::allocate::Allocated;
use crate::options::Options;
use crate::selected::{self, Address, Base, Kind, Selected};
pub(crate) use liveness::{Liveness, Units};

/// The most register operands that a record has.
const MAX_REGISTERS: usize = 10;

/// A basic block. Those of the selected function keep their numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Block(u32);
entity_impl!(Block, "block");

impl Block {
    pub const ENTRY: Block = Block(0);
}

pub(crate) struct Physical<'a> {
    pub machine: &'a Machine,
    pub selected: &'a Selected,
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The blocks that get code, in order.
    pub order: Vec<Block>,
    pub jump_tables: Vec<Vec<Block>>,
    pub goto_targets: Vec<Block>,
    /// The selected function's slots, and then the spill slots.
    pub slots: PrimaryMap<Slot, Option<SlotData>>,
    /// The registers of each inline asm's operands.
    pub asm_registers: Vec<Vec<PReg>>,
    pub homes: [&'static Home; 2],
    /// How many [segments](crate::listing::Listing::frequencies) the selected function has.
    pub segment_count: u32,
    /// Pairs of segments, where the code of the first has come to stand for the second too.
    pub merged_segments: Vec<[u32; 2]>,
}

#[derive(Clone, Default)]
pub(crate) struct BlockData {
    pub insts: Vec<Inst>,
    pub exit: Exit,
    pub successors: SmallVec<[Block; 2]>,
    /// For a choice among successors, the segment that runs as often as each is chosen.
    pub edge_segments: SmallVec<[u32; 2]>,
    /// The index of the selected block that its code came from.
    pub origin: u32,
    /// That of its exit.
    pub line: Line,
    /// It runs before the frame is made.
    pub is_frameless: bool,
    /// It starts with the prologue.
    pub makes_frame: bool,
    /// It starts a loop that gains from alignment.
    pub is_aligned: bool,
    /// It jumps even to the next block, so that the two differ in address.
    pub always_jumps: bool,
    /// It lies in a loop without calls, where every instruction counts.
    is_hot: bool,
    is_cold: bool,
    is_edge: bool,
    /// It stays even if it only jumps.
    is_kept: bool,
}

/// How a block chooses its successor.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Exit {
    #[default]
    Jump,
    /// To the first if this condition holds, and otherwise to the second.
    Branch(u8),
    /// Its last instruction returns, traps or jumps through a register.
    Last,
}

/// One instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Inst {
    pub kind: Kind,
    pub record: InstructionId,
    /// One for each register operand of the record.
    pub registers: [PReg; MAX_REGISTERS],
    pub condition: u8,
    pub immediate: i64,
    pub address: Address,
    /// The address's base and index, where it has them.
    pub address_registers: [Option<PReg>; 2],
    pub reads: Units,
    pub writes: Units,
    pub line: Line,
    /// For a call, the segment after it.
    pub segment: u32,
}

impl Inst {
    /// The slot that it names.
    #[inline]
    pub fn slot(&self) -> Option<Slot> {
        if let Base::Slot(slot) = self.address.base { Some(slot) } else { None }
    }
}

impl<'a> Physical<'a> {
    pub fn new(machine: &'a Machine, options: Options, allocated: &Allocated<'a>) -> Self {
        let mut function = build::build(machine, allocated);
        let restructures = options.optimize && !options.keeps_blocks;
        if restructures {
            shrink_wrap::run(&mut function, &allocated.general_order);
        }
        if options.optimize {
            known_values::run(&mut function);
            peephole::run(&mut function);
        }
        layout::run(&mut function, options);
        if restructures && function.order.len() > 2 {
            tails::merge(&mut function, options);
            tails::hoist_edge_moves(&mut function);
            layout::join_chains(&mut function);
            layout::realign_loops(&mut function);
        }
        function
    }

    /// The instructions that get code.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.order.iter().flat_map(|&block| &self.blocks[block].insts)
    }

    /// The callee-saved registers that its instructions write.
    pub fn changed_callee_saved(&self) -> Units {
        let written = self.insts().fold(Units::NONE, |all, inst| all | inst.writes);
        written & Units::of(self.machine.abi.callee_saved)
    }

    /// Each block's index in the order.
    pub fn positions(&self) -> SecondaryMap<Block, usize> {
        let mut positions = self.block_map(0);
        self.order.iter().enumerate().for_each(|(at, &block)| positions[block] = at);
        positions
    }

    /// The spill slot that an instruction names.
    #[inline]
    pub fn spill_slot(&self, inst: &Inst) -> Option<Slot> {
        inst.slot().filter(|&slot| !self.selected.frame.slots.is_valid(slot))
    }

    /// Whether a block ends in the jump of a computed goto.
    pub fn is_computed_goto(&self, block: Block) -> bool {
        let last = self.blocks[block].insts.last();
        last.is_some_and(|it| {
            it.kind == Kind::Dispatch && it.immediate != selected::Inst::THROUGH_TABLE
        })
    }

    /// The destination and the source, if an instruction copies a whole value.
    #[inline]
    fn as_copy(&self, inst: &Inst) -> Option<[PReg; 2]> {
        let [to, from, ..] = inst.registers;
        let is_copy = inst.kind == Kind::Copy
            && !self.machine.abi.is_reserved(from, self.selected.frame.frame_pointer);
        is_copy.then_some([to, from])
    }

    /// A table with `default` for each block.
    pub fn block_map<T: Clone>(&self, default: T) -> SecondaryMap<Block, T> {
        filled_map(self.blocks.len(), default)
    }

    fn predecessors(&self) -> PrimaryMap<Block, SmallVec<[Block; 2]>> {
        let mut all: PrimaryMap<_, _> = self.blocks.keys().map(|_| SmallVec::new()).collect();
        for &block in &self.order {
            self.blocks[block].successors.iter().for_each(|&successor| all[successor].push(block));
        }
        all
    }
}
