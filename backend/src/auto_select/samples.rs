//! The values on which expressions are compared. They only find candidates, so a poor sample can
//! cost time or a match, and never a wrong result.

use smallvec::SmallVec;
use tdcc_ir::Type;

use super::expression::{Expression, Input};

/// How many samples an expression is evaluated on.
pub const COUNT: usize = 24;

/// The samples whose values are all small and positive. Code that only nearly computes a meaning
/// tends to agree with it on these.
pub const SMALL: std::ops::Range<usize> = 1..7;

/// The values of an expression's inputs.
pub type Sample = SmallVec<[u128; 4]>;

/// The mixing step of SplitMix64.
fn scramble(seed: u64) -> u64 {
    let mut bits = seed.wrapping_add(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

/// A value whose lanes are `pick` of a random number each. Floats are of like size, so that no sum
/// loses a term.
fn by_lane(ty: Type, seed: u64, pick: impl Fn(u64) -> i64) -> u128 {
    ty.from_lanes((0..ty.lanes()).map(|lane| {
        let number = pick(scramble(seed ^ (lane as u64) << 56));
        let float = f64::from(number as i16) / 7.0;
        match ty.lane() {
            Type::F32 => (float as f32).to_bits().into(),
            Type::F64 => float.to_bits() as i64,
            _ => number,
        }
    }))
}

/// What a load finds at an address.
pub fn in_memory(ty: Type, address: u64) -> u128 {
    let ty = if ty.lane().is_float() { ty } else { Type::int(ty.bits()).unwrap_or(Type::V2I64) };
    by_lane(ty, address, |random| random as i64)
}

/// Sample number `index`. The first depends on the inputs alone, and later ones also lie beside
/// the expression's constants, where its comparisons change.
pub fn sample(expression: &Expression, index: usize) -> Sample {
    let constants = || expression.terms.iter().filter_map(|term| Some((term.ty, term.bits()?)));
    let value = |(position, input): (usize, &Input)| {
        let seed = scramble((index * 16 + position) as u64);
        let sign = 1i64 << (input.ty.lane().bits().min(input.bits.into()) - 1);
        input.fit(by_lane(input.ty, seed, |random| match (index, random % 8) {
            _ if SMALL.contains(&index) => (random >> 57) as i64,
            (0 | 7..10, _) => random as i64,
            (_, 0 | 1) if let count @ 1.. = constants().count() => {
                let (ty, bits) = constants().nth((random >> 8) as usize % count).expect("counted");
                ty.get_lane(bits, 0).wrapping_add((random >> 32) as i64 % 3 - 1)
            }
            (_, 2) => [0, -1, sign, sign.wrapping_sub(1)][(random >> 8) as usize % 4],
            (_, 3) => index as i64,
            _ => random as i64 >> ((random >> 3) % 62),
        }))
    };
    expression.inputs.iter().enumerate().map(value).collect()
}
