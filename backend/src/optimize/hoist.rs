//! Moves computations that are the same in every round out of their loops.
//!
//! Each hoisted value holds a register through the whole loop. So this leaves alone what the code
//! generator folds into its users, what runs only in some rounds of a large loop, and, where
//! calls leave few registers, whatever is cheap.

use cranelift_entity::SecondaryMap;

use super::analysis::{Aliases, Loop, Loops, Write, cold_blocks, homes};
use super::edit::{add_block_before, split_edge};
use crate::ir::{Block, Cfg, Dominators, Effect, Function, Module, Op, Value};

/// With more writes than this, a loop counts as changing all memory.
const MAX_WRITES: usize = 24;
/// The most values that leave one loop.
const MAX_HOISTED: usize = 12;
/// Up to this many operations, a loop has registers for what it needs only now and then.
const SMALL_LOOP: usize = 60;
/// How many loops one value leaves at most.
const MAX_LEVELS: usize = 4;

#[derive(Clone, Default)]
struct Summary {
    writes: Vec<Write>,
    has_call: bool,
    size: usize,
    hoisted: usize,
    /// The header, if it holds no call or the like: it then runs to its end once the loop is entered.
    sure_to_run: Option<Block>,
    last_latch: Option<Block>,
    preheader: Option<Block>,
}

struct Hoister<'a> {
    dominators: &'a Dominators,
    loops: &'a Loops,
    aliases: Aliases<'a>,
    summaries: SecondaryMap<Loop, Summary>,
    homes: SecondaryMap<Value, Block>,
}

pub fn run(module: &Module, function: &mut Function) {
    if !add_preheaders(function) {
        return;
    }
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(function, &cfg);
    let loops = Loops::new(function, &cfg, &dominators);
    let cold = cold_blocks(module, function, &cfg);
    let mut hoister = Hoister {
        dominators: &dominators,
        loops: &loops,
        aliases: Aliases::new(module, function, &cfg.order),
        summaries: SecondaryMap::new(),
        homes: homes(function, &cfg.order),
    };
    hoister.summarise(function, &cfg, |block| cold.contains(block));
    for &block in cfg.order.iter().filter(|&&b| loops.of(b).is_some() && !cold.contains(b)) {
        let mut body = std::mem::take(&mut function.blocks[block].body);
        body.retain(|&value| {
            let homes = std::iter::successors(Some(block), |&at| hoister.lift(function, value, at));
            let home = homes.take(MAX_LEVELS + 1).last().unwrap_or(block);
            if home != block {
                hoister.homes[value] = home;
                function.blocks[home].body.push(value);
            }
            home == block
        });
        function.blocks[block].body = body;
    }
}

/// Gives each loop one way in, from a block that leads nowhere else. Says whether there is a loop.
fn add_preheaders(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let mut has_loop = false;
    for &header in &cfg.order {
        let incoming = cfg.incoming(header);
        let count = incoming.partition_point(|edge| cfg.position(edge.0) < cfg.position(header));
        if count == incoming.len() {
            continue;
        }
        has_loop = true;
        if let [(from, index)] = incoming[..count] {
            if function.blocks[from].end.edges.len() > 1 {
                split_edge(function, from, index as usize);
            }
        } else {
            let preheader = add_block_before(function, header);
            for &(from, index) in &incoming[..count] {
                function.blocks[from].end.edges[index as usize].block = preheader;
            }
        }
    }
    has_loop
}

impl Hoister<'_> {
    fn summarise(&mut self, function: &Function, cfg: &Cfg, is_cold: impl Fn(Block) -> bool) {
        let loops = self.loops;
        for &block in &cfg.order {
            let Some(own) = loops.of(block) else { continue };
            let (data, summary) = (&function.blocks[block], &mut self.summaries[own]);
            summary.size += data.body.len();
            let mut may_stop = false;
            for &value in &data.body {
                let write = self.aliases.written(function, value);
                may_stop |= matches!(write, Some(Write::Shared));
                summary.has_call |= matches!(function.op(value), Op::Call(_)) && !is_cold(block);
                summary.writes.extend(write.filter(|_| summary.writes.len() <= MAX_WRITES));
            }
            if block == loops.all[own].header && !may_stop {
                summary.sure_to_run = Some(block);
            }
        }
        for (each, data) in &loops.all {
            let incoming = cfg.incoming(data.header);
            let summary = &mut self.summaries[each];
            summary.last_latch = incoming.last().map(|edge| edge.0);
            let entries = incoming.iter().filter(|edge| !loops.contains(each, edge.0)).count();
            let entry = incoming[0].0;
            summary.preheader =
                (entries == 1 && function.blocks[entry].end.edges.len() == 1).then_some(entry);
            if let Some(parent) = data.parent {
                let inner = summary.clone();
                let outer = &mut self.summaries[parent];
                outer.size += inner.size;
                outer.has_call |= inner.has_call;
                outer.writes.extend(inner.writes);
                outer.writes.truncate(MAX_WRITES + 1);
            }
        }
    }

    /// The block outside `block`'s loop that `value` should move to.
    fn lift(&mut self, function: &Function, value: Value, block: Block) -> Option<Block> {
        let own = self.loops.of(block)?;
        let (op, args) = (function.op(value), function.args(value));
        if args.iter().any(|&arg| self.loops.contains(own, self.homes[arg])) {
            return None;
        }
        let summary = &self.summaries[own];
        let is_safe = match function.nodes[value].effect() {
            Effect::Pure => true,
            Effect::Reads if op == Op::Load => {
                let access = self.aliases.loaded(function, value);
                (summary.sure_to_run == Some(block)
                    || self.aliases.is_always_readable(function, access))
                    && summary.writes.len() <= MAX_WRITES
                    && !summary.writes.iter().any(|&write| self.aliases.may_change(write, access))
            }
            _ => false,
        };
        // The code generator folds these into their users, so they hold no register of their own.
        let is_free = matches!(op, Op::Compare(_) | Op::Trunc)
            || op == Op::Add && function.as_const(args[1]).is_some();
        let is_costly = matches!(op, Op::FDiv | Op::FSqrt | Op::ThreadLocal(_));
        let has_room = !summary.has_call && summary.hoisted < MAX_HOISTED;
        let is_worthwhile = match self.dominators.dominates(block, summary.last_latch?) {
            true => is_costly || has_room,
            false => has_room && summary.size <= SMALL_LOOP && !is_costly,
        };
        let preheader = summary.preheader.filter(|_| is_safe && is_worthwhile)?;
        self.summaries[own].hoisted += usize::from(!is_free);
        Some(preheader)
    }
}
