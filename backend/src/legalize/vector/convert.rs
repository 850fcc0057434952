//! Conversions between vectors that have as many lanes.

use tdcc_ir::Op::*;
use tdcc_ir::{Op, Type, Value};

use super::{Vectors, whole};

impl Vectors<'_> {
    /// None for those that go one lane at a time.
    pub(super) fn convert(&mut self, op: Op, to: Type, x: Value) -> Option<Value> {
        let from = self.b.ty(x);
        let (from_width, to_width) = (from.lane().bits(), to.lane().bits());
        let dwords = to.with_lane(Type::I32);
        Some(match op {
            Zext | Sext => self.extend(op == Sext, to, x),
            Trunc => self.truncate(to, x),
            SIntToFp | UIntToFp if from_width < 32 => {
                let extended = self.b.resize(x, dwords?, op == SIntToFp);
                self.b.push(SIntToFp, to, &[extended])
            }
            FpToSInt | FpToUInt if to_width < 32 => {
                let converted = self.b.push(FpToSInt, dwords?, &[x]);
                self.b.resize(converted, to, false)
            }
            SIntToFp | UIntToFp | FpToSInt if (from.bits(), to.bits()) == (64, 64) => {
                let twice = self.repeated(x);
                let converted = self.b.push(op, whole(to), &[twice]);
                self.narrow(converted, to)
            }
            // Each half converts exactly, so only their sum is rounded.
            UIntToFp if from_width == 32 => {
                let halves =
                    [(Srl, 16), (And, 0xFFFF)].map(|(op, by)| self.b.binary_const(op, x, by));
                let [high, low] = halves.map(|half| self.b.push(SIntToFp, to, &[half]));
                let weight = self.b.float(to, 65536.0);
                let high = self.b.binary(FMul, high, weight);
                self.b.binary(FAdd, high, low)
            }
            _ => return None,
        })
    }

    /// Doubles the lanes' width, by pairing each with zero or with its sign, until it is `to`'s.
    fn extend(&mut self, is_signed: bool, to: Type, x: Value) -> Value {
        let (from, upper) = (self.b.ty(x).lane(), self.with_upper_half(x));
        let mut register = upper.unwrap_or_else(|| self.widen(x));
        let zero = self.b.constant(Type::V2I64, 0);
        // A shift can extend the sign up to 32 bits, all at once.
        let shifted = if is_signed { to.lane().min(Type::I32) } else { to.lane() };
        for size in (from.bytes().ilog2()..shifted.bytes().ilog2()).map(|log| 1 << log) {
            let is_high = upper.is_some() && size == from.bytes();
            register =
                self.interleave(size, is_high, register, if is_signed { register } else { zero });
        }
        if is_signed {
            register = self.with_number(
                whole(shifted),
                Sra,
                register,
                (shifted.bits() - from.bits()).into(),
            );
            if shifted < to.lane() {
                let signs = self.with_number(Type::V4I32, Sra, register, 31);
                register = self.interleave(shifted.bytes(), false, register, signs);
            }
        }
        self.narrow(register, to)
    }

    /// The whole register of narrow lanes whose upper half `x` is.
    fn with_upper_half(&self, x: Value) -> Option<Value> {
        let (function, ty) = (&self.b.function, self.b.ty(x));
        let (Shuffle, &[register, _, indexes]) = (function.op(x), function.args(x)) else {
            return None;
        };
        let lanes = i64::from(ty.lanes());
        let is_upper =
            function.ty(indexes).to_lanes(function.as_bits(indexes)?).eq(lanes..2 * lanes);
        (is_upper
            && ty.lane() < Type::I32
            && 2 * ty.bytes() == super::BYTES
            && function.ty(register) == whole(ty))
        .then_some(register)
    }

    /// Halves the lanes' width, by taking every other half, until it is `to`'s.
    fn truncate(&mut self, to: Type, x: Value) -> Value {
        let (from, mut register) = (self.b.ty(x).lane(), self.widen(x));
        let even: Vec<u8> = (0..to.lanes() as u8).map(|lane| 2 * lane).collect();
        for log in (to.lane().bits().ilog2()..from.bits().ilog2()).rev() {
            let half = Type::int(1 << log).expect("it lies between two integers");
            register = self.permute_lanes(register, half, &even);
        }
        self.narrow(register, to)
    }
}
