//! Labels, jumps, and the guards that jumps must respect.

use std::ops::Range;

use tdcc_ir::Line;

use super::Parser;
use crate::c::{
    error::{Result, fail},
    globals::{Global, Linkage},
    lex::{Name, Pos},
    tree::{Action, ExprId, Guard, GuardId, Label, LabelData, Statement},
    types::Ty,
};

/// A mention of a named label, to be checked once the function is read.
pub struct Jump {
    label: Label,
    name: Name,
    at: Pos,
    /// The guard that a `goto` stands in. None for `&&label`.
    from: Option<Option<GuardId>>,
}

impl Parser<'_> {
    #[inline]
    pub(super) fn emit(&mut self, action: Action, line: Line) {
        self.sema.body.statements.push(Statement { action, line, guard: self.function.guard });
    }

    pub(super) fn new_label(&mut self) -> Label {
        self.sema.body.labels.push(LabelData::default())
    }

    /// Puts a label before the next statement.
    pub(super) fn place(&mut self, label: Label) -> Label {
        let data = &mut self.sema.body.labels[label];
        (data.is_placed, data.guard) = (true, self.function.guard);
        self.emit(Action::Place(label), self.token.line);
        label
    }

    /// A label before the next statement.
    pub(super) fn label_here(&mut self) -> Label {
        let label = self.new_label();
        self.place(label)
    }

    /// Notes that a jump from here may lead to a label.
    fn note_target(&mut self, label: Label) {
        let data = &mut self.sema.body.labels[label];
        data.is_revisited |= data.is_placed;
    }

    /// The same for some of the function's jumps, which now stand here.
    pub(super) fn note_targets(&mut self, jumps: Range<usize>) {
        jumps.for_each(|index| self.note_target(self.function.jumps[index].label));
    }

    pub(super) fn goto(&mut self, label: Label, line: Line) {
        self.note_target(label);
        self.emit(Action::Goto(label), line);
    }

    /// Jumps if the truth of a condition is `when`.
    pub(super) fn branch(&mut self, condition: ExprId, when: bool, to: Label, line: Line) {
        match self.sema.truth(condition) {
            Some(truth) if truth == when => self.goto(to, line),
            Some(_) => {}
            None => {
                self.note_target(to);
                self.emit(Action::Branch { condition, when, to }, line);
            }
        }
    }

    fn named_label(&mut self, name: Name) -> Label {
        let local = self.function.local_labels.iter().rfind(|(local, _)| *local == name);
        local.map(|&(_, label)| label).unwrap_or_else(|| {
            let labels = &mut self.sema.body.labels;
            *self.function.labels.entry(name).or_insert_with(|| labels.push(LabelData::default()))
        })
    }

    /// Reads `name:`.
    pub(super) fn label_definition(&mut self) -> Result<()> {
        let (name, at) = self.identifier()?;
        self.advance();
        let label = self.named_label(name);
        if self.sema.body.labels[label].is_placed {
            return fail(at, format!("the label `{}` is already defined", self.text(name)));
        }
        self.place(label);
        Ok(())
    }

    /// Reads the name of a label that the current statement may jump to.
    pub(super) fn jump_target(&mut self) -> Result<Label> {
        let (name, at) = self.identifier()?;
        let label = self.named_label(name);
        self.function.jumps.push(Jump { label, name, at, from: Some(self.function.guard) });
        self.note_target(label);
        Ok(label)
    }

    /// Reads the name after `&&`.
    pub(super) fn label_address(&mut self) -> Result<ExprId> {
        let (name, at) = self.identifier()?;
        self.current_function("the address of a label", at)?;
        let label = self.named_label(name);
        self.function.jumps.push(Jump { label, name, at, from: None });
        let (globals, data) = (&mut self.sema.globals, &mut self.sema.body.labels[label]);
        let global = || {
            let global = Global::new(".Llabel", Ty::VOID, Linkage::None, at);
            globals.add(Global { is_label: true, ..global })
        };
        let id = *data.address.get_or_insert_with(global);
        let object = self.sema.global(id, at);
        Ok(self.sema.pointer_to(object, Ty::VOID))
    }

    /// Starts a guard, which lasts to the end of the scope.
    pub(super) fn enter_guard(&mut self) -> &mut Guard {
        let (outer, guards) = (self.function.guard, &mut self.sema.body.guards);
        let has_cleanup = outer.is_some_and(|outer| guards[outer].has_cleanup);
        let id = guards.push(Guard {
            outer,
            end: u32::MAX,
            on_exit: None,
            earlier_allocas: None,
            has_cleanup,
            sealed: None,
        });
        self.function.guard = Some(id);
        &mut guards[id]
    }

    /// Ends the guards inside `outer`, as control runs off their end.
    pub(super) fn leave_guards(&mut self, outer: Option<GuardId>) {
        while let Some(id) = self.function.guard.filter(|&id| Some(id) != outer) {
            let body = &mut self.sema.body;
            let (end, guard) = (body.guards.len() as u32, &mut body.guards[id]);
            // Releasing the array would also release what `alloca` has given since.
            guard.on_exit.take_if(|_| guard.earlier_allocas.is_some_and(|it| it < body.allocas));
            (guard.end, self.function.guard) = (end, guard.outer);
            if let Some(exit) = guard.on_exit {
                self.emit(Action::Evaluate(exit), self.previous.line);
            }
        }
    }

    /// Refuses a jump that enters a sealed guard.
    pub(super) fn check_entry(
        &self,
        from: Option<GuardId>,
        to: Option<GuardId>,
        at: Pos,
    ) -> Result<()> {
        let body = &self.sema.body;
        match body.guards_between(to, body.common_guard(from, to)).find_map(|guard| guard.sealed) {
            Some(part) => fail(at, format!("a jump cannot enter {part}")),
            None => Ok(()),
        }
    }

    /// Checks every mention of a label in the function just read.
    pub(super) fn check_jumps(&self) -> Result<()> {
        for jump in &self.function.jumps {
            let label = self.sema.body.labels[jump.label];
            if !label.is_placed {
                return fail(
                    jump.at,
                    format!("the label `{}` is not defined", self.text(jump.name)),
                );
            }
            if let Some(from) = jump.from {
                self.check_entry(from, label.guard, jump.at)?;
            }
        }
        Ok(())
    }
}
