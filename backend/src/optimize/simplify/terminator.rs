//! Rules for the ends of blocks.

use super::Simplifier;
use crate::optimize::analysis::{Test, switch_edge};
use tdcc_ir::{Exit, Terminator};

impl Simplifier<'_> {
    /// Simplifies the current block's terminator. Gives the edge that it takes, if that is known.
    pub(super) fn visit_terminator(&mut self) -> Option<usize> {
        for index in 0..self.end().args.len() {
            let used = self.end().args[index];
            self.end().args[index] = self.resolve(used);
        }
        for edge in 0..self.end().edges.len() {
            for index in 0..self.end().edges[edge].args.len() {
                let used = self.end().edges[edge].args[index];
                self.end().edges[edge].args[index] = self.resolve(used);
            }
        }
        self.line = self.end().line;
        self.decide_exit()
    }

    #[inline]
    fn end(&mut self) -> &mut Terminator {
        &mut self.function.blocks[self.block].end
    }

    fn decide_exit(&mut self) -> Option<usize> {
        let end = &self.function.blocks[self.block].end;
        match &end.exit {
            Exit::Branch => {
                let tested = self.condition(end.args[0]);
                self.end().args[0] = tested;
                let holds = self.decide(Test::nonzero(self.function, tested))?;
                Some(usize::from(!holds))
            }
            Exit::Switch(cases) => Some(switch_edge(cases, self.as_const(end.args[0])?)),
            _ => None,
        }
    }
}
