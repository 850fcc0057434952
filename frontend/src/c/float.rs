//! Floating-point constants, computed exactly as the target would, whatever the host.

use std::cmp::Ordering;

use rustc_apfloat::{
    Float, FloatConvert, Round,
    ieee::{Double, Half, Quad, Single, X87DoubleExtended as Extended},
};
use tdcc_ir::Op;

use crate::lower::float::class;

/// The format of a floating type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Precision {
    Half,
    Single,
    Double,
    Extended,
    Quad,
}

/// A number of any [`Precision`], in that precision's encoding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Real {
    low: u64,
    high: u64,
    precision: Precision,
}

/// Evaluates `$body` with `$format` naming the arithmetic of a precision.
macro_rules! with_format {
    ($precision:expr, $format:ident => $body:expr) => {
        match $precision {
            Precision::Half => {
                type $format = Half;
                $body
            }
            Precision::Single => {
                type $format = Single;
                $body
            }
            Precision::Double => {
                type $format = Double;
                $body
            }
            Precision::Extended => {
                type $format = Extended;
                $body
            }
            Precision::Quad => {
                type $format = Quad;
                $body
            }
        }
    };
}

impl Real {
    /// The number with this encoding.
    pub fn from_bits(bits: u128, precision: Precision) -> Real {
        Real { low: bits as u64, high: (bits >> 64) as u64, precision }
    }

    /// Its format.
    pub fn precision(self) -> Precision {
        self.precision
    }

    /// The encoding.
    pub fn bits(self) -> u128 {
        u128::from(self.high) << 64 | u128::from(self.low)
    }

    fn get<F: Float>(self) -> F {
        F::from_bits(self.bits())
    }

    /// Reads a decimal or hexadecimal literal without its suffix.
    pub fn parse(text: &str, precision: Precision) -> Option<Real> {
        let bits = match (precision, text.starts_with("0x")) {
            (Precision::Single, false) => text.parse::<f32>().ok()?.to_bits().into(),
            (Precision::Double, false) => text.parse::<f64>().ok()?.to_bits().into(),
            _ => with_format!(precision, F => text.parse::<F>().ok()?.to_bits()),
        };
        Some(Real::from_bits(bits, precision))
    }

    /// Positive infinity.
    pub fn infinity(precision: Precision) -> Real {
        Real::from_bits(with_format!(precision, F => F::INFINITY.to_bits()), precision)
    }

    /// A positive NaN.
    pub fn nan(precision: Precision, quiet: bool, payload: Option<u128>) -> Real {
        let bits = with_format!(precision, F => {
            if quiet { F::qnan(payload) } else { F::snan(payload) }.to_bits()
        });
        Real::from_bits(bits, precision)
    }

    /// The number nearest to an integer.
    pub fn from_int(value: i128, signed: bool, precision: Precision) -> Real {
        let bits = with_format!(precision, F => {
            if signed { F::from_i128(value) } else { F::from_u128(value as u128) }.value.to_bits()
        });
        Real::from_bits(bits, precision)
    }

    /// Rounds towards zero, to an integer of `width` bits. One out of range gives the nearest.
    pub fn to_int(self, width: usize, signed: bool) -> i128 {
        with_format!(self.precision, F => match signed {
            true => self.get::<F>().to_i128_r(width, Round::TowardZero, &mut true).value,
            false => self.get::<F>().to_u128_r(width, Round::TowardZero, &mut true).value as i128,
        })
    }

    /// The nearest number of another precision.
    pub fn convert(self, to: Precision) -> Real {
        let bits = with_format!(self.precision, From => with_format!(to, To => {
            FloatConvert::<To>::convert(self.get::<From>(), &mut false).value.to_bits()
        }));
        Real::from_bits(bits, to)
    }

    /// [`Op::FNeg`] or [`Op::FAbs`].
    pub fn unary(self, op: Op) -> Option<Real> {
        let bits = with_format!(self.precision, F => match op {
            Op::FNeg => (-self.get::<F>()).to_bits(),
            Op::FAbs => self.get::<F>().abs().to_bits(),
            _ => return None,
        });
        Some(Real::from_bits(bits, self.precision))
    }

    /// One of the four arithmetic operations, on numbers of the same precision.
    pub fn binary(self, op: Op, right: Real) -> Option<Real> {
        let bits = with_format!(self.precision, F => {
            let (left, right) = (self.get::<F>(), right.get::<F>());
            let result = match op {
                Op::FAdd => left + right,
                Op::FSub => left - right,
                Op::FMul => left * right,
                Op::FDiv => left / right,
                _ => return None,
            };
            result.value.to_bits()
        });
        Some(Real::from_bits(bits, self.precision))
    }

    /// Compares numbers of the same precision. A NaN has no order.
    pub fn compare(self, right: Real) -> Option<Ordering> {
        with_format!(self.precision, F => self.get::<F>().partial_cmp(&right.get::<F>()))
    }

    /// Whether this is a zero of either sign.
    pub fn is_zero(self) -> bool {
        self.class() == class::ZERO
    }

    /// Whether the sign bit is set.
    pub fn is_negative(self) -> bool {
        with_format!(self.precision, F => self.get::<F>().is_negative())
    }

    /// The [`class`] that it is in.
    pub fn class(self) -> u32 {
        with_format!(self.precision, F => match self.get::<F>() {
            number if number.is_nan() => class::NAN,
            number if number.is_infinite() => class::INFINITE,
            number if number.is_zero() => class::ZERO,
            number if number.is_denormal() => class::SUBNORMAL,
            _ => class::NORMAL,
        })
    }

    /// Whether this is neither an infinity nor a NaN.
    pub fn is_finite(self) -> bool {
        self.class() & class::FINITE != 0
    }
}
