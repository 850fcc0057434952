//! The builtins that the macros of `<math.h>` and `<tgmath.h>` expand to.

use tdcc_ir::{Cond, Op};

use super::{Call, Sema, library::with_float_suffix};
use crate::{
    c::{
        error::{Result, fail},
        float::Real,
        lex::{Pos, literal},
        tree::{Builtin, ExprId, Form},
        types::Ty,
    },
    lower::float::class,
};

fn comparison(stem: &str) -> Option<Cond> {
    Some(match stem {
        "isgreater" => Cond::FGt,
        "isgreaterequal" => Cond::FGe,
        "isless" => Cond::FLt,
        "islessequal" => Cond::FLe,
        "islessgreater" => Cond::FNe,
        "isunordered" => Cond::FUnordered,
        _ => return None,
    })
}

fn test(stem: &str) -> Option<Builtin> {
    Some(match stem {
        "isnan" => Builtin::IsInClass(class::NAN),
        "isinf" => Builtin::IsInClass(class::INFINITE),
        "isfinite" | "finite" => Builtin::IsInClass(class::FINITE),
        "isnormal" => Builtin::IsInClass(class::NORMAL),
        "issubnormal" => Builtin::IsInClass(class::SUBNORMAL),
        "iszero" => Builtin::IsInClass(class::ZERO),
        "issignaling" => Builtin::IsInClass(class::SIGNALING_NAN),
        "signbit" => Builtin::SignBit,
        _ => return None,
    })
}

impl Sema<'_> {
    /// A call of `name`, which is `stem` with the prefix of builtins.
    pub(super) fn call_math(
        &mut self,
        name: &str,
        stem: &str,
        call: &Call,
    ) -> Result<Option<ExprId>> {
        let at = call.at;
        if let Some(cond) = comparison(stem) {
            let [left, right] = call.exactly(name)?;
            let ty = self.types.common(self.ty(left), self.ty(right));
            if !self.types.is_float(ty) {
                return fail(at, format!("`{name}` compares floating-point numbers"));
            }
            let ty = ty.max(Ty::FLOAT);
            let (left, right) = (self.assigned(left, ty)?, self.assigned(right, ty)?);
            return Ok(Some(self.arithmetic(Op::Compare(cond), left, right, Ty::INT, at)));
        }
        if let Some((test, _)) = with_float_suffix(stem, test) {
            let value = self.float(call.exactly::<1>(name)?[0], name)?;
            return Ok(Some(self.test_float(test, value, at)));
        }
        let typed = ["inf", "huge_val", "nan", "nans", "copysign"];
        let typed = with_float_suffix(stem, |stem| typed.into_iter().find(|&it| it == stem));
        let (stem, ty) = typed.unwrap_or((stem, Ty::DOUBLE));
        Ok(Some(match stem {
            "inf" | "huge_val" => self.add(Form::Float(Real::infinity(ty.precision())), ty, at),
            "nan" | "nans" => {
                let payload =
                    self.as_string(call.exactly::<1>(name)?[0]).filter(|it| !it.is_empty());
                let payload = match payload.map(literal::number) {
                    Some(Ok(literal::Number::Int(payload, _))) => Some(payload.into()),
                    _ => None,
                };
                self.add(Form::Float(Real::nan(ty.precision(), stem == "nan", payload)), ty, at)
            }
            "copysign" => {
                let [magnitude, sign] = call.exactly(name)?;
                let args = [self.assigned(magnitude, ty)?, self.assigned(sign, ty)?];
                match args.map(|arg| self.form(arg)) {
                    [Form::Float(a), Form::Float(b)] if a.is_negative() == b.is_negative() => {
                        args[0]
                    }
                    [Form::Float(_), Form::Float(_)] => self.unary(Op::FNeg, args[0], at),
                    _ => self.builtin(Builtin::CopySign, &args, ty, at),
                }
            }
            "isinf_sign" => {
                let value = self.float(call.exactly::<1>(name)?[0], name)?;
                let (compute, value) = self.save(value);
                let [negative, positive, finite] = [-1, 1, 0].map(|it| self.int(it, Ty::INT, at));
                let is_negative = self.test_float(Builtin::SignBit, value, at);
                let sign = self.conditional(is_negative, negative, positive, at)?;
                let is_infinite = self.test_float(Builtin::IsInClass(class::INFINITE), value, at);
                let result = self.conditional(is_infinite, sign, finite, at)?;
                self.then(compute, result)
            }
            "fpclassify" => {
                let [nan, infinite, normal, subnormal, mut result, value] = call.exactly(name)?;
                let value = self.float(value, name)?;
                let (compute, value) = self.save(value);
                let classes = [class::SUBNORMAL, class::NAN, class::INFINITE, class::NORMAL];
                for (class, answer) in classes.into_iter().zip([subnormal, nan, infinite, normal]) {
                    let is_in = self.test_float(Builtin::IsInClass(class), value, at);
                    result = self.conditional(is_in, answer, result, at)?;
                }
                self.then(compute, result)
            }
            "tgmath" => self.generic_math(call)?,
            _ => return Ok(None),
        }))
    }

    fn float(&self, value: ExprId, name: &str) -> Result<ExprId> {
        if !self.types.is_float(self.ty(value)) {
            let found = self.spell(value);
            return fail(
                self.at(value),
                format!("`{name}` needs a floating-point number, not {found}"),
            );
        }
        Ok(value)
    }

    fn test_float(&mut self, test: Builtin, value: ExprId, at: Pos) -> ExprId {
        let answer = match (test, self.form(value)) {
            _ if self.ty(value) == Ty::FLOAT16 => return self.test_half(test, value, at),
            (Builtin::IsInClass(classes), Form::Float(it)) if classes != class::SIGNALING_NAN => {
                it.class() & classes != 0
            }
            (Builtin::SignBit, Form::Float(it)) => it.is_negative(),
            _ => {
                let answer = self.builtin(test, &[value], Ty::BOOL, at);
                return self.convert(answer, Ty::INT);
            }
        };
        self.int(answer, Ty::INT, at)
    }

    /// Of the functions among the first arguments, calls the one for the type of the others.
    fn generic_math(&mut self, call: &Call) -> Result<ExprId> {
        let prototype = |&arg: &ExprId| self.types.prototype(self.types.pointee(self.ty(arg))?);
        let prototypes: Vec<_> = call.args.iter().map_while(prototype).collect();
        let args = &call.args[prototypes.len()..];
        let param = |function: usize, index: usize| prototypes[function].params.get(index).copied();
        let varies =
            |&index: &usize| (1..prototypes.len()).any(|it| param(it, index) != param(0, index));
        let generic: Vec<usize> = (0..args.len()).filter(varies).collect();
        let types = generic.iter().map(|&index| self.types.real(self.ty(args[index])));
        let real = types.map(|ty| if self.types.is_float(ty) { ty } else { Ty::DOUBLE }).max();
        let is_complex = generic.iter().any(|&index| self.types.is_complex(self.ty(args[index])));
        let fits = |&function: &usize| {
            generic.iter().all(|&index| {
                param(function, index).is_some_and(|ty| {
                    Some(self.types.real(ty)) == real && (self.types.is_complex(ty) || !is_complex)
                })
            })
        };
        match (0..prototypes.len()).find(fits) {
            Some(function) => self.call(call.args[function], Call { args: args.into(), ..*call }),
            None => fail(call.at, "no function of `<tgmath.h>` takes these arguments"),
        }
    }
}
