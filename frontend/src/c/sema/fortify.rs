//! What `_FORTIFY_SOURCE` is made of: `__builtin_constant_p`, the sizes of objects, and the checked
//! forms of the library's functions.
//!
//! What is not known here becomes an IR operation, which the optimiser answers after inlining. The IR
//! knows whole objects only, so where a member ends is followed here, and is handed to a wrapper
//! as part of its [`Instance`](crate::c::instance::Instance).

use tdcc_ir::{Cond, Op};

use super::{Call, Sema, library::memory_operation};
use crate::c::{
    error::{Result, fail},
    lex::Pos,
    tree::{Base, Builtin, ExprId, Form},
    types::{ATOMIC, Field, Kind, Ty, VOLATILE},
};

/// The bits of the second argument of `__builtin_object_size`, and one more that the IR has.
const OF_MEMBER: i128 = 1;
const AT_LEAST: i128 = 2;
const AT_RUN_TIME: i128 = 4;

/// How much of an expression is looked at, to tell that it has no effects.
const MAX_INSPECTED: u32 = 200;

impl Sema<'_> {
    /// Notes where `object`, which is this member of `record`, ends.
    pub(super) fn note_member(&mut self, record: ExprId, field: Field, object: ExprId) {
        let Form::Object(base, start) = self.form(object) else { return };
        let (types, whole) = (&self.types, self.ty(record));
        let size = types.size(field.ty);
        // Programs allocate more for an array at the end, whatever length it is declared with.
        let is_last = field.offset + size + u64::from(types.align(whole)) > types.size(whole)
            || types.record(whole).is_some_and(|it| {
                it.is_union || it.fields.last().is_some_and(|it| it.offset <= field.offset)
            });
        let may_grow = is_last && matches!(base, Base::Pointer(_)) && !types.is_scalar(field.ty);
        if may_grow || size == 0 || (is_last && types.record(field.ty).is_some()) {
            self.inherit_member(record, object);
        } else if !self.in_static_initializer {
            self.body.member_ends.insert(object, start.wrapping_add(size as i64));
        }
    }

    /// Notes that `to` lies in the same member as `from`, if it is the same place or a later one.
    #[inline]
    pub(super) fn inherit_member(&mut self, from: ExprId, to: ExprId) -> ExprId {
        if !self.body.member_ends.is_empty()
            && let Some(&end) = self.body.member_ends.get(&from)
            && let (
                Form::Object(base, before) | Form::Address(base, before),
                Form::Object(same, after) | Form::Address(same, after),
            ) = (self.form(from), self.form(to))
            && base == same
            && before <= after
        {
            self.body.member_ends.insert(to, end);
        }
        to
    }

    /// Whether computing a value may change something.
    pub(super) fn may_have_effects(&self, value: ExprId) -> bool {
        !self.is_harmless(value, &mut { MAX_INSPECTED })
    }

    /// Whether it is seen not to, within `budget` expressions.
    fn is_harmless(&self, expr: ExprId, budget: &mut u32) -> bool {
        *budget = budget.saturating_sub(1);
        *budget > 0
            && match self.form(expr) {
                Form::Int(_) | Form::Float(_) | Form::Temp(_) => true,
                Form::Object(base, _) | Form::Address(base, _) => match base {
                    Base::Local(_) | Base::Global(_) => true,
                    Base::Pointer(inner) | Base::Value(inner) => self.is_harmless(inner, budget),
                },
                Form::Load(object) => {
                    self.types.inner_qualifiers(self.ty(object)) & (VOLATILE | ATOMIC) == 0
                        && self.is_harmless(object, budget)
                }
                Form::BitField(inner, _)
                | Form::Convert(inner)
                | Form::Unary(_, inner)
                | Form::Not(inner)
                | Form::Expect(inner, _) => self.is_harmless(inner, budget),
                Form::Binary(_, left, right) => {
                    self.is_harmless(left, budget) && self.is_harmless(right, budget)
                }
                Form::Logical { left, right, .. } => {
                    self.is_harmless(left, budget) && self.is_harmless(right, budget)
                }
                Form::Conditional(condition, yes, no) => {
                    [condition, yes, no].iter().all(|&it| self.is_harmless(it, budget))
                }
                Form::Builtin(
                    Builtin::Op(Op::ObjectSize | Op::IsConstant | Op::UMin)
                    | Builtin::MemberBound(_),
                    args,
                ) => args.as_slice(&self.body.lists).iter().all(|&it| self.is_harmless(it, budget)),
                _ => false,
            }
    }

    /// Whether a question about a value may be left to the optimiser, which evaluates it.
    fn may_defer(&self, value: ExprId) -> bool {
        let needs_constant = self.in_static_initializer || self.in_constant_expression;
        self.options.optimize
            && !needs_constant
            && !self.body.strict_floats
            && !self.may_have_effects(value)
    }

    /// `__builtin_constant_p(value)`.
    fn is_constant(&mut self, value: ExprId, at: Pos) -> ExprId {
        let is_known = matches!(self.form(value), Form::Int(_) | Form::Float(_))
            || self.as_string(value).is_some();
        let ty = self.ty(value);
        let is_number = self.types.is_arithmetic(ty)
            && self.types.shape(ty).scalar().is_some_and(|it| !it.is_vector());
        match !is_known && is_number && self.may_defer(value) {
            true => self.builtin(Builtin::Op(Op::IsConstant), &[value], Ty::INT, at),
            false => self.int(is_known, Ty::INT, at),
        }
    }

    fn object_size(&mut self, pointer: ExprId, kind: i128, at: Pos) -> ExprId {
        let in_member = self.body.rest_of_member(pointer).filter(|_| kind & OF_MEMBER != 0);
        let variable = match self.form(pointer) {
            Form::Address(Base::Local(id), offset) => Some((self.body.locals[id].ty, offset)),
            // The initialiser of a flexible array member makes a variable larger than its type.
            Form::Address(Base::Global(id), offset)
                if self.types.record(self.globals[id].ty).is_none() || in_member.is_some() =>
            {
                Some((self.globals[id].ty, offset))
            }
            _ => None,
        };
        if let Some((ty, offset)) = variable
            && let Some(size @ 1..) = self.types.fixed_size(ty)
        {
            let rest = size.saturating_sub(offset as u64);
            return self.int(in_member.map_or(rest, |it| it.min(rest)), Ty::ULONG, at);
        }
        let unknown = if kind & AT_LEAST != 0 { 0 } else { in_member.unwrap_or(u64::MAX) };
        let unknown = self.int(unknown, Ty::ULONG, at);
        if !self.may_defer(pointer) || kind & (AT_LEAST | OF_MEMBER) == AT_LEAST | OF_MEMBER {
            return unknown;
        }
        let wanted = self.int(kind & !OF_MEMBER, Ty::INT, at);
        let whole = self.builtin(Builtin::Op(Op::ObjectSize), &[pointer, wanted], Ty::ULONG, at);
        let bound = match self.parameter_in(pointer).filter(|_| kind & OF_MEMBER != 0) {
            Some(index) => {
                self.body.bounded_params.push(index);
                self.builtin(Builtin::MemberBound(index), &[], Ty::ULONG, at)
            }
            None if in_member.is_some() => unknown,
            None => return whole,
        };
        self.builtin(Builtin::Op(Op::UMin), &[whole, bound], Ty::ULONG, at)
    }

    /// The index of the parameter that a value is read from.
    fn parameter_in(&self, value: ExprId) -> Option<u32> {
        match self.form(value) {
            Form::Convert(inner) | Form::Load(inner)
                if self.types.pointee(self.ty(inner)).is_some() =>
            {
                self.parameter_in(inner)
            }
            Form::Object(Base::Local(local), 0) => {
                self.body.params.iter().position(|it| it.0 == local).map(|it| it as u32)
            }
            _ => None,
        }
    }

    /// Calls the plain function where the check of `__NAME_chk` is known to pass.
    fn checked_call(&mut self, name: &str, plain: &str, call: &Call) -> Result<ExprId> {
        let (at, has_length) = (call.at, !matches!(plain, "strcpy" | "stpcpy" | "strcat"));
        let checked = format!("__{plain}_chk");
        if call.args.len() != 3 + usize::from(has_length) {
            return Err(call.wrong_count(&format!("`{name}`"), 3 + usize::from(has_length), false));
        }
        let (mut effects, mut args) = (self.nothing(at), call.args.clone());
        for (index, arg) in args.iter_mut().enumerate() {
            let value = if index < 2 { *arg } else { self.assigned(*arg, Ty::ULONG)? };
            *arg = self.keep(value, &mut effects);
        }
        let (room, no_limit) = (args[args.len() - 1], self.int(-1, Ty::ULONG, at));
        let mut proofs = vec![self.arithmetic(Op::Compare(Cond::Eq), room, no_limit, Ty::INT, at)];
        if has_length && plain != "strncat" {
            proofs.push(self.arithmetic(Op::Compare(Cond::ULe), args[2], room, Ty::INT, at));
        }
        let mut is_safe = self.int(0, Ty::INT, at);
        for proof in proofs {
            let is_known = self.is_constant(proof, at);
            let holds = self.arithmetic(Op::And, is_known, proof, Ty::INT, at);
            is_safe = self.arithmetic(Op::Or, is_safe, holds, Ty::INT, at);
        }
        let unchecked = Call { args: args[..args.len() - 1].into(), ..*call };
        // Inlining may yet make the length a constant.
        let fast = match memory_operation(plain) {
            Some(op) => {
                let to = self.assigned(args[0], Ty::VOID_POINTER)?;
                let from = self.assigned(
                    args[1],
                    if op == Op::MemSet { Ty::UCHAR } else { Ty::VOID_POINTER },
                )?;
                let fill = self.builtin(Builtin::Op(op), &[to, from, args[2]], Ty::VOID, at);
                self.then(fill, to)
            }
            None => self.call_library(plain, unchecked)?,
        };
        let careful = self.call_library(&checked, Call { args, ..*call })?;
        let result = self.conditional(is_safe, fast, careful, at)?;
        Ok(self.then(effects, result))
    }

    pub(super) fn call_fortify(
        &mut self,
        name: &str,
        stem: &str,
        call: &Call,
    ) -> Result<Option<ExprId>> {
        let at = call.at;
        Ok(Some(match stem {
            "constant_p" => self.is_constant(call.exactly::<1>(name)?[0], at),
            "object_size" | "dynamic_object_size" => {
                let [pointer, kind] = call.exactly(name)?;
                let kind @ 0..=3 = self.required_int(kind, "the kind of size")? else {
                    return fail(self.at(kind), "the kind of size must be from 0 to 3");
                };
                let pointer = match self.types.kind(self.ty(pointer)) {
                    Kind::Pointer(_) => pointer,
                    _ => self.assigned(pointer, Ty::VOID_POINTER)?,
                };
                self.object_size(
                    pointer,
                    kind | if stem == "object_size" { 0 } else { AT_RUN_TIME },
                    at,
                )
            }
            "va_arg_pack" | "va_arg_pack_len" => {
                let [] = call.exactly(name)?;
                self.body.uses_pack = true;
                let builtin =
                    if stem == "va_arg_pack" { Builtin::Pack } else { Builtin::PackLength };
                self.builtin(builtin, &[], Ty::INT, at)
            }
            _ => match stem.strip_prefix("__").and_then(|it| it.strip_suffix("_chk")) {
                Some(
                    plain @ ("memcpy" | "memmove" | "mempcpy" | "memset" | "strcpy" | "stpcpy"
                    | "strcat" | "strncpy" | "stpncpy" | "strncat"),
                ) => self.checked_call(name, plain, call)?,
                _ => return Ok(None),
            },
        }))
    }
}
