//! Which value each register and spill slot holds at each point.
//!
//! The allocator says only where operands are, and its moves name no value. So values are followed
//! forwards through the moves, keeping at a join what holds on all ways in, and are shown for as
//! long as a backward pass finds them live.

use std::collections::BTreeSet;

use regalloc2::{Allocation, Block, Edit, Function, InstOrEdit, OperandKind, VReg};

use crate::Machine;
use crate::allocate::Allocated;
use crate::selected::{Kind, Selected};

/// Which places hold which values.
type Holdings = BTreeSet<(Allocation, VReg)>;

/// For each block, at its start and after each of its steps: the value in each place.
type Contents = Vec<Vec<Vec<Option<usize>>>>;

pub fn of(machine: &Machine, allocated: &Allocated) -> (Vec<Allocation>, Contents) {
    let selected = allocated.selected;
    let live = liveness(selected);
    let mut starts: Vec<Option<Holdings>> = vec![None; selected.blocks.len()];
    starts[0] = Some(Holdings::new());
    let (mut pending, mut states) = (BTreeSet::from([0]), vec![Vec::new(); selected.blocks.len()]);
    while let Some(index) = pending.pop_first() {
        let block = &selected.blocks[index];
        states[index] = follow(
            machine,
            allocated,
            index,
            starts[index].clone().unwrap_or_default(),
            &live[index],
        );
        let end = states[index].last().expect("the start is there");
        for successor in block.successors.iter().map(|it| it.index()) {
            let passed = || block.args.iter().zip(&selected.blocks[successor].params);
            let stays = |it: &&(Allocation, VReg)| !passed().any(|(_, param)| *param == it.1);
            let renamed = end.iter().flat_map(|&(place, value)| {
                passed().filter(move |it| *it.0 == value).map(move |it| (place, *it.1))
            });
            let arriving = end.iter().filter(stays).copied().chain(renamed);
            let holds = |it: &_| starts[successor].as_ref().is_none_or(|known| known.contains(it));
            let start = Some(
                arriving.filter(|it| live[successor][0].contains(&it.1) && holds(it)).collect(),
            );
            if start != starts[successor] {
                starts[successor] = start;
                pending.insert(successor);
            }
        }
    }

    let mut places: Vec<Allocation> = states
        .iter()
        .flatten()
        .flatten()
        .map(|it| it.0)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    places.sort_by_key(|place| place.is_stack());
    let row = |state: &Holdings| {
        places.iter().map(|&place| values_in(state, place).next().map(VReg::vreg)).collect()
    };
    let contents = states.iter().map(|block| block.iter().map(row).collect()).collect();
    (places, contents)
}

fn values_in(state: &Holdings, place: Allocation) -> impl Iterator<Item = VReg> {
    state.iter().filter(move |it| it.0 == place).map(|it| it.1)
}

/// The holdings at a block's start and after each step.
fn follow(
    machine: &Machine,
    allocated: &Allocated,
    block: usize,
    mut state: Holdings,
    live: &[BTreeSet<VReg>],
) -> Vec<Holdings> {
    let (adapter, mut live) = (allocated.adapter(machine), live[1..].iter());
    let mut states = vec![state.clone()];
    for step in allocated.output.block_insts_and_edits(&adapter, Block::new(block)) {
        match step {
            InstOrEdit::Edit(&Edit::Move { from, to }) => {
                let moved: Vec<VReg> = values_in(&state, from).collect();
                state.retain(|it| it.0 != to);
                state.extend(moved.into_iter().map(|value| (to, value)));
            }
            InstOrEdit::Inst(id) => {
                let (clobbers, places) =
                    (adapter.inst_clobbers(id), allocated.output.inst_allocs(id));
                let is_copy = allocated.selected.insts[id.index()].kind == Kind::Copy;
                let copied: Vec<VReg> =
                    if is_copy { values_in(&state, places[1]).collect() } else { Vec::new() };
                state
                    .retain(|it| it.0.as_reg().is_none_or(|register| !clobbers.contains(register)));
                for (operand, &place) in adapter.inst_operands(id).iter().zip(places) {
                    if operand.kind() == OperandKind::Def
                        && operand.as_fixed_nonallocatable().is_none()
                    {
                        state.retain(|it| it.0 != place && it.1 != operand.vreg());
                        state.extend(
                            copied
                                .iter()
                                .copied()
                                .chain([operand.vreg()])
                                .map(|value| (place, value)),
                        );
                    }
                }
                let live = live.next().expect("each instruction has a set");
                state.retain(|it| live.contains(&it.1));
            }
        }
        states.push(state.clone());
    }
    states
}

/// For each block, the values that are live at its start and after each instruction.
fn liveness(selected: &Selected) -> Vec<Vec<BTreeSet<VReg>>> {
    let mut live = vec![vec![BTreeSet::new()]; selected.blocks.len()];
    let mut pending: BTreeSet<usize> = (0..selected.blocks.len()).collect();
    while let Some(index) = pending.pop_last() {
        let block = &selected.blocks[index];
        let mut set: BTreeSet<VReg> = block.args.iter().copied().collect();
        for successor in block.successors.iter().map(|it| it.index()) {
            set.extend(
                live[successor][0]
                    .iter()
                    .filter(|it| !selected.blocks[successor].params.contains(it)),
            );
        }
        let mut sets = vec![set.clone()];
        for inst in selected.insts_of(block).iter().rev() {
            let operands = selected
                .operands_of(inst)
                .iter()
                .filter(|it| it.as_fixed_nonallocatable().is_none());
            operands
                .clone()
                .filter(|it| it.kind() == OperandKind::Def)
                .for_each(|it| _ = set.remove(&it.vreg()));
            set.extend(operands.filter(|it| it.kind() == OperandKind::Use).map(|it| it.vreg()));
            sets.push(set.clone());
        }
        if set != live[index][0] {
            pending.extend(block.predecessors.iter().map(|it| it.index()));
        }
        sets.reverse();
        live[index] = sets;
    }
    live
}
