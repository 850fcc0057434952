//! Statements and labels.

use cranelift_entity::EntityRef;
use tdcc_ir::{Block, Edge, Exit, Line};

use super::{Lowering, condition::Target};
use crate::c::tree::{Action, Label, Statement, Switch};

/// What becomes of control at the end of the current block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    /// It goes on.
    Open,
    /// It jumps to a label. If that is the next one that is reached, the block can just go on.
    Leaving(Label, Line),
    /// The block is ended, and nothing reaches what follows.
    Closed,
}

impl Lowering<'_, '_> {
    /// Gives symbols to the labels whose addresses are taken.
    pub(super) fn name_labels(&mut self) {
        for (label, data) in &self.body.labels {
            if let Some(global) = data.address {
                let (function, block) = (self.b.function.symbol, self.block_of(label));
                let symbol = self.computed_goto.label(&mut self.sema.module, function, block);
                self.sema.globals[global].symbol = Some(symbol);
            }
        }
    }

    pub(super) fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label::new(self.label_count - 1)
    }

    pub(super) fn block_of(&mut self, label: Label) -> Block {
        *self.blocks[label].get_or_insert_with(|| self.b.add_block())
    }

    pub(super) fn is_reached(&self) -> bool {
        self.flow == Flow::Open
    }

    pub(super) fn goto(&mut self, label: Label) {
        if self.is_reached() {
            self.flow = Flow::Leaving(label, self.b.line);
        }
    }

    /// Ends the block with the jump that was put off.
    pub(super) fn settle(&mut self) {
        if let Flow::Leaving(label, line) = self.flow {
            let (block, current) =
                (self.block_of(label), std::mem::replace(&mut self.b.line, line));
            self.b.jump(block);
            (self.b.line, self.flow) = (current, Flow::Closed);
        }
    }

    /// Goes on at a label.
    pub(super) fn place(&mut self, label: Label) {
        let is_revisited = self.body.labels.get(label).is_some_and(|data| data.is_revisited);
        if self.blocks[label].is_none() && !is_revisited {
            if matches!(self.flow, Flow::Leaving(target, _) if target == label) {
                self.flow = Flow::Open;
            }
            return;
        }
        let is_empty = self.b.block != Block::ENTRY && {
            let block = &self.b.function.blocks[self.b.block];
            block.body.is_empty() && block.params.is_empty()
        };
        if self.is_reached() && is_empty && self.blocks[label].is_none() {
            self.blocks[label] = Some(self.b.block);
            return;
        }
        self.goto(label);
        self.settle();
        (self.b.block, self.flow) = (self.block_of(label), Flow::Open);
    }

    /// Makes sure that there is a block for the rest of an expression, even if nothing reaches it.
    pub(super) fn reopen(&mut self) {
        if !self.is_reached() {
            self.settle();
            (self.b.block, self.flow) = (self.b.add_block(), Flow::Open);
        }
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement.action {
                Action::Place(label) => self.place(label),
                _ if self.is_reached() => {
                    (self.b.line, self.guard) = (statement.line, statement.guard);
                    self.perform(&statement.action);
                }
                _ => {}
            }
        }
    }

    fn perform(&mut self, action: &Action) {
        match *action {
            Action::Place(label) => self.place(label),
            Action::Evaluate(expr) => self.effect(expr),
            Action::Goto(label) => self.leave_for(label),
            Action::Branch { condition, when, to } => {
                let next = self.new_label();
                let (yes, no) = if when { (to, next) } else { (next, to) };
                self.branch(condition, Target::from(yes), Target::from(no));
                self.place(next);
            }
            Action::Switch(ref switch) => self.switch(switch),
            Action::ComputedGoto(address) => {
                let address = self.scalar(address);
                self.computed_goto.jump(&mut self.b, address);
                self.flow = Flow::Closed;
            }
            Action::Return(value) => self.return_value(value),
            Action::TailCall(call) => self.tail_call(call),
            Action::Asm(ref statement) => self.assembly(statement),
            Action::Unreachable => self.close(),
        }
    }

    /// Ends the block at a point that control never gets to.
    pub(super) fn close(&mut self) {
        self.b.end(Exit::Unreachable, &[], Vec::new());
        self.flow = Flow::Closed;
    }

    fn switch(&mut self, switch: &Switch) {
        for &(test, label) in &switch.tests {
            let next = self.new_label();
            self.branch(test, label.into(), next.into());
            self.place(next);
        }
        if switch.cases.is_empty() {
            return self.goto(switch.default);
        }
        let value = self.scalar(switch.value);
        let labels = [switch.default].into_iter().chain(switch.cases.iter().map(|case| case.1));
        let edges: Vec<_> = labels.map(|label| Edge::from(self.block_of(label))).collect();
        self.b.end(Exit::Switch(switch.cases.iter().map(|case| case.0).collect()), &[value], edges);
        self.flow = Flow::Closed;
    }
}
