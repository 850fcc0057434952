//! Moves computations that are the same in every round out of their loops. A load of something that
//! the loop also stores to becomes a value that is carried from round to round. If nothing else
//! looks at it meanwhile, and the loop is sure to store it, it is stored only on the way out.
//!
//! Each hoisted value holds a register through the whole loop. So this leaves alone what runs only
//! in some rounds of a large loop and, where calls leave few registers, whatever is cheap.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::analysis::{
    Aliases, Loop, Loops, Write, cold_blocks, has_cycle, homes, is_observable, may_speculate,
};
use super::edit::{Replacements, Values, add_preheaders, split_edge, with_builder};
use super::promote;
use tdcc_ir::{
    Block, Builder, Cfg, Dominators, Effect, Effects, Exit, Function, Module, Op, Type, Value,
};

/// With more writes or reads than this, a loop counts as changing or reading all memory.
const MAX_ACCESSES: usize = 48;
/// With more ways out than this, only a loop's header counts as sure to run.
const MAX_ENDS: usize = 8;
/// The most values that leave one loop.
const MAX_HOISTED: usize = 10;
/// Up to this many operations, a loop has registers for what it needs only now and then.
const SMALL_LOOP: usize = 60;
/// How many loops one value leaves at most.
const MAX_LEVELS: usize = 4;

#[derive(Clone, Default)]
struct Summary {
    writes: Vec<(Value, Write)>,
    /// The operations that read memory.
    reads: Vec<Value>,
    has_call: bool,
    size: usize,
    hoisted: usize,
    /// It holds a call or the like, at which the program may stop.
    may_stop: bool,
    /// The blocks with an edge that leaves the loop or goes back, up to a few.
    ends: Vec<Block>,
    last_latch: Option<Block>,
    preheader: Option<Block>,
}

/// A load whose bytes change in its loop, but only by `stores` of exactly those bytes.
struct Carried {
    load: Value,
    preheader: Block,
    stores: Values,
    /// The edges that leave the loop, if one store on each can take the place of `stores`.
    exits: Option<Vec<(Block, usize)>>,
}

struct Hoister<'a> {
    dominators: &'a Dominators,
    loops: &'a Loops,
    aliases: Aliases<'a>,
    summaries: SecondaryMap<Loop, Summary>,
    homes: SecondaryMap<Value, Block>,
    moved: EntitySet<Value>,
    /// The operations of loop headers that nothing observable comes before.
    leading: EntitySet<Value>,
    carried: Vec<Carried>,
}

/// Returns whether anything may have changed.
pub fn run(module: &Module, function: &mut Function, cfg: &Cfg) -> bool {
    if !has_cycle(cfg) {
        return false;
    }
    add_preheaders(function, cfg);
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
        moved: EntitySet::new(),
        leading: EntitySet::new(),
        carried: Vec::new(),
    };
    hoister.summarise(function, &cfg, &cold);
    let (mut hoisted, mut replacements) = (FxHashMap::default(), Replacements::default());
    for &block in cfg.order.iter().filter(|&&b| loops.of(b).is_some() && !cold.contains(b)) {
        let mut body = std::mem::take(&mut function.blocks[block].body);
        body.retain(|&value| {
            function.args_mut(value).iter_mut().for_each(|arg| *arg = replacements.get(*arg));
            let mut home = block;
            for _ in 0..MAX_LEVELS {
                let Some(outside) = hoister.lift(function, value, home) else { break };
                hoister.leading.remove(value);
                home = outside;
            }
            if home == block {
                return true;
            }
            // Two arms of a branch often compute the same thing.
            let key = (
                home,
                function.op(value),
                function.ty(value),
                Values::from_slice(function.args(value)),
            );
            let first = *hoisted.entry(key).or_insert(value);
            if first == value {
                hoister.homes[value] = home;
                hoister.moved.insert(value);
                function.blocks[home].body.push(value);
            } else {
                replacements.insert(value, first);
            }
            false
        });
        function.blocks[block].body = body;
    }
    replacements.apply(function);
    if !hoister.carried.is_empty() {
        with_builder(function, |builder| mirror_in_slots(builder, &hoister.carried));
        promote::run(function, &Cfg::new(function));
    }
    true
}

/// Makes each load read a new slot, which is filled before the loop and by each of the stores.
fn mirror_in_slots(builder: &mut Builder, carried: &[Carried]) {
    let mut mirrors = FxHashMap::<Value, Values>::default();
    let (mut sunk, mut landings) = (EntitySet::new(), FxHashMap::default());
    for &Carried { load, preheader, ref stores, ref exits } in carried {
        let ty = builder.ty(load);
        let mirror = builder.temporary(ty.bytes(), ty.bytes());
        let address = std::mem::replace(&mut builder.function.args_mut(load)[0], mirror);
        (builder.block, builder.line) = (preheader, builder.function.nodes[load].line);
        let first = builder.load(ty, address);
        builder.store(first, mirror);
        stores.iter().for_each(|&store| mirrors.entry(store).or_default().push(mirror));
        sunk.extend(stores.iter().copied().filter(|_| exits.is_some()));
        for &(from, index) in exits.iter().flatten() {
            builder.block = *landings.entry((from, index)).or_insert_with(|| {
                split_edge(&mut builder.function, from, index);
                builder.function.blocks[from].end.edges[index].block
            });
            let last = builder.load(ty, mirror);
            builder.store(last, address);
        }
    }
    for block in builder.function.blocks.keys() {
        builder.block = block;
        for value in std::mem::take(&mut builder.function.blocks[block].body) {
            builder.function.blocks[block].body.extend((!sunk.contains(value)).then_some(value));
            for &mirror in mirrors.get(&value).into_iter().flatten() {
                builder.store(builder.function.args(value)[0], mirror);
            }
        }
    }
}

impl Hoister<'_> {
    fn summarise(&mut self, function: &Function, cfg: &Cfg, cold: &EntitySet<Block>) {
        let loops = self.loops;
        for &block in &cfg.order {
            let Some(own) = loops.of(block) else { continue };
            let (data, summary) = (&function.blocks[block], &mut self.summaries[own]);
            summary.size += data.body.len();
            let mut may_stop = false;
            for &value in &data.body {
                if block == loops.all[own].header && !may_stop {
                    self.leading.insert(value);
                }
                if function.op(value).effects().contains(Effects::READS) {
                    summary.reads.push(value);
                }
                let Some(write) = self.aliases.written(function, value) else { continue };
                may_stop |= is_observable(function.op(value));
                summary.has_call |=
                    matches!(function.op(value), Op::Call(_)) && !cold.contains(block);
                summary.writes.push((value, write));
            }
            summary.may_stop |= may_stop;
            let mut targets = data.end.edges.iter().map(|edge| edge.block);
            if targets.any(|to| !loops.contains(own, to) || to == loops.all[own].header) {
                summary.ends.push(block);
            }
        }
        for (each, data) in &loops.all {
            let (forward, backward) = cfg.incoming_by_direction(data.header);
            let summary = &mut self.summaries[each];
            summary.writes.truncate(MAX_ACCESSES + 1);
            summary.reads.truncate(MAX_ACCESSES + 1);
            summary.may_stop |= summary.ends.len() > MAX_ENDS;
            summary.ends.truncate(MAX_ENDS);
            summary.last_latch = backward.last().map(|edge| edge.0);
            let is_natural = backward.iter().all(|edge| loops.contains(each, edge.0));
            summary.preheader = is_natural.then_some(forward[0].0);
            if let Some(parent) = data.parent {
                let inner = summary.clone();
                let outer = &mut self.summaries[parent];
                outer.size += inner.size;
                outer.has_call |= inner.has_call;
                outer.may_stop |= inner.may_stop;
                outer.writes.extend(inner.writes);
                outer.reads.extend(inner.reads);
                let goes_far = |&&end: &&Block| {
                    let mut targets = function.blocks[end].end.edges.iter().map(|edge| edge.block);
                    targets.any(|to| !loops.contains(parent, to) || to == loops.all[parent].header)
                };
                outer.ends.extend(inner.ends.iter().filter(goes_far));
            }
        }
    }

    /// The block outside `block`'s loop that `value` should move to.
    fn lift(&mut self, function: &Function, value: Value, block: Block) -> Option<Block> {
        let own = self.loops.of(block)?;
        let (op, args) = (function.op(value), function.args(value));
        // A `long double` stays on the x87 stack only next to its neighbours.
        if function.nodes[value].effect() == Effect::Writes
            || op.f80_operands().is_some()
            || args.iter().any(|&arg| self.loops.contains(own, self.homes[arg]))
        {
            return None;
        }
        let summary = &self.summaries[own];
        let is_costly = matches!(op, Op::FDiv | Op::FSqrt | Op::ThreadLocal(_))
            || op.effects() == Effects::MAY_TRAP;
        let has_room = !summary.has_call && summary.hoisted < MAX_HOISTED;
        let is_worthwhile = match self.dominators.dominates(block, summary.last_latch?) {
            true => is_costly || has_room,
            false => has_room && summary.size <= SMALL_LOOP && !is_costly,
        };
        let preheader = summary.preheader.filter(|_| is_worthwhile)?;
        // A fault or an exception may come earlier, but only where it was sure to come.
        let is_safe = may_speculate(op)
            || self.leading.contains(value)
            || !summary.may_stop
                && summary.ends.iter().all(|&end| self.dominators.dominates(block, end))
            || op == Op::Load
                && self.aliases.is_always_readable(function, self.aliases.loaded(function, value));
        let stores = is_safe.then(|| self.stores_to(function, value, summary))??;
        // The code generator folds these into their users, so they hold no register of their own.
        let is_free = matches!(op, Op::Compare(_) | Op::Trunc)
            || op == Op::Add
                && function.ty(value) == Type::I64
                && function.as_const(args[1]).is_some();
        // The next step of a hoisted computation usually takes over its register.
        let goes_on = op != Op::Load && args.iter().any(|&arg| self.moved.contains(arg));
        self.summaries[own].hoisted += usize::from(!is_free && !goes_on);
        if stores.is_empty() {
            return Some(preheader);
        }
        let exits = self.exits_to_store_on(function, value, &stores, own);
        // A value that is loaded and stored anyway loses nothing if it gets no register.
        self.summaries[own].hoisted -= usize::from(exits.is_some());
        self.carried.push(Carried { load: value, preheader, stores, exits });
        None
    }

    /// The ways out of the loop, if `stores` can wait until then.
    fn exits_to_store_on(
        &self,
        function: &Function,
        load: Value,
        stores: &[Value],
        own: Loop,
    ) -> Option<Vec<(Block, usize)>> {
        let (summary, write) =
            (&self.summaries[own], Write::Only(self.aliases.loaded(function, load)));
        let sees = |&other: &Value| {
            other != load
                && self
                    .aliases
                    .read(function, other)
                    .iter()
                    .any(|&read| self.aliases.may_change(write, read))
        };
        // A store that the program would not have made could race with another thread.
        let is_sure = |&store: &Value| {
            summary.ends.iter().all(|&end| self.dominators.dominates(self.homes[store], end))
        };
        let is_plain = summary
            .ends
            .iter()
            .all(|&end| matches!(function.blocks[end].end.exit, Exit::Branch | Exit::Jump));
        let can_wait = !summary.may_stop
            && is_plain
            && summary.reads.len() <= MAX_ACCESSES
            && stores.iter().any(is_sure)
            && !summary.reads.iter().any(sees);
        let exits = |&end: &Block| {
            let edges = function.blocks[end].end.edges.iter().enumerate();
            edges.filter(|it| !self.loops.contains(own, it.1.block)).map(move |it| (end, it.0))
        };
        let exits: Vec<_> = summary.ends.iter().flat_map(exits).collect();
        // A signal's handler is all that can watch a loop without an end.
        (can_wait && !exits.is_empty()).then_some(exits)
    }

    /// The loop's stores to just what `load` reads, if nothing else changes that.
    fn stores_to(&self, function: &Function, load: Value, summary: &Summary) -> Option<Values> {
        let reads = self.aliases.read(function, load);
        if !reads.is_empty() && summary.writes.len() > MAX_ACCESSES {
            return None;
        }
        let is_exact = |store: Value| match (function.op(store), function.args(store)) {
            (Op::Store, &[stored, to]) if function.op(load) == Op::Load => {
                to == function.args(load)[0] && function.ty(stored) == function.ty(load)
            }
            _ => false,
        };
        let changes = summary
            .writes
            .iter()
            .filter(|write| reads.iter().any(|&read| self.aliases.may_change(write.1, read)));
        changes.map(|&(store, _)| is_exact(store).then_some(store)).collect()
    }
}
