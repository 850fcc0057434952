//! Moves computations down towards their uses: off the paths that do not need them, and past the
//! last use of their argument, so that both can share a register. What has no use is dropped.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};

use super::analysis::Loops;
use tdcc_ir::{Block, Cfg, Dominators, Effect, Function, Op, Value};

/// How far up the dominator tree a search goes before the value just stays where it is.
const MAX_STEPS: usize = 32;

struct Sinker<'a> {
    cfg: &'a Cfg,
    dominators: Dominators,
    loops: Loops,
    /// For each value, a block that dominates all of its uses seen so far.
    needed_in: SecondaryMap<Value, PackedOption<Block>>,
}

pub fn run(function: &mut Function, cfg: &Cfg) {
    let dominators = Dominators::new(function, cfg);
    let loops = Loops::new(function, cfg, &dominators);
    let mut sinker = Sinker { cfg, dominators, loops, needed_in: SecondaryMap::new() };
    sinker.needed_in.resize(function.nodes.len());
    // The values that each block receives, last first.
    let mut received = SecondaryMap::<Block, Vec<Value>>::new();
    for &block in cfg.order.iter().rev() {
        function.blocks[block].end.uses().for_each(|used| sinker.need(function, used, block));
        let mut body = std::mem::take(&mut function.blocks[block].body);
        let mut memory_changes = false;
        body.reverse();
        body.retain(|&value| {
            memory_changes |= function.nodes[value].effect() == Effect::Writes;
            if sinker.needed_in[value].is_none() && function.nodes[value].effect() != Effect::Writes
            {
                return false;
            }
            let home = sinker.best_home(function, value, block, memory_changes).unwrap_or(block);
            function.args(value).iter().for_each(|&arg| sinker.need(function, arg, home));
            if home != block {
                received[home].push(value);
            }
            home == block
        });
        function.blocks[block].body = body;
    }
    let mut waiting = EntitySet::with_capacity(function.nodes.len());
    let mut reversed = Vec::new();
    for &block in &cfg.order {
        let mut body = std::mem::take(&mut function.blocks[block].body);
        reversed.clear();
        reversed.extend(body.drain(..).chain(received[block].iter().copied()));
        schedule(function, &reversed, &mut waiting, &mut body);
        function.blocks[block].body = body;
    }
}

/// Whether `value` is a step such as `p + 1`, or the like: moving it down never costs a register.
fn has_one_input(function: &Function, value: Value) -> bool {
    function.args(value).iter().filter(|&&arg| !function.op(arg).is_constant()).count() <= 1
}

impl Sinker<'_> {
    fn need(&mut self, function: &Function, value: Value, block: Block) {
        if function.op(value).is_constant() {
            return;
        }
        let earlier = self.needed_in[value].expand().unwrap_or(block);
        let above = std::iter::successors(Some(earlier), |&at| Some(self.dominators.parent(at)));
        let common = above.take(MAX_STEPS).find(|&at| self.dominators.dominates(at, block));
        self.needed_in[value] = common.unwrap_or(Block::ENTRY).into();
    }

    fn best_home(
        &self,
        function: &Function,
        value: Value,
        block: Block,
        memory_changes: bool,
    ) -> Option<Block> {
        let effect = function.nodes[value].effect();
        let mut home = self.needed_in[value].expand()?;
        if home == block || effect == Effect::Writes || !self.dominators.dominates(block, home) {
            return None;
        }
        let is_extension = matches!(function.op(value), Op::Zext | Op::Sext);
        if is_extension && function.op(function.args(value)[0]) == Op::Load {
            return None;
        }
        let is_next = |home| matches!(self.cfg.incoming(home), [(from, _)] if *from == block);
        let may_go_far = effect != Effect::Reads && has_one_input(function, value);
        for _ in 0..MAX_STEPS {
            let stays_out_of_loops =
                self.loops.of(home).is_none_or(|own| self.loops.contains(own, block));
            let is_fit = match effect {
                Effect::Reads => !memory_changes && is_next(home),
                _ if matches!(function.op(value), Op::Compare(_)) => true,
                _ => stays_out_of_loops && (may_go_far || is_next(home)),
            };
            if is_fit || home == block {
                return Some(home);
            }
            home = self.dominators.parent(home);
        }
        None
    }
}

/// Turns a `reversed` block round, and holds each step back until something needs it.
fn schedule(
    function: &Function,
    reversed: &[Value],
    waiting: &mut EntitySet<Value>,
    body: &mut Vec<Value>,
) {
    for &value in reversed.iter().rev() {
        for &arg in function.args(value) {
            if waiting.remove(arg) {
                body.push(arg);
            }
        }
        if function.op(value) == Op::Add && has_one_input(function, value) {
            waiting.insert(value);
        } else {
            body.push(value);
        }
    }
    body.extend(reversed.iter().rev().filter(|&&value| waiting.remove(value)));
}
