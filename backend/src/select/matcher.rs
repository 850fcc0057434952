//! Finds the best pattern for a value. This is the only code that reads a pattern's tree.

use cranelift_entity::packed_option::ReservedValue;
use regalloc2::VReg;
use tdcc_tables::{Check, MAX_PATTERN_NODES, Pattern};

use super::Selector;
use crate::error::Error;
use crate::machine::{Candidate, pattern_op, shape};
use tdcc_ir::{Effect, Op, Type, Value};

/// The value that each of a pattern's tests saw.
pub(super) type Seen = [Value; MAX_PATTERN_NODES];

struct Attempt<'a> {
    pattern: &'static Pattern,
    next_test: usize,
    seen: &'a mut Seen,
    /// The tree is computed here alone, so a load in it can move here.
    may_fold_loads: bool,
}

impl Selector<'_> {
    /// Emits the instructions for a value, or for its effect.
    pub(super) fn compute(&mut self, value: Value, results: &[Option<VReg>]) -> Result<(), Error> {
        let node = &self.function.nodes[value];
        let candidates =
            self.machine.patterns().for_value(node.op, node.ty, self.first_argument_type(value));
        let mut seen = [Value::reserved_value(); MAX_PATTERN_NODES];
        let pattern =
            self.best(candidates, value, &mut seen, true).ok_or_else(|| self.no_pattern(value))?;
        self.instantiate(pattern, &seen, results, true)
    }

    /// Sets the flags, and gives the condition code that holds if `value` is nonzero. A comparison
    /// is repeated at each use, since the flags cannot be kept.
    pub(super) fn condition(&mut self, value: Value, sole_use: bool) -> Result<u8, Error> {
        let (node, patterns) = (&self.function.nodes[value], self.machine.patterns());
        let mut seen = [Value::reserved_value(); MAX_PATTERN_NODES];
        let specific = if matches!(node.op, Op::Compare(_)) || self.can_fold(value, sole_use) {
            let candidates =
                patterns.for_condition(node.op, node.ty, self.first_argument_type(value));
            self.best(candidates, value, &mut seen, sole_use)
        } else {
            None
        };
        let pattern = specific
            .or_else(|| self.best(patterns.for_any_condition(node.ty), value, &mut seen, false))
            .ok_or_else(|| self.no_pattern(value))?;
        self.instantiate(pattern, &seen, &[], sole_use)?;
        Ok(pattern.condition.expect("these are condition patterns"))
    }

    #[inline]
    fn first_argument_type(&self, value: Value) -> Type {
        self.function.args(value).first().map_or(Type::Void, |&arg| self.function.ty(arg))
    }

    #[cold]
    fn no_pattern(&self, value: Value) -> Error {
        let (op, ty) = (self.function.op(value), self.function.ty(value));
        let what = match op {
            Op::Intrinsic(id, _) => {
                format!("the intrinsic `{}` with these arguments", self.module.intrinsics[id].name)
            }
            _ => format!(
                "`{}` on {}",
                op.name(),
                if ty == Type::Void { self.first_argument_type(value) } else { ty }
            ),
        };
        Error { line: self.line, ..self.out.error(format_args!("no pattern selects {what}")) }
    }

    #[inline]
    fn best(
        &self,
        candidates: &[Candidate],
        root: Value,
        seen: &mut Seen,
        may_fold_loads: bool,
    ) -> Option<&'static Pattern> {
        let matches = |&pattern: &&'static Pattern| {
            self.passes(&mut Attempt { pattern, next_test: 0, seen, may_fold_loads }, root)
        };
        let args = self.function.args(root);
        let [first, second] = [0, 1]
            .map(|index| args.get(index).map_or(u8::MAX, |&arg| shape(self.function.op(arg))));
        let possible =
            candidates.iter().filter(|it| it.shapes[0] & first != 0 && it.shapes[1] & second != 0);
        possible.map(|candidate| candidate.pattern).find(matches)
    }

    fn passes(&self, attempt: &mut Attempt<'_>, value: Value) -> bool {
        let index = attempt.next_test;
        let (test, node) = (&attempt.pattern.tests[index], &self.function.nodes[value]);
        attempt.next_test += 1;
        attempt.seen[index] = value;
        if !test.types.contains(node.ty) {
            return false;
        }
        let op = match test.check {
            Check::AnyValue | Check::AsCondition => return true,
            Check::AsAddress => return index > 0 || self.is_worth_an_address(value),
            Check::Pooled => return matches!(node.op, Op::Const(_) | Op::Vector(_)),
            Check::IsNumber(number) => {
                return self.function.as_splat(value) == Some(node.ty.lane().signed(number));
            }
            Check::InRange(low, high) => {
                return self.function.as_splat(value).is_some_and(|it| (low..=high).contains(&it));
            }
            Check::SameAs(earlier) => {
                let other = attempt.seen[usize::from(earlier)];
                return other == value
                    || node.op.is_constant() && self.function.op(other) == node.op;
            }
            Check::IsNode(id) => self.machine.patterns().nodes[usize::from(id)],
            Check::IsIntrinsic(id) => self.machine.intrinsic_op(id),
        };
        let fits = if index == 0 {
            pattern_op(node.op) == op
        } else {
            node.op == op && self.can_fold(value, attempt.may_fold_loads)
        };
        fits && self.function.args(value).iter().all(|&arg| self.passes(attempt, arg))
    }

    /// Whether a value can be computed as part of its user, here.
    #[inline]
    fn can_fold(&self, value: Value, may_fold_loads: bool) -> bool {
        let node = &self.function.nodes[value];
        !node.op.is_constant()
            && self.usage.dies_at(value, self.here)
            && !self.is_wanted(value)
            && match node.effect() {
                Effect::Pure => true,
                Effect::MayTrap | Effect::Reads => {
                    may_fold_loads && self.usage.place(value) == self.here
                }
                Effect::Writes => false,
            }
    }
}
