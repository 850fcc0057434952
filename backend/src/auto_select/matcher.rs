//! Finds the cones that goals compute. Code repeats itself, so each expression is solved once.

use std::sync::Arc;

use tdcc_ir::{Function, Op, Value};

use super::cuts::{Cone, Cuts, Limits};
use super::expression::Expression;
use super::goal::Goal;
use super::memo::{Memo, intern};
use super::prove::{Claim, Source};
use super::solve::Problem;
use super::table_reads::TableReads;

/// What an input of an instruction is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// If it is narrower than the input, it is extended with or without its sign.
    Value {
        value: Value,
        is_signed: bool,
    },
    Constant(u128),
}

/// A goal that is likely to compute a cone.
#[derive(Clone)]
pub struct Match {
    pub goal: usize,
    pub cone: Cone,
    pub claim: Arc<Claim>,
}

impl Match {
    /// One for each of the goal's slots.
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        self.claim.sources.iter().map(|source| match *source {
            Source::Constant(bits) => Operand::Constant(bits),
            Source::Leaf { index, is_signed } => {
                Operand::Value { value: self.cone.leaves[usize::from(index)], is_signed }
            }
        })
    }
}

/// The goals that compute an expression, each with its inputs.
type Answers = Arc<[(usize, Arc<Claim>)]>;

/// All goals, and the answers so far.
pub struct Matcher<'m> {
    /// Those of one instruction stand together.
    pub goals: Vec<Goal<'m>>,
    /// A load cannot be seen both as itself and as a lookup, so there may be two.
    pub limits: Vec<Limits>,
    solved: Memo<usize, Answers>,
}

impl<'m> Matcher<'m> {
    pub fn new(goals: Vec<Goal<'m>>) -> Self {
        let mut limits = Vec::<Limits>::new();
        for goal in &goals {
            let operations = || goal.expression.operations();
            let tables = operations().any(|term| matches!(term.op, Op::Lookup(_)));
            if limits.iter().all(|it| it.tables != tables) {
                limits.push(Limits { tables, ..Limits::default() });
            }
            let all = limits.iter_mut().find(|it| it.tables == tables).expect("it was added");
            all.leaves = all.leaves.max(goal.registers());
            all.nodes = all.nodes.max(goal.room);
            all.loads = all.loads.max(operations().filter(|term| term.op == Op::Load).count());
            all.passed_writes = all.passed_writes.max(goal.other_stores);
            all.stores |= goal.expression.root().op == Op::Store;
        }
        Matcher { goals, limits, solved: Memo::default() }
    }

    /// A search through the blocks of one function.
    pub fn scan<'a>(&'a self, tables: &'a TableReads) -> Scan<'a> {
        Scan { matcher: self, cuts: self.limits.iter().map(|&it| Cuts::new(it, tables)).collect() }
    }

    fn solve(&self, code: Expression) -> Answers {
        let code = intern(code);
        self.solved.get(std::ptr::from_ref(code).addr(), |&key| {
            let (size, footprint, mut problem) =
                (code.operations().count(), code.footprint(), None);
            let goals = self.goals.iter().enumerate();
            let fitting = goals.filter(|(_, goal)| {
                goal.footprint == footprint && size <= goal.room && goal.suits(code)
            });
            let answers = fitting.flat_map(|(id, goal)| {
                let solve =
                    |_: &usize| problem.get_or_insert_with(|| Problem::new(code)).solve(goal);
                goal.findings.answers.get(key, solve).into_iter().map(move |it| (id, it))
            });
            answers.collect()
        })
    }
}

/// Takes each block's nodes in their order.
pub struct Scan<'a> {
    matcher: &'a Matcher<'a>,
    cuts: Vec<Cuts<'a>>,
}

impl Scan<'_> {
    pub fn begin_block(&mut self) {
        self.cuts.iter_mut().for_each(Cuts::begin_block);
    }

    /// Adds a node, and gives the matches among those of its cones that are `worth_trying`.
    pub fn add(
        &mut self,
        function: &Function,
        value: Value,
        worth_trying: impl Fn(&Cone) -> bool,
    ) -> Vec<Match> {
        let mut matches = Vec::new();
        for cuts in &mut self.cuts {
            for cone in cuts.add(function, value).into_iter().filter(&worth_trying) {
                for (goal, claim) in self.matcher.solve(cuts.expression(function, &cone)).iter() {
                    matches.push(Match { goal: *goal, cone: cone.clone(), claim: claim.clone() });
                }
            }
        }
        matches
    }
}
