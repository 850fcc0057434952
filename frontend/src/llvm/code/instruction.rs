//! The syntax of instructions and constant expressions, and those that only move parts around.

use tdcc_ir::{Cond, Op, Value};

use super::call::Manner;
use super::cast::Cast;
use super::{Operand, Reader};
use crate::llvm::Result;
use crate::llvm::cursor::show;
use crate::llvm::types::Ty;

/// An instruction that may also be a constant expression.
#[derive(Clone, Copy)]
enum Pure {
    Int(Op),
    /// `None` is `frem`.
    Float(Option<Op>),
    IntCompare,
    FloatCompare,
    Cast(Cast),
    Select,
    ElementPointer,
}

impl Pure {
    #[inline]
    fn named(opcode: &[u8]) -> Option<Pure> {
        Some(match opcode {
            b"getelementptr" => Pure::ElementPointer,
            b"icmp" => Pure::IntCompare,
            b"fcmp" => Pure::FloatCompare,
            b"select" => Pure::Select,
            b"add" => Pure::Int(Op::Add),
            b"sub" => Pure::Int(Op::Sub),
            b"mul" => Pure::Int(Op::Mul),
            b"udiv" => Pure::Int(Op::UDiv),
            b"sdiv" => Pure::Int(Op::SDiv),
            b"urem" => Pure::Int(Op::URem),
            b"srem" => Pure::Int(Op::SRem),
            b"and" => Pure::Int(Op::And),
            b"or" => Pure::Int(Op::Or),
            b"xor" => Pure::Int(Op::Xor),
            b"shl" => Pure::Int(Op::Shl),
            b"lshr" => Pure::Int(Op::Srl),
            b"ashr" => Pure::Int(Op::Sra),
            b"fadd" => Pure::Float(Some(Op::FAdd)),
            b"fsub" => Pure::Float(Some(Op::FSub)),
            b"fmul" => Pure::Float(Some(Op::FMul)),
            b"fdiv" => Pure::Float(Some(Op::FDiv)),
            b"frem" => Pure::Float(None),
            _ => Pure::Cast(Cast::named(opcode)?),
        })
    }
}

impl Reader<'_> {
    /// Reads what follows `opcode`, which is neither a terminator nor a leading `phi`.
    #[inline]
    pub(super) fn instruction(&mut self, opcode: &[u8]) -> Result<Operand> {
        match opcode {
            b"load" => self.load(),
            b"store" => self.store(),
            b"alloca" => self.alloca(),
            b"call" => self.call(Manner::Plain),
            b"tail" | b"notail" | b"musttail" => {
                self.cursor.expect_word("call")?;
                self.b.function.attributes.no_tail_calls |= opcode == b"notail";
                self.call(if opcode == b"musttail" { Manner::MustTail } else { Manner::Plain })
            }
            _ if let Some(pure) = Pure::named(opcode) => self.pure(pure, false),
            b"freeze" => self.typed_operand(),
            b"fneg" => {
                self.skip_flags();
                let value = self.typed_operand()?;
                self.require(self.types.lane(value.ty).is_float(), "a float", value.ty)?;
                if let Some(negated) = self.packed(Op::FNeg, &[&value]) {
                    return Ok(negated);
                }
                self.lanewise(value.ty, [&value], |this, [x]| Ok(this.float_unary(Op::FNeg, x)))
            }
            b"extractvalue" | b"insertvalue" => self.aggregate_member(opcode == b"insertvalue"),
            b"extractelement" | b"insertelement" => self.vector_element(opcode == b"insertelement"),
            b"shufflevector" => self.shuffle(),
            b"atomicrmw" => self.atomic_update(),
            b"cmpxchg" => self.compare_exchange(),
            b"fence" => self.fence(),
            b"va_arg" => self.va_arg(),
            b"phi" => self.fail("a `phi` must come before the other instructions of its block"),
            b"addrspacecast" => self.fail("address spaces are not supported"),
            b"landingpad" => self.fail("a `landingpad` must come right after its block's phis"),
            _ if self.cursor.peek() == b':' => {
                self.fail("the block before this label has no terminator")
            }
            _ => self.fail(format!("`{}` is not an instruction", show(opcode))),
        }
    }

    /// Reads what follows `opcode` in a constant, if it is the opcode of an expression.
    pub(super) fn expression(&mut self, opcode: &[u8]) -> Result<Option<Operand>> {
        let Some(pure) = Pure::named(opcode) else { return Ok(None) };
        let value = self.pure(pure, true)?;
        self.cursor.expect(b')')?;
        Ok(Some(value))
    }

    /// Passes the flags after an opcode, and tells whether `disjoint` was among them.
    #[inline]
    pub(super) fn skip_flags(&mut self) -> bool {
        let mut is_disjoint = false;
        loop {
            if let [b'p', ..] | [b'i', b'0'..=b'9', ..] = self.cursor.text[self.cursor.at..] {
                return is_disjoint;
            }
            let word = self.cursor.peek_word();
            match word {
                b"inbounds" | b"nsw" | b"nuw" | b"nusw" | b"exact" | b"nneg" | b"samesign"
                | b"fast" | b"nnan" | b"ninf" | b"nsz" | b"arcp" | b"contract" | b"afn"
                | b"reassoc" => {}
                b"disjoint" => is_disjoint = true,
                _ => return is_disjoint,
            }
            self.cursor.pass(word);
        }
    }

    fn pure(&mut self, pure: Pure, is_constant: bool) -> Result<Operand> {
        let is_disjoint = self.skip_flags();
        let predicate = match pure {
            Pure::IntCompare | Pure::FloatCompare => self.cursor.word(),
            _ => &[],
        };
        if is_constant {
            self.cursor.expect(b'(')?;
        }
        let mut pair = |is_right: fn(Ty) -> bool, what| -> Result<[Operand; 2]> {
            let left = self.typed_operand()?;
            self.require(is_right(self.types.lane(left.ty)), what, left.ty)?;
            self.cursor.expect(b',')?;
            let right = if is_constant { self.operand_of(left.ty) } else { self.operand(left.ty) };
            Ok([left, right?])
        };
        match pure {
            Pure::ElementPointer => self.element_pointer(),
            Pure::Cast(cast) => self.cast(cast),
            Pure::Select => self.select(),
            Pure::Int(op) => {
                let [left, right] = pair(Ty::is_int, "integers")?;
                // An addition can become part of an address.
                let op = if is_disjoint && op == Op::Or && left.ty.native().is_some() {
                    Op::Add
                } else {
                    op
                };
                if let Some(result) = self.packed(op, &[&left, &right]) {
                    return Ok(result);
                }
                self.lanewise(left.ty, [&left, &right], |this, [x, y]| this.int_binary(op, x, y))
            }
            Pure::Float(op) => {
                let [left, right] = pair(Ty::is_float, "floats")?;
                if let Some(result) = op.and_then(|op| self.packed(op, &[&left, &right])) {
                    return Ok(result);
                }
                self.lanewise(left.ty, [&left, &right], |this, [x, y]| match op {
                    Some(op) => Ok(this.float_binary(op, x, y)),
                    None => this.call_math("fmod", x.ty, &[x.clone(), y.clone()]),
                })
            }
            Pure::IntCompare => {
                let [left, right] =
                    pair(|ty| ty.is_int() || ty == Ty::Ptr, "integers or pointers")?;
                let Some(cond) = int_condition(predicate) else {
                    return self.bad_predicate(predicate);
                };
                self.compare(cond, &left, &right)
            }
            Pure::FloatCompare => {
                let [left, right] = pair(Ty::is_float, "floats")?;
                match (float_condition(predicate), predicate) {
                    (Some(cond), _) => self.compare(cond, &left, &right),
                    (None, b"true" | b"false") => {
                        self.compare_lanes(&left, &right, |this, _, _| {
                            this.int_constant(1, (predicate == b"true").into()).value()
                        })
                    }
                    _ => self.bad_predicate(predicate),
                }
            }
        }
    }

    fn bad_predicate(&self, predicate: &[u8]) -> Result<Operand> {
        self.fail(format!("`{}` is not a condition of this comparison", show(predicate)))
    }

    #[inline]
    fn compare(&mut self, cond: Cond, left: &Operand, right: &Operand) -> Result<Operand> {
        let ty = self.with_lane(left.ty, Ty::BOOL)?;
        match self.packed_compare(cond, ty, [left, right]) {
            Some(mask) => Ok(mask),
            None if cond.is_float() => {
                self.compare_lanes(left, right, |this, x, y| this.float_compare(cond, x, y))
            }
            None => self.compare_lanes(left, right, |this, x, y| this.int_compare(cond, x, y)),
        }
    }

    #[inline]
    pub(super) fn compare_lanes(
        &mut self,
        left: &Operand,
        right: &Operand,
        compare: impl Fn(&mut Self, &Operand, &Operand) -> Value,
    ) -> Result<Operand> {
        let ty = self.with_lane(left.ty, Ty::BOOL)?;
        self.lanewise(ty, [left, right], |this, [x, y]| {
            Ok(Operand::new(Ty::BOOL, compare(this, x, y)))
        })
    }

    fn select(&mut self) -> Result<Operand> {
        let (condition, yes) = (self.typed_operand()?, self.next_operand()?);
        self.cursor.expect(b',')?;
        let no = self.operand_of(yes.ty)?;
        if condition.ty == Ty::BOOL {
            return Ok(self.choose(condition.value(), &yes, &no));
        }
        let expected = self.with_lane(yes.ty, Ty::BOOL)?;
        self.require(condition.ty == expected, "a condition of type `i1`", condition.ty)?;
        if let Some(chosen) = self.packed_select([&condition, &yes, &no]) {
            return Ok(chosen);
        }
        self.lanewise(yes.ty, [&condition, &yes, &no], |this, [condition, yes, no]| {
            Ok(this.choose(condition.value(), yes, no))
        })
    }

    /// `condition ? yes : no`, for a condition that is 1 or 0.
    pub(super) fn choose(&mut self, condition: Value, yes: &Operand, no: &Operand) -> Operand {
        let parts = yes.parts.iter().zip(&no.parts).map(|(&x, &y)| {
            match (yes.ty, self.b.function.as_const(x), self.b.function.as_const(y)) {
                _ if x == y => x,
                (Ty::BOOL, Some(1), _) => self.b.binary(Op::Or, condition, y),
                (Ty::BOOL, _, Some(0)) => self.b.binary(Op::And, condition, x),
                _ => self.b.select(condition, x, y),
            }
        });
        Operand { ty: yes.ty, parts: parts.collect() }
    }

    fn aggregate_member(&mut self, is_insertion: bool) -> Result<Operand> {
        let mut whole = self.typed_operand()?;
        let inserted = is_insertion.then(|| self.next_operand()).transpose()?;
        let (mut ty, mut first) = (whole.ty, 0);
        self.cursor.expect(b',')?;
        loop {
            let index = self.cursor.number()?;
            let Some(member) =
                self.types.member(ty, index).filter(|_| matches!(ty, Ty::Aggregate(_)))
            else {
                return self.fail(format!("`{}` has no member {index}", self.types.show(ty)));
            };
            (ty, first) = (member.ty, first + member.part as usize);
            if !self.cursor.eat_operand_comma() {
                break;
            }
        }
        let parts = &mut whole.parts[first..][..self.types.layout(ty).parts as usize];
        let Some(inserted) = inserted else { return Ok(Operand { ty, parts: (&*parts).into() }) };
        self.require(inserted.ty == ty, &format!("a `{}`", self.types.show(ty)), inserted.ty)?;
        parts.copy_from_slice(&inserted.parts);
        Ok(whole)
    }
}

fn int_condition(predicate: &[u8]) -> Option<Cond> {
    Some(match predicate {
        b"eq" => Cond::Eq,
        b"ne" => Cond::Ne,
        b"slt" => Cond::Lt,
        b"sle" => Cond::Le,
        b"sgt" => Cond::Gt,
        b"sge" => Cond::Ge,
        b"ult" => Cond::ULt,
        b"ule" => Cond::ULe,
        b"ugt" => Cond::UGt,
        b"uge" => Cond::UGe,
        _ => return None,
    })
}

pub(super) fn float_condition(predicate: &[u8]) -> Option<Cond> {
    Some(match predicate {
        b"oeq" => Cond::FEq,
        b"one" => Cond::FNe,
        b"olt" => Cond::FLt,
        b"ole" => Cond::FLe,
        b"ogt" => Cond::FGt,
        b"oge" => Cond::FGe,
        b"ord" => Cond::FOrdered,
        b"uno" => Cond::FUnordered,
        b"ueq" => Cond::FUEq,
        b"une" => Cond::FUNe,
        b"ult" => Cond::FULt,
        b"ule" => Cond::FULe,
        b"ugt" => Cond::FUGt,
        b"uge" => Cond::FUGe,
        _ => return None,
    })
}
