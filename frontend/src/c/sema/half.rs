//! `_Float16`. The IR holds only its bits. As in gcc, arithmetic is done in `float` and rounded at
//! an assignment or a cast, and libgcc converts.

use tdcc_ir::{Cond, Line, Op};

use super::{Call, Sema};
use crate::{
    c::{
        float::Precision,
        lex::Pos,
        tree::{Builtin, ExprId},
        types::Ty,
    },
    lower::float::class,
};

impl Sema<'_> {
    /// A conversion between `_Float16` and another real type.
    pub(super) fn convert_half(&mut self, value: ExprId, to: Ty) -> ExprId {
        let at = self.at(value);
        if let Some(&unrounded) = self.body.unrounded.get(&value) {
            return self.convert(unrounded, to);
        } else if let Some(folded) = self.fold_conversion(value, to) {
            return self.add(folded, to, at);
        }
        // An integer that a `double` does not hold is too large anyway.
        let is_float = self.types.is_float(self.ty(value));
        let value = if is_float { value } else { self.convert(value, Ty::DOUBLE) };
        let name = match self.ty(value).precision() {
            Precision::Half => "__extendhfsf2",
            Precision::Single => "__truncsfhf2",
            Precision::Double => "__truncdfhf2",
            Precision::Extended => "__truncxfhf2",
            Precision::Quad => "__trunctfhf2",
        };
        let call = Call { args: [value][..].into(), at, line: Line::default() };
        let result = self.call_library(name, call).expect("the argument suits it");
        self.convert(result, to)
    }

    /// A value that can be computed with.
    #[inline]
    pub(super) fn widened(&mut self, value: ExprId) -> ExprId {
        if self.ty(value) == Ty::FLOAT16 { self.convert_half(value, Ty::FLOAT) } else { value }
    }

    /// A test of the sign or of the class. Only the bits tell whether it is normal or signals.
    pub(super) fn test_half(&mut self, test: Builtin, value: ExprId, at: Pos) -> ExprId {
        let bits = self.builtin(Builtin::Reinterpret, &[value], Ty::USHORT, at);
        let bits = self.convert(bits, Ty::INT);
        let Builtin::IsInClass(classes) = test else {
            return self.with_constant(Op::Srl, bits, 15, at);
        };
        let (first, last) = match classes {
            class::ZERO => (0, 0),
            class::SUBNORMAL => (1, 0x3ff),
            class::NORMAL => (0x400, 0x7bff),
            class::FINITE => (0, 0x7bff),
            class::INFINITE => (0x7c00, 0x7c00),
            class::SIGNALING_NAN => (0x7c01, 0x7dff),
            _ => (0x7c01, 0x7fff),
        };
        let magnitude = self.with_constant(Op::And, bits, 0x7fff, at);
        let distance = self.with_constant(Op::Sub, magnitude, first, at);
        let distance = self.convert(distance, Ty::UINT);
        self.with_constant(Op::Compare(Cond::ULe), distance, last - first, at)
    }

    /// The `_Float16` that an operation gives. Further operations use the `float` instead.
    pub(super) fn half_result(&mut self, unrounded: ExprId) -> ExprId {
        let rounded = self.convert_half(unrounded, Ty::FLOAT16);
        self.body.unrounded.insert(rounded, unrounded);
        rounded
    }
}
