//! Scalar code that C computes in `int`, and one vector operation does in narrow lanes.

use super::lanes::{interleave, relane};
use super::packer::{Pack, Packer, Parts};
use crate::optimize::analysis::Interval;
use tdcc_ir::{Cond, Op, Type, Value};

impl Packer<'_> {
    /// The whole result of `pack` at some width, or at least its low `lane`.
    pub fn idiom(&mut self, op: Op, pack: &[Value], lane: Type) -> Option<Parts> {
        match op {
            Op::Mul => self.widening_product(pack, lane),
            Op::Srl | Op::Sra => self.mean(pack).or_else(|| self.high_product(op, pack, lane)),
            Op::SMin | Op::SMax | Op::UMin => self.saturating(pack),
            Op::Abs | Op::Select => {
                let (sides, width, is_signed) = self.absolute_difference(pack)?;
                let parts =
                    self.binary(if is_signed { Op::AbdS } else { Op::AbdU }, &sides, width)?;
                // The result is unsigned, whatever its bounds are taken to be.
                Some(self.resize(parts, lane, false))
            }
            _ => None,
        }
    }

    pub fn binary(&mut self, op: Op, [left, right]: &[Pack; 2], width: Type) -> Option<Parts> {
        let (left, right) = (self.get(left, width)?, self.get(right, width)?);
        Some(self.map([&left, &right], |b, [x, y]| b.binary(op, x, y)))
    }

    /// The width of at most 16 bits that `sides` are narrow enough for, and whether they are signed in it.
    pub fn narrow_pair(&mut self, sides: &[Pack; 2]) -> Option<(Type, bool)> {
        let (width, interval) = self.common_width(&[&sides[0], &sides[1]]);
        let is_narrow = width <= Type::I16 && width < self.function.ty(sides[0][0]);
        is_narrow.then_some((width, interval.low < 0))
    }

    /// The factors of a product of two 16-bit numbers, and whether they are signed.
    pub fn word_factors(&mut self, pack: &[Value]) -> Option<([Pack; 2], bool)> {
        let sides =
            self.as_binary(Op::Mul, pack).filter(|_| self.function.ty(pack[0]) >= Type::I32)?;
        self.narrow_pair(&sides)?;
        let is_signed = self.interval(&sides.concat()).fits(Type::I16, true);
        self.covered.extend(pack.iter().copied());
        Some((sides, is_signed))
    }

    fn widening_product(&mut self, pack: &[Value], lane: Type) -> Option<Parts> {
        let interval = self.interval(pack);
        if lane < Type::I32 || super::packer::narrowest(interval) < Type::I32 {
            return None;
        }
        let Some((sides, is_signed)) = self.word_factors(pack) else {
            return self.long_product(pack, lane);
        };
        let low = self.binary(Op::Mul, &sides, Type::I16)?;
        let high =
            self.binary(if is_signed { Op::MulHiS } else { Op::MulHiU }, &sides, Type::I16)?;
        let halves: Parts =
            low.iter().zip(&high).flat_map(|(&x, &y)| interleave(&mut self.b, x, y)).collect();
        Some(self.map([&halves], |b, [part]| relane(b, part, Type::I32)))
    }

    /// Masks show the target that both factors have 32 bits.
    fn long_product(&mut self, pack: &[Value], lane: Type) -> Option<Parts> {
        let sides = self.as_binary(Op::Mul, pack).filter(|_| lane == Type::I64)?;
        self.interval(&sides.concat()).fits(Type::I32, false).then_some(())?;
        let mut factor = |side: &Pack| {
            let inner = (self.op(side) == Some(Op::Zext)).then(|| self.arg(side, 0));
            let wide = inner
                .filter(|it| self.op(it) == Some(Op::Trunc) && self.function.ty(it[0]) == Type::I32)
                .map(|it| {
                    self.covered.extend(side.iter().chain(&it).copied());
                    self.arg(&it, 0)
                });
            let parts = self.get(wide.as_ref().unwrap_or(side), lane)?;
            Some(self.map([&parts], |b, [part]| b.binary_const(Op::And, part, u32::MAX.into())))
        };
        let (left, right) = (factor(&sides[0])?, factor(&sides[1])?);
        Some(self.map([&left, &right], |b, [x, y]| b.binary(Op::Mul, x, y)))
    }

    /// `a * b >> 16`.
    fn high_product(&mut self, op: Op, pack: &[Value], lane: Type) -> Option<Parts> {
        let [product, _] =
            self.as_binary(op, pack).filter(|it| self.as_const(&it[1]) == Some(16))?;
        let (sides, is_signed) = self.word_factors(&product)?;
        let is_exact = self.interval(&product).low >= 0 || is_signed == (op == Op::Sra);
        let high = if is_signed { Op::MulHiS } else { Op::MulHiU };
        let parts =
            (is_exact || lane <= Type::I16).then(|| self.binary(high, &sides, Type::I16))??;
        Some(self.resize(parts, lane, is_signed))
    }

    /// `(a + b + 1) >> 1`.
    fn mean(&mut self, pack: &[Value]) -> Option<Parts> {
        let mut without_one = |op, pack: &[Value]| {
            self.as_binary(op, pack)
                .filter(|it| self.as_const(&it[1]) == Some(1))
                .map(|[rest, _]| rest)
        };
        let rounded = without_one(Op::Srl, pack)?;
        let sum = without_one(Op::Add, &rounded)?;
        let sides = self.as_binary(Op::Add, &sum)?;
        let (width, _) = self.narrow_pair(&sides).filter(|it| !it.1)?;
        self.covered.extend(rounded.into_iter().chain(sum));
        self.binary(Op::AvgCeilU, &sides, width)
    }

    /// A sum or a difference that is clamped to its operands' range.
    fn saturating(&mut self, pack: &[Value]) -> Option<Parts> {
        let (mut inner, mut clamps) = (Pack::from_slice(pack), Pack::new());
        let mut limits = Interval::of_type(Type::I64, true);
        for _ in 0..2 {
            let Some(op @ (Op::SMin | Op::SMax | Op::UMin)) = self.op(&inner) else { break };
            let (rest, bound) =
                (self.arg(&inner, 0), i128::from(self.as_const(&self.arg(&inner, 1))?));
            match op {
                Op::SMax => limits.low = limits.low.max(bound),
                Op::UMin if self.interval(&rest).low < 0 || bound < 0 => return None,
                _ => limits.high = limits.high.min(bound),
            }
            clamps.extend(std::mem::replace(&mut inner, rest));
        }
        let op = self.op(&inner).filter(|op| matches!(op, Op::Add | Op::Sub))?;
        let sides = self.as_binary(op, &inner)?;
        let (width, is_signed) = self.narrow_pair(&sides)?;
        let (range, reached) = (Interval::of_type(width, is_signed), self.interval(&inner));
        let agrees = limits.low.max(reached.low) == range.low.max(reached.low)
            && limits.high.min(reached.high) == range.high.min(reached.high)
            && limits.low <= limits.high;
        let ops =
            if op == Op::Add { [Op::UAddSat, Op::SAddSat] } else { [Op::USubSat, Op::SSubSat] };
        agrees.then(|| self.covered.extend(clamps.into_iter().chain(inner)))?;
        self.binary(ops[usize::from(is_signed)], &sides, width)
    }

    /// The sides of `abs(a - b)` or `a > b ? a - b : b - a`, with a width and signedness that hold them.
    pub fn absolute_difference(&mut self, pack: &[Value]) -> Option<([Pack; 2], Type, bool)> {
        let is_abs = self.op(pack)? == Op::Abs;
        let difference = (is_abs || self.op(pack)? == Op::Select)
            .then(|| self.arg(pack, usize::from(!is_abs)))?;
        let sides = self.as_binary(Op::Sub, &difference)?;
        let (width, is_signed) = self.narrow_pair(&sides)?;
        if !is_abs {
            let (test, other) = (self.arg(pack, 0), self.arg(pack, 2));
            let Op::Compare(cond) = self.op(&test)? else { return None };
            let compared = self.as_binary(Op::Compare(cond), &test)?;
            // The comparison may have been narrowed, which keeps the order in its own signedness.
            let has_sign = cond.is_signed();
            let extension = if has_sign { Op::Sext } else { Op::Zext };
            let is = |side: &Pack, compared: &Pack| {
                side == compared
                    || self.op(side) == Some(extension) && self.arg(side, 0) == *compared
            };
            let larger = match cond {
                Cond::Gt | Cond::Ge | Cond::UGt | Cond::UGe => 0,
                Cond::Lt | Cond::Le | Cond::ULt | Cond::ULe => 1,
                _ => return None,
            };
            let agrees = is(&sides[0], &compared[larger])
                && is(&sides[1], &compared[1 - larger])
                && (has_sign || !is_signed);
            let [b, a] = self.as_binary(Op::Sub, &other).filter(|_| agrees)?;
            ([a, b] == sides).then(|| self.covered.extend(test.into_iter().chain(other)))?;
        }
        self.covered.extend(pack.iter().copied().chain(difference));
        Some((sides, width, is_signed))
    }
}
