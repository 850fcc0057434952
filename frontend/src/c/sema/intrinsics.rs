//! Calls of the target's intrinsics, such as `__builtin_x86_max_qb`. They need no declaration.

use tdcc_ir::{Intrinsic, IntrinsicId, IntrinsicParam, Line, Type};

use super::{Call, Sema};
use crate::c::{
    error::{Fault, Result},
    lex::Pos,
    tree::{Builtin, ExprId},
    types::{CONST, Prototype, Ty, VECTOR_BYTES},
};

impl Sema<'_> {
    /// The type that C gives to an IR type.
    pub(super) fn c_type(&mut self, ty: Type) -> Ty {
        match ty {
            Type::Void => Ty::VOID,
            Type::F32 => Ty::FLOAT,
            Type::F64 => Ty::DOUBLE,
            Type::I64 => Ty::LLONG,
            _ if ty.is_vector() => {
                let lane = if ty.lane() == Type::I8 { Ty::CHAR } else { self.c_type(ty.lane()) };
                self.types.vector(lane, ty.lanes())
            }
            _ => Ty::int(ty.bytes().into(), true).expect("the rest are integers"),
        }
    }

    fn prototype(&mut self, id: IntrinsicId) -> Option<Prototype> {
        let intrinsic: Intrinsic = self.module.intrinsics[id].clone();
        let types =
            || intrinsic.params.iter().map(|param| param.ty).chain(intrinsic.results.clone());
        if types().any(|ty| ty.is_vector() && u64::from(ty.bytes()) != VECTOR_BYTES) {
            return None;
        }
        let param = |it: &IntrinsicParam| match it {
            IntrinsicParam { immediate: true, .. } => Ty::INT,
            IntrinsicParam { is_address: true, .. } => self.types.pointer(Ty::VOID),
            _ => self.c_type(it.ty),
        };
        let mut params: Vec<Ty> = intrinsic.params.iter().map(param).collect();
        for &further in intrinsic.results.iter().skip(1) {
            let ty = self.c_type(further);
            params.push(self.types.pointer(ty));
        }
        Some(Prototype::new(self.c_type(intrinsic.result()), params.into_iter().collect()))
    }

    /// The intrinsic that C calls by this name.
    pub fn intrinsic(&self, name: &str) -> Option<IntrinsicId> {
        self.intrinsics.get(name).copied()
    }

    /// The intrinsic that an `asm` statement of this text means.
    pub fn assembly(&mut self, text: &str, at: Pos, line: Line) -> Option<ExprId> {
        let (id, _) = self.module.intrinsics.iter().find(|(_, it)| it.assembly == Some(text))?;
        Some(self.builtin(Builtin::Intrinsic(id, line.number), &[], Ty::VOID, at))
    }

    /// Adds an intrinsic's declaration to an error.
    fn with_declaration(
        &self,
        fault: Box<Fault>,
        id: IntrinsicId,
        wanted: &Prototype,
    ) -> Box<Fault> {
        let params: Vec<String> = wanted.params.iter().map(|&ty| self.types.spell(ty)).collect();
        let (result, name) = (self.types.spell(wanted.result), self.module.intrinsics[id].builtin);
        let params = if params.is_empty() { "void".to_owned() } else { params.join(", ") };
        fault.note(format!("it is `{result} {name}({params})`"))
    }

    /// Checks a program's own declaration of an intrinsic. Signedness may differ.
    pub fn check_intrinsic_declaration(&mut self, id: IntrinsicId, ty: Ty, at: Pos) -> Result<()> {
        let Some(wanted) = self.prototype(id) else { return Ok(()) };
        let is_alike = |(&a, &b): (&Ty, &Ty)| match self.types.is_vector(b) {
            true => self.types.is_vector(a) && self.types.size(a) == VECTOR_BYTES,
            false => self.types.shape(a) == self.types.shape(b),
        };
        let matches = self.types.prototype(ty).is_some_and(|found| {
            let same_count = found.params.len() == wanted.params.len() && !found.variadic;
            let same_params = same_count && found.params.iter().zip(&wanted.params).all(is_alike);
            is_alike((&found.result, &wanted.result)) && (found.unchecked || same_params)
        });
        let name = self.module.intrinsics[id].builtin;
        let fault =
            || Fault::new(at, format!("this declaration does not match the builtin `{name}`"));
        if matches { Ok(()) } else { Err(self.with_declaration(fault(), id, &wanted)) }
    }

    /// A call of an intrinsic. `declared` is the type that the program gave it, if it did.
    pub fn call_intrinsic(
        &mut self,
        id: IntrinsicId,
        declared: Option<Ty>,
        mut call: Call,
    ) -> Result<ExprId> {
        let intrinsic = self.module.intrinsics[id].clone();
        let name = format!("`{}`", intrinsic.builtin);
        let wanted = self
            .prototype(id)
            .ok_or_else(|| Fault::unsupported(call.at, &format!("the vector types of {name}")))?;
        if call.args.len() != wanted.params.len() {
            let fault = call.wrong_count(&name, wanted.params.len(), false);
            return Err(self.with_declaration(fault, id, &wanted));
        }
        for (index, arg) in call.args.iter_mut().enumerate() {
            let (rule, ty) = match intrinsic.params.get(index) {
                Some(&param) => (self.broken_rule(*arg, param), param.ty),
                None => {
                    let result = intrinsic.results[index - intrinsic.params.len() + 1];
                    (self.broken_rule_for_result(*arg, result), Type::I64)
                }
            };
            if let Some(rule) = rule {
                let fault =
                    Fault::new(self.at(*arg), format!("argument {} of {name} {rule}", index + 1));
                return Err(self.with_declaration(fault, id, &wanted));
            }
            let ty = self.c_type(ty);
            *arg = self.convert(*arg, ty);
        }
        let builtin = Builtin::Intrinsic(id, call.line.number);
        let result = self.builtin(builtin, &call.args, wanted.result, call.at);
        let declared = declared.and_then(|ty| self.types.prototype(ty)).map(|it| it.result);
        // A vector stays as it comes, and so suits any type of its size.
        let declared = declared.filter(|&ty| !self.types.is_vector(ty));
        Ok(self.convert(result, declared.unwrap_or(wanted.result)))
    }

    fn broken_rule(&self, arg: ExprId, param: IntrinsicParam) -> Option<String> {
        let ty = self.ty(arg);
        if param.ty.is_vector() {
            let fits = self.types.is_vector(ty) && self.types.size(ty) == VECTOR_BYTES;
            return (!fits)
                .then(|| format!("must be a vector of 16 bytes, not {}", self.spell(arg)));
        }
        let is_pointer = self.types.pointee(ty).is_some();
        if param.is_address {
            let fits = is_pointer || self.as_int(arg) == Some(0);
            return (!fits).then(|| format!("must be a pointer, not {}", self.spell(arg)));
        }
        // A 64-bit register may hold an address.
        let is_right_kind = self.types.is_int(ty)
            || (is_pointer && param.ty == Type::I64)
            || (param.ty.is_float() && self.types.is_float(ty));
        if !is_right_kind {
            let wanted = if param.ty.is_float() { "a number" } else { "an integer" };
            return Some(format!("must be {wanted}, not {}", self.spell(arg)));
        }
        let number = self.as_int(arg).and_then(|number| {
            i64::try_from(number).ok().or(u64::try_from(number)
                .ok()
                .map(|it| it as i64)
                .filter(|_| param.ty == Type::I64))
        });
        (param.immediate && !number.is_some_and(|number| param.takes(number))).then(|| {
            let (low, high) = param.limits();
            format!("is part of the instruction, so it must be a constant from {low} to {high}")
        })
    }

    /// The same for the place of a further result. Its type need only be as large.
    fn broken_rule_for_result(&self, arg: ExprId, result: Type) -> Option<String> {
        let fits = self.types.pointee(self.ty(arg)).is_some_and(|place| {
            let is_alike = self.types.fixed_size(place) == Some(result.bytes().into())
                && self.types.is_float(place) == result.is_float();
            (is_alike || self.types.is_void(place)) && !place.is(CONST)
        });
        (!fits).then(|| {
            format!(
                "must point at a place for the output, of {} bytes, not be {}",
                result.bytes(),
                self.spell(arg)
            )
        })
    }

    /// Says that there is no builtin of this name.
    pub fn unknown_builtin(&self, name: &str, at: Pos) -> Box<Fault> {
        let known = self.module.intrinsics.values().map(|intrinsic| intrinsic.builtin);
        if !name.starts_with("__builtin_x86_") {
            return Fault::unsupported(at, &format!("the builtin `{name}`")).suggest(name, known);
        }
        let mut fault = Fault::new(at, format!("the target has no builtin `{name}`"));
        fault.is_unsupported = true;
        let fault = fault.suggest(name, known);
        fault.note("`--isa FILE.td` adds instructions, and `tdcc isa list` shows them")
    }
}
