//! Bit-fields, and the integer types that are narrower than their size.

use tdcc_ir::{Op, Type, Value};

use super::{Lowering, Val, memory::Place};
use crate::{
    c::types::{Bits, Shape, Ty},
    lower::{exact_accesses, wide::Wide},
};

/// Only a bit-field's own bytes are accessed, so that no neighbour is touched and nothing is read
/// past the end.
fn accesses(bits: Bits) -> impl Iterator<Item = (i64, Type)> {
    exact_accesses(bits.bytes() as u32)
}

impl Lowering<'_, '_> {
    pub(super) fn load_field(&mut self, place: Place, bits: Bits) -> Val {
        if let Shape::Scalar(ty) = self.sema.types.shape(place.ty) {
            return Val::Scalar(self.load_bits(place, bits, ty));
        }
        let (low, high) = bits.halves();
        let low = self.load_bits(place, low, Type::I64);
        Val::Wide(match high {
            Some(high) => {
                let upper = Place { address: self.b.offset(place.address, 8), ..place };
                Wide { low, high: self.load_bits(upper, high, Type::I64) }
            }
            None => Wide::extend(&mut self.b, low, self.sema.types.is_signed(place.ty)),
        })
    }

    pub(super) fn store_field(&mut self, value: Val, place: Place, bits: Bits) {
        let Val::Wide(value) = value else { return self.store_bits(value.single(), place, bits) };
        let (low, high) = bits.halves();
        self.store_bits(value.low, place, low);
        if let Some(high) = high {
            let upper = Place { address: self.b.offset(place.address, 8), ..place };
            self.store_bits(value.high, upper, high);
        }
    }

    /// What an object holds after `value` is stored in it.
    pub(super) fn as_stored(&mut self, value: Val, place: Place) -> Val {
        place.bits.map_or(value, |bits| self.narrowed(value, bits.width, place.ty))
    }

    /// Wraps a value to the width of its type.
    #[inline]
    pub(super) fn wrapped(&mut self, value: Val, ty: Ty) -> Val {
        self.sema.types.precise_width(ty).map_or(value, |width| self.narrowed(value, width, ty))
    }

    /// The low bits of an integer, extended as `ty` says.
    fn narrowed(&mut self, value: Val, width: u8, ty: Ty) -> Val {
        match value {
            Val::Wide(Wide { low, high }) if width > 64 => {
                Val::Wide(Wide { low, high: self.keep_bits(high, width - 64, ty) })
            }
            Val::Wide(Wide { low, .. }) => {
                let low = self.keep_bits(low, width, ty);
                Val::Wide(Wide::extend(&mut self.b, low, self.sema.types.is_signed(ty)))
            }
            _ => Val::Scalar(self.keep_bits(value.single(), width, ty)),
        }
    }

    /// Shifts left, or right by a negative count.
    fn shift(&mut self, value: Value, count: i64) -> Value {
        match count {
            0 => value,
            1.. => self.b.binary_const(Op::Shl, value, count),
            _ => self.b.binary_const(Op::Srl, value, -count),
        }
    }

    fn load_bits(&mut self, place: Place, bits: Bits, ty: Type) -> Value {
        let work = if bits.bytes() > 4 { Type::I64 } else { ty.max(Type::I32) };
        let mut joined = None;
        for (offset, access) in accesses(bits) {
            let address = self.b.offset(place.address, offset);
            let piece = self.b.push(place.load_op(), access, &[address]);
            let piece = self.b.resize(piece, work, false);
            let piece = self.shift(piece, 8 * offset - i64::from(bits.shift));
            joined = Some(joined.map_or(piece, |joined| self.b.binary(Op::Or, joined, piece)));
        }
        let value =
            self.keep_bits(joined.expect("a named bit-field has bits"), bits.width, place.ty);
        self.b.resize(value, ty, false)
    }

    fn keep_bits(&mut self, value: Value, width: u8, ty: Ty) -> Value {
        let spare = i64::from(self.b.ty(value).bits()) - i64::from(width);
        match spare {
            0 => value,
            _ if self.sema.types.is_signed(ty) => {
                let top = self.shift(value, spare);
                self.b.binary_const(Op::Sra, top, spare)
            }
            _ => self.b.binary_const(Op::And, value, (u64::MAX >> (64 - width)) as i64),
        }
    }

    fn store_bits(&mut self, value: Value, place: Place, bits: Bits) {
        let field = (u128::MAX >> (128 - bits.width)) << bits.shift;
        for (offset, access) in accesses(bits) {
            let (address, mask) =
                (self.b.offset(place.address, offset), (field >> (8 * offset)) as i64);
            let is_whole = access.signed(mask) == -1;
            let mut new = match self.b.function.as_const(value) {
                Some(known) => {
                    let placed = (i128::from(known) << bits.shift) >> (8 * offset);
                    self.b.constant(access, placed as i64 & mask)
                }
                None => {
                    let wide = self.b.resize(value, access.max(self.b.ty(value)), false);
                    let placed = self.shift(wide, i64::from(bits.shift) - 8 * offset);
                    let placed = self.b.resize(placed, access, false);
                    if is_whole { placed } else { self.b.binary_const(Op::And, placed, mask) }
                }
            };
            if !is_whole {
                let old = self.b.push(place.load_op(), access, &[address]);
                let kept = self.b.binary_const(Op::And, old, !mask);
                new = self.b.binary(Op::Or, kept, new);
            }
            self.b.effect(place.store_op(), &[new, address]);
        }
    }
}
