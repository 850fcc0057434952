//! Calls of builtins. Those that take more than expressions, or ask where they stand, are read here.

use super::{Parser, scope::Binding};
use crate::c::{
    error::{Result, fail},
    globals::{Global, State},
    lex::{Name, Pos, Tok},
    tree::ExprId,
    types::{CONST, Ty},
};

impl Parser<'_> {
    /// Reads the arguments, if `name` is that of a builtin.
    pub(super) fn builtin_call(
        &mut self,
        name: Name,
        binding: Option<Binding>,
        at: Pos,
    ) -> Result<Option<ExprId>> {
        let text = self.text(name);
        if !["__builtin_", "__atomic_", "__sync_"].iter().any(|prefix| text.starts_with(prefix)) {
            return Ok(None);
        }
        let text = text.to_owned();
        let declared = match binding {
            Some(Binding::Global(id)) => Some(&self.sema.globals[id]),
            Some(_) => return Ok(None),
            None => None,
        };
        if let Some(intrinsic) = self.sema.intrinsic(&text) {
            let (ty, call) = (declared.map(|global| global.ty), self.arguments(at)?);
            return self.sema.call_intrinsic(intrinsic, ty, call).map(Some);
        }
        // A program's own function may have such a name, but not a mere declaration of an
        // instruction, which would only fail when linking.
        let is_own = |global: &&Global| {
            !matches!(global.state, State::Declared) || !text.starts_with("__builtin_")
        };
        if declared.filter(is_own).is_some() {
            return Ok(None);
        }
        let expr = match text.strip_prefix("__builtin_").unwrap_or("") {
            "va_arg" => self.va_arg(at)?,
            "offsetof" => self.parenthesized(|parser| parser.offset_of(at))?,
            "choose_expr" => self.parenthesized(Self::choice)?,
            "types_compatible_p" => self.parenthesized(|parser| parser.types_compatible(at))?,
            "convertvector" => {
                self.advance();
                let value = self.value()?;
                self.expect(Tok::Comma)?;
                let ty = self.type_operand()?.0;
                self.sema.convert_vector(value, ty, at)?
            }
            "has_attribute" => self.parenthesized(|parser| parser.has_attribute(at))?,
            stem => self.builtin_function(&text, stem, at)?,
        };
        Ok(Some(expr))
    }

    /// Reads the call of a builtin whose arguments are all expressions.
    fn builtin_function(&mut self, name: &str, stem: &str, at: Pos) -> Result<ExprId> {
        self.sema.follows_members |= stem.ends_with("object_size");
        let call = self.arguments(at)?;
        let function = self.function.id.map(|id| self.sema.globals[id].ty);
        let is_variadic =
            function.and_then(|ty| self.sema.types.prototype(ty)).is_some_and(|it| it.variadic);
        match stem {
            "va_start" | "c23_va_start" if !is_variadic => {
                return fail(at, "`va_start` needs a function that takes `...`");
            }
            "setjmp" => _ = self.current_function("`__builtin_setjmp`", at)?,
            "LINE" => return Ok(self.sema.int(call.line.number, Ty::INT, at)),
            "FILE" => {
                let path = self.tokens.files.get(usize::from(call.line.file));
                let path = path.cloned().unwrap_or_default().into_bytes();
                return Ok(self.sema.string(path, Ty::CHAR.with(CONST), at));
            }
            "FUNCTION" => return Ok(self.function_name(at)),
            _ => {}
        }
        if let Some(expr) = self.sema.call_builtin(name, &call)? {
            return Ok(expr);
        }
        // Any function of the library that is declared has a `__builtin_` form.
        match self.linked_by_text(stem) {
            Some(id) => {
                let callee = self.sema.global(id, at);
                self.sema.call(callee, call)
            }
            None => Err(self.sema.unknown_builtin(name, at)),
        }
    }

    fn va_arg(&mut self, at: Pos) -> Result<ExprId> {
        self.advance();
        let list = self.assignment()?;
        self.expect(Tok::Comma)?;
        let (ty, sizes) = self.type_operand()?;
        let value = self.sema.va_arg(list, ty, at)?;
        self.after_sizes(&sizes, value)
    }

    fn offset_of(&mut self, at: Pos) -> Result<ExprId> {
        let ty = self.type_name()?;
        self.expect(Tok::Comma)?;
        let null = self.sema.int(0, Ty::VOID_POINTER, at);
        let record = self.sema.object_at(null, ty, at);
        let (name, at) = self.identifier()?;
        let member = self.sema.member(record, name, &self.tokens.names, at)?;
        let member = self.postfix(member)?;
        let address = self.sema.address_of(member, at)?;
        Ok(self.sema.convert(address, Ty::ULONG))
    }

    fn choice(&mut self) -> Result<ExprId> {
        let condition = self.constant("the condition")?;
        self.expect(Tok::Comma)?;
        let yes = self.assignment()?;
        self.expect(Tok::Comma)?;
        let no = self.assignment()?;
        Ok(if condition != 0 { yes } else { no })
    }

    fn types_compatible(&mut self, at: Pos) -> Result<ExprId> {
        let left = self.unevaluated_type()?;
        self.expect(Tok::Comma)?;
        let right = self.unevaluated_type()?;
        Ok(self.sema.int(self.sema.types.compatible_unqualified(left, right), Ty::INT, at))
    }
}
