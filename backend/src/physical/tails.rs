//! Removes code and jumps at the ends of blocks.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdcc_ir::Line;

use super::known_values::is_constant;
use super::layout::{can_fall, skip_empty_blocks};
use super::{Block, BlockData, Exit, Inst, Physical, Units};
use crate::options::Options;
use crate::selected::Kind;

/// Merging two blocks can make their predecessors end alike, so it is repeated this often.
const MAX_ROUNDS: usize = 4;
/// Of the blocks with one last instruction, so many may keep their ends.
const MAX_DONORS: usize = 6;
/// A shared end that costs a jump has at least this many instructions.
const MIN_SHARED: usize = 3;

/// An instruction without what only tells where it came from.
fn bare(inst: &Inst) -> Inst {
    Inst { line: Line::default(), segment: 0, ..*inst }
}

struct Merger<'f, 'a> {
    function: &'f mut Physical<'a>,
    for_size: bool,
    /// How many instructions the epilogue has.
    epilogue: usize,
    /// Whether each block's exit takes a `jmp`.
    jumps: SecondaryMap<Block, bool>,
    /// The block that now holds the rest of each one that was split.
    rest: SecondaryMap<Block, Option<Block>>,
}

/// Where blocks end in the same instructions and go on alike, one keeps those and the others jump there.
pub(super) fn merge(function: &mut Physical, options: Options) {
    let pops = function.changed_callee_saved().registers().count();
    let epilogue = pops + usize::from(function.selected.frame.has_calls);
    copy_short_returns(function, epilogue);
    for _ in 0..MAX_ROUNDS {
        let groups = alike_at_end(function);
        let mut jumps = function.block_map(false);
        for (at, &block) in function.order.iter().enumerate() {
            let falls =
                function.order.get(at + 1).is_some_and(|&next| can_fall(function, block, next));
            jumps[block] = function.blocks[block].exit != Exit::Last && !falls;
        }
        let mut merger = Merger {
            function,
            for_size: options.for_size,
            epilogue,
            jumps,
            rest: SecondaryMap::new(),
        };
        if !groups
            .into_iter()
            .fold(false, |has_merged, group| merger.merge_group(group) | has_merged)
        {
            return;
        }
        let rest = merger.rest;
        let parts = |&block: &Block| std::iter::successors(Some(block), |&part| rest[part]);
        function.order = function.order.iter().flat_map(parts).collect();
        skip_empty_blocks(function);
    }
}

/// A return with next to no epilogue is no longer than a jump to it.
fn copy_short_returns(function: &mut Physical, epilogue: usize) {
    for index in 0..function.order.len() {
        let block = function.order[index];
        let (Exit::Jump, [target]) =
            (function.blocks[block].exit, &function.blocks[block].successors[..])
        else {
            continue;
        };
        let data = &function.blocks[*target];
        if let [only] = data.insts[..]
            && only.record == function.machine.target.roles.ret
            && (data.is_frameless || epilogue == 0 && !data.makes_frame)
            && function.order.get(index + 1) != Some(target)
        {
            let data = &mut function.blocks[block];
            data.insts.push(only);
            (data.exit, data.successors) = (Exit::Last, SmallVec::new());
        }
    }
    skip_empty_blocks(function);
}

/// The sets of blocks that have the same last instruction and the same exit.
fn alike_at_end(function: &Physical) -> Vec<SmallVec<[Block; 2]>> {
    let (mut groups, mut indices) = (Vec::<SmallVec<_>>::new(), FxHashMap::default());
    let mut entries = SecondaryMap::<Block, u32>::with_capacity(function.blocks.len());
    function
        .order
        .iter()
        .flat_map(|&it| &function.blocks[it].successors)
        .for_each(|&it| entries[it] += 1);
    for &block in &function.order {
        let data = &function.blocks[block];
        let is_shared = data.successors.iter().all(|&it| entries[it] > 1);
        // Each copy of a computed goto is predicted by itself.
        let is_dispatch = |it: Block| function.is_computed_goto(it);
        let Some(last) = data.insts.last().filter(|it| is_shared && it.kind != Kind::Dispatch)
        else {
            continue;
        };
        if data.successors.iter().all(|&it| !is_dispatch(it)) {
            let key = (bare(last), data.exit, &data.successors, data.is_frameless);
            let index = *indices.entry(key).or_insert(groups.len());
            groups.resize_with(groups.len().max(index + 1), SmallVec::new);
            groups[index].push(block);
        }
    }
    groups.retain(|group| group.len() > 1);
    groups
}

impl Merger<'_, '_> {
    fn merge_group(&mut self, mut group: SmallVec<[Block; 2]>) -> bool {
        // The best one to keep its end comes last: it is not cold, and needs no jump.
        let blocks = &self.function.blocks;
        group.sort_by_key(|&it| (!blocks[it].is_cold, !self.jumps[it], blocks[it].is_hot));
        let mut has_merged = false;
        for _ in 0..MAX_DONORS {
            let Some(donor) = group.pop() else { break };
            let mut takers = Vec::new();
            group.retain(|&mut taker| match self.shared_length(donor, taker) {
                Some(length) => {
                    self.merge_segments(donor, taker, length);
                    takers.push((length, taker));
                    false
                }
                None => true,
            });
            takers.sort();
            has_merged |= !takers.is_empty();
            let (mut taken, mut tail) = (0, donor);
            for (length, taker) in takers {
                if length > taken {
                    tail = self.split(donor, length - taken);
                    taken = length;
                }
                let data = &mut self.function.blocks[taker];
                data.insts.truncate(data.insts.len() - length);
                (data.exit, data.successors) = (Exit::Jump, [tail][..].into());
            }
        }
        has_merged
    }

    /// How many instructions `taker` can leave to `donor`, if that pays.
    fn shared_length(&self, donor: Block, taker: Block) -> Option<usize> {
        let [kept, own] = [donor, taker].map(|block| &self.function.blocks[block]);
        let pairs = kept.insts.iter().rev().zip(own.insts.iter().rev());
        let length = pairs.take_while(|(one, other)| bare(one) == bare(other)).count();
        let leaves = own.insts.last().is_some_and(|it| it.kind == Kind::Leave) && !own.is_frameless;
        let weight = length + if leaves { self.epilogue } else { 0 };
        // A block that is left empty goes, and its predecessors lead to the donor.
        let jumps_after = usize::from(length < own.insts.len()) + usize::from(self.jumps[donor]);
        let pays = match jumps_after > usize::from(self.jumps[taker]) {
            false => true,
            true if self.for_size || own.is_cold => weight > 1 || self.jumps[taker],
            true => weight >= MIN_SHARED && !own.is_hot,
        };
        pays.then_some(length)
    }

    fn merge_segments(&mut self, donor: Block, taker: Block, length: usize) {
        let Physical { blocks, merged_segments, .. } = self.function;
        let [kept, own] = [&blocks[donor], &blocks[taker]];
        let pairs = kept.insts.iter().rev().zip(own.insts.iter().rev()).take(length);
        merged_segments.extend(
            pairs.filter(|it| it.0.kind == Kind::Call).map(|it| [it.0.segment, it.1.segment]),
        );
        if let Exit::Branch(_) = kept.exit {
            merged_segments
                .extend([0, 1].map(|edge| [kept.edge_segments[edge], own.edge_segments[edge]]));
        }
    }

    /// Moves a block's last instructions and its exit to a new block, which it falls into.
    fn split(&mut self, block: Block, length: usize) -> Block {
        let tail = self.function.blocks.next_key();
        let data = &mut self.function.blocks[block];
        let new = BlockData {
            insts: data.insts.split_off(data.insts.len() - length),
            exit: std::mem::replace(&mut data.exit, Exit::Jump),
            successors: std::mem::replace(&mut data.successors, [tail][..].into()),
            edge_segments: std::mem::take(&mut data.edge_segments),
            makes_frame: false,
            // A loop's header that is left empty hands its place on.
            is_aligned: data.is_aligned && data.insts.is_empty(),
            ..*data
        };
        self.rest[tail] = self.rest[block].replace(tail);
        self.function.blocks.push(new)
    }
}

/// Where an edge of a branch only sets a register that the other edge does not read, sets it before
/// the branch. That spares the edge its block and a jump.
pub(super) fn hoist_edge_moves(function: &mut Physical) {
    let (live, predecessors) = (function.liveness(), function.predecessors());
    for index in 0..function.order.len() {
        let block = function.order[index];
        let data = &function.blocks[block];
        let (Exit::Branch(_), Some(test), &[yes, no]) =
            (data.exit, data.insts.last(), &data.successors[..])
        else {
            continue;
        };
        let hoisted = [(yes, no), (no, yes)].into_iter().find_map(|(edge, other)| {
            let own = &function.blocks[edge];
            let &[inst] = &own.insts[..] else { return None };
            let is_worth_it =
                own.exit == Exit::Jump && !own.makes_frame && own.is_cold == data.is_cold;
            let is_free = predecessors[edge].len() == 1 && !inst.writes.meets(live.0[other]);
            let is_cheap = inst.kind == Kind::Copy || is_constant(function, &inst);
            // Before the test, it leaves that fused with the branch.
            let fits_before = test.writes.meets(Units::FLAGS)
                && !inst.writes.meets(test.reads | (test.writes - Units::FLAGS))
                && !inst.reads.meets(test.writes);
            let at = data.insts.len() - usize::from(fits_before);
            let fits = fits_before || !inst.writes.meets(Units::FLAGS);
            (is_worth_it && is_free && is_cheap && fits).then_some((edge, at, inst))
        });
        if let Some((edge, at, inst)) = hoisted {
            function.blocks[block].insts.insert(at, inst);
            function.blocks[edge].insts.clear();
        }
    }
    skip_empty_blocks(function);
}
