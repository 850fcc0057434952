//! `asm` statements, and `asm` outside functions. [`crate::lower::asm`] reads the constraints.

use tdcc_ir::{Line, ModuleAsm, Op};

use super::Parser;
use crate::{
    c::{
        error::{Result, fail},
        lex::{Pos, Tok},
        tree::{Action, Asm, AsmOperand, Base, Builtin, ExprId, Form},
        types::{CONST, Shape, Ty},
    },
    lower::asm::wants_address,
};

impl Parser<'_> {
    fn assembly_text(&mut self) -> Result<String> {
        let at = self.token.start;
        match self.strings()? {
            (bytes, Ty::CHAR) if let Ok(text) = String::from_utf8(bytes.clone()) => Ok(text),
            _ => fail(at, "the text of an `asm` must be a plain string, in UTF-8"),
        }
    }

    /// Reads `asm("…");` at file scope.
    pub(super) fn file_assembly(&mut self) -> Result<()> {
        let line = self.advance().line;
        let text = self.parenthesized(Self::assembly_text)?;
        if !text.trim().is_empty() {
            self.sema.module.assembly.push(ModuleAsm { text, line });
        }
        self.expect(Tok::Semicolon)
    }

    /// Reads what follows `asm` in a function.
    pub(super) fn assembly(&mut self, at: Pos, line: Line) -> Result<()> {
        let (mut asm, mut is_goto) = (Asm { at, ..Asm::default() }, false);
        while let Tok::Volatile | Tok::Inline | Tok::Goto = self.token.kind {
            asm.is_volatile |= !self.at(Tok::Inline);
            is_goto |= self.advance().kind == Tok::Goto;
        }
        self.expect(Tok::LParen)?;
        asm.template = self.assembly_text()?;
        asm.is_basic = !self.at(Tok::Colon);
        asm.outputs = self.assembly_section(|parser| parser.operand(true))?;
        asm.inputs = self.assembly_section(|parser| parser.operand(false))?;
        asm.clobbers = self.assembly_section(Self::assembly_text)?;
        if is_goto {
            let label = |it: &mut Self| Ok((it.text(it.token.name).to_owned(), it.jump_target()?));
            asm.labels = self.assembly_section(|it| {
                if it.at(Tok::Identifier) { label(it) } else { Err(it.expected("a label")) }
            })?;
        }
        self.expect(Tok::RParen)?;
        let action = match self.as_operations(&asm, line) {
            Some(operations) => Action::Evaluate(operations),
            None => Action::Asm(Box::new(asm)),
        };
        self.emit(action, line);
        Ok(())
    }

    /// A barrier, or an intrinsic by its text, needs no assembler.
    fn as_operations(&mut self, asm: &Asm, line: Line) -> Option<ExprId> {
        let has_operands = asm.outputs.len() + asm.inputs.len() + asm.labels.len() > 0;
        if has_operands || asm.clobbers.iter().any(|it| it != "memory" && it != "cc") {
            return None;
        }
        let barrier = self.sema.builtin(Builtin::Op(Op::Barrier), &[], Ty::VOID, asm.at);
        match asm.template.trim_matches(|c: char| c.is_whitespace() || c == ';') {
            "" => Some(barrier),
            text => self.sema.assembly(text, asm.at, line).map(|it| self.sema.then(barrier, it)),
        }
    }

    /// Reads a colon and the list after it, if there is one.
    fn assembly_section<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        if self.eat(Tok::Colon) && !matches!(self.token.kind, Tok::Colon | Tok::RParen) {
            while items.is_empty() || self.eat(Tok::Comma) {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    fn operand(&mut self, is_output: bool) -> Result<AsmOperand> {
        let mut name = None;
        if self.eat(Tok::LBracket) {
            let word = self.identifier()?.0;
            name = Some(self.text(word).to_owned());
            self.expect(Tok::RBracket)?;
        }
        let (start, constraint) = (self.token.start, self.assembly_text()?);
        if is_output != constraint.contains(['=', '+']) {
            return fail(
                start,
                "the constraint of an output has `=` or `+`, and that of an input has neither",
            );
        }
        let mut expr = self.parenthesized(Self::expression)?;
        let sema = &mut self.sema;
        let (ty, at) = (sema.ty(expr), sema.at(expr));
        let register = match sema.form(expr) {
            Form::Object(Base::Local(local), 0) => sema.body.registers.get(&local).cloned(),
            _ => None,
        };
        let decays = !is_output && (sema.types.is_array(ty) || sema.types.is_function(ty));
        let fits_registers = decays
            || sema.types.shape(ty) != Shape::Void
                && matches!(sema.types.size(ty), 1 | 2 | 4 | 8 | 16);
        let in_memory = wants_address(&constraint)
            || (!fits_registers && constraint.contains(['m', 'o', 'g', 'X']));
        if !in_memory && !fits_registers {
            return fail(at, format!("no register holds a value of the type {}", sema.spell(expr)));
        }
        if is_output && (!sema.is_lvalue(expr) || sema.types.innermost(ty).is(CONST)) {
            return fail(at, "an output must be an object that can be changed");
        }
        match sema.form(expr) {
            Form::BitField(..) if in_memory && is_output => {
                return fail(at, "a bit-field has no address");
            }
            Form::Object(..) if in_memory => {}
            _ if in_memory => {
                let value = sema.value(expr)?;
                sema.check_accessible(sema.ty(value), at)?;
                let (copy, store) = sema.hidden_variable(value);
                let (copy, ty) = (sema.local(copy, at), sema.ty(value));
                let address = sema.pointer_to(copy, ty);
                let address = sema.then(store, address);
                expr = sema.object_at(address, ty, at);
            }
            _ if is_output => sema.check_accessible(ty, at)?,
            _ => expr = sema.value(expr)?,
        }
        Ok(AsmOperand { name, constraint, register, expr, in_memory })
    }
}
