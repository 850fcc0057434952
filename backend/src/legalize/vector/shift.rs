//! Shifts of whole registers. The target shifts all lanes by one count, and has no shift for bytes,
//! and none to the right with a sign for 64 bits.

use tdcc_ir::Op::*;
use tdcc_ir::{Cond, Op, Type, Value, shift_mask};

use super::Vectors;
use crate::legalize::expand::{folded, shift_count};

impl Vectors<'_> {
    pub(super) fn shift(&mut self, op: Op, x: Value, count: Value) -> Option<Value> {
        let (ty, origin) = (self.b.ty(x), self.origin(count));
        let function = &self.b.function;
        let is_native = ty != Type::V16I8 && (op, ty) != (Sra, Type::V2I64);
        let count = match function.as_splat(count) {
            Some(known) if known & shift_mask(ty) == 0 => return Some(x),
            Some(known) if is_native && known == known & shift_mask(ty) => return None,
            Some(known) => self.b.constant(ty.lane(), known & shift_mask(ty)),
            None if !function.ty(count).is_vector() => count,
            None if function.op(origin) == Splat && function.ty(origin).lane() == ty.lane() => {
                function.args(origin)[0]
            }
            None => return Some(self.shift_each(op, x, count)),
        };
        let known = self.b.function.as_const(count);
        let result = match (op, known) {
            (_, Some(_)) if is_native => self.b.binary(op, x, count),
            _ if is_native => self.shift_by_register(op, x, count),
            (Shl, Some(1)) => self.b.binary(Add, x, x),
            (Sra, Some(7)) if ty == Type::V16I8 => self.b.compare_const(Cond::Lt, x, 0),
            (Sra, Some(63)) => {
                let signs = self.with_number(Type::V4I32, Sra, x, 31);
                self.permute_lanes(signs, Type::I32, &[1, 1, 3, 3])
            }
            (Sra, _) => {
                // Flipping the sign where it has landed, and taking it away again, extends it.
                let top = self.b.splat_const(ty, 1 << shift_mask(ty));
                let (moved, sign) = (self.b.binary(Srl, x, count), folded(self.b, Srl, top, count));
                let flipped = self.b.binary(Xor, moved, sign);
                self.b.binary(Sub, flipped, sign)
            }
            _ => {
                let count = shift_count(self.b, count);
                let ones = self.b.constant(Type::I8, -1);
                let kept = folded(self.b, op, ones, count);
                let (kept, count) =
                    (self.b.splat(ty, kept), self.b.resize(count, Type::I16, false));
                let words = self.b.bitcast(x, Type::V8I16);
                let moved = self.b.binary(op, words, count);
                self.binary_as(ty, And, moved, kept)
            }
        };
        Some(self.b.bitcast(result, ty))
    }

    fn shift_by_register(&mut self, op: Op, x: Value, count: Value) -> Value {
        let ty = self.b.ty(x);
        let count = self.b.binary_const(And, count, shift_mask(ty));
        let count = self.b.resize(count, Type::I64, false);
        let count = self.in_lowest_lane(count);
        let direction = if op == Shl { "sll" } else { op.name() };
        let width = ["w", "d", "q"][ty.lane().bytes().ilog2() as usize - 1];
        self.instruction(&format!("x86_sse2_p{direction}_{width}"), &[x, count])
    }

    /// Each lane by its own count.
    fn shift_each(&mut self, op: Op, x: Value, counts: Value) -> Value {
        let ty = self.b.ty(x);
        let known = self.b.function.as_bits(counts);
        if known.is_some() && op == Shl && ty != Type::V2I64 {
            let one = self.b.splat_const(ty, 1);
            let factors = folded(self.b, Shl, one, counts);
            return self.b.binary(Mul, x, factors);
        }
        if ty.lanes() <= 4 {
            let shifted = (0..ty.lanes()).map(|lane| {
                let count = self.b.extract(counts, lane);
                self.b.binary(op, x, count)
            });
            return match shifted.collect::<Vec<_>>()[..] {
                [first, second] => self.b.shuffle(first, second, &[0, 3]),
                [first, second, third, fourth] => {
                    let low = self.b.shuffle(first, second, &[0, 0, 5, 5]);
                    let high = self.b.shuffle(third, fourth, &[2, 2, 7, 7]);
                    self.b.shuffle(low, high, &[0, 2, 4, 6])
                }
                _ => unreachable!("a register has two lanes or more"),
            };
        }
        // One step for each bit of the counts.
        (0..ty.lane().bits().ilog2()).fold(x, |sofar, bit| {
            let moved = self.b.binary_const(op, sofar, 1 << bit);
            let on_top = self.with_number(ty, Shl, counts, shift_mask(ty) - i64::from(bit));
            let is_set = self.with_number(ty, Sra, on_top, shift_mask(ty));
            self.blend(is_set, moved, sofar)
        })
    }
}
