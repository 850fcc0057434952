//! Float arithmetic and intrinsics. An `x86_fp80` goes through memory for each operation.

use tdcc_ir::{Cond, Op, Value};

use super::{Operand, Parts, Reader};
use crate::llvm::Result;
use crate::llvm::types::Ty;
use crate::lower::f80;
use crate::lower::float::{self, Representation};

/// The intrinsics that are calls to the C library, with the number of floats that each takes.
fn library_arity(name: &str) -> Option<usize> {
    match name {
        "sqrt" | "floor" | "ceil" | "trunc" | "rint" | "nearbyint" | "round" | "roundeven"
        | "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" | "exp"
        | "exp2" | "exp10" | "log" | "log2" | "log10" => Some(1),
        "pow" | "atan2" => Some(2),
        "fma" => Some(3),
        _ => None,
    }
}

impl Reader<'_> {
    /// Room for an `x86_fp80`. Each is new, which lets the optimiser see where a value goes.
    pub(super) fn scratch(&mut self) -> Value {
        f80::temporary(&mut self.b)
    }

    /// Puts an `x86_fp80` into memory, and gives its address.
    pub(super) fn spill(&mut self, value: &Operand) -> Value {
        let address = self.scratch();
        self.store_f80(value, address);
        address
    }

    pub(super) fn store_f80(&mut self, value: &Operand, to: Value) {
        f80::Parts { significand: value.parts[0], exponent: value.parts[1] }.store(&mut self.b, to);
    }

    pub(super) fn load_f80(&mut self, from: Value) -> Operand {
        let f80::Parts { significand, exponent } = f80::Parts::load(&mut self.b, from);
        Operand { ty: Ty::F80, parts: Parts::from_slice(&[significand, exponent]) }
    }

    /// [`Op::FNeg`] or [`Op::FAbs`].
    pub(super) fn float_unary(&mut self, op: Op, value: &Operand) -> Operand {
        if value.ty != Ty::F80 {
            return Operand::new(value.ty, self.b.unary(op, value.value()));
        }
        let address = self.spill(value);
        f80::unary(&mut self.b, op, address, address);
        self.load_f80(address)
    }

    pub(super) fn float_binary(&mut self, op: Op, left: &Operand, right: &Operand) -> Operand {
        if left.ty != Ty::F80 {
            return Operand::new(left.ty, self.b.binary(op, left.value(), right.value()));
        }
        let (left, right) = (self.spill(left), self.spill(right));
        let result = self.scratch();
        f80::binary(&mut self.b, op, result, left, right);
        self.load_f80(result)
    }

    pub(super) fn float_compare(&mut self, cond: Cond, left: &Operand, right: &Operand) -> Value {
        if left.ty != Ty::F80 {
            return self.b.compare(cond, left.value(), right.value());
        }
        let (left, right) = (self.spill(left), self.spill(right));
        f80::compare(&mut self.b, cond, left, right)
    }

    /// Calls the function of `<math.h>` for the type of the first argument.
    pub(super) fn call_math(
        &mut self,
        stem: &str,
        result: Ty,
        args: &[Operand],
    ) -> Result<Operand> {
        let suffix = match args[0].ty {
            Ty::Float => "f",
            Ty::F80 => "l",
            _ => "",
        };
        self.call_library(&format!("{stem}{suffix}"), result, args)
    }

    /// As [`int_intrinsic`](Self::int_intrinsic), for a first argument that is a float.
    pub(super) fn float_intrinsic(
        &mut self,
        name: &[&str],
        result: Ty,
        args: &[Operand],
    ) -> Result<Option<Operand>> {
        let ty = args[0].ty;
        let is_uniform = args.iter().all(|arg| arg.ty == ty);
        Ok(Some(match (name, args) {
            (["is", "fpclass", ..], [x, classes]) if let Some(classes) = self.known(classes) => {
                let found = self.representation(x).is_in(&mut self.b, classes as u32);
                Operand::new(Ty::BOOL, found)
            }
            (["ldexp", ..], [_, Operand { ty: Ty::Int(32), .. }]) => {
                self.call_math("ldexp", ty, args)?
            }
            (["powi", ..], [_, Operand { ty: Ty::Int(32), .. }]) => {
                let name = match ty {
                    Ty::Float => "__powisf2",
                    Ty::Double => "__powidf2",
                    _ => "__powixf2",
                };
                self.call_library(name, ty, args)?
            }
            _ if !is_uniform => return Ok(None),
            (["fabs", ..], [x]) => self.float_unary(Op::FAbs, x),
            (["sqrt", ..], [x]) if ty != Ty::F80 => self.float_unary(Op::FSqrt, x),
            (["canonicalize", ..], [x]) => {
                let one = self.int_constant(32, 1);
                let one = self.int_to_float(&one, ty, true)?;
                self.float_binary(Op::FMul, x, &one)
            }
            (["fmuladd", ..], [x, y, z]) => {
                let product = self.float_binary(Op::FMul, x, y);
                self.float_binary(Op::FAdd, &product, z)
            }
            (["copysign", ..], [x, y]) if ty == Ty::F80 => {
                let (x, y) = (self.spill(x), self.spill(y));
                f80::copy_sign(&mut self.b, x, x, y);
                self.load_f80(x)
            }
            (["copysign", ..], [x, y]) => {
                Operand::new(ty, float::copy_sign(&mut self.b, x.value(), y.value()))
            }
            (["minnum" | "maxnum", ..], [_, _]) if ty == Ty::F80 => {
                self.call_math(&format!("f{}", &name[0][..3]), ty, args)?
            }
            (["minnum" | "maxnum", ..], [x, y]) => {
                let beats = if name[0] == "minnum" { Cond::FLt } else { Cond::FGt };
                Operand::new(ty, float::extreme(&mut self.b, beats, x.value(), y.value()))
            }
            (["minimum" | "maximum" | "minimumnum" | "maximumnum", ..], [x, y]) => {
                self.ordered_extreme(name[0].starts_with("min"), name[0].ends_with("num"), x, y)
            }
            (["lround" | "llround" | "lrint" | "llrint", ..], [_]) if result.is_int() => {
                let rounded = self.call_math(name[0], Ty::I64, args)?;
                self.int_resize(&rounded, result.bits(), true)
            }
            (["fptosi" | "fptoui", "sat", ..], [x]) if result.is_int() => {
                self.float_to_int_saturating(x, result.bits(), name[0] == "fptosi")?
            }
            (["frexp" | "modf" | "sincos", ..], [x]) => self.two_results(name[0], x)?,
            ([name, ..], _) if library_arity(name) == Some(args.len()) => {
                self.call_math(name, ty, args)?
            }
            _ => return Ok(None),
        }))
    }

    fn representation(&mut self, value: &Operand) -> Representation {
        if value.ty != Ty::F80 {
            return Representation::of(&mut self.b, value.value());
        }
        let address = self.spill(value);
        Representation::of_f80(&mut self.b, address)
    }

    /// A minimum or maximum for which -0 is less than +0. A NaN wins unless `prefers_number`.
    fn ordered_extreme(
        &mut self,
        is_minimum: bool,
        prefers_number: bool,
        x: &Operand,
        y: &Operand,
    ) -> Operand {
        let (is_less, is_equal) =
            (self.float_compare(Cond::FLt, x, y), self.float_compare(Cond::FEq, x, y));
        let is_negative = self.representation(x).is_negative(&mut self.b);
        let is_less = self.b.select(is_equal, is_negative, is_less);
        let mut winner =
            if is_minimum { self.choose(is_less, x, y) } else { self.choose(is_less, y, x) };
        for (one, other) in [(x, y), (y, x)] {
            let is_nan = self.float_compare(Cond::FUnordered, one, one);
            winner = self.choose(is_nan, if prefers_number { other } else { one }, &winner);
        }
        winner
    }

    /// A function of the C library that gives results through pointers.
    fn two_results(&mut self, name: &str, x: &Operand) -> Result<Operand> {
        let places = [(); 2].map(|()| Operand::new(Ty::Ptr, self.scratch()));
        let mut parts = match name {
            "sincos" => {
                self.call_math(name, Ty::Void, &[x.clone(), places[0].clone(), places[1].clone()])?;
                self.load_value(Op::Load, x.ty, places[0].value())?.parts
            }
            _ => self.call_math(name, x.ty, &[x.clone(), places[1].clone()])?.parts,
        };
        let second = if name == "frexp" { Ty::Int(32) } else { x.ty };
        parts.extend(self.load_value(Op::Load, second, places[1].value())?.parts);
        Ok(Operand { ty: self.pair_type(x.ty, second)?, parts })
    }

    fn float_to_int_saturating(&mut self, x: &Operand, bits: u32, signed: bool) -> Result<Operand> {
        let (ones, zero) = (self.int_constant(bits, -1), self.int_constant(bits, 0));
        let greatest = self.int_binary_const(Op::Srl, &ones, signed.into())?;
        let least = self.int_binary(Op::Xor, &greatest, &ones)?;
        let mut result = self.float_to_int(x, bits, signed)?;
        // The greatest integer may round up as a float, but then the float below it is in range.
        for (limit, beyond) in [(&greatest, Cond::FGe), (&least, Cond::FLe)] {
            let bound = self.int_to_float(limit, x.ty, signed)?;
            let is_beyond = self.float_compare(beyond, x, &bound);
            result = self.choose(is_beyond, limit, &result);
        }
        let is_nan = self.float_compare(Cond::FUnordered, x, x);
        Ok(self.choose(is_nan, &zero, &result))
    }
}
