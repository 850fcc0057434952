//! Finds the variables of type `long double`.
//!
//! Afterwards a variable is a slot that only `f80_` operations name. Whatever else read such a slot
//! reads a copy of it. A pair of integers that was stored in one has become a variable too, if it
//! came from one or from memory, also through block parameters.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use tdcc_ir::{
    Block, Cfg, Effect, Function, Op, Passing, Slot, SlotData, Table, Type, Value, Values,
};

use super::whole_slot;
use crate::optimize::{AddressBase, argument, remove_dead_code, split_address};

const SLOT: SlotData = SlotData { size: 16, align: 16 };
const SIGN: i64 = i16::MIN as i64;
/// How many changes of sign in a row are seen through.
const MAX_DEPTH: u32 = 8;

/// The significand and the exponent.
type Pair = [Value; 2];

/// Where new operations go.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Point {
    Start(Block),
    Before(Value),
    After(Value),
    End(Block),
}

/// Where a value is defined.
#[derive(Clone, Copy, Default)]
struct Definition {
    /// Rises along the dominator tree.
    rank: u32,
    /// Equal for two operations if nothing between them writes memory.
    epoch: u32,
    /// For a parameter, its block and its index.
    param: Option<(Block, usize)>,
}

struct Finder<'a> {
    function: &'a mut Function,
    cfg: Cfg,
    definitions: SecondaryMap<Value, Definition>,
    variables: EntitySet<Slot>,
    /// The address of the variable that holds each pair.
    holders: FxHashMap<Pair, Value>,
    /// The parameters whose arguments are still to be copied, with the variable that takes them.
    pending: Vec<(Pair, Value)>,
    added: FxHashMap<Point, Vec<Value>>,
    removed: FxHashSet<Value>,
    /// The slots that only serve to read a variable's bytes.
    images: EntitySet<Slot>,
}

/// Returns the slots that are variables.
pub(in crate::legalize) fn find(function: &mut Function) -> EntitySet<Slot> {
    if function.slots.is_empty()
        || !function.nodes.values().any(|node| node.op.f80_operands().is_some())
    {
        return EntitySet::new();
    }
    let cfg = Cfg::new(function);
    let (definitions, variables, holders, pending, added, removed, images) = Default::default();
    let mut finder =
        Finder { function, cfg, definitions, variables, holders, pending, added, removed, images };
    let stores = finder.scan();
    finder.choose_variables(&stores);
    // Those into variables come first, since they show which other pairs are worth following.
    let (inward, outward): (Vec<Pair>, Vec<Pair>) =
        stores.iter().partition(|it| finder.is_variable(finder.function.args(it[0])[1]));
    for stores in inward.into_iter().chain(outward) {
        finder.copy_whole(stores);
    }
    finder.read_through_images();
    finder.apply();
    finder.variables
}

impl Finder<'_> {
    /// Whether two addresses are those of a significand and its exponent.
    fn are_parts(&self, [low, high]: Pair) -> bool {
        let [(base, offset), upper] = [low, high].map(|it| split_address(self.function, it));
        upper == (base, offset.wrapping_add(8)) || upper == (AddressBase::Value(low), 8)
    }

    /// Notes where values are defined, and gives the pairs of stores that write a `long double`.
    fn scan(&mut self) -> Vec<Pair> {
        let (mut stores, mut rank, mut epoch) = (Vec::new(), 0, 0);
        for &block in &self.cfg.order {
            let data = &self.function.blocks[block];
            epoch += 1;
            for (index, &param) in data.params.iter().enumerate() {
                rank += 1;
                self.definitions[param] = Definition { rank, epoch, param: Some((block, index)) };
            }
            let mut first = None;
            for &value in &data.body {
                let effect = self.function.nodes[value].effect();
                (rank, epoch) = (rank + 1, epoch + u32::from(effect == Effect::Writes));
                self.definitions[value] = Definition { rank, epoch, param: None };
                let stored =
                    |it: Value| (self.function.op(it) == Op::Store).then(|| self.function.args(it));
                match (first.and_then(stored), stored(value)) {
                    (Some(&[_, low]), Some(&[part, high]))
                        if self.function.ty(part) == Type::I16 && self.are_parts([low, high]) =>
                    {
                        stores.extend(first.take().map(|first| [first, value]));
                    }
                    (_, Some(&[part, _])) => {
                        first = (self.function.ty(part) == Type::I64).then_some(value)
                    }
                    _ if effect >= Effect::Reads => first = None,
                    _ => {}
                }
            }
        }
        stores
    }

    /// Whether argument `index` of an operation only reads bytes, or takes a call's result.
    fn can_use_image(&self, value: Value, index: usize) -> bool {
        match self.function.op(value) {
            Op::Load => true,
            Op::MemCopy => index == 1,
            Op::Call(sig) => {
                let signature = &self.function.callees[sig];
                match index.checked_sub(1).map(|at| signature.params.get(at)) {
                    Some(Some(param)) => matches!(param.passing, Passing::Copy { .. }),
                    Some(None) => !signature.f80_pair,
                    None => false,
                }
            }
            _ => false,
        }
    }

    fn choose_variables(&mut self, stores: &[Pair]) {
        let function = &*self.function;
        let is_paired = |pair: &&Pair| whole_slot(function, function.args(pair[0])[1]).is_some();
        let paired: FxHashSet<Value> = stores.iter().filter(is_paired).flatten().copied().collect();
        let (mut computed, mut refused) = (EntitySet::new(), EntitySet::new());
        for data in self.cfg.order.iter().map(|&block| &function.blocks[block]) {
            for &value in &data.body {
                let op = function.op(value);
                for (index, &arg) in function.args(value).iter().enumerate() {
                    let Op::Slot(slot, offset) = function.op(arg) else { continue };
                    let is_operand =
                        op.f80_operands().is_some_and(|read| index == 0 || read.contains(&index));
                    if is_operand && offset == 0 {
                        computed.insert(slot);
                    } else if !(paired.contains(&value) && index == 1
                        || self.can_use_image(value, index) && (offset == 0 || op == Op::Load))
                    {
                        refused.insert(slot);
                    }
                }
            }
            let returned = usize::from(
                function.signature.returns_f80 && data.end.exit == tdcc_ir::Exit::Return,
            );
            for used in data.end.uses().take(data.end.uses().count() - returned) {
                if let Op::Slot(slot, _) = function.op(used) {
                    refused.insert(slot);
                }
            }
        }
        let is_variable =
            |&slot: &Slot| function.slots[slot].size == SLOT.size && !refused.contains(slot);
        self.variables.extend(computed.iter().filter(is_variable));
    }

    fn is_variable(&self, address: Value) -> bool {
        matches!(self.function.op(address), Op::Slot(slot, _) if self.variables.contains(slot))
    }

    fn address(&mut self, slot: Slot, offset: i32) -> Value {
        self.function.add_node(Op::Slot(slot, offset), Type::I64, &[], Default::default())
    }

    fn new_variable(&mut self) -> Value {
        let slot = self.function.slots.push(SLOT);
        self.variables.insert(slot);
        self.address(slot, 0)
    }

    fn add(&mut self, point: Point, op: Op, ty: Type, args: &[Value]) -> Value {
        let line = match point {
            Point::Before(value) | Point::After(value) => self.function.nodes[value].line,
            Point::Start(_) | Point::End(_) => Default::default(),
        };
        let value = self.function.add_node(op, ty, args, line);
        self.added.entry(point).or_default().push(value);
        value
    }

    /// Replaces two stores by a copy, if they store to a variable or what came from one.
    fn copy_whole(&mut self, stores: Pair) {
        let pair = stores.map(|store| self.function.args(store)[0]);
        let (to, point) = (self.function.args(stores[0])[1], Point::Before(stores[1]));
        if self.is_variable(to) || self.comes_from_variable(pair, 2) {
            let from = self.holder(pair, point, 0);
            self.add(point, Op::F80Copy, Type::Void, &[to, from]);
            self.removed.extend(stores);
        }
        while let Some((params, incoming)) = self.pending.pop() {
            for (from, args) in self.arguments(params).expect("they were seen before") {
                let source = self.holder(args, Point::End(from), 0);
                self.add(Point::End(from), Op::F80Copy, Type::Void, &[incoming, source]);
            }
        }
    }

    /// The address that both parts were loaded from, with no write between them.
    fn loaded_from(&self, pair: Pair) -> Option<Value> {
        let [low, high] = pair
            .map(|part| (self.function.op(part) == Op::Load).then(|| self.function.args(part)[0]));
        let are_together = self.definitions[pair[0]].epoch == self.definitions[pair[1]].epoch;
        low.filter(|&low| are_together && high.is_some_and(|high| self.are_parts([low, high])))
    }

    /// If both parts are parameters of one block, what each of its predecessors passes for them.
    fn arguments(&self, pair: Pair) -> Option<Vec<(Block, Pair)>> {
        let ((block, low), (other, high)) =
            (self.definitions[pair[0]].param?, self.definitions[pair[1]].param?);
        (block == other && block != Block::ENTRY).then_some(())?;
        let passed = |&edge: &(Block, u32)| {
            (edge.0, [low, high].map(|at| argument(self.function, edge, at)))
        };
        let mut all: Vec<(Block, Pair)> = self.cfg.incoming(block).iter().map(passed).collect();
        all.sort();
        all.dedup();
        // The copies stand at a block's end, so they cannot differ between its edges.
        all.windows(2).all(|two| two[0].0 != two[1].0).then_some(all)
    }

    fn comes_from_variable(&self, pair: Pair, depth: u32) -> bool {
        let is_passed = |all: Vec<(Block, Pair)>| {
            all.iter().any(|it| self.comes_from_variable(it.1, depth - 1))
        };
        self.holders.contains_key(&pair)
            || self.loaded_from(pair).is_some_and(|from| {
                self.is_variable(from) && whole_slot(self.function, from).is_some()
            })
            || depth > 0 && self.arguments(pair).is_some_and(is_passed)
    }

    /// The address of a variable that holds a pair. Only a constant is made at `wanted`.
    fn holder(&mut self, pair: Pair, wanted: Point, depth: u32) -> Value {
        if let Some(&known) = self.holders.get(&pair) {
            return known;
        }
        let own = self.new_variable();
        if let [Some(significand), Some(exponent)] = pair.map(|part| self.function.as_const(part)) {
            let (op, source) = match exact_double(significand, exponent) {
                Some(bits) => (Op::F80From, self.function.constant(Type::F64, bits)),
                None => {
                    let table = Op::TableAddress(Table::new(Type::I64, &[significand, exponent]));
                    (Op::F80Copy, self.add(wanted, table, Type::I64, &[]))
                }
            };
            self.add(wanted, op, Type::Void, &[own, source]);
            return own;
        }
        let last = pair
            .into_iter()
            .max_by_key(|&part| self.definitions[part].rank)
            .expect("there are two");
        let point = match self.definitions[last] {
            Definition { rank: 0, .. } => wanted,
            Definition { param: Some((block, _)), .. } => Point::Start(block),
            _ => Point::After(last),
        };
        let mask = self.function.args(pair[1]).get(1).and_then(|&it| self.function.as_const(it));
        let (op, source) = match (self.function.op(pair[1]), mask) {
            _ if let Some(from) = self
                .loaded_from(pair)
                .filter(|&it| !self.is_variable(it) || whole_slot(self.function, it).is_some()) =>
            {
                (Op::F80Copy, from)
            }
            _ if self.arguments(pair).is_some() => {
                // Another parameter may still need this one's old value on the way here.
                let incoming = self.new_variable();
                self.pending.push((pair, incoming));
                (Op::F80Copy, incoming)
            }
            (op @ Op::Xor, Some(SIGN)) | (op @ Op::And, Some(0x7FFF)) if depth < MAX_DEPTH => {
                let source =
                    self.holder([pair[0], self.function.args(pair[1])[0]], point, depth + 1);
                (if op == Op::Xor { Op::F80Neg } else { Op::F80Abs }, source)
            }
            _ => {
                let slot = self.function.slots.push(SLOT);
                let places = [0, 8].map(|offset| self.address(slot, offset));
                for (part, place) in pair.into_iter().zip(places) {
                    self.add(point, Op::Store, Type::Void, &[part, place]);
                }
                (Op::F80Copy, places[0])
            }
        };
        self.add(point, op, Type::Void, &[own, source]);
        if self.definitions[last].rank != 0 {
            self.holders.insert(pair, own);
        }
        own
    }

    /// Puts a copy in memory between each variable and what is no `f80_` operation.
    fn read_through_images(&mut self) {
        for block in self.cfg.order.clone() {
            let mut images = FxHashMap::default();
            for value in self.function.blocks[block].body.clone() {
                for (index, arg) in
                    Values::from_slice(self.function.args(value)).into_iter().enumerate()
                {
                    let Op::Slot(slot, offset) = self.function.op(arg) else { continue };
                    if !self.variables.contains(slot) || !self.can_use_image(value, index) {
                        continue;
                    }
                    let is_result = matches!(self.function.op(value), Op::Call(sig) if index > self.function.callees[sig].params.len());
                    let image = match is_result {
                        true => self.image(slot, Point::After(value), true),
                        false => {
                            let is_load = self.function.op(value) == Op::Load;
                            let key = (slot, self.definitions[value].epoch, is_load);
                            *images
                                .entry(key)
                                .or_insert_with(|| self.image(slot, Point::Before(value), false))
                        }
                    };
                    self.function.args_mut(value)[index] = self.address(image, offset);
                }
            }
            let end = &self.function.blocks[block].end;
            if let Some(&Op::Slot(slot, offset)) =
                end.args.last().map(|&it| &self.function.nodes[it].op)
                && self.variables.contains(slot)
            {
                let (at, image) = (end.args.len() - 1, self.image(slot, Point::End(block), false));
                self.function.blocks[block].end.args[at] = self.address(image, offset);
            }
        }
    }

    /// A new slot, which at `point` is copied from a variable or to it.
    fn image(&mut self, variable: Slot, point: Point, is_source: bool) -> Slot {
        let image = self.function.slots.push(SLOT);
        let mut args = [image, variable].map(|slot| self.address(slot, 0));
        match is_source {
            true => args.reverse(),
            false => _ = self.images.insert(image),
        }
        self.add(point, Op::F80Copy, Type::Void, &args);
        image
    }

    fn apply(&mut self) {
        let function = &mut *self.function;
        for &block in &self.cfg.order {
            let mut take = |point| self.added.remove(&point).unwrap_or_default();
            let (old, mut body) =
                (std::mem::take(&mut function.blocks[block].body), take(Point::Start(block)));
            for group in old.chunk_by(|_, &next| matches!(function.op(next), Op::Result(_))) {
                body.extend(take(Point::Before(group[0])));
                body.extend(group.iter().filter(|value| !self.removed.contains(value)));
                body.extend(group.iter().flat_map(|&value| take(Point::After(value))));
            }
            body.extend(take(Point::End(block)));
            function.blocks[block].body = body;
        }

        remove_dead_code(function);
        let mut uses = SecondaryMap::<Slot, u32>::new();
        for &block in &self.cfg.order {
            function.for_each_use(block, |used| {
                if let Op::Slot(slot, _) = function.op(used) {
                    uses[slot] += 1;
                }
            });
        }
        for &block in &self.cfg.order {
            let mut body = std::mem::take(&mut function.blocks[block].body);
            let is_unread = |slot: Slot| self.images.contains(slot) && uses[slot] == 1;
            body.retain(|&it| {
                function.op(it) != Op::F80Copy
                    || !whole_slot(function, function.args(it)[0]).is_some_and(is_unread)
            });
            function.blocks[block].body = body;
        }
    }
}

/// The bits of the `double` that equals a `long double`, if it is zero or a normal one.
fn exact_double(significand: i64, exponent: i64) -> Option<i64> {
    let (sign, biased) = (exponent & i64::MIN, (exponent & 0x7FFF) - 16383 + 1023);
    match significand {
        0 if exponent & 0x7FFF == 0 => Some(sign),
        ..0 if significand & 0x7FF == 0 && (1..2047).contains(&biased) => {
            Some(sign | biased << 52 | (significand & i64::MAX) >> 11)
        }
        _ => None,
    }
}
