//! Inputs to try a meaning on: the values at which mistakes show, and random ones.

use fastrand::Rng;
use tdcc_ir::Type;
use tdcc_tables::{CustomKind, CustomOperand};

const FLOATS: [f64; 12] = [
    0.0,
    1.0,
    0.5,
    2.0,
    3.0,
    0.1,
    255.0,
    16_777_217.0,
    2_147_483_648.0,
    1e-40,
    f64::INFINITY,
    f64::NAN,
];

/// A sequence of values that follows from a seed.
pub struct Samples(pub Rng);

impl Samples {
    /// Starts the sequence of a seed.
    pub fn new(seed: u64) -> Samples {
        Samples(Rng::with_seed(seed))
    }

    /// The bits of a value of this type. An integer may be made of narrower lanes, since a meaning
    /// may take it apart.
    pub fn value(&mut self, ty: Type) -> u128 {
        let narrower =
            Type::int(8 << self.0.u8(..3)).filter(|_| ty.lane().is_int() && self.0.u8(..4) == 0);
        let packed = narrower.and_then(|lane| Type::vector(lane, ty.bits() / lane.bits()));
        let ty = packed.unwrap_or(ty);
        ty.from_lanes((0..ty.lanes()).map(|_| self.scalar(ty.lane())))
    }

    /// A value that an input may have.
    pub fn input(&mut self, operand: &CustomOperand) -> u128 {
        let CustomKind::Immediate { min, max } = operand.kind else {
            return self.value(operand.seen);
        };
        let number = Some(self.scalar(operand.ty)).filter(|it| (min..=max).contains(it));
        operand.ty.splat(number.unwrap_or_else(|| self.0.i64(min..=max)))
    }

    fn scalar(&mut self, ty: Type) -> i64 {
        let (sign, random) = (if self.0.bool() { 1 } else { -1 }, &mut self.0);
        if ty.is_float() {
            let number = sign as f64
                * match random.u8(..4) {
                    0 => return random.i64(..),
                    1 => FLOATS[random.usize(..FLOATS.len())],
                    _ => random.f64() * f64::from(1 << random.u8(..12)),
                };
            let bits =
                if ty == Type::F32 { (number as f32).to_bits().into() } else { number.to_bits() };
            return bits as i64;
        }
        ty.signed(match random.u8(..6) {
            0 => random.i64(-2..=2),
            1 => random.i64(0..=70),
            2 => (1i64 << random.u32(..ty.bits()))
                .wrapping_mul(sign)
                .wrapping_add(random.i64(-1..=1)),
            3 => random.i64(..) >> random.u32(64 - ty.bits()..64),
            _ => random.i64(..),
        })
    }
}
