//! `if`, the loops and `switch`, which become labels and jumps as they are read.

use std::collections::BTreeMap;

use tdcc_ir::{Cond, Line, Op};

use super::Parser;
use crate::c::{
    error::{Result, fail},
    lex::{Pos, Tok},
    tree::{Action, ExprId, GuardId, Label, Switch},
    types::Ty,
};

/// A longer range of cases is tested with a comparison.
const MAX_LISTED_RANGE: i128 = 256;

/// The `switch` being read.
pub struct SwitchState {
    ty: Ty,
    /// An `i128` holds its greatest values as negative ones.
    is_unsigned_wide: bool,
    guard: Option<GuardId>,
    /// By the [rank](Self::rank) of the first value: that of the last one, and the label.
    cases: BTreeMap<i128, (i128, Label)>,
    default: Option<Label>,
    /// That of the latest case, for the next one to share if no statement comes between.
    latest: Option<Label>,
}

impl Parser<'_> {
    fn condition(&mut self) -> Result<(ExprId, Line)> {
        let line = self.token.line;
        let expr = self.expression()?;
        Ok((self.sema.condition(expr)?, line))
    }

    /// Reads a whole chain of `else if` in a loop, so that its length is not limited.
    pub(super) fn if_statement(&mut self) -> Result<()> {
        let mut end = None;
        loop {
            self.advance();
            let (condition, line) = self.parenthesized(Self::condition)?;
            let otherwise = self.new_label();
            let test = self.sema.body.statements.len();
            self.branch(condition, false, otherwise, line);
            self.statement()?;
            let line = self.previous.line;
            if !self.eat(Tok::Else) {
                self.join_test_and_jump(test, otherwise);
                self.place(otherwise);
                break;
            }
            let end = *end.get_or_insert_with(|| self.new_label());
            self.goto(end, line);
            self.place(otherwise);
            if !self.at(Tok::If) {
                self.statement()?;
                break;
            }
        }
        if let Some(end) = end {
            self.place(end);
        }
        Ok(())
    }

    /// Makes `if (…) break;` and its like, from statement `test` on, a single branch.
    fn join_test_and_jump(&mut self, test: usize, otherwise: Label) {
        let statements = &mut self.sema.body.statements;
        if let [first, second] = &mut statements[test..]
            && let (Action::Branch { when, to, .. }, &Action::Goto(label)) =
                (&mut first.action, &second.action)
            && *to == otherwise
            && second.guard.is_none()
        {
            (*when, *to) = (true, label);
            statements.pop();
        }
    }

    fn loop_body(&mut self, next: Label, end: Label) -> Result<()> {
        let outer = (self.function.continue_to.replace(next), self.function.break_to.replace(end));
        self.statement()?;
        (self.function.continue_to, self.function.break_to) = outer;
        Ok(())
    }

    pub(super) fn while_statement(&mut self) -> Result<()> {
        self.advance();
        let (start, end) = (self.label_here(), self.new_label());
        let (condition, line) = self.parenthesized(Self::condition)?;
        self.branch(condition, false, end, line);
        self.loop_body(start, end)?;
        self.goto(start, line);
        self.place(end);
        Ok(())
    }

    pub(super) fn do_statement(&mut self) -> Result<()> {
        self.advance();
        let (start, next, end) = (self.label_here(), self.new_label(), self.new_label());
        self.loop_body(next, end)?;
        self.expect(Tok::While)?;
        self.place(next);
        let (condition, line) = self.parenthesized(Self::condition)?;
        self.branch(condition, true, start, line);
        self.place(end);
        self.expect(Tok::Semicolon)
    }

    pub(super) fn for_statement(&mut self) -> Result<()> {
        let line = self.advance().line;
        self.expect(Tok::LParen)?;
        while self.eat(Tok::Extension) {}
        if self.at(Tok::StaticAssert) {
            self.static_assertion()?;
        } else if self.starts_declaration() || self.at_attribute() {
            self.declaration()?;
        } else if let Some((first, line)) = self.clause(Tok::Semicolon)? {
            self.evaluate(first, line);
        }
        let (start, next, end) = (self.label_here(), self.new_label(), self.new_label());
        if let Some((condition, line)) = self.clause(Tok::Semicolon)? {
            let condition = self.sema.condition(condition)?;
            self.branch(condition, false, end, line);
        }
        let first_jump = self.function.jumps.len();
        let step = self.clause(Tok::RParen)?;
        let step_jumps = first_jump..self.function.jumps.len();
        self.loop_body(next, end)?;
        // The step is read before the body and runs after it, so a `goto` from it into the body leads back.
        self.note_targets(step_jumps);
        self.place(next);
        if let Some((step, line)) = step {
            self.evaluate(step, line);
        }
        self.goto(start, step.map_or(line, |(_, line)| line));
        self.place(end);
        Ok(())
    }

    /// Reads an optional expression of a `for`, and the token that ends it.
    fn clause(&mut self, end: Tok) -> Result<Option<(ExprId, Line)>> {
        let line = self.token.line;
        let value = if self.at(end) { None } else { Some((self.expression_value()?, line)) };
        self.expect(end)?;
        Ok(value)
    }

    pub(super) fn switch_statement(&mut self) -> Result<()> {
        let line = self.advance().line;
        let value = self.parenthesized(Self::expression)?;
        let value = self.sema.integer(value, "the value of a `switch`")?;
        let value = self.sema.promote(value);
        let (compute, value) = self.sema.save(value);
        self.emit(Action::Evaluate(compute), line);
        // The jump takes this place once its cases are known.
        let jump = self.sema.body.statements.len();
        self.emit(Action::Unreachable, line);

        let (ty, guard, end) = (self.sema.ty(value), self.function.guard, self.new_label());
        let is_unsigned_wide = self.sema.types.size(ty) == 16 && !self.sema.types.is_signed(ty);
        let state = SwitchState {
            ty,
            is_unsigned_wide,
            guard,
            cases: BTreeMap::new(),
            default: None,
            latest: None,
        };
        let outer = (self.function.switch.replace(state), self.function.break_to.replace(end));
        let body = self.statement();
        let state =
            std::mem::replace(&mut self.function.switch, outer.0).expect("it was set above");
        self.function.break_to = outer.1;
        body?;
        self.place(end);
        self.sema.body.statements[jump].action = self.dispatch(value, &state, end);
        Ok(())
    }

    fn dispatch(&mut self, value: ExprId, state: &SwitchState, end: Label) -> Action {
        let default = state.default.unwrap_or(end);
        if let Some(known) = self.sema.as_int(value).map(|it| state.rank(it)) {
            let case = state.cases.range(..=known).next_back().filter(|(_, case)| known <= case.0);
            return Action::Goto(case.map_or(default, |(_, case)| case.1));
        }
        let mut switch = Switch { value, cases: Vec::new(), tests: Vec::new(), default };
        let (sema, ty) = (&mut self.sema, state.ty);
        for (&first, &(last, label)) in &state.cases {
            match sema.types.shape(ty).scalar() {
                Some(scalar) if last - first < MAX_LISTED_RANGE => {
                    switch
                        .cases
                        .extend((first..=last).map(|case| (scalar.signed(case as i64), label)));
                }
                _ => {
                    let at = sema.at(value);
                    let [first, span] = [state.rank(first), last.wrapping_sub(first)]
                        .map(|it| sema.int(it, ty, at));
                    let distance = sema.arithmetic(Op::Sub, value, first, ty, at);
                    let test = sema.arithmetic(Op::Compare(Cond::ULe), distance, span, Ty::INT, at);
                    switch.tests.push((test, label));
                }
            }
        }
        Action::Switch(Box::new(switch))
    }

    /// Reads `case …:` or `default:`.
    pub(super) fn case(&mut self) -> Result<()> {
        let token = self.advance();
        let mut range = None;
        if token.kind == Tok::Case {
            let first = self.constant("a case")?;
            range = Some((
                first,
                if self.eat(Tok::Ellipsis) { self.constant("a case")? } else { first },
            ));
        }
        self.expect(Tok::Colon)?;
        let Some(&SwitchState { guard, .. }) = self.function.switch.as_ref() else {
            return fail(token.start, format!("`{}` must be inside a `switch`", token.kind.text()));
        };
        self.check_entry(guard, self.function.guard, token.start)?;
        let mut state = self.function.switch.take().expect("it was seen above");
        let label = match self.sema.body.statements.last().map(|last| &last.action) {
            Some(&Action::Place(label)) if state.latest == Some(label) => label,
            _ => self.label_here(),
        };
        state.latest = Some(label);
        let rank = |value| state.rank(self.sema.wrap(value, state.ty));
        let range = range.map(|(first, last)| (rank(first), rank(last)));
        self.function.switch.insert(state).add(range, label, token.start)
    }
}

impl SwitchState {
    /// A number that sorts as a value of the switch's type does. The rank of a rank is the value.
    fn rank(&self, value: i128) -> i128 {
        if self.is_unsigned_wide { value ^ i128::MIN } else { value }
    }

    fn add(&mut self, range: Option<(i128, i128)>, label: Label, at: Pos) -> Result<()> {
        match range {
            None if self.default.replace(label).is_some() => {
                fail(at, "this `switch` already has a `default`")
            }
            Some((first, last)) if first <= last => {
                if self.cases.range(..=last).next_back().is_some_and(|(_, case)| case.0 >= first) {
                    return fail(at, "this `switch` already has a case with this value");
                }
                self.cases.insert(first, (last, label));
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
