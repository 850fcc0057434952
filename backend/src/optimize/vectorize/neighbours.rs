//! Vectorises within one block: stores to neighbouring addresses, and long sums of like terms.
//!
//! The vector code stands where the last store or the sum stood. So the other stores must be free to
//! move down there, and a load is done as a vector only if it would still give the same there.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::lanes::BYTES;
use super::packer::{Pack, Packer};
use super::reductions::{Term, is_reducible};
use super::region::{Base, Input, Place, Region};
use crate::optimize::Context;
use crate::optimize::analysis::{
    AddressBase, Aliases, Intervals, Write, cold_blocks, is_observable, split_address, use_counts,
};
use crate::optimize::copy::Copier;
use crate::optimize::edit::Values;
use tdcc_ir::{Block, Cfg, Effect, Function, Op, Type, Value};

/// How far above its place the vector code looks.
const WINDOW: usize = 400;
/// How many writes a load may move past.
const MAX_WRITES: usize = 48;
const MIN_TERMS: usize = 4;
/// How many operations the attempts in a block may look at, for each one that it has.
const EFFORT: usize = 24;

struct Vectorizer<'a> {
    context: Context<'a>,
    function: &'a mut Function,
    aliases: Aliases<'a>,
    intervals: Intervals,
    uses: SecondaryMap<Value, u32>,
    /// The block at work. A scalar that is gone leaves `None`.
    body: Vec<Option<Value>>,
    positions: SecondaryMap<Value, usize>,
    /// The vector code that stands before each position.
    inserted: BTreeMap<usize, Vec<Value>>,
    effort: usize,
}

enum Seed {
    /// By rising address.
    Stores(Pack),
    Sum(Value),
}

/// Returns whether anything changed.
pub fn run(context: Context, function: &mut Function, cfg: &Cfg) -> bool {
    let mut seeds: Vec<_> =
        cfg.order.iter().map(|&block| (block, seeds(function, block))).collect();
    seeds.retain(|it| !it.1.is_empty());
    if seeds.is_empty() {
        return false;
    }
    let cold = cold_blocks(context.module, function, cfg);
    let mut this = Vectorizer {
        context,
        aliases: Aliases::new(context.module, function, &cfg.order),
        intervals: Intervals::default(),
        uses: use_counts(function, &cfg.order),
        body: Vec::new(),
        positions: SecondaryMap::with_default(usize::MAX),
        inserted: BTreeMap::new(),
        effort: 0,
        function,
    };
    let mut has_changed = false;
    for (block, seeds) in seeds.into_iter().filter(|it| !cold.contains(it.0)) {
        let old = std::mem::take(&mut this.function.blocks[block].body);
        old.iter().enumerate().for_each(|(at, &value)| this.positions[value] = at);
        (this.body, this.effort) = (old.iter().copied().map(Some).collect(), EFFORT * old.len());
        for seed in seeds {
            match seed {
                Seed::Stores(stores) => this.stores(&stores),
                Seed::Sum(root) => _ = this.sum(root),
            }
        }
        has_changed |= !this.inserted.is_empty();
        let body = &mut this.function.blocks[block].body;
        for (at, value) in this.body.drain(..).enumerate() {
            body.extend(this.inserted.remove(&at).into_iter().flatten().chain(value));
        }
        old.iter().for_each(|&value| this.positions[value] = usize::MAX);
    }
    has_changed
}

/// An address as a base and an offset that is small enough to compute with.
fn split(function: &Function, address: Value) -> (AddressBase, i64) {
    let (base, offset) = split_address(function, address);
    if i32::try_from(offset).is_ok() { (base, offset) } else { (AddressBase::Value(address), 0) }
}

fn seeds(function: &Function, block: Block) -> Vec<Seed> {
    let (mut stores, mut numbers, mut terms) =
        (Vec::new(), FxHashMap::default(), FxHashMap::default());
    let mut sums = Vec::new();
    let mut stretch = 0;
    for &value in &function.blocks[block].body {
        match (function.op(value), function.args(value)) {
            (Op::Store, &[stored, to]) if !function.ty(stored).is_vector() => {
                let ((base, offset), count) = (split(function, to), numbers.len());
                let number = *numbers.entry((stretch, base, function.ty(stored))).or_insert(count);
                stores.push((number, offset, value));
            }
            (op, &[a, b])
                if is_reducible(op)
                    && function.ty(value).is_int()
                    && function.as_const(b).is_none() =>
            {
                let count = |arg: Value| {
                    terms.get(&arg).filter(|_| function.op(arg) == op).copied().unwrap_or(1usize)
                };
                let count = count(a).saturating_add(count(b));
                terms.insert(value, count);
                sums.extend((count >= MIN_TERMS).then_some(value));
            }
            (op, _) => stretch += u32::from(is_observable(op)),
        }
    }
    stores.sort_unstable();
    let size = |store: Value| i64::from(function.ty(function.args(store)[0]).bytes());
    // Most neighbours are a struct's unrelated fields.
    let are_alike = |pair: &[(usize, i64, Value)]| {
        let [a, b] = [0, 1].map(|at| function.op(function.args(pair[at].2)[0]));
        matches!((a, b), (Op::Const(_), Op::Const(_)))
            || a == b && !matches!(a, Op::Param | Op::Call(_))
    };
    let is_promising = |run: &&[(usize, i64, Value)]| {
        run.len() > 3 || run.len() as i64 * size(run[0].2) >= 8 && run.windows(2).any(are_alike)
    };
    let runs = stores.chunk_by(|a, b| a.0 == b.0 && a.1 + size(a.2) == b.1).filter(is_promising);
    let runs = runs.map(|run| Seed::Stores(run.iter().map(|it| it.2).collect()));
    // The last sum of a chain comes first, and takes the others with it.
    runs.chain(sums.into_iter().rev().map(Seed::Sum)).collect()
}

impl Vectorizer<'_> {
    /// Tries the longest packs first.
    fn stores(&mut self, mut stores: &[Value]) {
        let size = self.function.ty(self.function.args(stores[0])[0]).bytes() as usize;
        while stores.len() > 1 {
            let longest = (1 << stores.len().ilog2()).min((4 * BYTES as usize / size).min(16));
            let lengths = std::iter::successors(Some(longest), |length| Some(length / 2));
            let mut lengths = lengths.take_while(|&length| length > 1 && length * size >= 8);
            let done = lengths.find(|&length| self.store_pack(&stores[..length]).is_some());
            stores = &stores[done.unwrap_or((BYTES as usize / size).min(longest))..];
        }
    }

    /// What stands at a position, vector code included, from the last to the first.
    fn at(&self, position: usize) -> impl Iterator<Item = Value> {
        let inserted = self.inserted.get(&position).into_iter().flatten().rev().copied();
        self.body[position].into_iter().chain(inserted)
    }

    fn store_pack(&mut self, stores: &[Value]) -> Option<()> {
        let positions = stores.iter().map(|&store| self.positions[store]);
        let (first, last) = (positions.clone().min()?, positions.max()?);
        self.effort = self.effort.checked_sub(last - first).filter(|_| last - first < WINDOW)?;
        let function = &*self.function;
        let mut passed = Vec::new();
        for value in (first..=last).flat_map(|at| self.at(at).collect::<Values>().into_iter().rev())
        {
            if stores.contains(&value) {
                passed.push(self.aliases.stored(function, value));
            } else if function.nodes[value].effect() >= Effect::Reads {
                let (reads, write) =
                    (self.aliases.read(function, value), self.aliases.written(function, value));
                let conflicts = |&moved: &_| {
                    reads.iter().any(|&read| self.aliases.may_change(Write::Only(moved), read))
                        || write.is_some_and(|write| self.aliases.may_change(write, moved))
                };
                (!is_observable(function.op(value)) && !passed.iter().any(conflicts))
                    .then_some(())?;
            }
        }
        let stored: Pack = stores.iter().map(|&store| function.args(store)[0]).collect();
        self.attempt(last, stores, |packer| {
            let parts = packer.get(&stored, packer.function.ty(stored[0]))?;
            packer.store(stores, &parts)?;
            packer.b.ret(&[]);
            Some(())
        })
        .map(drop)
    }

    fn sum(&mut self, root: Value) -> Option<()> {
        let (op, ty, position) =
            (self.function.op(root), self.function.ty(root), self.positions[root]);
        self.body[position]?;
        let (mut pending, mut links, mut terms) = (vec![root], Values::new(), Vec::new());
        while let Some(value) = pending.pop() {
            let is_link = self.function.op(value) == op
                && self.positions[value] <= position
                && self.uses[value] == 1;
            if value == root || is_link && links.len() < WINDOW / 4 {
                links.push(value);
                pending.extend(self.function.args(value).iter().rev());
            } else {
                terms.push(Term { value, is_negated: false });
            }
        }
        self.effort = self.effort.checked_sub(links.len()).filter(|_| terms.len() >= MIN_TERMS)?;
        let result = self.attempt(position, &links, |packer| {
            let (mut partials, mut rest) = (Vec::new(), Vec::new());
            for group in packer.group(&terms) {
                let mut group = &group[..];
                while group.len() >= MIN_TERMS && packer.op(&[group[0].value]).is_some() {
                    let (pack, others) = group.split_at((1 << group.len().ilog2()).min(16));
                    packer.accumulate(op, pack, &mut partials)?;
                    group = others;
                }
                rest.extend(group.iter().map(|term| term.value));
            }
            partials.first()?;
            let mut parts: Values = rest.into_iter().map(|value| packer.scalar(value)).collect();
            parts.extend(partials.iter().map(|it| it.reduce(&mut packer.b, it.vector, ty)));
            let total = parts.into_iter().reduce(|x, y| packer.b.binary(op, x, y))?;
            packer.b.ret(&[total]);
            Some(())
        })?;
        // The root keeps its name, and takes over the last operation.
        let last = self
            .inserted
            .get_mut(&position)?
            .pop()
            .filter(|it| result[..] == [*it])
            .expect("it comes last");
        let (own, args) = (self.function.op(last), Values::from_slice(self.function.args(last)));
        self.function.rewrite(root, own, &args);
        self.body[position] = Some(root);
        Some(())
    }

    /// What may become vector code that stands at `position`, for `roots`, with an address of each base.
    fn region(&mut self, position: usize, roots: &[Value]) -> Option<(Region, Vec<Value>)> {
        let (function, mut region) = (&*self.function, Region { rounds: 1, ..Region::default() });
        let (mut needed, mut writes) =
            (roots.iter().copied().collect::<rustc_hash::FxHashSet<_>>(), Vec::new());
        let (mut numbers, mut addresses) = (FxHashMap::default(), Vec::new());
        let mut looked = 0;
        for at in (position.saturating_sub(WINDOW)..=position).rev() {
            if needed.is_empty() || writes.len() > MAX_WRITES {
                break;
            }
            looked += 1;
            for value in self.at(at) {
                let (op, args) = (function.op(value), function.args(value));
                if !needed.remove(&value) {
                    writes.extend(self.aliases.written(function, value));
                    continue;
                }
                let is_stale = || {
                    writes.iter().any(|&it| {
                        self.aliases.may_change(it, self.aliases.loaded(function, value))
                    })
                };
                if op == Op::Store || op == Op::Load && !is_stale() {
                    let (base, offset) = split(function, args[args.len() - 1]);
                    let base = *numbers.entry(base).or_insert_with(|| {
                        addresses.push(args[args.len() - 1]);
                        addresses.len() - 1
                    });
                    let offset = offset - split(function, addresses[base]).1;
                    region.places.insert(value, Place { base, offset, size: 0 });
                } else if function.nodes[value].effect() > Effect::MayTrap
                    || op.effects() != tdcc_ir::Effects::PURE
                        && writes.iter().any(|it| matches!(it, Write::Shared))
                {
                    continue;
                }
                region.operations.insert(value);
                let data = if op == Op::Store {
                    &args[..1]
                } else if op == Op::Load {
                    &[]
                } else {
                    args
                };
                needed.extend(data.iter().filter(|&&arg| self.positions[arg] != usize::MAX));
            }
        }
        region.bases = vec![Base::default(); addresses.len()];
        self.effort = self.effort.checked_sub(looked)?;
        Some((region, addresses))
    }

    /// Puts what `write` makes in the place of `roots`, if that pays. Gives its results.
    fn attempt(
        &mut self,
        position: usize,
        roots: &[Value],
        write: impl FnOnce(&mut Packer) -> Option<()>,
    ) -> Option<Values> {
        let (region, addresses) = self.region(position, roots)?;
        let mut packer =
            Packer::new(self.context.settings.machine, self.function, &region, &mut self.intervals);
        write(&mut packer)?;
        let Packer { b, inputs, covered, .. } = packer;
        let arg = |(input, _): &(Input, Value)| match *input {
            Input::Scalar(value) => value,
            Input::Base(base) => addresses[base],
            _ => unreachable!("the others are a loop's"),
        };
        let args: Values = inputs.iter().map(arg).collect();

        // A scalar is saved only if nothing else needs it.
        let (mut gone, mut lost_uses) = (roots.to_vec(), FxHashMap::<Value, u32>::default());
        let mut next = 0;
        while let Some(&value) = gone.get(next) {
            for &arg in self.function.args(value) {
                let lost = *lost_uses.entry(arg).and_modify(|lost| *lost += 1).or_insert(1);
                let is_covered = covered.contains(&arg)
                    || matches!(self.function.op(arg), Op::Zext | Op::Sext | Op::Trunc)
                        && region.operations.contains(&arg);
                if lost == self.uses[arg]
                    && is_covered
                    && !args.contains(&arg)
                    && !roots.contains(&arg)
                {
                    gone.push(arg);
                }
            }
            next += 1;
        }
        let saved: usize = gone.iter().map(|&value| super::scalar_cost(self.function, value)).sum();
        let code = b.function;
        let constants = code.blocks[Block::ENTRY]
            .body
            .iter()
            .filter(|&&it| {
                code.op(it) != Op::Shuffle
                    && code
                        .args(it)
                        .iter()
                        .any(|&arg| matches!(code.op(arg), Op::Vector(&bits) if bits != 0))
            })
            .count();
        let least = code.blocks[Block::ENTRY]
            .body
            .iter()
            .filter(|&&it| {
                !matches!(code.op(it), Op::Bitcast | Op::Trunc) && code.ty(it) != Type::I64
            })
            .count();
        let pays = |cost: usize| (cost + constants) * 4 / 3 < saved;
        (pays(least) && pays(super::price(self.context, &code)?)).then_some(())?;

        let scratch = self.function.add_block();
        Copier::new(&code, &args, Default::default()).copy_into(self.function, scratch);
        let copied = std::mem::take(&mut self.function.blocks[scratch]);
        lost_uses.into_iter().for_each(|(value, lost)| self.uses[value] -= lost);
        gone.into_iter().for_each(|value| self.body[self.positions[value]] = None);
        for &value in &copied.body {
            self.aliases.add(self.function, value);
            self.function.args(value).iter().for_each(|&arg| self.uses[arg] += 1);
        }
        self.inserted.entry(position).or_default().extend(copied.body);
        Some(copied.end.args)
    }
}
