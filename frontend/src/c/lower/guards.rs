//! The ways out of guards, which run `cleanup` functions and release arrays.
//!
//! A jump that leaves few guards gets its own copy of their code. The others share one chain, so
//! that the code grows with the guards plus the jumps, and not with their product. Such a jump
//! notes its destination in a slot, and goes to its guard's link. A link first sends on the jumps
//! that have arrived, and then leaves its guard and goes to the link of the one around it.
//! Unwinding is one more such jump.

use std::collections::BTreeMap;

use smallvec::SmallVec;
use tdcc_ir::{Block, Edge, Exit, Type, Value};

use super::{Lowering, flow::Flow};
use crate::{
    c::tree::{GuardId, Label},
    lower::{Library, unwind},
};

/// A jump that leaves more guards shares their code.
const MAX_COPIED_GUARDS: usize = 4;

/// Where jumps meet once they have left the guards inside one.
struct Link {
    block: Block,
    /// The destinations inside this guard.
    arrivals: Vec<Block>,
    /// The outermost guard that a jump through here goes to.
    outermost: Option<GuardId>,
}

/// The chain of one function.
#[derive(Default)]
pub struct SharedExits {
    links: BTreeMap<Option<GuardId>, Link>,
    /// The slot that names the destination.
    destination: Option<Value>,
    /// The block that returns, and the slots that it takes the results from.
    ret: Option<(Block, SmallVec<[Value; 2]>)>,
    /// The block that goes on unwinding, and the slot that it takes the exception from.
    resume: Option<(Block, Value)>,
    pads: BTreeMap<GuardId, Block>,
}

impl Lowering<'_, '_> {
    /// Runs the code of the guards inside `outer`, if they are few.
    fn leave_few(&mut self, outer: Option<GuardId>) -> bool {
        let (body, inner) = (self.body, self.guard);
        let are_few = body.guards_between(inner, outer).nth(MAX_COPIED_GUARDS).is_none();
        if are_few {
            for guard in body.guards_between(inner, outer) {
                self.guard = guard.outer;
                guard.on_exit.into_iter().for_each(|exit| self.effect(exit));
            }
        }
        are_few
    }

    /// `goto label`.
    pub(super) fn leave_for(&mut self, label: Label) {
        let outer = self.body.common_guard(self.guard, self.body.labels[label].guard);
        if self.leave_few(outer) {
            return self.goto(label);
        }
        let block = self.block_of(label);
        self.enter_chain(block, outer);
    }

    /// Returns these values.
    pub(super) fn leave_function(&mut self, results: &[Value]) {
        if self.leave_few(None) {
            self.b.ret(results);
            self.flow = Flow::Closed;
            return;
        }
        let (current, b) = (self.b.block, &mut self.b);
        let (block, slots) = self.exits.ret.get_or_insert_with(|| {
            b.block = b.add_block();
            let mut slots = SmallVec::new();
            let mut reloaded = Vec::new();
            for &result in results {
                let ty = b.ty(result);
                let slot = b.temporary(ty.bytes(), ty.bytes());
                slots.push(slot);
                reloaded.push(b.load(ty, slot));
            }
            b.ret(&reloaded);
            (std::mem::replace(&mut b.block, current), slots)
        });
        results.iter().zip(slots).for_each(|(&result, slot)| b.store(result, *slot));
        let block = *block;
        self.enter_chain(block, None);
    }

    /// Where unwinding from a call enters the chain, if it has a `cleanup` function to run.
    pub(super) fn landing_pad(&mut self) -> Option<Block> {
        let guard = self.guard.filter(|&guard| self.body.guards[guard].has_cleanup)?;
        if let Some(&known) = self.exits.pads.get(&guard) {
            return Some(known);
        }
        let (current, b, module) = (self.b.block, &mut self.b, &mut self.sema.module);
        let (resume, slot) = *self.exits.resume.get_or_insert_with(|| {
            module.personality = Some(module.function(unwind::C_PERSONALITY));
            let (block, slot) = (b.add_block(), b.temporary(8, 8));
            b.block = block;
            let exception = b.load(Type::I64, slot);
            unwind::resume(b, module.function(unwind::RESUME), exception);
            (block, slot)
        });
        let pad = b.add_block();
        b.block = pad;
        let exception = b.function.add_param(pad, Type::I64);
        b.store(exception, slot);
        self.enter_chain(resume, None);
        (self.b.block, self.flow) = (current, Flow::Open);
        self.exits.pads.insert(guard, pad);
        Some(pad)
    }

    /// The link of a guard, which a jump to `outermost` goes through.
    fn link(&mut self, guard: Option<GuardId>, outermost: Option<GuardId>) -> &mut Link {
        let new = || Link { block: self.b.add_block(), arrivals: Vec::new(), outermost };
        let link = self.exits.links.entry(guard).or_insert_with(new);
        link.outermost = link.outermost.min(outermost);
        link
    }

    /// Ends the block with a jump to `destination`, which is in the guard `outer`.
    fn enter_chain(&mut self, destination: Block, outer: Option<GuardId>) {
        self.link(outer, outer).arrivals.push(destination);
        let slot = *self.exits.destination.get_or_insert_with(|| self.b.temporary(4, 4));
        let number = self.b.constant(Type::I32, destination.as_u32().into());
        self.b.store(number, slot);
        let first = self.link(self.guard, outer).block;
        self.b.jump(first);
        self.flow = Flow::Closed;
    }

    /// Fills the links, from the innermost outwards.
    pub(super) fn finish_exits(&mut self) {
        while let Some((guard, mut link)) = self.exits.links.pop_last() {
            (self.b.block, self.flow) = (link.block, Flow::Open);
            link.arrivals.sort_unstable();
            link.arrivals.dedup();
            let left = guard.filter(|_| link.outermost < guard).map(|it| self.body.guards[it]);
            let otherwise = match left {
                Some(_) => self.b.add_block(),
                None => link.arrivals.pop().expect("a jump that goes no further has arrived"),
            };
            self.dispatch(&link.arrivals, otherwise);
            if let Some(left) = left {
                (self.b.block, self.guard) = (otherwise, left.outer);
                left.on_exit.into_iter().for_each(|exit| self.effect(exit));
                let next = self.link(left.outer, link.outermost).block;
                self.b.jump(next);
            }
        }
    }

    fn dispatch(&mut self, arrivals: &[Block], otherwise: Block) {
        let Some(slot) = self.exits.destination.filter(|_| !arrivals.is_empty()) else {
            return self.b.jump(otherwise);
        };
        let number = self.b.load(Type::I32, slot);
        let cases = arrivals.iter().map(|block| block.as_u32().into()).collect();
        let edges: Vec<_> =
            [&otherwise].into_iter().chain(arrivals).map(|&it| Edge::from(it)).collect();
        self.b.end(Exit::Switch(cases), &[number], edges);
    }
}
