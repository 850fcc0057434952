//! Blocks and simple statements.

use std::ops::ControlFlow;

use tdcc_ir::{Line, debug::Scope};

use super::{Parser, attributes::Attributes};
use crate::c::{
    error::{Fault, Result, fail},
    lex::{Pos, Tok},
    tree::{Action, ExprId, Form},
    types::{Shape, Ty},
    warning::Warning,
};

impl Parser<'_> {
    /// Reads something in a scope of its own.
    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (guard, labels) = (self.function.guard, self.function.local_labels.len());
        self.scopes.enter();
        let (outer, first) = (self.function.scope, self.token.line);
        let scopes = &mut self.sema.body.scopes;
        if self.sema.describer.is_some() {
            self.function.scope = Some(scopes.len());
            scopes.push(Scope { outer, file: first.file, lines: first.number..=first.number });
        }
        let result = self.nested(read)?;
        if let Some(own) = std::mem::replace(&mut self.function.scope, outer) {
            self.sema.body.scopes[own].lines = first.number..=self.previous.line.number;
        }
        self.scopes.leave();
        self.function.local_labels.truncate(labels);
        if self.function.guard != guard {
            self.leave_guards(guard);
        }
        Ok(result)
    }

    /// Reads up to and with a block's `}`. If its value is wanted, gives that of a last expression.
    pub(super) fn block_items(&mut self, wants_value: bool) -> Result<Option<ExprId>> {
        loop {
            if let Some(value) = self.item(|it| Ok(it.block_item(wants_value)?.break_value()))? {
                return Ok(value);
            }
        }
    }

    /// Reads a statement or a declaration, or breaks at the block's end with its value.
    fn block_item(&mut self, wants_value: bool) -> Result<ControlFlow<Option<ExprId>>> {
        self.labels()?;
        while self.eat(Tok::Extension) {}
        let (kind, line) = (self.token.kind, self.token.line);
        match kind {
            Tok::RBrace => {
                self.advance();
                return Ok(ControlFlow::Break(None));
            }
            Tok::End => return Err(self.missing(Tok::RBrace)),
            Tok::StaticAssert => self.static_assertion()?,
            Tok::Label => self.local_labels()?,
            Tok::LBracket | Tok::Attribute if self.at_attribute() => self.attributed_item()?,
            _ if self.starts_declaration() => self.declaration()?,
            _ => match self.unlabeled_statement()? {
                Some(value) if wants_value && self.is_at_block_end() => {
                    return Ok(ControlFlow::Break(Some(self.block_value(value, line)?)));
                }
                Some(value) => self.evaluate(value, line),
                None => {}
            },
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Reads attributes, and the declaration that they belong to if they belong to one.
    fn attributed_item(&mut self) -> Result<()> {
        let (is_gnu, mut attributes) = (self.at(Tok::Attribute), Attributes::default());
        self.attributes(&mut attributes)?;
        if self.starts_declaration() || (is_gnu && !self.function.must_tail) {
            self.leading_attributes = Some(attributes);
            self.declaration()?;
        }
        Ok(())
    }

    pub(super) fn starts_declaration(&mut self) -> bool {
        // A name without a meaning before another name is a misspelt type.
        self.starts_type(self.token)
            || (self.at(Tok::Identifier)
                && self.scopes.ordinary.get(self.token.name).is_none()
                && self.peek().kind == Tok::Identifier)
    }

    /// Passes empty statements, which leave a block its value, and tells whether its `}` comes next.
    fn is_at_block_end(&mut self) -> bool {
        while self.eat(Tok::Semicolon) {}
        self.at(Tok::RBrace)
    }

    /// Computes a block's value before its variables are cleaned up.
    fn block_value(&mut self, value: ExprId, line: Line) -> Result<ExprId> {
        self.advance();
        let is_in_memory = self.sema.types.shape(self.sema.ty(value)).is_in_memory();
        let (compute, value) = if is_in_memory {
            let (copy, store) = self.sema.hidden_variable(value);
            let copy = self.sema.local(copy, self.sema.at(value));
            (store, self.sema.value(copy)?)
        } else {
            self.sema.save(value)
        };
        self.emit(Action::Evaluate(compute), line);
        Ok(value)
    }

    /// Reads `({ … })` from its brace.
    pub(super) fn statement_expression(&mut self) -> Result<ExprId> {
        let at = self.advance().start;
        self.current_function("a statement expression", at)?;
        let first = self.sema.body.statements.len();
        let first_size = std::mem::replace(&mut self.function.first_size, self.sizes.len());
        let was_static = std::mem::take(&mut self.sema.in_static_initializer);
        let value = self.scoped(|parser| {
            parser.enter_guard().sealed = Some("a statement expression");
            parser.block_items(true)
        })?;
        (self.function.first_size, self.sema.in_static_initializer) = (first_size, was_static);
        let statements = self.sema.body.statements.split_off(first);
        let sequence = self.sema.body.sequences.push(statements);
        let effects = self.sema.add(Form::Statements(sequence), Ty::VOID, at);
        Ok(value.map_or(effects, |value| self.sema.then(effects, value)))
    }

    fn local_labels(&mut self) -> Result<()> {
        self.advance();
        loop {
            let label = (self.identifier()?.0, self.new_label());
            self.function.local_labels.push(label);
            if !self.eat(Tok::Comma) {
                return self.expect(Tok::Semicolon);
            }
        }
    }

    /// Reads the labels and cases before a statement.
    fn labels(&mut self) -> Result<()> {
        loop {
            let kind = self.token.kind;
            match kind {
                Tok::Case | Tok::Default => self.case()?,
                Tok::Identifier if self.peek().kind == Tok::Colon => {
                    self.label_definition()?;
                    if self.at(Tok::Attribute) {
                        self.skip_attributes()?;
                    }
                }
                _ => return Ok(()),
            }
        }
    }

    /// Reads a statement that is part of another.
    pub(super) fn statement(&mut self) -> Result<()> {
        self.labels()?;
        while self.at_attribute() {
            self.skip_attributes()?;
            self.labels()?;
        }
        let line = self.token.line;
        if let Some(value) = self.unlabeled_statement()? {
            self.evaluate(value, line);
        }
        Ok(())
    }

    pub(super) fn evaluate(&mut self, value: ExprId, line: Line) {
        self.emit(Action::Evaluate(value), line);
        if self.sema.never_returns(value) {
            self.emit(Action::Unreachable, line);
        }
    }

    /// Reads a statement. If it is an expression, gives its value and leaves it to the caller.
    fn unlabeled_statement(&mut self) -> Result<Option<ExprId>> {
        let (at, line) = (self.token.start, self.token.line);
        match self.token.kind {
            Tok::LBrace => {
                self.advance();
                self.scoped(|parser| parser.block_items(false))?;
            }
            Tok::If => self.scoped(Self::if_statement)?,
            Tok::Switch => self.scoped(Self::switch_statement)?,
            Tok::While => self.scoped(Self::while_statement)?,
            Tok::Do => self.scoped(Self::do_statement)?,
            Tok::For => self.scoped(Self::for_statement)?,
            Tok::Semicolon => drop(self.advance()),
            Tok::Break | Tok::Continue | Tok::Goto | Tok::Return | Tok::Asm => {
                self.keyword_statement(at, line)?;
                self.expect(Tok::Semicolon)?;
            }
            _ => {
                let value = self.expression_value()?;
                self.expect(Tok::Semicolon)?;
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    fn keyword_statement(&mut self, at: Pos, line: Line) -> Result<()> {
        match (self.advance().kind, self.function.break_to, self.function.continue_to) {
            (Tok::Break, Some(label), _) | (Tok::Continue, _, Some(label)) => {
                self.goto(label, line)
            }
            (Tok::Break, ..) => return fail(at, "`break` must be inside a loop or a `switch`"),
            (Tok::Continue, ..) => return fail(at, "`continue` must be inside a loop"),
            (Tok::Goto, ..) if self.eat(Tok::Star) => {
                let address = self.expression()?;
                let address = self.sema.assigned(address, Ty::VOID_POINTER)?;
                self.emit(Action::ComputedGoto(address), line);
            }
            (Tok::Goto, ..) => {
                let label = self.jump_target()?;
                self.goto(label, line);
            }
            (Tok::Return, ..) if std::mem::take(&mut self.function.must_tail) => {
                self.tail_call(line)?
            }
            (Tok::Return, ..) => self.return_value(line)?,
            _ => self.assembly(at, line)?,
        }
        Ok(())
    }

    /// Reads what a `return` with the attribute `musttail` gives.
    fn tail_call(&mut self, line: Line) -> Result<()> {
        let (call, ty) = (self.expression_value()?, self.result_type());
        let (sema, at) = (&self.sema, self.sema.at(call));
        let (types, found) = (&sema.types, sema.ty(call));
        let are_pointers = types.pointee(ty).and(types.pointee(found)).is_some();
        if !matches!(sema.form(call), Form::Call { .. })
            || !(are_pointers || types.compatible_unqualified(ty, found))
        {
            return fail(at, "`musttail` needs a call that has this function's type of result");
        } else if self.function.guard.is_some_and(|it| sema.body.guards[it].has_cleanup) {
            return fail(at, "a `cleanup` function would have to run after this tail call");
        } else if !matches!(types.shape(ty), Shape::Void | Shape::Scalar(_)) {
            return Err(Fault::unsupported(at, "`musttail` with a result that is no scalar"));
        }
        self.emit(Action::TailCall(call), line);
        Ok(())
    }

    fn return_value(&mut self, line: Line) -> Result<()> {
        let (ty, mut result) = (self.result_type(), None);
        if !self.at(Tok::Semicolon) {
            let value = self.expression_value()?;
            if !self.sema.types.is_void(ty) {
                result = Some(self.sema.assigned(value, ty)?);
            } else {
                if !self.sema.types.is_void(self.sema.ty(value)) {
                    let message = "this function returns `void`, so the value is dropped";
                    self.sema.warn(Warning::ReturnType, self.sema.at(value), message)?;
                }
                self.evaluate(value, line);
            }
        }
        self.emit(Action::Return(result), line);
        Ok(())
    }
}
