//! Finds a loop's reductions: the parameters to which each round only adds terms, or the like.

use super::reductions::{Term, is_reducible};
use super::region::Region;
use crate::optimize::edit::Values;
use tdcc_ir::{Function, Op, Value};

/// What a round does to a parameter, if it only combines it with terms.
pub struct Chain {
    pub op: Option<Op>,
    pub terms: Vec<Term>,
    steps: u32,
}

impl Chain {
    pub fn find(
        function: &mut Function,
        region: &mut Region,
        param: Value,
        next: Value,
    ) -> Option<Chain> {
        let mut chain = Chain { op: None, terms: Vec::new(), steps: 256 };
        chain.follow(function, region, param, next).map(|()| chain)
    }

    /// Follows `value` back to `start`. A term that itself uses `start` fails later, as it has no lanes.
    fn follow(
        &mut self,
        function: &mut Function,
        region: &mut Region,
        start: Value,
        value: Value,
    ) -> Option<()> {
        self.steps = self.steps.checked_sub(1)?;
        let resolve = |value: &Value| *region.choices.get(value).unwrap_or(value);
        let value = resolve(&value);
        if value == start {
            return Some(());
        }
        let (own, args): (Op, Values) =
            (function.op(value), function.args(value).iter().map(resolve).collect());
        if own == Op::Select {
            return self.follow_choice(function, region, start, &args);
        }
        let op = Some(if own == Op::Sub { Op::Add } else { own }).filter(|&op| is_reducible(op))?;
        (region.operations.contains(&value) && *self.op.get_or_insert(op) == op).then_some(())?;
        for side in 0..if own == Op::Sub { 1 } else { 2 } {
            let known = self.terms.len();
            if self.follow(function, region, start, args[side]).is_some() {
                self.terms.push(Term { value: args[1 - side], is_negated: own == Op::Sub });
                return Some(());
            }
            self.terms.truncate(known);
        }
        None
    }

    /// `c ? s + x : s` is `s + (c ? x : 0)`.
    fn follow_choice(
        &mut self,
        function: &mut Function,
        region: &mut Region,
        start: Value,
        args: &[Value],
    ) -> Option<()> {
        let base = (1..3).find(|&arm| {
            let known = self.terms.len();
            let found = self.follow(function, region, args[arm], args[3 - arm]).is_some();
            if !found {
                self.terms.truncate(known);
            }
            found
                .then(|| self.guard(function, region, known, args[0], arm == 2))
                .flatten()
                .is_some()
        });
        if let Some(base) = base {
            return self.follow(function, region, start, args[base]);
        }
        for arm in 1..3 {
            let known = self.terms.len();
            self.follow(function, region, start, args[arm])?;
            self.guard(function, region, known, args[0], arm == 1)?;
        }
        Some(())
    }

    /// Makes the terms from `first` on count only where `condition` is as `wanted`.
    fn guard(
        &mut self,
        function: &mut Function,
        region: &mut Region,
        first: usize,
        condition: Value,
        wanted: bool,
    ) -> Option<()> {
        for term in &mut self.terms[first..] {
            let (ty, line) = (function.ty(term.value), function.nodes[term.value].line);
            let nothing = function.constant(ty, self.op?.identity(ty)?);
            let arms = if wanted { [term.value, nothing] } else { [nothing, term.value] };
            term.value = function.add_node(Op::Select, ty, &[condition, arms[0], arms[1]], line);
            region.operations.insert(term.value);
        }
        Some(())
    }
}
