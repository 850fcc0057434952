//! Constant folding, algebraic simplification and value numbering, in one walk of the dominator tree.
//!
//! Each operation is first offered to the rules in this module's other files. They build their
//! results with [`Simplifier::make`], so these are simplified and numbered in turn. What they leave
//! unused is the dead code pass's matter.

mod arithmetic;
mod bits;
mod bytes;
mod compare;
mod convert;
mod division;
mod known_bits;
mod memory;
mod terminator;
mod vector;

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use cranelift_entity::packed_option::{PackedOption, ReservedValue};
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::memory::{Memory, Version};
use super::Context;
use super::analysis::{Aliases, Conditions, Test, argument, fold, use_counts};
use super::edit::{Values, take_edge};
use tdcc_ir::{Block, Cfg, Dominators, Effect, Function, Line, Op, Type, Value};

/// How deep one rule may call on others.
const MAX_RULE_DEPTH: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Keeps operations recognisable.
    Early,
    /// Also trades divisions and products for longer and faster code.
    Late,
}

/// A computation: its operation, type and arguments.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key(Op, Type, [Value; 3]);

#[derive(Clone, Copy)]
struct Facts {
    replacement: PackedOption<Value>,
    /// The bits that may be set.
    ones: u64,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    /// The memory at the block's end. A block that has none is not visited yet, or is dead.
    memory: Option<Version>,
    /// The one edge that the block can take, if its test is decided.
    only_edge: Option<u32>,
}

struct Simplifier<'a> {
    context: Context<'a>,
    stage: Stage,
    function: &'a mut Function,
    dominators: &'a Dominators,
    facts: SecondaryMap<Value, Facts>,
    /// Counted beforehand, and so only a guide to what pays.
    uses: SecondaryMap<Value, u32>,
    constants: FxHashMap<(Op, Type), Value>,
    /// The latest value of each computation, and its block.
    available: FxHashMap<Key, (Value, Block)>,
    /// The same for those with more arguments, and for intrinsics that read memory or state.
    available_long: FxHashMap<(Op, Type, Values), (Value, Block)>,
    conditions: Conditions,
    aliases: Aliases<'a>,
    memory: Memory,
    visits: Vec<Visit>,
    block: Block,
    body: Vec<Value>,
    line: Line,
    depth: u32,
}

/// Returns whether the graph changed.
pub fn run(context: Context, function: &mut Function, cfg: &Cfg, stage: Stage) -> bool {
    let dominators = Dominators::new(function, cfg);
    let mut facts = SecondaryMap::with_default(Facts { replacement: None.into(), ones: u64::MAX });
    facts.resize(function.nodes.len());
    let operations = cfg.order.iter().map(|&block| function.blocks[block].body.len()).sum();
    let mut simplifier = Simplifier {
        context,
        stage,
        dominators: &dominators,
        facts,
        uses: use_counts(function, &cfg.order),
        constants: FxHashMap::with_capacity_and_hasher(operations / 2, Default::default()),
        available: FxHashMap::with_capacity_and_hasher(operations, Default::default()),
        available_long: FxHashMap::default(),
        conditions: Conditions::new(function),
        aliases: Aliases::new(context.module, function, &cfg.order),
        memory: Memory::with_capacity(operations / 2),
        visits: vec![Visit::default(); function.blocks.len()],
        block: Block::ENTRY,
        body: Vec::new(),
        line: Line::default(),
        depth: 0,
        function,
    };
    for &block in &dominators.preorder {
        if simplifier.enter(cfg, block) {
            simplifier.visit_block();
        }
    }
    let mut graph_changed = false;
    for (visit, data) in simplifier.visits.iter().zip(simplifier.function.blocks.values_mut()) {
        if let Some(index) = visit.only_edge {
            take_edge(&mut data.end, index as usize);
            graph_changed = true;
        }
    }
    graph_changed
}

impl Simplifier<'_> {
    /// Learns what the edges to `block` bring. Returns whether any of them can be taken.
    fn enter(&mut self, cfg: &Cfg, block: Block) -> bool {
        let (forward, backward) = cfg.incoming_by_direction(block);
        let is_taken = |&&(from, index): &&(Block, u32)| {
            let visit = self.visits[from.index()];
            visit.memory.is_some() && visit.only_edge.is_none_or(|only| only == index)
        };
        let taken: Cow<_> = match forward.iter().all(|edge| is_taken(&edge)) {
            true => forward.into(),
            false => forward.iter().filter(is_taken).copied().collect(),
        };
        if taken.is_empty() && block != Block::ENTRY {
            let has_side_entry =
                backward.iter().any(|edge| !self.dominators.dominates(block, edge.0));
            if !has_side_entry
                || self.visits[self.dominators.parent(block).index()].memory.is_none()
            {
                return false;
            }
        }
        self.block = block;
        // What the one way into a loop has shown stays true in it.
        let is_only_way_in = backward.iter().all(|edge| self.dominators.dominates(block, edge.0));
        let learnt = match taken[..] {
            [(from, index)] if is_only_way_in => {
                Test::on_edge(self.function, &self.function.blocks[from].end, index as usize)
            }
            _ => None,
        };
        self.conditions.enter(self.dominators, block, learnt);
        let versions = taken.iter().filter_map(|edge| self.visits[edge.0.index()].memory);
        self.memory.enter(versions, !backward.is_empty());
        if !taken.is_empty() {
            self.visit_params(&taken, backward);
        }
        true
    }

    fn visit_params(&mut self, forward: &[(Block, u32)], backward: &[(Block, u32)]) {
        for (index, &param) in self.function.blocks[self.block].params.iter().enumerate() {
            let arg = |&edge: &(Block, u32)| argument(self.function, edge, index);
            let first = arg(&forward[0]);
            // The blocks that lead back are not visited yet, so they have their own constants.
            let is_first = |value| {
                value == first || self.op(value).is_constant() && self.op(value) == self.op(first)
            };
            if forward
                .iter()
                .chain(backward)
                .map(arg)
                .all(|value| value == param || is_first(value))
            {
                self.facts[param].replacement = first.into();
                self.uses[first] += self.uses[param];
            } else if backward.is_empty() {
                self.facts[param].ones = forward.iter().fold(0, |ones, e| ones | self.ones(arg(e)));
            }
        }
    }

    fn visit_block(&mut self) {
        let mut body = std::mem::take(&mut self.function.blocks[self.block].body);
        for &value in &body {
            self.visit(value);
        }
        let only_edge = self.visit_terminator().map(|index| index as u32);
        self.visits[self.block.index()] = Visit { memory: Some(self.memory.current()), only_edge };
        body.clear();
        body.append(&mut self.body);
        self.function.blocks[self.block].body = body;
    }

    fn visit(&mut self, value: Value) {
        let node = self.function.nodes[value];
        let mut args = Values::new();
        for index in 0..self.function.args(value).len() {
            args.push(self.resolve(self.function.args(value)[index]));
        }
        let op = self.order_arguments(node.op, &mut args);
        self.function.nodes[value].op = op;
        match (self.function.args_mut(value), &args[..]) {
            // A copy of unknown length would be a call.
            ([only], &[new]) => *only = new,
            ([left, right], &[first, second]) => (*left, *right) = (first, second),
            (old, new) => old.copy_from_slice(new),
        }
        self.line = node.line;
        let result = match node.effect() {
            Effect::Pure | Effect::MayTrap => self
                .apply_rules(op, node.ty, &args)
                .unwrap_or_else(|| self.number(op, node.ty, &args, Some(value))),
            Effect::Reads | Effect::Writes => self.visit_memory_operation(value),
        };
        if result != value {
            self.facts[value].replacement = result.into();
            self.uses[result] += self.uses[value];
        }
    }

    /// What stands for a value that the function used before this pass.
    #[inline]
    fn resolve(&mut self, value: Value) -> Value {
        if let Some(replacement) = self.facts[value].replacement.expand() {
            return replacement;
        }
        let node = &self.function.nodes[value];
        if !node.op.is_constant() {
            return value;
        }
        let shared = *self.constants.entry((node.op, node.ty)).or_insert(value);
        self.facts[value].replacement = shared.into();
        shared
    }

    /// Puts a constant on the right, where the rules look for it.
    fn order_arguments(&self, op: Op, args: &mut [Value]) -> Op {
        let rank = |value| match self.op(value) {
            Op::Const(_) | Op::Vector(_) => 2,
            op => u8::from(op.is_constant()),
        };
        if !(op.is_commutative() || matches!(op, Op::Compare(_))) || rank(args[0]) <= rank(args[1])
        {
            return op;
        }
        args.swap(0, 1);
        if let Op::Compare(cond) = op { Op::Compare(cond.swapped()) } else { op }
    }

    fn apply_rules(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        if !args.is_empty()
            && args.iter().all(|&arg| self.as_const(arg).is_some())
            && let constants = args.iter().filter_map(|&it| Some((self.ty(it), self.as_const(it)?)))
            && let Some(bits) = fold(op, ty, &constants.collect::<SmallVec<[_; 3]>>())
        {
            return Some(self.constant(ty, bits));
        }
        if self.depth == MAX_RULE_DEPTH {
            return None;
        }
        self.depth += 1;
        let result = match (op, args) {
            _ if ty.is_vector() || args.first().is_some_and(|&it| self.ty(it).is_vector()) => {
                self.vector_rules(op, ty, args)
            }
            (Op::Intrinsic(..) | Op::Asm(_) | Op::Result(_) | Op::ObjectSize, _) => None,
            (Op::Compare(cond), &[left, right]) => self.compare_rules(cond, left, right),
            (Op::Select, &[condition, yes, no]) => self.select_rules(ty, condition, yes, no),
            (_, &[value]) => self.unary_rules(op, ty, value),
            (_, &[left, right]) if ty.is_float() => self.float_rules(op, ty, left, right),
            (_, &[left, right]) => self.binary_rules(op, ty, left, right),
            _ => None,
        };
        self.depth -= 1;
        result
    }

    /// The earlier value of this computation if there is one, or else `node` or a new one.
    fn number(&mut self, op: Op, ty: Type, args: &[Value], node: Option<Value>) -> Value {
        let ones = self.possible_ones(op, ty, args);
        if ones == 0 {
            return self.constant(ty, 0);
        }
        let padded = |index: usize| args.get(index).copied().unwrap_or(Value::reserved_value());
        let mut key = Key(op, ty, std::array::from_fn(padded));
        let mut create = || node.unwrap_or_else(|| self.function.add_node(op, ty, args, self.line));
        let value = if args.len() <= key.2.len() {
            if op.is_commutative() && args[0] > args[1] {
                key.2.swap(0, 1);
            }
            match self.available.entry(key) {
                Entry::Occupied(found) if self.dominators.dominates(found.get().1, self.block) => {
                    return found.get().0;
                }
                entry => entry.insert_entry((create(), self.block)).get().0,
            }
        } else {
            let value = create();
            let first = self.number_long(value, args.into());
            if first != value {
                return first;
            }
            value
        };
        self.facts[value].ones = ones;
        self.aliases.add(self.function, value);
        self.body.push(value);
        value
    }

    /// The earlier value that does what `value` does with the same `inputs`, or else `value`.
    fn number_long(&mut self, value: Value, inputs: Values) -> Value {
        let key = (self.op(value), self.ty(value), inputs);
        match self.available_long.entry(key) {
            Entry::Occupied(found) if self.dominators.dominates(found.get().1, self.block) => {
                found.get().0
            }
            entry => entry.insert_entry((value, self.block)).get().0,
        }
    }

    /// The simplest value that computes a pure operation here.
    fn make(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let mut args = Values::from_slice(args);
        let op = self.order_arguments(op, &mut args);
        self.apply_rules(op, ty, &args).unwrap_or_else(|| self.number(op, ty, &args, None))
    }

    fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.make(op, self.ty(left), &[left, right])
    }

    fn binary_const(&mut self, op: Op, left: Value, right: i64) -> Value {
        let right = self.constant(self.ty(left), right);
        self.binary(op, left, right)
    }

    fn negate(&mut self, value: Value) -> Value {
        let zero = self.constant(self.ty(value), 0);
        self.binary(Op::Sub, zero, value)
    }

    /// `value` as a `ty`, by `extension` if that is wider.
    fn resize(&mut self, value: Value, ty: Type, extension: Op) -> Value {
        match self.ty(value) {
            from if from == ty => value,
            from => self.make(if from < ty { extension } else { Op::Trunc }, ty, &[value]),
        }
    }

    fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.intern(Op::constant(ty, bits as u128), ty)
    }

    fn intern(&mut self, op: Op, ty: Type) -> Value {
        let create = || self.function.add_node(op, ty, &[], Line::default());
        *self.constants.entry((op, ty)).or_insert_with(create)
    }

    fn op(&self, value: Value) -> Op {
        self.function.op(value)
    }

    fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    fn as_const(&self, value: Value) -> Option<i64> {
        self.function.as_const(value)
    }

    /// The first argument of `value`, if it is an `op`.
    fn as_unary(&self, op: Op, value: Value) -> Option<Value> {
        (self.op(value) == op).then(|| self.function.args(value)[0])
    }

    /// The arguments of `value`, if it is an `op`.
    fn as_binary(&self, op: Op, value: Value) -> Option<(Value, Value)> {
        (self.op(value) == op).then(|| (self.function.args(value)[0], self.function.args(value)[1]))
    }

    /// The same, if the second is a constant.
    fn as_binary_const(&self, op: Op, value: Value) -> Option<(Value, i64)> {
        let (left, right) = self.as_binary(op, value)?;
        Some((left, self.as_const(right)?))
    }

    /// The kind and the argument of `value`, if it is an extension.
    fn as_extension(&self, value: Value) -> Option<(Op, Value)> {
        let op = self.op(value);
        matches!(op, Op::Zext | Op::Sext).then(|| (op, self.function.args(value)[0]))
    }

    /// What `value` negates.
    fn as_negation(&self, value: Value) -> Option<Value> {
        let (zero, negated) = self.as_binary(Op::Sub, value)?;
        (self.as_const(zero) == Some(0)).then_some(negated)
    }

    /// Whether `value` disappears if its user stops using it.
    fn has_one_use(&self, value: Value) -> bool {
        self.uses[value] <= 1
    }
}
