//! Goes on after an error, so that one run reports several.
//!
//! An item is a statement or a declaration, in a block or at file scope. One that fails is skipped
//! to its end. The names that it would have declared are in doubt from then on, and so are those of
//! declarations that mention one. An error in an item that mentions such a name is likely an echo of
//! the first, and is dropped. After any error, no function is lowered.

use rustc_hash::FxHashSet;

use super::{Parser, scope::Binding};
use crate::c::{
    error::{Fault, Result},
    lex::{Name, Tok, Token},
};

#[derive(Default)]
pub struct Recovery {
    /// The names in doubt at file scope, and those that are so until the current function ends.
    doubtful: [FxHashSet<Name>; 2],
    /// The names that the open items declare, the innermost item's last.
    declared: Vec<Name>,
    /// The innermost item has mentioned a doubtful name.
    is_tainted: bool,
    /// The current item at file scope has reached the body of a function.
    pub is_in_body: bool,
}

impl Recovery {
    #[inline]
    pub fn has_doubts(&self) -> bool {
        !self.doubtful[0].is_empty() || !self.doubtful[1].is_empty()
    }

    fn doubt(&mut self, name: Name, is_local: bool) {
        self.doubtful[usize::from(is_local)].insert(name);
    }
}

/// Where an item starts.
struct Start {
    token: Token,
    passed: usize,
    braces: i32,
    parentheses: i32,
    is_local: bool,
}

impl Parser<'_> {
    /// Reads an item. If that fails, notes the error and gives the default.
    #[inline]
    pub(super) fn item<T: Default>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (function, depth) = (&self.function, self.scopes.depth());
        let start = Start {
            token: self.token,
            passed: self.passed,
            braces: self.braces,
            parentheses: self.parentheses,
            is_local: depth > 0,
        };
        let flow = (function.break_to, function.continue_to, function.guard, function.scope);
        let lengths = (function.first_size, function.local_labels.len(), self.sizes.len());
        let (was_static, declared) =
            (self.sema.in_static_initializer, self.recovery.declared.len());
        let was_tainted = std::mem::take(&mut self.recovery.is_tainted);

        let mut result = read(self);
        if result.is_err() || self.recovery.has_doubts() {
            let is_doubtful = result.is_err() || self.recovery.is_tainted;
            for index in (declared..self.recovery.declared.len()).filter(|_| is_doubtful) {
                self.recovery.doubt(self.recovery.declared[index], start.is_local);
            }
            // An inline function that nothing calls may hold what is unsupported, so that is for it to judge.
            result = result.or_else(|fault| {
                if start.is_local && (fault.is_unsupported || self.at(Tok::End)) {
                    return Err(fault);
                }
                let function = &mut self.function;
                (function.break_to, function.continue_to, function.guard, function.scope) = flow;
                function.first_size = lengths.0;
                function.local_labels.truncate(lengths.1);
                self.sizes.truncate(lengths.2);
                self.scopes.move_to(depth);
                (self.sema.in_static_initializer, self.leading_attributes) = (was_static, None);
                self.recover(*fault, &start);
                Ok(T::default())
            });
            if !start.is_local {
                self.recovery.doubtful[1].clear();
            }
        }
        self.recovery.declared.truncate(declared);
        self.recovery.is_tainted = was_tainted;
        result
    }

    /// Notes whether the current token is in doubt.
    #[cold]
    pub(super) fn mention(&mut self) {
        let ([global, local], name) = (&self.recovery.doubtful, self.token.name);
        let is_member = matches!(self.previous.kind, Tok::Dot | Tok::Arrow);
        let is_hidden =
            || !is_member && matches!(self.scopes.ordinary.get(name), Some(Binding::Local(_)));
        self.recovery.is_tainted |= self.at(Tok::Identifier)
            && (local.contains(&name) || (global.contains(&name) && !is_hidden()));
    }

    /// Moves past the name that a declarator declares, which is no mention of it.
    #[inline]
    pub(super) fn pass_declared_name(&mut self) {
        let (was_tainted, name) = (self.recovery.is_tainted, self.advance().name);
        self.recovery.is_tainted = was_tainted;
        self.recovery.declared.push(name);
    }

    /// Whether an error about `name` would be dropped as an echo.
    pub(super) fn is_echo(&self, name: Name) -> bool {
        let is_doubtful = self.recovery.doubtful.iter().any(|names| names.contains(&name));
        self.has_failed() && (self.recovery.is_tainted || is_doubtful)
    }

    pub(super) fn has_failed(&self) -> bool {
        !self.tokens.faults.errors.is_empty()
    }

    #[cold]
    fn recover(&mut self, fault: Fault, start: &Start) {
        let is_unknown =
            |it: &Token| it.kind == Tok::Identifier && self.scopes.ordinary.get(it.name).is_none();
        let culprit = [self.previous, self.token].into_iter().find(|it| it.start == fault.at);
        let is_declaration =
            !start.is_local || self.starts_type(start.token) || is_unknown(&start.token);
        let unknown = culprit.filter(is_unknown);
        let lacks_semicolon = fault.at == self.previous.start
            && fault.message.starts_with("expected `;`")
            && (self.braces, self.parentheses) == (start.braces, start.parentheses);
        if self.token.start == fault.at {
            self.mention();
        }
        if !self.recovery.is_tainted || !self.has_failed() {
            self.tokens.report(Err(Box::new(fault)));
        }
        if !lacks_semicolon {
            unknown.inspect(|token| self.recovery.doubt(token.name, start.is_local));
            self.skip_item(start, is_declaration);
        }
        self.parentheses = start.parentheses;
    }

    fn skip_item(&mut self, start: &Start, is_declaration: bool) {
        // A function's body declares nothing that is seen outside.
        let mut is_in_body = self.recovery.is_in_body && !start.is_local;
        while !self.at(Tok::End) {
            let has_moved = self.passed > start.passed;
            let ends_line = self.token.line != self.previous.line;
            let is_over = match self.previous.kind {
                Tok::Semicolon => ends_line || self.parentheses <= start.parentheses,
                Tok::RBrace => {
                    !self.at(Tok::Semicolon)
                        && (is_in_body
                            || (ends_line && !self.at(Tok::Identifier))
                            || !is_declaration)
                }
                _ => false,
            };
            let closes_block = self.at(Tok::RBrace) && start.is_local;
            if self.braces <= start.braces
                && (closes_block || (has_moved && is_over && !self.at(Tok::Else)))
            {
                break;
            }
            is_in_body |= self.at(Tok::LBrace)
                && self.previous.kind == Tok::RParen
                && self.braces == start.braces;
            let token = self.advance();
            if is_declaration
                && !is_in_body
                && token.kind == Tok::Identifier
                && self.scopes.ordinary.get(token.name).is_none()
            {
                self.recovery.doubt(token.name, start.is_local);
            }
        }
        // A brace too many at file scope closes nothing.
        self.braces = self.braces.max(0);
    }
}
