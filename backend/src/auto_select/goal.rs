//! What AutoSelect looks for: each output and each store of a meaning, as an expression of its own.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdcc_ir::{Block, Effects, Function, Op, Type, Value};
use tdcc_tables::CustomKind;

use super::cuts::is_arithmetic;
use super::expression::{Expression, Input, Term, TermId, is_shift};
use super::memo::{Findings, findings, intern};
use crate::custom::Extension;

const MAX_ROOM: usize = 2_000;

/// One output or store of an instruction.
pub struct Goal<'m> {
    pub extension: &'m Extension,
    /// Its place among the instruction's goals: the outputs, and then the stores in their order.
    pub index: usize,
    /// How many goals the instruction has.
    pub siblings: usize,
    /// How many of the others are stores.
    pub other_stores: u32,
    pub expression: &'static Expression,
    /// One for each input of the expression. Immediates come last.
    pub slots: SmallVec<[Slot; 4]>,
    pub footprint: u64,
    /// The most operations of code that is compared with it.
    pub room: usize,
    /// Its own operations, each lane counted.
    pub work: usize,
    pub findings: Arc<Findings>,
}

/// An input of the instruction that a goal reads.
#[derive(Clone, Copy)]
pub struct Slot {
    /// Its place among the instruction's inputs.
    pub input: usize,
    pub kind: CustomKind,
    /// Something shifts by a number that it decides.
    pub is_count: bool,
    /// It also has other uses.
    pub is_value: bool,
}

impl Slot {
    pub fn is_immediate(&self) -> bool {
        matches!(self.kind, CustomKind::Immediate { .. })
    }
}

impl<'m> Goal<'m> {
    /// The goals of an instruction whose meaning is `function`, or why plain code cannot compute it.
    pub fn all(extension: &'m Extension, function: &Function) -> Result<Vec<Self>, &'static str> {
        let (custom, entry) = (extension.custom, &function.blocks[Block::ENTRY]);
        if !custom.reads.is_empty() || !custom.writes.is_empty() {
            return Err("no ordinary code reads or writes a State");
        }
        let is_plain = |op: Op| matches!(op, Op::Load | Op::Store) || is_arithmetic(relaxed(op));
        if !entry.body.iter().all(|&value| is_plain(function.op(value))) {
            return Err("it looks for no access that stands under `when`");
        }
        let stores = entry.body.iter().filter(|&&value| function.op(value) == Op::Store);
        let roots: Vec<Value> = entry.end.args.iter().chain(stores).copied().collect();
        let needs: Vec<Vec<bool>> = roots.iter().map(|&root| needed_by(function, root)).collect();
        let is_unused = |value: Value| needs.iter().all(|it| !it[value.as_u32() as usize]);
        if entry.body.iter().any(|&value| function.op(value) == Op::Load && is_unused(value)) {
            return Err("nothing uses one of its loads");
        }
        if roots.iter().any(|&root| function.args(root).is_empty()) {
            return Err("an output is only an input or a number");
        }
        let goal = |(index, needs): (usize, &Vec<bool>)| {
            let is_needed = |value: Value| needs[value.as_u32() as usize];
            let inputs =
                custom.inputs().iter().enumerate().filter(|it| is_needed(entry.params[it.0]));
            let slot = |input, kind| Slot { input, kind, is_count: false, is_value: false };
            let mut slots: SmallVec<[Slot; 4]> = inputs.map(|(at, it)| slot(at, it.kind)).collect();
            slots.sort_by_key(Slot::is_immediate);
            let params: Vec<Value> = slots.iter().map(|slot| entry.params[slot.input]).collect();
            let nodes = entry.body.iter().copied().filter(|&value| is_needed(value));
            let expression = intern(expression(function, &params, nodes));
            note_uses(expression, &mut slots);
            let footprint = expression.footprint();
            let kinds = slots.iter().map(|slot| match slot.kind {
                CustomKind::Immediate { min, max } => [0, min, max],
                kind => [1, (kind == CustomKind::Memory).into(), 0],
            });
            let findings = findings((expression, kinds.collect(), roots.len() == 1));
            let (outputs, room) = (entry.end.args.len(), room(expression));
            let other_stores = (roots.len() - outputs - usize::from(index >= outputs)) as u32;
            Goal {
                extension,
                index,
                siblings: roots.len(),
                other_stores,
                room,
                work: expression.operations().map(|term| term.ty.lanes().max(1) as usize).sum(),
                findings,
                expression,
                slots,
                footprint,
            }
        };
        Ok(needs.iter().enumerate().map(goal).collect())
    }

    /// The most terms of a chain of `op` that it may join at its root.
    pub fn terms_of(&self, op: Op) -> usize {
        let is_link = |term: &Term| term.op == op || (term.op, op) == (Op::Sub, Op::Add);
        let root = self.expression.root();
        match is_link(root) {
            true => 2 + root.args.iter().filter(|&&arg| is_link(self.expression.term(arg))).count(),
            false if is_elementary(root.op) => 0,
            false => 2,
        }
    }

    /// Whether it takes general registers apart into lanes.
    pub fn has_lanes(&self) -> bool {
        let terms = || self.expression.operations();
        terms().any(|it| it.ty.is_vector() && it.ty.bits() <= 64)
            || terms().filter(|it| it.op == Op::Trunc).count() >= 4
    }

    /// How many of its inputs are no immediates.
    pub fn registers(&self) -> usize {
        self.slots.iter().filter(|it| !it.is_immediate()).count()
    }

    /// Whether it has an input for each leaf of the code, and a result whose low bits could be the code's.
    pub fn suits(&self, code: &Expression) -> bool {
        let (ty, own) = (code.root().ty, self.expression.root().ty);
        // Inputs that make most of a large meaning vanish are not worth looking for.
        code.inputs.len() <= self.registers()
            && self.expression.operations().count() <= 8 + 4 * code.operations().count()
            && (is_same_register(ty, own) || ty.is_int() && own.is_int() && ty.bits() < own.bits())
    }

    /// Whether C says each of its operations with one operator or cast.
    pub fn is_elementary(&self) -> bool {
        self.expression.operations().all(|term| is_elementary(term.op))
    }
}

/// Whether the bits of a program's value are those of an operand of type `operand`.
pub fn is_same_register(value: Type, operand: Type) -> bool {
    value == operand || value.is_vector() && value.bits() == operand.bits() && !operand.is_float()
}

/// Whether C says `op` with one operator or cast. Code takes many operations to spell any other.
fn is_elementary(op: Op) -> bool {
    use Op::*;
    matches!(op, Add | Sub | Mul | And | Or | Xor | Shl | Srl | Sra | Zext | Sext | Trunc)
        || matches!(op, Bitcast | Lookup(_) | Compare(_) | Select)
        || op.effects() != Effects::PURE
}

fn room(expression: &Expression) -> usize {
    let own = |term: &Term| {
        // Only the lanes of a general register may be written out one by one.
        let packed =
            [expression.term(term.args[0]).ty, term.ty].into_iter().filter(|ty| ty.bits() <= 64);
        let lanes = packed.map(Type::lanes).max().unwrap_or(1) as usize;
        match term.op {
            Op::Ctpop | Op::Ctlz | Op::Cttz | Op::Bswap | Op::BitReverse => 48 * lanes,
            op if is_elementary(op) && lanes == 1 => 2,
            _ => 12 * lanes,
        }
    };
    (4 + expression.operations().map(own).sum::<usize>()).min(MAX_ROOM)
}

/// A program's sum or product may give either of two NaNs, so the meaning's choice suits it.
fn relaxed(op: Op) -> Op {
    match op {
        Op::StrictFAdd => Op::FAdd,
        Op::StrictFMul => Op::FMul,
        _ => op,
    }
}

fn needed_by(function: &Function, root: Value) -> Vec<bool> {
    let (mut is_needed, mut pending) = (vec![false; function.nodes.len()], vec![root]);
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_needed[value.as_u32() as usize], true) {
            pending.extend(function.args(value));
        }
    }
    is_needed
}

fn expression(
    function: &Function,
    params: &[Value],
    nodes: impl Iterator<Item = Value>,
) -> Expression {
    let mut expression = Expression::new(params.iter().map(|&it| Input::any(function.ty(it))));
    let mut ids: FxHashMap<Value, TermId> = params.iter().copied().zip(0..).collect();
    for node in nodes {
        let args = function.args(node).iter().map(|arg| match function.as_bits(*arg) {
            Some(bits) => expression.push_constant(function.ty(*arg), bits),
            None => ids[arg],
        });
        let args: SmallVec<[TermId; 3]> = args.collect();
        ids.insert(node, expression.push(relaxed(function.op(node)), function.ty(node), &args));
    }
    expression
}

/// Finds how each immediate is used, which tells where in a program its value may be written.
fn note_uses(expression: &Expression, slots: &mut [Slot]) {
    // For each term that needs no register, the set of immediates that decide it.
    let mut deciders: Vec<Option<u8>> =
        slots.iter().enumerate().map(|(at, slot)| slot.is_immediate().then(|| 1 << at)).collect();
    for term in &expression.terms[slots.len()..] {
        let of = |arg: &TermId| deciders[usize::from(*arg)];
        let own = term.args.iter().try_fold(0, |all, arg| Some(all | of(arg)?));
        for (position, immediates) in term.args.iter().map(of).enumerate() {
            let is_count = is_shift(term.op) && position + 1 == term.args.len();
            for (at, slot) in slots.iter_mut().enumerate() {
                if immediates.is_some_and(|set| set >> at & 1 == 1) {
                    slot.is_count |= is_count;
                    slot.is_value |= !is_count && own.is_none();
                }
            }
        }
        deciders.push(own);
    }
}
