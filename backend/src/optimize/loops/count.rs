//! How many rounds a loop takes, from a test that compares a counter with a limit.

use super::linear::{Claims, Linear};
use super::rounds::Rounds;
use crate::optimize::analysis::{Interval, Operand, Test, with_signedness};
use tdcc_ir::{Block, Cond, Op, Type, Value};

/// The rounds are numbered from 0, and the last one is `distance / stride`, rounded down.
#[derive(Clone)]
pub struct Count {
    /// Of 64 bits, and unsigned.
    pub distance: Linear,
    pub stride: i64,
    pub claims: Claims,
}

impl Rounds<'_> {
    /// The count that the branch at the end of `block` allows, which stays on its edge `index`.
    pub(super) fn count_by(&mut self, (block, index): (Block, usize)) -> Option<Count> {
        use Cond::*;
        let test = Test::on_edge(self.function, &self.function.blocks[block].end, index)?;
        let ty = Some(self.function.ty(test.left)).filter(|ty| ty.is_int())?;
        let right = match test.right {
            Operand::Const(bits) => self.constant(ty, bits),
            Operand::Value(right) => right,
        };
        let (cond, tested, limit) =
            match self.evolution(test.left).is_some_and(|it| it.is_invariant()) {
                true => (test.cond.swapped(), right, test.left),
                false => (test.cond, test.left, right),
            };
        let (limit, mut claims) =
            (self.evolution(limit).filter(|it| it.is_invariant())?.start, Claims::default());
        let (cond, tested, limit) = self.narrowed(cond, tested, limit, &mut claims)?;
        let (counter, ty) = (self.evolution(tested)?, self.function.ty(tested));
        let step =
            counter.step.as_const().filter(|step| (1..1 << 24).contains(&step.unsigned_abs()))?;
        let (stride, sign) = (step.abs(), step.signum());
        if cond == Ne {
            let gap = limit.plus(&counter.start, -1).times(sign).wrapped(ty);
            let distance = if ty == Type::I64 { gap.clone() } else { self.exact(&gap, ty, false)? };
            self.claim_multiple(&gap, ty, stride, &mut claims)?;
            return Some(Count { distance, stride, claims });
        }

        // The loop is as if it had been entered by the same test, one step earlier.
        let (is_signed, is_strict) = match (cond, sign) {
            (Lt | ULt | Le | ULe, 1) | (Gt | UGt | Ge | UGe, -1) => {
                (cond.is_signed(), matches!(cond, Lt | ULt | Gt | UGt))
            }
            _ => return None,
        };
        let (before, gap) = (counter.start.offset(-step).wrapped(ty), i64::from(is_strict));
        // The step that passes the limit must not wrap.
        let range = Interval::of_type(ty, is_signed);
        let overshoot = i128::from(stride - gap);
        let safe = if sign > 0 { range.high - overshoot } else { range.low + overshoot };
        let [before, limit] = match [&before, &limit].map(|sum| self.exact(sum, ty, is_signed)) {
            [Some(before), Some(limit)] => {
                self.claim_nonnegative(
                    &limit.plus(&before, -1).times(sign).offset(-gap),
                    &mut claims,
                )?;
                if ty < Type::I64 || safe.abs() < 1 << 32 {
                    self.claim_nonnegative(
                        &Linear::from(safe as i64).plus(&limit, -1).times(sign),
                        &mut claims,
                    )?;
                }
                [before, limit]
            }
            _ => {
                self.claim_comparison(cond, &before, &limit, &mut claims);
                let within = if is_signed { Le } else { ULe };
                if overshoot > 0 {
                    let within = if sign > 0 { within } else { within.swapped() };
                    self.claim_comparison(within, &limit, &(safe as i64).into(), &mut claims);
                }
                [before, limit]
            }
        };
        Some(Count { distance: limit.plus(&before, -1).times(sign).offset(-gap), stride, claims })
    }

    /// A test of an extended counter is one of the counter itself, if the limit fits in that.
    fn narrowed(
        &mut self,
        cond: Cond,
        tested: Value,
        limit: Linear,
        claims: &mut Claims,
    ) -> Option<(Cond, Value, Linear)> {
        let (op @ (Op::Sext | Op::Zext), &[narrow]) =
            (self.function.op(tested), self.function.args(tested))
        else {
            return Some((cond, tested, limit));
        };
        let largest = Interval::of_type(self.function.ty(narrow), true).high as i64;
        let limit = self.value_of(&limit, self.function.ty(tested));
        let fits = self.emit_const(Op::Compare(Cond::ULe), limit, largest);
        (self.function.as_const(fits) != Some(0)).then(|| claims.add_test(fits))?;
        let limit = self.emit_const(Op::And, limit, largest);
        Some((
            if op == Op::Zext { with_signedness(cond, false) } else { cond },
            narrow,
            self.invariant(limit),
        ))
    }

    /// A counter meets its limit only if the gap is a multiple of its steps.
    fn claim_multiple(
        &mut self,
        gap: &Linear,
        ty: Type,
        stride: i64,
        claims: &mut Claims,
    ) -> Option<()> {
        if let Some(gap) = gap.as_const() {
            return ty.unsigned(gap).is_multiple_of(stride as u64).then_some(());
        }
        (stride.count_ones() == 1).then_some(())?;
        if gap
            .terms
            .iter()
            .map(|term| term.1)
            .chain([gap.constant])
            .any(|number| number % stride != 0)
        {
            let gap = self.value_of(gap, ty);
            let rest = self.emit_const(Op::And, gap, stride - 1);
            claims.add_test(self.emit_const(Op::Compare(Cond::Eq), rest, 0));
        }
        Some(())
    }

    /// Finds a comparison of two sums of 64 bits among the guards, or adds it to `claims`.
    fn claim_comparison(&mut self, cond: Cond, left: &Linear, right: &Linear, claims: &mut Claims) {
        if left.as_const().is_some() && right.as_const().is_none() {
            return self.claim_comparison(cond.swapped(), right, left, claims);
        }
        for &guard in &self.shape.guards {
            if self.function.ty(guard.left) != Type::I64 {
                continue;
            }
            let sides = [self.invariant(guard.left), self.operand(guard.right)];
            let question = match right.as_const() {
                Some(bits) if sides[0] == *left => {
                    Test { cond, right: Operand::Const(bits), ..guard }
                }
                _ if [&sides[0], &sides[1]] == [left, right] => Test { cond, ..guard },
                _ if [&sides[1], &sides[0]] == [left, right] => {
                    Test { cond: cond.swapped(), ..guard }
                }
                _ => continue,
            };
            if guard.settles(question, Type::I64) == Some(true) {
                return;
            }
        }
        let args = [left, right].map(|sum| self.value_of(sum, Type::I64));
        let test = self.emit(Op::Compare(cond), Type::I8, &args);
        if self.function.as_const(test) != Some(1) {
            claims.add_test(test);
        }
    }

    /// The number of the last round.
    pub fn last_round(&mut self) -> Option<Linear> {
        let Count { distance, stride, .. } = self.count.clone()?;
        if stride == 1 {
            return Some(distance);
        }
        let distance = self.value_of(&distance, Type::I64);
        let last = match stride.count_ones() {
            1 => self.emit_const(Op::Srl, distance, stride.ilog2().into()),
            _ => self.emit_const(Op::UDiv, distance, stride),
        };
        Some(self.invariant(last))
    }

    /// How many rounds there are, if that is a constant.
    pub fn constant_rounds(&self) -> Option<u64> {
        let count = self.count.as_ref().filter(|count| count.claims.is_empty())?;
        (count.distance.as_const()? as u64 / count.stride as u64).checked_add(1)
    }
}
