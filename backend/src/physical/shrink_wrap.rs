//! Moves the prologue past a function's first tests, so that an early return needs no frame.
//!
//! The frameless region grows from the entry, over blocks without calls or slots. The allocator has
//! often put values in callee-saved registers there, so those are renamed to registers that the
//! region leaves alone, and copied back after the prologue. All ways out of the region lead to one
//! block, or to a short return, which is copied.

use cranelift_entity::SecondaryMap;
use regalloc2::PReg;
use smallvec::SmallVec;
use tdcc_ir::{Slot, SlotData, StackProtector};

use super::{Block, BlockData, Exit, Inst, Physical, Units};
use crate::selected::Kind;

/// The most blocks that the region has.
const MAX_BLOCKS: usize = 48;
/// The most instructions that a copied return has.
const MAX_COPIED: usize = 4;

/// `order` has the general registers that the function may use.
pub(super) fn run(function: &mut Physical, order: &[PReg]) {
    let (selected, abi) = (function.selected, &function.machine.abi);
    let names_saved = Units::of(selected.fixed & abi.callee_saved) != Units::NONE;
    if prologue_may_use_scratch(function)
        || names_saved
        || selected.frame.frame_pointer
        || selected.frame.is_stub
        || function.blocks.len() < 3
    {
        return;
    }
    let mut region = largest_region(function);
    if !region.iter().any(|&block| returns_early(function, block)) {
        return;
    }
    if !selected.frame.has_calls && function.changed_callee_saved() == Units::NONE {
        return;
    }
    let (live, saved) = (function.liveness(), Units::of(abi.callee_saved));
    while region.iter().any(|&block| returns_early(function, block)) {
        let outside = |&&block: &&Block| !region.contains(&block);
        let exits =
            region.iter().flat_map(|&block| &function.blocks[block].successors).filter(outside);
        let (mut returns, mut framed): (Vec<Block>, Vec<Block>) =
            exits.partition(|&&it| is_short_return(function, it));
        for blocks in [&mut returns, &mut framed] {
            blocks.sort();
            blocks.dedup();
        }
        let insts = region.iter().chain(&returns).flat_map(|&block| &function.blocks[block].insts);
        let used = insts.fold(live.0[Block::ENTRY], |all, inst| all | inst.reads | inst.writes);
        let mut free = order.iter().filter(|&&it| !(used | saved).meets(Units::whole(it)));
        let names: Option<Vec<_>> =
            (used & saved).registers().map(|old| Some((old, *free.next()?))).collect();
        if let Some(names) = names.filter(|_| framed.len() <= 1) {
            let start = framed.first().map(|&block| (block, live.0[block]));
            return apply(function, region, &returns, start, &names);
        }
        // Nothing in the region comes after its last block, so that one can leave it.
        region.pop();
    }
}

/// Guards and long probes use a register, which is sure to be free only at the function's entry.
fn prologue_may_use_scratch(function: &Physical) -> bool {
    let (attributes, frame) = (function.selected.attributes, &function.selected.frame);
    // Even a variable without bytes gets a guard.
    let is_at_risk = |(slot, data): (Slot, &Option<SlotData>)| {
        data.is_some_and(|it| it.size > 0 || slot != frame.incoming && slot != frame.outgoing)
    };
    let is_guarded = match attributes.stack_protector {
        None | Some(StackProtector::Never) => false,
        Some(StackProtector::Always) => true,
        Some(_) => frame.slots.iter().any(is_at_risk),
    };
    let padded = |it: &SlotData| u64::from(it.size).next_multiple_of(it.align.into());
    is_guarded
        || attributes.probes_stack
            && function.slots.values().flatten().map(padded).sum::<u64>()
                > function.machine.target.convention.probe_interval.into()
}

fn needs_frame(inst: &Inst) -> bool {
    matches!(inst.kind, Kind::Call | Kind::Asm | Kind::Dispatch) || inst.slot().is_some()
}

/// The blocks that only such blocks lead to, each after its predecessors.
fn largest_region(function: &Physical) -> Vec<Block> {
    let stack_pointer = Units::whole(function.machine.abi.stack_pointer);
    let mut entered = SecondaryMap::<Block, usize>::new();
    let (mut region, mut ready) = (Vec::new(), std::collections::BTreeSet::from([Block::ENTRY]));
    while let Some(block) = ready.pop_first().filter(|_| region.len() < MAX_BLOCKS) {
        let data = &function.blocks[block];
        if data.insts.iter().any(|inst| needs_frame(inst) || inst.reads.meets(stack_pointer)) {
            continue;
        }
        // A return or an edge comes right after its source, so that it leaves the region last.
        let is_minor = data.successors.is_empty() || data.is_edge;
        let source = function.selected.blocks[block.0 as usize].predecessors.iter();
        let last_source =
            source.filter_map(|it| region.iter().position(|own: &Block| own.0 == it.0)).max();
        region.insert(last_source.filter(|_| is_minor).map_or(region.len(), |at| at + 1), block);
        for &successor in &data.successors {
            entered[successor] += 1;
            if entered[successor]
                == function.selected.blocks[successor.0 as usize].predecessors.len()
            {
                ready.insert(successor);
            }
        }
    }
    region
}

fn is_short_return(function: &Physical, block: Block) -> bool {
    let insts = &function.blocks[block].insts;
    insts.last().is_some_and(|it| it.kind == Kind::Leave)
        && insts.len() <= MAX_COPIED
        && !insts.iter().any(needs_frame)
}

/// Whether a block that is not cold returns, or leads to a short return.
fn returns_early(function: &Physical, block: Block) -> bool {
    let data = &function.blocks[block];
    let returns = data.insts.last().is_some_and(|it| it.kind == Kind::Leave);
    !data.is_cold
        && (returns
            || data
                .successors
                .iter()
                .any(|&it| is_short_return(function, it) && !function.blocks[it].is_cold))
}

/// `start` is the first block with a frame, and what is live there.
fn apply(
    function: &mut Physical,
    mut region: Vec<Block>,
    returns: &[Block],
    start: Option<(Block, Units)>,
    names: &[(PReg, PReg)],
) {
    let mut replaced = SmallVec::<[(Block, Block); 4]>::new();
    for &original in returns {
        let copy = function.blocks.push(function.blocks[original].clone());
        let last = function.order.iter().rposition(|&it| {
            region.contains(&it) && function.blocks[it].successors.contains(&original)
        });
        let at = after_edges(function, last.expect("the region leads there") + 1);
        // Between the tests and the prologue, it would cost the longer way a jump.
        function.order.insert(if start.is_some() { function.order.len() } else { at }, copy);
        replaced.push((original, copy));
    }
    region.extend(replaced.iter().map(|&(_, copy)| copy));
    if let Some((start, live)) = start {
        let line = function.selected.line;
        let restored = names.iter().filter(|(old, _)| live.meets(Units::whole(*old)));
        let prologue = function.blocks.push(BlockData {
            insts: restored.map(|&(old, new)| function.copy(old, new, line)).collect(),
            exit: Exit::Jump,
            successors: [start][..].into(),
            origin: function.blocks[start].origin,
            makes_frame: true,
            is_cold: function.blocks[start].is_cold,
            ..BlockData::default()
        });
        let at = function.order.iter().position(|&block| block == start).expect("it has code");
        function.order.insert(at, prologue);
        replaced.push((start, prologue));
    }
    for block in region {
        let mut data = std::mem::take(&mut function.blocks[block]);
        (data.is_frameless, data.makes_frame) = (true, false);
        data.successors.iter_mut().for_each(|successor| substitute(successor, &replaced));
        for inst in data.insts.iter_mut().filter(|inst| inst.kind != Kind::Leave) {
            let registers =
                inst.registers.iter_mut().chain(inst.address_registers.iter_mut().flatten());
            registers.for_each(|register| substitute(register, names));
            function.find_accesses(inst);
        }
        function.blocks[block] = data;
    }
}

/// The first position from `at` on that does not part a block from the blocks on its edges.
fn after_edges(function: &Physical, at: usize) -> usize {
    at + function.order[at..].iter().take_while(|&&block| function.blocks[block].is_edge).count()
}

fn substitute<T: Copy + PartialEq>(value: &mut T, pairs: &[(T, T)]) {
    *value = pairs.iter().find(|(old, _)| old == value).map_or(*value, |&(_, new)| new);
}
