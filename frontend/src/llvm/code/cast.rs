//! Conversions.

use tdcc_ir::{Op, Type};

use super::integer::{from_wide, to_wide};
use super::{Operand, Parts, Reader};
use crate::llvm::Result;
use crate::llvm::types::{Ty, container};
use crate::lower::wide::Wide;
use crate::lower::{f80, float};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cast {
    Truncate,
    Extend { signed: bool },
    PointerToInt,
    IntToPointer,
    FloatTruncate,
    FloatExtend,
    FloatToInt { signed: bool },
    IntToFloat { signed: bool },
    Bits,
}

impl Cast {
    #[inline]
    pub fn named(opcode: &[u8]) -> Option<Cast> {
        Some(match opcode {
            b"trunc" => Cast::Truncate,
            b"zext" | b"sext" => Cast::Extend { signed: opcode[0] == b's' },
            b"ptrtoint" | b"ptrtoaddr" => Cast::PointerToInt,
            b"inttoptr" => Cast::IntToPointer,
            b"fptrunc" => Cast::FloatTruncate,
            b"fpext" => Cast::FloatExtend,
            b"fptosi" | b"fptoui" => Cast::FloatToInt { signed: opcode == b"fptosi" },
            b"sitofp" | b"uitofp" => Cast::IntToFloat { signed: opcode[0] == b's' },
            b"bitcast" => Cast::Bits,
            _ => return None,
        })
    }

    fn converts(self, from: Ty, to: Ty) -> bool {
        let (ints, floats) = (from.is_int() && to.is_int(), from.is_float() && to.is_float());
        match self {
            Cast::Truncate => ints && from.bits() > to.bits(),
            Cast::Extend { .. } => ints && from.bits() < to.bits(),
            Cast::PointerToInt => from == Ty::Ptr && to.is_int(),
            Cast::IntToPointer => from.is_int() && to == Ty::Ptr,
            Cast::FloatTruncate => floats && from.bits() > to.bits(),
            Cast::FloatExtend => floats && from.bits() < to.bits(),
            Cast::FloatToInt { .. } => from.is_float() && to.is_int(),
            Cast::IntToFloat { .. } => from.is_int() && to.is_float(),
            Cast::Bits => from.bits() > 0 && (from == Ty::Ptr) == (to == Ty::Ptr),
        }
    }
}

impl Reader<'_> {
    /// Reads `type value to type`.
    pub(super) fn cast(&mut self, cast: Cast) -> Result<Operand> {
        let value = self.typed_operand()?;
        self.cursor.expect_word("to")?;
        let ty = self.value_type()?;
        self.convert(cast, &value, ty)
    }

    #[inline]
    pub(super) fn convert(&mut self, cast: Cast, value: &Operand, ty: Ty) -> Result<Operand> {
        let (from, to) = (self.types.lane(value.ty), self.types.lane(ty));
        let is_same_size = match cast {
            Cast::Bits => self.total_bits(value.ty) == self.total_bits(ty),
            _ => self.with_lane(value.ty, to)? == ty,
        };
        if !is_same_size || !cast.converts(from, to) {
            let (from, to) = (self.types.show(value.ty), self.types.show(ty));
            return self.fail(format!("this conversion cannot take `{from}` to `{to}`"));
        }
        if cast == Cast::Bits {
            return self.bitcast(value, ty);
        }
        if let Some(converted) = self.packed_cast(cast, value, ty) {
            return Ok(converted);
        }
        self.lanewise(ty, [value], |this, [x]| match cast {
            Cast::FloatToInt { signed } => this.float_to_int(x, to.bits(), signed),
            Cast::IntToFloat { signed } => this.int_to_float(x, to, signed),
            Cast::FloatTruncate | Cast::FloatExtend => Ok(this.float_resize(x, to)),
            _ => Ok(Operand {
                ty: to,
                ..this.int_resize(x, to.bits(), cast == Cast::Extend { signed: true })
            }),
        })
    }

    /// The width of a scalar or a vector.
    pub(super) fn total_bits(&self, ty: Ty) -> u32 {
        self.types.lanes(ty).map_or(ty.bits(), |(lane, count)| lane.bits() * count as u32)
    }

    fn float_resize(&mut self, value: &Operand, to: Ty) -> Operand {
        match (value.ty, to.native()) {
            (Ty::F80, Some(ty)) => {
                let address = self.spill(value);
                Operand::new(to, f80::to_scalar(&mut self.b, address, ty, true))
            }
            (_, Some(ty)) => {
                let op = if to == Ty::Double { Op::FpExtend } else { Op::FpRound };
                Operand::new(to, self.b.push(op, ty, &[value.value()]))
            }
            (_, None) => {
                let address = self.scratch();
                f80::from_scalar(&mut self.b, address, value.value(), true);
                self.load_f80(address)
            }
        }
    }

    pub(super) fn float_to_int(
        &mut self,
        value: &Operand,
        bits: u32,
        signed: bool,
    ) -> Result<Operand> {
        let address = (value.ty == Ty::F80).then(|| self.spill(value));
        let (b, library, ty) = (&mut self.b, &mut self.imports, container(bits));
        let op = if signed { Op::FpToSInt } else { Op::FpToUInt };
        let parts = match (bits, address) {
            (..=64, None) => Parts::from_slice(&[b.push(op, ty, &[value.value()])]),
            (..=64, Some(address)) => Parts::from_slice(&[f80::to_scalar(b, address, ty, signed)]),
            (65..=128, None) => from_wide(Wide::from_float(b, library, value.value(), signed)),
            (65..=128, Some(address)) => from_wide(Wide::from_f80(b, library, address, signed)),
            _ => return self.unsupported("conversion from a float", Ty::Int(bits)),
        };
        Ok(self.wrap(bits, parts))
    }

    pub(super) fn int_to_float(
        &mut self,
        value: &Operand,
        to: Ty,
        signed: bool,
    ) -> Result<Operand> {
        let parts = self.widen(value, signed);
        if parts.len() > 2 {
            return self.unsupported("conversion to a float", value.ty);
        }
        let Some(ty) = to.native() else {
            let address = self.scratch();
            match *parts {
                [only] => f80::from_scalar(&mut self.b, address, only, signed),
                _ => to_wide(&parts).to_f80(&mut self.b, &mut self.imports, address, signed),
            }
            return Ok(self.load_f80(address));
        };
        let converted = match *parts {
            [only] => self.b.push(if signed { Op::SIntToFp } else { Op::UIntToFp }, ty, &[only]),
            _ => to_wide(&parts).to_float(&mut self.b, &mut self.imports, ty, signed),
        };
        Ok(Operand::new(to, converted))
    }

    /// The same bits as another scalar or vector type of the same width.
    pub(super) fn bitcast(&mut self, value: &Operand, to: Ty) -> Result<Operand> {
        if value.ty == to {
            return Ok(value.clone());
        }
        if let Some(same) = self.packed_bitcast(value, to) {
            return Ok(same);
        }
        let bits = self.pack(value)?;
        self.unpack(&bits, to)
    }

    /// A vector's lane type and length, if no lane straddles two parts of an integer.
    fn whole_lanes(&self, ty: Ty) -> Result<Option<(Ty, usize)>> {
        match self.types.lanes(ty) {
            Some((lane, _)) if 64 % lane.bits() != 0 => self.unsupported("`bitcast`", ty),
            lanes => Ok(lanes),
        }
    }

    /// The bits of a scalar or a vector, as an integer.
    fn pack(&mut self, value: &Operand) -> Result<Operand> {
        let bits = self.total_bits(value.ty);
        let mut parts: Parts =
            self.scalars(value).iter().map(|&part| float::to_bits(&mut self.b, part)).collect();
        if let Some((lane, _)) = self.whole_lanes(value.ty)? {
            let limbs = parts.chunks(64 / lane.bits() as usize).map(|lanes| {
                let mut limb = self.b.resize(lanes[0], container(bits), false);
                for (index, &next) in (1..).zip(&lanes[1..]) {
                    let next = self.b.resize(next, container(bits), false);
                    let next = self.b.binary_const(Op::Shl, next, index * i64::from(lane.bits()));
                    limb = self.b.binary(Op::Or, limb, next);
                }
                limb
            });
            parts = limbs.collect();
        } else if value.ty == Ty::F80 {
            parts[1] = self.b.resize(parts[1], Type::I64, false);
        }
        Ok(Operand { ty: Ty::Int(bits), parts })
    }

    /// Undoes [`pack`](Self::pack).
    fn unpack(&mut self, bits: &Operand, ty: Ty) -> Result<Operand> {
        let mut parts = bits.parts.clone();
        if let Some((lane, count)) = self.whole_lanes(ty)? {
            let lanes = (0..count as u32).map(|index| {
                let position = index * lane.bits();
                let mut limb = bits.parts[position as usize / 64];
                if position % 64 > 0 {
                    limb = self.b.binary_const(Op::Srl, limb, (position % 64).into());
                }
                self.int_resize(
                    &Operand::new(Ty::Int(self.b.ty(limb).bits()), limb),
                    lane.bits(),
                    false,
                )
                .value()
            });
            parts = lanes.collect();
        } else if ty == Ty::F80 {
            parts[1] = self.b.resize(parts[1], Type::I16, false);
        }
        if let Some(lane) = self.types.lane(ty).native() {
            parts.iter_mut().for_each(|part| *part = float::from_bits(&mut self.b, *part, lane));
        }
        Ok(self.vector_of(ty, parts))
    }
}
