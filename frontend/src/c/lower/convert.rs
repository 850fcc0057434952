//! Conversions between scalar types.

use tdcc_ir::{Op, Type, Value};

use super::{Lowering, Val};
use crate::{
    c::{
        tree::ExprId,
        types::{Shape, Ty},
    },
    lower::{f80, f128, wide::Wide},
};

impl Lowering<'_, '_> {
    /// The value of an expression, as another type.
    pub(super) fn conversion(&mut self, expr: ExprId, to: Ty) -> Val {
        if self.sema.types.is_void(to) {
            self.effect(expr);
            return Val::Void;
        } else if to == Ty::BOOL {
            return Val::Scalar(self.truth(expr, true));
        }
        let value = self.value(expr);
        let (from, types) = (self.body[expr].ty, &self.sema.types);
        if self.body.strict_floats && (types.is_float(from) || types.is_float(to)) {
            let value = self.anchored(value);
            let value = self.convert(value, from, to);
            return self.anchored(value);
        }
        let value = self.convert(value, from, to);
        self.wrapped(value, to)
    }

    /// A float that the optimiser can neither know nor drop, if the program looks at the
    /// floating-point environment. An operation between such values runs where it stands.
    #[inline]
    pub(super) fn pinned(&mut self, value: Val) -> Val {
        match value {
            _ if !self.body.strict_floats => value,
            Val::Scalar(scalar) if self.b.ty(scalar).is_int() => value,
            Val::Wide(_) => value,
            _ => self.anchored(value),
        }
    }

    /// The same, for any number.
    fn anchored(&mut self, value: Val) -> Val {
        match value {
            Val::Scalar(value) => Val::Scalar(self.through_volatile(value)),
            Val::Wide(Wide { low, high }) => {
                Val::Wide(Wide { low: self.through_volatile(low), high })
            }
            Val::At(from) => {
                let (parts, to) =
                    (f80::Parts::load(&mut self.b, from), f80::temporary(&mut self.b));
                f80::Parts { exponent: self.through_volatile(parts.exponent), ..parts }
                    .store(&mut self.b, to);
                Val::At(to)
            }
            Val::Void => value,
        }
    }

    pub(super) fn through_volatile(&mut self, value: Value) -> Value {
        let ty = self.b.ty(value);
        let slot = self.b.temporary(ty.bytes(), ty.bytes());
        self.b.effect(Op::VolatileStore, &[value, slot]);
        self.b.push(Op::VolatileLoad, ty, &[slot])
    }

    /// A conversion to or from `_Float128`. The other side has this sign if it is an integer.
    fn convert_quad(&mut self, value: Val, to: Shape, signed: bool) -> Val {
        let (b, module) = (&mut self.b, &mut self.sema.module);
        match (value, to) {
            (Val::At(from), _) => Val::Scalar(f128::from_f80(b, module, from)),
            (Val::Wide(value), _) => Val::Scalar(value.to_float(b, module, f128::TYPE, signed)),
            (_, Shape::Scalar(ty)) => {
                Val::Scalar(f128::convert(b, module, value.single(), ty, signed))
            }
            (_, Shape::Wide) => Val::Wide(Wide::from_float(b, module, value.single(), signed)),
            _ => Val::At(f128::to_f80(b, module, value.single())),
        }
    }

    pub(super) fn convert(&mut self, value: Val, from: Ty, to: Ty) -> Val {
        if to == Ty::BOOL && from != Ty::BOOL {
            return Val::Scalar(self.compare_with_zero(value, true));
        }
        let types = &self.sema.types;
        let (to_signed, shape) = (types.is_signed(to), types.shape(to));
        // As in gcc, a pointer is extended with its sign.
        let signed = types.is_signed(from) || types.pointee(from).is_some();
        if (from == Ty::FLOAT128) != (to == Ty::FLOAT128) {
            return self.convert_quad(value, shape, signed || to_signed);
        }
        if shape == Shape::F80 && !matches!(value, Val::At(_)) {
            let result = self.temporary(to);
            match value {
                Val::Wide(value) => {
                    value.to_f80(&mut self.b, &mut self.sema.module, result, signed)
                }
                _ => f80::from_scalar(&mut self.b, result, value.single(), signed),
            }
            return Val::At(result);
        }
        let (b, module) = (&mut self.b, &mut self.sema.module);
        match (value, shape) {
            (Val::Scalar(value), Shape::Scalar(ty)) => {
                Val::Scalar(self.convert_scalar(value, signed, ty, to_signed))
            }
            (Val::Scalar(value), _) if b.ty(value).is_int() => {
                Val::Wide(Wide::extend(b, value, signed))
            }
            (Val::Scalar(value), _) => Val::Wide(Wide::from_float(b, module, value, to_signed)),
            (Val::Wide(value), Shape::Scalar(ty)) if ty.is_int() => {
                Val::Scalar(b.resize(value.low, ty, false))
            }
            (Val::Wide(value), Shape::Scalar(ty)) => {
                Val::Scalar(value.to_float(b, module, ty, signed))
            }
            (Val::At(value), Shape::Scalar(ty)) => {
                Val::Scalar(f80::to_scalar(b, value, ty, to_signed))
            }
            (Val::At(value), Shape::Wide) => Val::Wide(Wide::from_f80(b, module, value, to_signed)),
            _ => value,
        }
    }

    fn convert_scalar(&mut self, value: Value, signed: bool, to: Type, to_signed: bool) -> Value {
        let from = self.b.ty(value);
        let op = match (from.is_int(), to.is_int()) {
            _ if from == to => return value,
            (true, true) => return self.resize(value, to, signed),
            (true, false) if signed => Op::SIntToFp,
            (true, false) => Op::UIntToFp,
            (false, true) if to_signed => Op::FpToSInt,
            (false, true) => Op::FpToUInt,
            (false, false) if to == Type::F64 => Op::FpExtend,
            (false, false) => Op::FpRound,
        };
        self.b.push(op, to, &[value])
    }

    /// Extends or truncates an integer, and undoes an extension where it can.
    pub(super) fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let function = &self.b.function;
        match (function.op(value), function.args(value)) {
            (Op::Zext | Op::Sext, &[narrow]) if function.ty(narrow) == to => narrow,
            _ => self.b.resize(value, to, signed),
        }
    }
}
