//! Rules for the ends of blocks.

use super::Simplifier;
use crate::optimize::analysis::Test;
use tdcc_ir::{Exit, Op, Terminator};

impl Simplifier<'_> {
    /// Simplifies the current block's terminator. Gives the edge that it takes, if that is known.
    pub(super) fn visit_terminator(&mut self) -> Option<usize> {
        let mut end = std::mem::take(&mut self.function.blocks[self.block].end);
        end.uses_mut().for_each(|used| *used = self.resolve(*used));
        self.line = end.line;
        let taken = self.decide_exit(&mut end);
        self.function.blocks[self.block].end = end;
        taken
    }

    fn decide_exit(&mut self, end: &mut Terminator) -> Option<usize> {
        match &end.exit {
            Exit::Branch => {
                end.args[0] = self.condition(end.args[0]);
                let holds = self.decide(Test::nonzero(self.function, end.args[0]))?;
                Some(usize::from(!holds))
            }
            Exit::Switch(cases) => {
                let Op::Const(bits) = self.op(end.args[0]) else { return None };
                Some(cases.iter().position(|&case| case == bits).map_or(0, |index| index + 1))
            }
            _ => None,
        }
    }
}
