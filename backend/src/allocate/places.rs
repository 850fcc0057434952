//! An allocated function as reads and writes of registers and spill slots, and which of them are live.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use regalloc2::{
    Allocation, Block, Edit, Function, InstOrEdit, OperandKind, Output, PReg, RegClass,
};
use rustc_hash::FxHashMap;

use super::Adapter;

/// A register, or from [`REGISTERS`] on a spill slot.
pub(super) type Place = u32;

const BANK_SIZE: u32 = 16;
pub(super) const REGISTERS: u32 = 2 * BANK_SIZE;

fn place_of(register: PReg) -> Place {
    register.class() as u32 * BANK_SIZE + register.hw_enc() as u32
}

pub(super) fn register_at(place: Place) -> PReg {
    PReg::new(
        (place % BANK_SIZE) as usize,
        if place < BANK_SIZE { RegClass::Int } else { RegClass::Float },
    )
}

/// The registers that an instruction reads or writes, as bits, and the one slot that it may.
#[derive(Clone, Copy, Default)]
pub(super) struct Access {
    pub registers: u32,
    pub slot: Option<Place>,
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// The allocator's edit with this index.
    Move {
        edit: usize,
        from: Place,
        to: Place,
    },
    Inst {
        reads: Access,
        writes: Access,
    },
    Removed,
}

pub(super) struct Places<'a> {
    pub function: &'a Adapter<'a>,
    pub steps: Vec<Step>,
    pub blocks: Vec<Range<usize>>,
    pub count: usize,
}

/// A set of places.
#[derive(Clone, PartialEq)]
pub(super) struct Live(smallvec::SmallVec<[u64; 2]>);

impl Live {
    pub fn contains(&self, place: Place) -> bool {
        self.0[place as usize / 64] >> (place % 64) & 1 != 0
    }

    fn set(&mut self, place: Place, live: bool) {
        let word = &mut self.0[place as usize / 64];
        *word = *word & !(1 << (place % 64)) | u64::from(live) << (place % 64);
    }

    /// From after a step to before it. A move to a dead place keeps nothing alive.
    fn go_back(&mut self, step: &Step) {
        match *step {
            Step::Move { from, to, .. } if self.contains(to) => {
                self.set(to, false);
                self.set(from, true);
            }
            Step::Inst { reads, writes } => {
                self.0[0] = self.0[0] & !u64::from(writes.registers) | u64::from(reads.registers);
                writes.slot.into_iter().for_each(|slot| self.set(slot, false));
                reads.slot.into_iter().for_each(|slot| self.set(slot, true));
            }
            Step::Move { .. } | Step::Removed => {}
        }
    }
}

impl<'a> Places<'a> {
    pub fn new(function: &'a Adapter<'a>, output: &Output) -> Places<'a> {
        let mut slots: FxHashMap<Allocation, Place> = FxHashMap::default();
        let mut place = |allocation: Allocation| {
            let next = REGISTERS + slots.len() as u32;
            allocation.as_reg().map_or_else(|| *slots.entry(allocation).or_insert(next), place_of)
        };
        let (mut steps, mut blocks) =
            (Vec::with_capacity(function.num_insts() + output.edits.len()), Vec::new());
        let mut edits = 0..;
        for block in (0..function.num_blocks()).map(Block::new) {
            let start = steps.len();
            steps.extend(output.block_insts_and_edits(function, block).map(|step| match step {
                InstOrEdit::Edit(&Edit::Move { from, to }) => Step::Move {
                    edit: edits.next().unwrap_or_default(),
                    from: place(from),
                    to: place(to),
                },
                InstOrEdit::Inst(id) => {
                    let registers = function
                        .inst_clobbers(id)
                        .into_iter()
                        .fold(0, |bits, register| bits | 1 << place_of(register));
                    let (mut reads, mut writes) =
                        (Access::default(), Access { registers, slot: None });
                    for (operand, &allocation) in
                        function.inst_operands(id).iter().zip(output.inst_allocs(id))
                    {
                        let access = if operand.kind() == OperandKind::Def {
                            &mut writes
                        } else {
                            &mut reads
                        };
                        match place(allocation) {
                            register @ ..REGISTERS => access.registers |= 1 << register,
                            slot => access.slot = Some(slot),
                        }
                    }
                    Step::Inst { reads, writes }
                }
            }));
            blocks.push(start..steps.len());
        }
        Places { function, steps, blocks, count: REGISTERS as usize + slots.len() }
    }

    /// Shows each step with the places that are live after it.
    pub fn for_each_live(&self, mut visit: impl FnMut(&Step, &Live)) {
        let nothing = Live(smallvec::smallvec![0; self.count.div_ceil(64)]);
        let mut live_in = vec![nothing.clone(); self.blocks.len()];
        let walk = |block: Block, live_in: &[Live], visit: &mut dyn FnMut(&Step, &Live)| {
            let mut live = nothing.clone();
            for successor in self.function.block_succs(block) {
                live.0
                    .iter_mut()
                    .zip(&live_in[successor.index()].0)
                    .for_each(|(word, more)| *word |= more);
            }
            for step in self.steps[self.blocks[block.index()].clone()].iter().rev() {
                visit(step, &live);
                live.go_back(step);
            }
            live
        };
        until_settled(self.blocks.len(), true, |index| {
            let block = Block::new(index);
            let live = walk(block, &live_in, &mut |_, _| {});
            let changed = live != live_in[block.index()];
            live_in[block.index()] = live;
            indices(if changed { self.function.block_preds(block) } else { &[] })
        });
        (0..self.blocks.len()).for_each(|block| _ = walk(Block::new(block), &live_in, &mut visit));
    }
}

pub(super) fn indices(blocks: &[Block]) -> impl Iterator<Item = usize> {
    blocks.iter().map(|block| block.index())
}

/// Updates every block, and again those that an update names, in sweeps until none is named.
pub(crate) fn until_settled<Named: Iterator<Item = usize>>(
    blocks: usize,
    backwards: bool,
    mut update: impl FnMut(usize) -> Named,
) {
    let rank = |index: usize| if backwards { blocks - 1 - index } else { index };
    // Keyed by sweep and rank, so that a block behind this one waits for the next sweep.
    let mut pending = BinaryHeap::new();
    let mut is_pending = vec![true; blocks];
    let mut first_sweep = (0..blocks).map(|at| Reverse((0u32, at)));
    while let Some(Reverse((sweep, at))) = first_sweep.next().or_else(|| pending.pop()) {
        is_pending[at] = false;
        for next in update(rank(at)).map(rank) {
            if !std::mem::replace(&mut is_pending[next], true) {
                pending.push(Reverse((sweep + u32::from(next <= at), next)));
            }
        }
    }
}
