//! Constrained floating point: operations that must see the rounding mode of their moment, and
//! raise their exceptions then.
//!
//! Each is the plain operation, between two volatile asms without text. One hides its arguments and
//! the other reads its result, so it is neither folded, nor moved, nor dropped.

use tdcc_ir::{Cond, InlineAsm, Op};

use super::cast::Cast;
use super::instruction::float_condition;
use super::{Operand, Reader};
use crate::llvm::Result;
use crate::llvm::attributes::ValueAttributes;
use crate::llvm::function_attributes::Attributes;
use crate::llvm::types::Ty;

impl Reader<'_> {
    /// Reads the arguments of `llvm.experimental.constrained.NAME`.
    pub(super) fn strict_operation(&mut self, name: &[&str], result: Ty) -> Result<Operand> {
        // A rounding mode among the words only says what the mode is known to be.
        let (mut args, mut words) = (Vec::new(), Vec::new());
        self.cursor.expect(b'(')?;
        while self.cursor.has_item(args.len() + words.len(), b')')? {
            if self.cursor.eat_word("metadata") {
                self.cursor.expect(b'!')?;
                words.push(self.cursor.string()?);
                continue;
            }
            let ty = self.value_type()?;
            ValueAttributes::read(&mut self.cursor, &mut self.types)?;
            let arg = self.operand(ty)?;
            args.push(self.opaque(arg));
        }
        self.end_call(&mut Attributes::default())?;

        let stem = name.first().copied().unwrap_or_default();
        let condition = words.first().and_then(|word| float_condition(word));
        let is_float_pair =
            matches!(&args[..], [x, y] if x.ty == y.ty && self.types.lane(x.ty).is_float());
        let value = match (stem, &args[..]) {
            ("fadd" | "fsub" | "fmul" | "fdiv" | "frem", [x, y]) if is_float_pair => {
                Some(self.lanewise(x.ty, [x, y], |this, [x, y]| match Op::from_name(stem) {
                    Some(op) => Ok(this.float_binary(op, x, y)),
                    None => this.call_math("fmod", x.ty, &[x.clone(), y.clone()]),
                })?)
            }
            ("fcmp" | "fcmps", [x, y]) if is_float_pair && let Some(cond) = condition => {
                if stem == "fcmps" {
                    let raised =
                        self.lanewise(x.ty, [x, y], |this, [x, y]| this.raise_if_unordered(x, y))?;
                    self.opaque(raised);
                }
                Some(self.compare_lanes(x, y, |this, x, y| this.float_compare(cond, x, y))?)
            }
            (_, [x]) if let Some(cast) = Cast::named(stem.as_bytes()) => {
                Some(self.convert(cast, x, result)?)
            }
            _ => self.arithmetic_intrinsic(name, result, &args)?,
        };
        match value.filter(|value| value.ty == result) {
            Some(value) => Ok(self.opaque(value)),
            None => self.unsupported(&format!("a constrained `{stem}`"), result),
        }
    }

    /// Our comparisons are quiet. This divides 0 by 0 where a signalling one would raise.
    fn raise_if_unordered(&mut self, x: &Operand, y: &Operand) -> Result<Operand> {
        let is_ordered = Operand::new(Ty::BOOL, self.float_compare(Cond::FOrdered, x, y));
        let number = self.int_to_float(&is_ordered, x.ty, false)?;
        Ok(self.float_binary(Op::FDiv, &number, &number))
    }

    /// The same value, of which the optimiser knows nothing.
    fn opaque(&mut self, mut value: Operand) -> Operand {
        for part in &mut value.parts {
            let ty = self.b.ty(*part);
            let constraints = vec![if ty.is_int() { "=r" } else { "=x" }.into(), "0".into()];
            let asm = InlineAsm {
                constraints,
                results: vec![ty],
                is_volatile: true,
                ..InlineAsm::default()
            };
            *part = self.b.push(Op::Asm(asm.leak()), ty, &[*part]);
        }
        value
    }
}
