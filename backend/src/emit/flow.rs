//! The jumps between blocks, and how often each stretch of code runs.
//!
//! The count of every branch's edge and of every return from a call is that of some segments of the
//! selected code. A block runs as often as the jumps, edges and fall-throughs that lead to it.

use cranelift_entity::{EntityRef, EntitySet};
use tdcc_tables::InstructionId;

use super::{ListingBuilder, block_label};
use crate::error::Error;
use crate::listing::{Item, Label, Marker};
use crate::physical::{Block, Exit};
use crate::selected::Kind;

/// A computed goto's block is copied into its predecessors if it is at most this long, so that the
/// processor predicts each jump by itself.
const MAX_COPIED_DISPATCH: usize = 20;

impl ListingBuilder<'_> {
    /// The blocks that are not only fallen into.
    pub(super) fn jump_targets(&self) -> EntitySet<Block> {
        let mut targets = EntitySet::with_capacity(self.code.blocks.len());
        for &block in &self.code.order {
            let data = &self.code.blocks[block];
            let is_far = |it: &&Block| {
                data.exit == Exit::Last
                    || data.always_jumps
                    || self.positions[**it] != self.positions[block] + 1
            };
            targets.extend(data.successors.iter().filter(is_far).copied());
        }
        targets
    }

    pub(super) fn exit(&mut self, block: Block, next: Option<Block>) -> Result<(), Error> {
        let (data, target) = (&self.code.blocks[block], &self.machine.target);
        self.set_line(data.line);
        match (data.exit, &data.successors[..]) {
            (Exit::Branch(condition), &[yes, no]) => {
                // With neither next, the conditional jump takes the likelier way: the earlier block.
                let inverts = Some(yes) == next
                    || Some(no) != next && self.positions[no] < self.positions[yes];
                let inverse = target.conditions[usize::from(condition)].inverse;
                let (taken, other) = (usize::from(inverts), usize::from(!inverts));
                self.marker(Marker::Record(target.roles.branch));
                self.push_jump(
                    target.roles.branch,
                    [condition, inverse][taken],
                    block_label(data.successors[taken]),
                );
                self.flows(data.edge_segments[taken] as usize, data.successors[taken]);
                self.runs(Marker::NotTaken, data.edge_segments[other] as usize);
                self.jump(data.successors[other], next)
            }
            (Exit::Jump, &[to]) => self.jump(to, next.filter(|_| !data.always_jumps)),
            _ => Ok(()),
        }
    }

    fn jump(&mut self, to: Block, next: Option<Block>) -> Result<(), Error> {
        let (data, jump) = (&self.code.blocks[to], self.machine.target.roles.jump);
        let is_short = || {
            let is_simple = |kind| !matches!(kind, Kind::Call | Kind::Asm);
            data.insts.len() <= MAX_COPIED_DISPATCH
                && data.insts.iter().all(|it| is_simple(it.kind))
        };
        if Some(to) != next
            && self.code.is_computed_goto(to)
            && !self.options.for_size
            && !data.makes_frame
            && is_short()
        {
            self.marker(Marker::CopiedBlock(data.origin as usize));
            return self.block(to, next);
        }
        self.flows(self.frequency, to);
        if Some(to) != next {
            self.marker(Marker::Record(jump));
            self.push_jump(jump, 0, block_label(to));
        }
        Ok(())
    }

    pub(super) fn push_jump(&mut self, record: InstructionId, condition: u8, to: Label) {
        let code = self.machine.templates(record)[usize::from(condition)].code();
        self.items.push(Item::Jump(code, to));
    }

    /// Notes what does not depend on the jumps: the entry, merged code, and indirect jumps.
    pub(super) fn start_frequencies(&mut self) {
        if !self.options.markers {
            return;
        }
        let code = self.code;
        self.frequencies = vec![Vec::new(); code.segment_count as usize + code.blocks.len()];
        self.flows(0, Block::ENTRY);
        for &[kept, other] in &code.merged_segments {
            self.frequencies[kept as usize].push(other as usize);
        }
        for data in code.order.iter().map(|&it| &code.blocks[it]).filter(|it| it.exit == Exit::Last)
        {
            for (&segment, &to) in data.edge_segments.iter().zip(&data.successors) {
                self.flows(segment as usize, to);
            }
        }
    }

    pub(super) fn block_frequency(&self, block: Block) -> usize {
        self.code.segment_count as usize + block.index()
    }

    fn flows(&mut self, frequency: usize, to: Block) {
        let block = self.block_frequency(to);
        self.frequencies.get_mut(block).into_iter().for_each(|parts| parts.push(frequency));
    }

    pub(super) fn runs(&mut self, marker: fn(usize) -> Marker, frequency: usize) {
        self.frequency = frequency;
        self.marker(marker(frequency));
    }
}
