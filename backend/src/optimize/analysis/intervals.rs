//! Bounds on an integer, from the few operations that compute it.

use rustc_hash::FxHashMap;

use tdcc_ir::{Function, Op, Type, Value, shift_mask};

/// How many operations deep a question looks.
const MAX_DEPTH: u32 = 10;

/// The numbers from `low` to `high`. For a value, these are its bits read as signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn point(number: impl Into<i128> + Copy) -> Interval {
        Interval { low: number.into(), high: number.into() }
    }

    /// All that an integer type can hold.
    pub fn of_type(ty: Type, is_signed: bool) -> Interval {
        let low = if is_signed { -1 << (ty.bits() - 1) } else { 0 };
        Interval { low, high: low + (1 << ty.bits()) - 1 }
    }

    pub fn fits(self, ty: Type, is_signed: bool) -> bool {
        self.union(Interval::of_type(ty, is_signed)) == Interval::of_type(ty, is_signed)
    }

    pub fn union(self, other: Interval) -> Interval {
        Interval { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn plus(self, other: Interval) -> Interval {
        Interval {
            low: self.low.saturating_add(other.low),
            high: self.high.saturating_add(other.high),
        }
    }

    pub fn times(self, other: Interval) -> Interval {
        let by = |factor: i128| {
            let [a, b] =
                [self.low, self.high].map(|end| Interval::point(end.saturating_mul(factor)));
            a.union(b)
        };
        by(other.low).union(by(other.high))
    }

    /// The same bits of a `ty`, read as unsigned.
    pub fn unsigned(self, ty: Type) -> Interval {
        match () {
            () if self.low >= 0 => self,
            () if self.high < 0 => self.plus(Interval::point(1i128 << ty.bits())),
            () => Interval::of_type(ty, false),
        }
    }
}

#[derive(Default)]
pub struct Intervals {
    known: FxHashMap<Value, Interval>,
}

impl Intervals {
    /// Takes note of bounds that hold wherever `value` is used.
    pub fn learn(&mut self, value: Value, interval: Interval) {
        self.known.insert(value, interval);
    }

    pub fn of(&mut self, function: &Function, value: Value) -> Interval {
        self.search(function, value, MAX_DEPTH)
    }

    fn search(&mut self, function: &Function, value: Value, depth: u32) -> Interval {
        if let Some(bits) = function.as_const(value) {
            return Interval::point(bits);
        }
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        let ty = function.ty(value);
        let Some(depth) = depth.checked_sub(1) else { return Interval::of_type(ty, true) };
        let found = self.compute(function, value, depth).filter(|found| found.fits(ty, true));
        *self.known.entry(value).or_insert(found.unwrap_or(Interval::of_type(ty, true)))
    }

    /// The bounds as they would be if nothing wrapped.
    fn compute(&mut self, function: &Function, value: Value, depth: u32) -> Option<Interval> {
        let (ty, args) = (function.ty(value), function.args(value));
        let mut of = |index: usize| self.search(function, args[index], depth);
        let count = || Some(function.as_const(args[1])? & shift_mask(ty));
        let up_to = |high| Interval { low: 0, high };
        Some(match function.op(value) {
            Op::Compare(_) => up_to(1),
            Op::Sext | Op::Trunc => of(0),
            Op::Zext => of(0).unsigned(function.ty(args[0])),
            Op::Add => of(0).plus(of(1)),
            Op::Sub => of(0).plus(of(1).times(Interval::point(-1))),
            Op::Mul => of(0).times(of(1)),
            Op::Shl => of(0).times(Interval::point(1i128 << count()?)),
            op @ (Op::Sra | Op::Srl) => {
                let all = if op == Op::Sra { of(0) } else { of(0).unsigned(ty) };
                match count() {
                    Some(count) => Interval { low: all.low >> count, high: all.high >> count },
                    None => all.union(up_to(0)),
                }
            }
            Op::And | Op::UMin => up_to(of(0).unsigned(ty).high.min(of(1).unsigned(ty).high)),
            Op::Or | Op::Xor | Op::UMax => {
                let high = of(0).unsigned(ty).high | of(1).unsigned(ty).high;
                up_to(u128::MAX.unbounded_shr(high.leading_zeros()) as i128)
            }
            Op::SMin => {
                Interval { low: of(0).low.min(of(1).low), high: of(0).high.min(of(1).high) }
            }
            Op::SMax => {
                Interval { low: of(0).low.max(of(1).low), high: of(0).high.max(of(1).high) }
            }
            Op::Abs => up_to(of(0).high.max(-of(0).low)),
            Op::Select => of(1).union(of(2)),
            Op::UDiv => up_to(of(0).unsigned(ty).high),
            Op::URem => up_to(of(1).unsigned(ty).high),
            Op::Ctpop | Op::Ctlz | Op::Cttz => up_to(ty.bits().into()),
            _ => return None,
        })
    }
}
