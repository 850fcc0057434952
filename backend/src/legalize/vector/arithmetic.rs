//! Arithmetic on whole registers, at the lane widths for which the target has no instruction.

use tdcc_ir::Op::*;
use tdcc_ir::{Cond, Op, Type, Value};

use super::Vectors;
use crate::legalize::expand::{self, negate};

impl Vectors<'_> {
    pub(super) fn arithmetic(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let [x, y, _] = expand::padded(args)?;
        let (width, b) = (i64::from(ty.lane().bits()), &mut *self.b);
        let saturates = self.machine.has_pattern(USubSat, ty);
        let result = match op {
            FNeg => self.with_number(ty.to_int(), Xor, x, 1 << (width - 1)),
            FAbs => self.with_number(ty.to_int(), And, x, !(1 << (width - 1))),
            Mul | MulHiU | MulHiS if ty == Type::V16I8 => self.multiply_bytes(op, x, y),
            Mul => self.multiply(ty, x, y),
            MulHiU | MulHiS => self.high_product(op, x, y),
            UDiv | SDiv | URem | SRem => self.divide_by_constant(op, x, y)?,
            Rotl | Rotr => b.push(if op == Rotl { Fshl } else { Fshr }, ty, &[x, x, y]),
            UMin | UMax if saturates => {
                let excess = b.binary(USubSat, x, y);
                if op == UMin { b.binary(Sub, x, excess) } else { b.binary(Add, excess, y) }
            }
            UAddSat => {
                let sum = b.binary(Add, x, y);
                let wrapped = b.compare(Cond::ULt, sum, x);
                b.binary(Or, sum, wrapped)
            }
            AbdU if saturates => {
                let (down, up) = (b.binary(USubSat, x, y), b.binary(USubSat, y, x));
                b.binary(Or, down, up)
            }
            AbdU | AbdS => {
                let is_less = b.compare(if op == AbdU { Cond::ULt } else { Cond::Lt }, x, y);
                let difference = b.binary(Sub, x, y);
                self.negate_where(is_less, difference)
            }
            Abs if width <= 16 => {
                let negated = negate(b, x);
                b.binary(if width == 8 { UMin } else { SMax }, negated, x)
            }
            Abs => {
                let sign = b.binary_const(Sra, x, width - 1);
                self.negate_where(sign, x)
            }
            Ctpop => self.count_ones(ty, x),
            Ctlz => {
                let smeared = (0..width.ilog2()).fold(x, |bits, step| {
                    let shifted = b.binary_const(Srl, bits, 1 << step);
                    b.binary(Or, bits, shifted)
                });
                let zeros = b.binary_const(Xor, smeared, -1);
                b.unary(Ctpop, zeros)
            }
            Cttz => {
                let (zeros, less) = (b.binary_const(Xor, x, -1), b.binary_const(Add, x, -1));
                let trailing = b.binary(And, zeros, less);
                b.unary(Ctpop, trailing)
            }
            Bswap => {
                let last = ty.lane().bytes() as u8 - 1;
                self.permute_lanes(
                    x,
                    Type::I8,
                    &std::array::from_fn::<_, 16, _>(|at| at as u8 ^ last),
                )
            }
            _ => return None,
        };
        Some(self.b.bitcast(result, ty))
    }

    fn negate_where(&mut self, mask: Value, x: Value) -> Value {
        let flipped = self.b.binary(Xor, x, mask);
        self.b.binary(Sub, flipped, mask)
    }

    /// Multiplies the even bytes and the odd bytes as words.
    fn multiply_bytes(&mut self, op: Op, x: Value, y: Value) -> Value {
        let (words, down) = (Type::V8I16, if op == MulHiS { Sra } else { Srl });
        let [odd_x, odd_y] = [x, y].map(|it| self.with_number(words, down, it, 8));
        let odd = self.b.binary(Mul, odd_x, odd_y);
        let (even, odd) = if op == Mul {
            let even = self.binary_as(words, Mul, x, y);
            (self.with_number(words, And, even, 0xFF), self.with_number(words, Shl, odd, 8))
        } else {
            let [x, y] = [x, y].map(|it| self.with_number(words, Shl, it, 8));
            let even = self.b.binary(op, x, y);
            (self.with_number(words, Srl, even, 8), self.with_number(words, And, odd, !0xFF))
        };
        self.b.binary(Or, even, odd)
    }

    fn multiply(&mut self, ty: Type, x: Value, y: Value) -> Value {
        if ty == Type::V2I64 {
            let mut crosswise = None;
            for (high, low) in [(x, y), (y, x)] {
                if !self.is_within(high, 0, u32::MAX.into()) {
                    let high = self.with_number(ty, Srl, high, 32);
                    let product = self.instruction("x86_sse2_pmulu_dq", &[high, low]);
                    crosswise =
                        Some(crosswise.map_or(product, |sum| self.b.binary(Add, sum, product)));
                }
            }
            let low = self.instruction("x86_sse2_pmulu_dq", &[x, y]);
            return crosswise.map_or(low, |sum| {
                let high = self.b.binary_const(Shl, sum, 32);
                self.b.binary(Add, low, high)
            });
        }
        let is_word = |value| self.is_within(value, i16::MIN.into(), i16::MAX.into());
        if is_word(x) && is_word(y) {
            // With one upper word zero, each pair has just one product.
            let has_zeros = [x, y].into_iter().any(|it| self.is_within(it, 0, i16::MAX.into()));
            let y = if has_zeros { y } else { self.with_number(ty, And, y, 0xFFFF) };
            let words = [x, y].map(|it| self.b.bitcast(it, Type::V8I16));
            return self.b.push(MulAddPairs, ty, &words);
        }
        self.halves_of_products(x, y, 0)
    }

    /// The low or the high half of each product of two unsigned 32-bit lanes.
    fn halves_of_products(&mut self, x: Value, y: Value, half: u8) -> Value {
        let mut odd_lanes = |of| match self.b.function.as_splat(of) {
            None if self.b.function.op(of) != Splat => {
                self.permute_lanes(of, Type::I32, &[1, 1, 3, 3])
            }
            _ => of,
        };
        let odd_x = odd_lanes(x);
        let odd_y = if x == y { odd_x } else { odd_lanes(y) };
        let [even, odd] = [[x, y], [odd_x, odd_y]].map(|factors| {
            let products = self.instruction("x86_sse2_pmulu_dq", &factors);
            self.permute_lanes(products, Type::I32, &[half, half + 2])
        });
        self.instruction("x86_sse2_punpckldq", &[even, odd])
    }

    /// A negative factor, read as unsigned, adds the other factor to the high half.
    fn high_product(&mut self, op: Op, x: Value, y: Value) -> Value {
        let unsigned = self.halves_of_products(x, y, 1);
        let corrections = if op == MulHiS { &[(x, y), (y, x)][..] } else { &[] };
        corrections.iter().fold(unsigned, |high, &(factor, other)| {
            let sign = self.with_number(Type::V4I32, Sra, factor, 31);
            let excess = self.b.binary(And, sign, other);
            self.b.binary(Sub, high, excess)
        })
    }

    /// Divides the sizes, and then gives the result its sign.
    fn divide_by_constant(&mut self, op: Op, x: Value, y: Value) -> Option<Value> {
        let (ty, divisor) = (self.b.ty(x), self.b.function.as_splat(y)?);
        let sign = matches!(op, SDiv | SRem).then(|| self.b.compare_const(Cond::Lt, x, 0));
        let (size, by) = match sign {
            Some(sign) => (self.negate_where(sign, x), divisor.unsigned_abs()),
            None => (x, ty.lane().unsigned(divisor)),
        };
        let (b, digits) = (&mut *self.b, u64::BITS - (by - 1).leading_zeros());
        let quotient = if by.is_power_of_two() {
            b.binary_const(Srl, size, digits.into())
        } else {
            // The reciprocal has one bit more than a lane, and the mean adds that bit's product.
            let reciprocal =
                (((1 << digits) - u128::from(by)) << ty.lane().bits()) / u128::from(by) + 1;
            let high = b.binary_const(MulHiU, size, reciprocal as i64);
            let rest = b.binary(Sub, size, high);
            let half = b.binary_const(Srl, rest, 1);
            let mean = b.binary(Add, half, high);
            b.binary_const(Srl, mean, i64::from(digits) - 1)
        };
        let result = match op {
            UDiv | SDiv => quotient,
            _ if by.is_power_of_two() => b.binary_const(And, size, (by - 1) as i64),
            _ => {
                let multiple = b.binary_const(Mul, quotient, by as i64);
                b.binary(Sub, size, multiple)
            }
        };
        let result = if op == SDiv && divisor < 0 { negate(b, result) } else { result };
        Some(sign.map_or(result, |sign| self.negate_where(sign, result)))
    }

    fn count_ones(&mut self, ty: Type, x: Value) -> Value {
        let words = self.b.bitcast(x, Type::V8I16);
        let bytes = expand::count_ones_in_bytes(self.b, words);
        if ty == Type::V2I64 {
            return self.sum_bytes(bytes);
        }
        let (width, counts) = (i64::from(ty.lane().bits()), self.b.bitcast(bytes, ty));
        let totals = (3..width.ilog2()).fold(counts, |sums, step| {
            let lower = self.b.binary_const(Shl, sums, 1 << step);
            self.b.binary(Add, sums, lower)
        });
        self.b.binary_const(Srl, totals, width - 8)
    }

    /// The sum of the bytes in each half of a register.
    pub(super) fn sum_bytes(&mut self, register: Value) -> Value {
        let args = [self.b.bitcast(register, Type::V16I8), self.b.constant(Type::V16I8, 0)];
        self.b.push(SumAbsDiff, Type::V2I64, &args)
    }
}
