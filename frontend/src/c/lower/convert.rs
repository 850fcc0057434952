//! Conversions between scalar types.

use tdcc_ir::{Op, Type, Value};

use super::{Lowering, Val};
use crate::{
    c::{
        tree::ExprId,
        types::{Shape, Ty},
    },
    lower::{f80, wide::Wide},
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
        self.convert(value, self.body[expr].ty, to)
    }

    pub(super) fn convert(&mut self, value: Val, from: Ty, to: Ty) -> Val {
        if to == Ty::BOOL && from != Ty::BOOL {
            return Val::Scalar(self.compare_with_zero(value, true));
        }
        let types = &self.sema.types;
        let (to_signed, shape) = (types.is_signed(to), types.shape(to));
        // As in gcc, a pointer is extended with its sign.
        let signed = types.is_signed(from) || types.pointee(from).is_some();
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
