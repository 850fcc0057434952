//! How a loop's values change from round to round.
//!
//! A value *evolves* if in round `k` it is `start + k * step`, where the loop changes neither. Sums,
//! products and truncations of such values evolve too, because they wrap in the same way.
//!
//! An extension does not: `sext(i + 1)` is `sext(i) + 1` only if the sum does not wrap. So it comes
//! with the *claim* that the narrow value stays in its type's range, from the first round to the last.
//! Most claims follow from the loop's own test. The others can be tested before the loop.

use super::count::Count;
use super::linear::{Claims, Linear};
use super::rounds::{Memory, Rounds};
use crate::optimize::analysis::{AddressBase, Interval, may_speculate, split_address};
use crate::optimize::edit::Values;
use tdcc_ir::{Cond, Op, Type, Value, shift_mask};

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

impl Rounds<'_> {
    /// Inner loops often start or end at these.
    pub(super) fn learn_bounds_of_counters(&mut self) {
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
        let (base, _) = split_address(self.function, address);
        let moves = matches!(base, AddressBase::Value(base) if self.is_inside(base));
        let always_runs = [self.shape.header, self.shape.latch].contains(&self.nest.home(load));
        (self.memory == Memory::AssumedFixed && always_runs && !moves).then_some(())?;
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
