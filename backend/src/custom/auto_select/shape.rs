//! Compares a meaning's DAG with the program's, trying each way that a node may be written.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::{SmallVec, smallvec};

use super::meaning;
use crate::custom::Extension;
use crate::optimize::{self, Settings};
use tdcc_ir::{Block, Cond, Effect, Function, Module, Op, Type, Value};

/// Comparisons that one attempt may make for each node of the meaning. Commutative nodes could
/// otherwise make the search exponential.
const STEPS_PER_NODE: usize = 64;

/// A meaning in the optimiser's form.
pub struct Shape<'m> {
    pub extension: &'m Extension,
    pub function: Function,
    pub root: Value,
    /// For a node that depends on the immediate alone, its value for each of the 256.
    by_immediate: SecondaryMap<Value, Vec<Option<i64>>>,
    /// Those of the 256 that the operand's range allows.
    immediates: Vec<u8>,
}

/// What stands in an argument's place: a value of the program, or a constant that it implies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Value(Value),
    Constant(Type, i64),
    /// The `i8` that says whether this value is zero. No register input can be one.
    Inverse(Value),
}

pub type View = (Op, SmallVec<[Operand; 3]>);

impl<'m> Shape<'m> {
    /// The shapes to look for: the meaning's own, and those that C without builtins gives it.
    pub fn all(extension: &'m Extension, module: &Module) -> impl Iterator<Item = Shape<'m>> {
        let wordings = [None, Some(Cond::UGt), Some(Cond::UGe)];
        let mut functions = Vec::from(wordings.map(|it| meaning::function(extension, it)));
        functions
            .dedup_by(|a, b| a.nodes.values().map(|it| it.op).eq(b.nodes.values().map(|it| it.op)));
        functions.into_iter().filter_map(|mut function| {
            let divisions = risky_divisions(&function);
            optimize::simplify_function(module, &Settings::default(), &mut function);
            // Only code that still divides can rule out the divisors that the optimiser assumed away.
            (risky_divisions(&function) == divisions).then(|| Shape::new(extension, function))
        })
    }

    fn new(extension: &'m Extension, function: Function) -> Shape<'m> {
        let entry = &function.blocks[Block::ENTRY];
        let mut by_immediate = SecondaryMap::<Value, Vec<_>>::new();
        if let Some(&immediate) = entry.params.iter().find(|&&it| function.ty(it) == Type::I8) {
            for number in 0..=u8::MAX {
                let values = meaning::evaluate(&function, [(immediate, (number as i8).into())]);
                entry
                    .body
                    .iter()
                    .chain([&immediate])
                    .for_each(|&it| by_immediate[it].push(values[it]));
            }
            let needs_registers = |it: &&mut Vec<Option<i64>>| it.iter().all(Option::is_none);
            by_immediate.values_mut().filter(needs_registers).for_each(Vec::clear);
        }
        let immediates = (0..=u8::MAX).filter(|&it| extension.takes_immediate(it)).collect();
        Shape { extension, root: entry.end.args[0], by_immediate, immediates, function }
    }

    /// How many operations it replaces.
    pub fn size(&self) -> usize {
        self.function.blocks[Block::ENTRY].body.len()
    }

    pub fn has_select(&self) -> bool {
        self.function.blocks[Block::ENTRY].body.iter().any(|&it| self.function.op(it) == Op::Select)
    }

    /// The instruction's inputs, if it computes `value`.
    pub fn find(&self, program: &Function, value: Value) -> Option<Vec<Operand>> {
        let start = Attempt {
            goals: vec![(self.root, Operand::Value(value))],
            bound: vec![None; self.function.nodes.len()],
            immediates: self.immediates.clone(),
        };
        let (mut attempts, mut steps) = (vec![start], STEPS_PER_NODE * self.size());
        'attempts: while let Some(mut attempt) = attempts.pop() {
            while let Some((wanted, operand)) = attempt.goals.pop() {
                steps = steps.checked_sub(1)?;
                if !self.advance(program, &mut attempt, wanted, operand, &mut attempts) {
                    continue 'attempts;
                }
            }
            let input = |&param: &Value| match self.function.ty(param) {
                Type::I8 => Operand::Constant(Type::I8, attempt.immediates[0].into()),
                ty => attempt.bound[param.index()].unwrap_or(Operand::Constant(ty, 0)),
            };
            return Some(self.function.blocks[Block::ENTRY].params.iter().map(input).collect());
        }
        None
    }

    /// Compares one node of the meaning with `operand`. Other ways to read it go to `others`.
    fn advance(
        &self,
        program: &Function,
        attempt: &mut Attempt,
        wanted: Value,
        operand: Operand,
        others: &mut Vec<Attempt>,
    ) -> bool {
        let node = &self.function.nodes[wanted];
        let (ty, constant) = match operand {
            Operand::Constant(ty, bits) => (ty, Some(bits)),
            Operand::Value(value) => (program.ty(value), None),
            Operand::Inverse(_) => (Type::I8, None),
        };
        if ty != node.ty {
            return false;
        }
        if let values @ [_, ..] = &self.by_immediate[wanted][..] {
            attempt
                .immediates
                .retain(|&it| constant.is_some() && values[usize::from(it)] == constant);
            return !attempt.immediates.is_empty();
        }
        match (node.op, attempt.bound[wanted.index()]) {
            (Op::Const(bits), _) => return constant == Some(bits),
            (_, Some(earlier)) if earlier == operand => return true,
            (Op::Param, Some(_)) => return false,
            _ => attempt.bound[wanted.index()] = Some(operand),
        }
        if node.op == Op::Param {
            return true;
        }
        let add_goals = |attempt: &mut Attempt, (_, operands): View| {
            attempt.goals.extend(self.function.args(wanted).iter().copied().zip(operands));
        };
        let mut views = views(program, operand).filter(|(op, _)| *op == node.op);
        let Some(first) = views.next() else { return false };
        for view in views {
            others.push(attempt.clone());
            add_goals(others.last_mut().expect("one was just added"), view);
        }
        add_goals(attempt, first);
        true
    }
}

fn risky_divisions(function: &Function) -> usize {
    let is_risky = |&&value: &&Value| {
        function.nodes[value].effect() == Effect::MayTrap
            && function.as_const(function.args(value)[1]).is_none()
    };
    function.blocks[Block::ENTRY].body.iter().filter(is_risky).count()
}

/// A match in the making.
#[derive(Clone)]
struct Attempt {
    /// Nodes of the meaning that are yet to be compared, each with what it must equal.
    goals: Vec<(Value, Operand)>,
    /// What each node of the meaning has been found to be.
    bound: Vec<Option<Operand>>,
    /// The values that the immediate can still have.
    immediates: Vec<u8>,
}

/// The ways to read an operand as an operation on others.
pub fn views(program: &Function, operand: Operand) -> impl Iterator<Item = View> {
    let mut views = SmallVec::<[View; 3]>::new();
    let (value, op) = match operand {
        Operand::Constant(..) => return views.into_iter(),
        Operand::Value(value) => (value, program.op(value)),
        Operand::Inverse(value) => match program.op(value) {
            Op::Compare(cond) => (value, Op::Compare(cond.inverse())),
            _ => {
                let zero = Operand::Constant(program.ty(value), 0);
                views.push((Op::Compare(Cond::Eq), smallvec![Operand::Value(value), zero]));
                return views.into_iter();
            }
        },
    };
    let ty = program.ty(value);
    let operand = |&arg: &Value| match program.as_const(arg) {
        Some(bits) => Operand::Constant(program.ty(arg), bits),
        None => Operand::Value(arg),
    };
    let args: SmallVec<[Operand; 3]> = program.args(value).iter().take(3).map(operand).collect();
    let constant = |bits: i64| Operand::Constant(ty, ty.signed(bits));
    views.push((op, args.clone()));
    match (op, &args[..]) {
        (Op::Compare(cond), &[a, b]) => views.push((Op::Compare(cond.swapped()), smallvec![b, a])),
        (Op::Select, &[Operand::Value(test), yes, no]) => {
            views.push((op, smallvec![Operand::Inverse(test), no, yes]));
            if let (Op::Compare(Cond::Eq), &[tested, zero]) = (program.op(test), program.args(test))
                && program.as_const(zero) == Some(0)
            {
                views.push((op, smallvec![Operand::Value(tested), no, yes]));
            }
        }
        (_, &[a, b]) if op.is_commutative() => views.push((op, smallvec![b, a])),
        _ => {}
    }
    // The optimiser writes these in one way only when an operand is constant.
    if let &[a, Operand::Constant(_, bits)] = &args[..] {
        let width = i64::from(ty.bits());
        match op {
            Op::Add => views.push((Op::Sub, smallvec![a, constant(bits.wrapping_neg())])),
            Op::Rotl => {
                views.push((Op::Rotr, smallvec![a, constant(bits.wrapping_neg() & (width - 1))]))
            }
            _ => {}
        }
    }
    views.into_iter()
}
