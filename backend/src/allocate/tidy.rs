//! Removes the allocator's needless moves, which it finds only within a block: spills of what the
//! slot holds already, reloads of what a register holds, and moves whose result nothing reads.

use regalloc2::{Allocation, Block, Edit, Function, Output};

use super::Adapter;
use super::places::{Place, Places, REGISTERS, Step, indices, register_at, until_settled};

/// Past this product of blocks and spill slots the sets take too much memory, and the moves stay.
const MAX_WORK: usize = 1 << 28;

/// For each register, a slot that is known to hold the same value.
#[derive(Clone, Copy, PartialEq)]
struct SlotCopies([Place; REGISTERS as usize]);

impl SlotCopies {
    /// No slot has this place.
    const NONE: Place = 0;

    fn forget_slot(&mut self, slot: Place) {
        self.0.iter_mut().for_each(|copy| *copy = if *copy == slot { Self::NONE } else { *copy });
    }

    fn slot_of(&self, place: Place) -> Place {
        self.0.get(place as usize).copied().unwrap_or(place)
    }

    fn are_equal(&self, first: Place, second: Place) -> bool {
        self.slot_of(first) == self.slot_of(second) && self.slot_of(first) != Self::NONE
    }

    fn go_on(&mut self, step: &Step) {
        match *step {
            Step::Move { from, to: to @ ..REGISTERS, .. } => {
                self.0[to as usize] = self.slot_of(from)
            }
            Step::Move { from, to, .. } if !self.are_equal(from, to) => {
                self.forget_slot(to);
                self.0[from as usize] = to;
            }
            Step::Inst { writes, .. } => {
                writes.slot.into_iter().for_each(|slot| self.forget_slot(slot));
                let mut written = writes.registers;
                while written != 0 {
                    self.0[written.trailing_zeros() as usize] = Self::NONE;
                    written &= written - 1;
                }
            }
            Step::Move { .. } | Step::Removed => {}
        }
    }
}

pub(super) fn remove_needless_moves(function: &Adapter<'_>, output: &mut Output) {
    if output.num_spillslots == 0 {
        return;
    }
    let mut places = Places::new(function, output);
    if places.count * places.blocks.len() > MAX_WORK {
        return;
    }
    for (block, mut copies) in copies_at_starts(&places)
        .into_iter()
        .enumerate()
        .filter_map(|(block, copies)| Some((block, copies?)))
    {
        for step in &mut places.steps[places.blocks[block].clone()] {
            let original = *step;
            if let Step::Move { edit, from, to } = original {
                let same_bank = |&copy: &Place| {
                    copies.are_equal(copy, from)
                        && register_at(copy).class() == register_at(to).class()
                };
                if copies.are_equal(from, to) {
                    *step = Step::Removed;
                } else if let Some(copy) =
                    (from >= REGISTERS).then(|| (0..REGISTERS).find(same_bank)).flatten()
                {
                    *step = Step::Move { edit, from: copy, to };
                    let Edit::Move { from, .. } = &mut output.edits[edit].1;
                    *from = Allocation::reg(register_at(copy));
                }
            }
            copies.go_on(&original);
        }
    }

    let mut is_needed = vec![false; output.edits.len()];
    places.for_each_live(|step, live| {
        if let Step::Move { edit, to, .. } = *step {
            is_needed[edit] = live.contains(to);
        }
    });
    let mut is_needed = is_needed.into_iter();
    output.edits.retain(|_| is_needed.next() == Some(true));
}

fn copies_at_starts(places: &Places<'_>) -> Vec<Option<SlotCopies>> {
    let mut starts = vec![None; places.blocks.len()];
    starts[0] = Some(SlotCopies([SlotCopies::NONE; REGISTERS as usize]));
    until_settled(places.blocks.len(), false, |index| {
        let block = Block::new(index);
        let Some(mut copies) = starts[block.index()] else { return indices(&[]) };
        places.steps[places.blocks[block.index()].clone()]
            .iter()
            .for_each(|step| copies.go_on(step));
        let mut changed = false;
        for successor in places.function.block_succs(block) {
            let known = &mut starts[successor.index()];
            let agreed = |old: SlotCopies| {
                SlotCopies(std::array::from_fn(|at| {
                    if old.0[at] == copies.0[at] { old.0[at] } else { SlotCopies::NONE }
                }))
            };
            let new = Some(known.map_or(copies, agreed));
            changed |= std::mem::replace(known, new) != new;
        }
        indices(if changed { places.function.block_succs(block) } else { &[] })
    });
    starts
}
