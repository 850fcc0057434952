//! How a loop's values change from round to round.
//!
//! A value *evolves* if in round `k` it is `start + k * step`, where the loop changes neither. Sums,
//! products and truncations of such values evolve too, because they wrap in the same way.
//!
//! An extension does not: `sext(i + 1)` is `sext(i) + 1` only if the sum does not wrap. So it comes
//! with the *claim* that the narrow value stays in its type's range, from the first round to the last.
//! Most claims follow from the loop's own test. The others can be tested before the loop.

use rustc_hash::FxHashMap;

use super::count::Count;
use super::linear::{Atom, Claims, Linear, Terms};
use super::shape::{Nest, Shape};
use crate::optimize::analysis::{Interval, Intervals, Operand, may_speculate};
use crate::optimize::edit::Values;
use tdcc_ir::{Cond, Function, Op, Type, Value, evaluate, shift_mask};

const MAX_DEPTH: u32 = 16;
const MAX_TERMS: usize = 6;

#[derive(Clone, Default)]
pub struct Evolution {
    pub start: Linear,
    pub step: Linear,
    pub claims: Claims,
}

impl Evolution {
    pub fn is_invariant(&self) -> bool {
        self.step.as_const() == Some(0)
    }
}

/// What to make of a load from a fixed address, which hoisting has left in the loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    Changing,
    /// It gives the same in every round. Whoever relies on that must test that no store reaches it.
    AssumedFixed,
}

/// What is known about one loop. It appends to the preheader what it needs to speak of, and much of
/// that is never used.
pub struct Rounds<'a> {
    pub function: &'a mut Function,
    pub nest: &'a Nest,
    pub shape: &'a Shape,
    pub intervals: &'a mut Intervals,
    /// How often the loop goes back at most. That is exact if it is simple.
    pub count: Option<Count>,
    pub memory: Memory,
    /// Some load has been taken as fixed.
    pub has_assumed: bool,
    /// Sums that the guards have shown not to be negative.
    facts: Vec<Linear>,
    evolutions: FxHashMap<Value, Option<Evolution>>,
    emitted: FxHashMap<(Op, Type, Values), Value>,
    /// For each sum that was extended, the first constant that came with it, and that extension.
    anchors: FxHashMap<(Terms, Type, bool), (i64, Linear)>,
    old_length: usize,
}

impl<'a> Rounds<'a> {
    pub fn new(
        function: &'a mut Function,
        nest: &'a Nest,
        shape: &'a Shape,
        intervals: &'a mut Intervals,
        memory: Memory,
    ) -> Self {
        let mut this = Rounds {
            old_length: function.blocks[shape.preheader].body.len(),
            function,
            nest,
            shape,
            intervals,
            count: None,
            memory,
            has_assumed: false,
            facts: Vec::new(),
            evolutions: FxHashMap::default(),
            emitted: FxHashMap::default(),
            anchors: FxHashMap::default(),
        };
        this.facts =
            shape.guards.iter().filter_map(|it| this.fact(it.cond, it.left, it.right)).collect();
        this.count = shape.tests.iter().rev().find_map(|&test| this.count_by(test));
        // Without the count, no extension could be followed.
        this.evolutions.retain(|_, found| found.is_some());
        if !shape.is_innermost {
            this.learn_bounds_of_counters();
        }
        this
    }

    /// Takes back what the analysis appended, if no code has come to use it.
    pub fn discard(self) {
        self.function.blocks[self.shape.preheader].body.truncate(self.old_length);
    }

    pub fn is_inside(&self, value: Value) -> bool {
        self.nest.is_inside(self.shape, value)
    }

    /// Inner loops often start or end at these.
    fn learn_bounds_of_counters(&mut self) {
        for param in self.function.blocks[self.shape.header].params.clone() {
            let ty = self.function.ty(param);
            let Some(narrow) = self.evolution(param).filter(|_| ty < Type::I64) else { continue };
            if let Some(wide) = self.extended(&narrow, ty, true).filter(|it| it.claims.is_empty())
                && let Some((end, _)) = self.furthest(&wide)
            {
                let all = self.interval(&wide.start).union(self.interval(&end));
                let own = Interval::of_type(ty, true);
                self.intervals.learn(
                    param,
                    Interval { low: all.low.max(own.low), high: all.high.min(own.high) },
                );
            }
        }
    }

    /// An operation at the end of the preheader.
    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let function = &mut *self.function;
        let constants: Option<Vec<_>> =
            args.iter().map(|&arg| Some((function.ty(arg), function.as_const(arg)?))).collect();
        if let Some(bits) = constants.and_then(|constants| evaluate(op, ty, &constants)) {
            return self.constant(ty, bits);
        }
        *self.emitted.entry((op, ty, args.into())).or_insert_with(|| {
            let line = function.blocks[self.shape.preheader].end.line;
            let value = function.add_node(op, ty, args, line);
            if !op.is_constant() {
                function.blocks[self.shape.preheader].body.push(value);
            }
            value
        })
    }

    pub fn constant(&mut self, ty: Type, bits: i64) -> Value {
        let key = (Op::Const(ty.signed(bits)), ty, Values::new());
        *self.emitted.entry(key).or_insert_with(|| self.function.constant(ty, bits))
    }

    pub fn emit_const(&mut self, op: Op, left: Value, right: i64) -> Value {
        let ty = self.function.ty(left);
        let right = self.constant(ty, right);
        self.emit(op, if matches!(op, Op::Compare(_)) { Type::I8 } else { ty }, &[left, right])
    }

    /// Computes `sum` in the preheader.
    pub fn value_of(&mut self, sum: &Linear, ty: Type) -> Value {
        let mut terms = sum.terms.clone();
        terms.sort_by_key(|term| term.1 < 0);
        let mut total = None;
        for (atom, factor) in terms {
            let mut term = match self.function.ty(atom.value) {
                own if own == ty => atom.value,
                own if own > ty => self.emit(Op::Trunc, ty, &[atom.value]),
                _ => self.emit(if atom.is_signed { Op::Sext } else { Op::Zext }, ty, &[atom.value]),
            };
            let (op, factor) = match total {
                Some(_) if factor < 0 => (Op::Sub, factor.wrapping_neg()),
                _ => (Op::Add, factor),
            };
            term = match factor {
                1 => term,
                2.. if factor.count_ones() == 1 => {
                    self.emit_const(Op::Shl, term, factor.ilog2().into())
                }
                _ => self.emit_const(Op::Mul, term, factor),
            };
            total = Some(total.map_or(term, |total| self.emit(op, ty, &[total, term])));
        }
        match total {
            None => self.constant(ty, sum.constant),
            Some(total) if sum.constant == 0 => total,
            Some(total) => self.emit_const(Op::Add, total, sum.constant),
        }
    }

    /// Computes whether all of `claims` hold.
    pub fn test_of(&mut self, claims: &Claims) -> Value {
        let mut tests = claims.tests.clone();
        // One sign bit tells of all the sums.
        let sums: Values =
            claims.nonnegative.iter().map(|sum| self.value_of(sum, Type::I64)).collect();
        let signs = sums.into_iter().reduce(|a, b| self.emit(Op::Or, Type::I64, &[a, b]));
        tests.extend(signs.map(|signs| self.emit_const(Op::Compare(Cond::Ge), signs, 0)));
        let all = tests.into_iter().reduce(|a, b| self.emit(Op::And, Type::I8, &[a, b]));
        all.unwrap_or_else(|| self.constant(Type::I8, 1))
    }

    pub fn interval(&mut self, sum: &Linear) -> Interval {
        sum.interval(self.function, self.intervals)
    }

    /// A value from outside the loop, as a sum.
    pub fn invariant(&mut self, value: Value) -> Linear {
        let ty = self.function.ty(value);
        match (self.function.op(value), self.function.args(value)) {
            (Op::Const(bits), _) => bits.into(),
            (Op::Global(symbol, offset), _) => {
                Linear::from(self.emit(Op::Global(symbol, 0), ty, &[])).offset(offset.into())
            }
            (Op::Slot(slot, offset), _) => {
                Linear::from(self.emit(Op::Slot(slot, 0), ty, &[])).offset(offset.into())
            }
            (Op::Add, &[base, offset])
                if ty == Type::I64
                    && let Some(offset) = self.function.as_const(offset) =>
            {
                Linear::from(base).offset(offset)
            }
            (op @ (Op::Sext | Op::Zext), &[narrow]) => self.atom(narrow, op == Op::Sext).into(),
            _ => value.into(),
        }
    }

    /// The extension of `value`, spelt in one way where two mean the same.
    fn atom(&mut self, value: Value, is_signed: bool) -> Atom {
        match (self.function.op(value), self.function.args(value)) {
            (Op::Zext, &[narrow]) => self.atom(narrow, false),
            (Op::Sext, &[narrow]) if is_signed => self.atom(narrow, true),
            _ => Atom {
                value,
                is_signed: is_signed && self.intervals.of(self.function, value).low < 0,
            },
        }
    }

    /// What `sum`, a `ty`, is as a whole number. For 64 bits that is known only if it is small.
    pub fn exact(&mut self, sum: &Linear, ty: Type, is_signed: bool) -> Option<Linear> {
        const SMALL: i128 = 1 << 40;
        if let Some(bits) = sum.as_const().filter(|_| ty < Type::I64) {
            return Some(if is_signed { ty.signed(bits) } else { ty.unsigned(bits) as i64 }.into());
        }
        let whole = self.interval(sum);
        if whole.fits(ty, is_signed) && -SMALL < whole.low && whole.high < SMALL {
            let spell = |this: &mut Self, (atom, factor): (Atom, i64)| {
                (this.atom(atom.value, atom.is_signed), factor)
            };
            let terms: Terms = sum.terms.iter().map(|&term| spell(self, term)).collect();
            let add = |total: Linear, (atom, factor): (Atom, i64)| total.plus(&atom.into(), factor);
            return Some(terms.into_iter().fold(sum.constant.into(), add));
        }
        (ty < Type::I64).then(|| {
            let value = self.value_of(sum, ty);
            self.atom(value, is_signed).into()
        })
    }

    fn fact(&mut self, cond: Cond, left: Value, right: Operand) -> Option<Linear> {
        use Cond::*;
        let ty = Some(self.function.ty(left)).filter(|ty| ty.is_int())?;
        let (is_signed, sign, gap) = match cond {
            Lt | ULt | Le | ULe => (matches!(cond, Lt | Le), -1, matches!(cond, Lt | ULt)),
            Gt | UGt | Ge | UGe => (matches!(cond, Gt | Ge), 1, matches!(cond, Gt | UGt)),
            Ne if right == Operand::Const(0) => (false, 1, true),
            _ => return None,
        };
        let (left, right) = (self.invariant(left), self.operand(right));
        let difference =
            self.exact(&left, ty, is_signed)?.plus(&self.exact(&right, ty, is_signed)?, -1);
        Some(difference.times(sign).offset(-i64::from(gap)))
    }

    pub fn operand(&mut self, operand: Operand) -> Linear {
        match operand {
            Operand::Const(bits) => bits.into(),
            Operand::Value(value) => self.invariant(value),
        }
    }

    /// Proves that `sum` is not negative, or adds that to `claims`. Fails if it cannot hold.
    pub fn claim_nonnegative(&mut self, sum: &Linear, claims: &mut Claims) -> Option<()> {
        let whole = self.interval(sum);
        let follows =
            |fact: &Linear| sum.plus(fact, -1).interval(self.function, self.intervals).low >= 0;
        if whole.low < 0 && !self.facts.iter().any(follows) {
            (whole.high >= 0 && whole.fits(Type::I64, true))
                .then(|| claims.add_nonnegative(sum))?;
        }
        Some(())
    }

    pub fn evolution(&mut self, value: Value) -> Option<Evolution> {
        self.search(value, MAX_DEPTH)
    }

    fn search(&mut self, value: Value, depth: u32) -> Option<Evolution> {
        let ty = Some(self.function.ty(value)).filter(|ty| ty.is_int())?;
        if !self.is_inside(value) {
            return Some(Evolution { start: self.invariant(value), ..Evolution::default() });
        }
        if let Some(known) = self.evolutions.get(&value) {
            return known.clone();
        }
        let found = self.compute(value, ty, depth.checked_sub(1)?);
        let found = found
            .map(|it| Evolution { start: it.start.wrapped(ty), step: it.step.wrapped(ty), ..it })
            .filter(|it| it.start.terms.len() + it.step.terms.len() <= MAX_TERMS);
        self.evolutions.insert(value, found.clone());
        found
    }

    fn compute(&mut self, value: Value, ty: Type, depth: u32) -> Option<Evolution> {
        let (op, args) = (self.function.op(value), Values::from_slice(self.function.args(value)));
        if op == Op::Param {
            return self.of_counter(value);
        }
        if op == Op::Load {
            return self.assume_fixed(value, args[0]);
        }
        if !may_speculate(op) || !op.is_lanewise() {
            return None;
        }
        let parts: Vec<Evolution> =
            args.iter().map(|&arg| self.search(arg, depth)).collect::<Option<_>>()?;
        let mut claims = Claims::default();
        parts.iter().for_each(|part| claims.add_all(&part.claims));
        let [start, step] = match (op, &parts[..]) {
            (Op::Trunc, [a]) => [a.start.clone(), a.step.clone()],
            (Op::Add | Op::Sub, [a, b]) => {
                let sign = if op == Op::Add { 1 } else { -1 };
                [a.start.plus(&b.start, sign), a.step.plus(&b.step, sign)]
            }
            (Op::Shl, [a, _]) if let Some(count) = self.function.as_const(args[1]) => {
                [&a.start, &a.step].map(|sum| sum.times(1 << (count & shift_mask(ty))))
            }
            (Op::Mul, [a, b]) if a.is_invariant() || b.is_invariant() => {
                let (a, factor) = if b.is_invariant() { (a, &b.start) } else { (b, &a.start) };
                [&a.start, &a.step].map(|sum| self.product(sum, factor, ty))
            }
            (Op::Sext | Op::Zext, [a]) => {
                return self.extended(a, self.function.ty(args[0]), op == Op::Sext);
            }
            _ if parts.iter().all(Evolution::is_invariant) => {
                let types: Vec<Type> = args.iter().map(|&arg| self.function.ty(arg)).collect();
                let args: Values =
                    parts.iter().zip(types).map(|(it, ty)| self.value_of(&it.start, ty)).collect();
                let value = self.emit(op, ty, &args);
                [self.invariant(value), Linear::default()]
            }
            _ => return None,
        };
        Some(Evolution { start, step, claims })
    }

    /// The first round is sure to read the same address, so reading it early cannot fault.
    fn assume_fixed(&mut self, load: Value, address: Value) -> Option<Evolution> {
        let base = match (self.function.op(address), self.function.args(address)) {
            (Op::Add, &[base, offset]) if self.function.as_const(offset).is_some() => base,
            _ => address,
        };
        let always_runs = [self.shape.header, self.shape.latch].contains(&self.nest.home(load));
        (self.memory == Memory::AssumedFixed && always_runs && !self.is_inside(base))
            .then_some(())?;
        self.has_assumed = true;
        let address = self.evolution(address)?.start;
        let address = self.value_of(&address, Type::I64);
        Some(Evolution {
            start: self.emit(Op::Load, self.function.ty(load), &[address]).into(),
            ..Evolution::default()
        })
    }

    pub fn product(&mut self, a: &Linear, b: &Linear, ty: Type) -> Linear {
        match (a.as_const(), b.as_const()) {
            (Some(factor), _) => b.times(factor),
            (_, Some(factor)) => a.times(factor),
            _ => {
                let args = [a, b].map(|sum| self.value_of(sum, ty));
                self.emit(Op::Mul, ty, &args).into()
            }
        }
    }

    /// A parameter of the header to which each round adds the same.
    fn of_counter(&mut self, param: Value) -> Option<Evolution> {
        let index =
            self.function.blocks[self.shape.header].params.iter().position(|&it| it == param)?;
        let (mut next, mut step) = (self.shape.next_args(self.function)[index], Linear::default());
        for _ in 0..MAX_DEPTH {
            let (rest, added, sign) = match (self.function.op(next), self.function.args(next)) {
                _ if next == param => {
                    let start = self.invariant(self.shape.entry_args(self.function)[index]);
                    return Some(Evolution { start, step, claims: Claims::default() });
                }
                (Op::Add, &[a, b]) if !self.is_inside(a) => (b, a, 1),
                (Op::Add, &[a, b]) => (a, b, 1),
                (Op::Sub, &[a, b]) => (a, b, -1),
                _ => return None,
            };
            let added = Some(added).filter(|&added| !self.is_inside(added))?;
            (next, step) = (rest, step.plus(&self.invariant(added), sign));
        }
        None
    }

    /// The whole number that is `narrow`, a `ty`, as long as it stays in that type's range.
    fn extended(&mut self, narrow: &Evolution, ty: Type, is_signed: bool) -> Option<Evolution> {
        let (sum, mut claims) = (&narrow.start, narrow.claims.clone());
        if narrow.is_invariant() {
            return Some(Evolution {
                start: self.exact(sum, ty, is_signed)?,
                claims,
                ..Evolution::default()
            });
        }
        // Neighbouring indexes share one extension, so that their addresses differ by constants.
        let first = if sum.as_atom().is_some() { 0 } else { sum.constant };
        let key = (sum.terms.clone(), ty, is_signed);
        let start = match self.anchors.get(&key) {
            Some((first, anchor)) => anchor.offset(sum.constant - first),
            None => {
                let anchor =
                    self.exact(&Linear { constant: first, ..sum.clone() }, ty, is_signed)?;
                self.anchors.insert(key, (first, anchor.clone()));
                anchor.offset(sum.constant - first)
            }
        };
        let wide = Evolution {
            start,
            step: self.exact(&narrow.step, ty, true)?,
            claims: Claims::default(),
        };
        let (end, more) = self.furthest(&wide)?;
        claims.add_all(&more);
        let range = Interval::of_type(ty, is_signed);
        let (lows, highs) = match wide.step.as_const() {
            Some(1..) => (vec![&wide.start], vec![&end]),
            Some(_) => (vec![&end], vec![&wide.start]),
            None => (vec![&wide.start, &end], vec![&wide.start, &end]),
        };
        for low in lows {
            self.claim_nonnegative(&low.offset(-range.low as i64), &mut claims)?;
        }
        for high in highs {
            self.claim_nonnegative(&Linear::from(range.high as i64).plus(high, -1), &mut claims)?;
        }
        Some(Evolution { claims, ..wide })
    }

    /// A whole number that `wide` does not pass in any round, and what that rests on.
    fn furthest(&mut self, wide: &Evolution) -> Option<(Linear, Claims)> {
        let Count { distance, stride, mut claims } = self.count.clone()?;
        let travelled = match wide.step.as_const() {
            Some(step) if distance.as_const().is_none() => {
                let distance = self.bounded(distance, u32::MAX.into(), &mut claims)?;
                distance.times(step.signum() * step.unsigned_abs().div_ceil(stride as u64) as i64)
            }
            _ => {
                let last = self.last_round()?;
                let last = self.bounded(last, i32::MAX.into(), &mut claims)?;
                self.product(&last, &wide.step, Type::I64)
            }
        };
        Some((wide.start.plus(&travelled, 1), claims))
    }

    /// `count`, with the claim that it is at most `mask`, so that its product with a step cannot wrap.
    fn bounded(&mut self, count: Linear, mask: i64, claims: &mut Claims) -> Option<Linear> {
        let whole = self.interval(&count);
        if whole.low >= -(1 << 40) && whole.high <= mask.into() {
            return self.claim_nonnegative(&count, claims).map(|()| count);
        }
        let count = self.value_of(&count, Type::I64);
        claims.add_test(self.emit_const(Op::Compare(Cond::ULe), count, mask));
        let small = self.emit_const(Op::And, count, mask);
        Some(self.invariant(small))
    }
}
