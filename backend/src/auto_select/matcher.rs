//! Finds the cones that goals compute. Code repeats itself, so each expression is solved once.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use tdcc_ir::{Function, Op, Value};

use super::cuts::{Cone, Cuts, Limits};
use super::expression::Expression;
use super::goal::Goal;
use super::prove::Source;
use super::solve::{Enumerations, Problem, Sources};
use super::table_reads::TableReads;

/// Code may take this many nodes for each lane of each operation of a meaning, within these bounds.
const NODES_PER_OPERATION: usize = 6;
const NODES: std::ops::RangeInclusive<usize> = 48..=2_000;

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

/// A goal that is proved to compute a cone.
#[derive(Clone)]
pub struct Match {
    pub goal: usize,
    pub cone: Cone,
    sources: Sources,
}

impl Match {
    /// One for each of the goal's slots.
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        self.sources.iter().map(|source| match *source {
            Source::Constant(bits) => Operand::Constant(bits),
            Source::Leaf { index, is_signed } => {
                Operand::Value { value: self.cone.leaves[usize::from(index)], is_signed }
            }
        })
    }
}

/// The goals that compute an expression, each with its inputs.
type Answers = Arc<[(usize, Sources)]>;

/// All goals, and the answers so far. Threads share it; no answer depends on who asked first.
pub struct Matcher<'m> {
    /// Those of one instruction stand together.
    pub goals: Vec<Goal<'m>>,
    /// A load cannot be seen both as itself and as a lookup, so there may be two.
    pub limits: Vec<Limits>,
    pub enumerations: Enumerations,
    solved: Mutex<FxHashMap<Expression, Answers>>,
}

impl<'m> Matcher<'m> {
    pub fn new(goals: Vec<Goal<'m>>) -> Self {
        let mut limits = Vec::<Limits>::new();
        for goal in &goals {
            let operations = || goal.expression.operations();
            let lanes = |term: &super::Term| {
                goal.expression.term(term.args[0]).ty.lanes().max(term.ty.lanes())
            };
            let size: usize = operations().map(|term| lanes(term) as usize).sum();
            let tables = operations().any(|term| matches!(term.op, Op::Lookup(_)));
            if limits.iter().all(|it| it.tables != tables) {
                limits.push(Limits { tables, ..Limits::default() });
            }
            let all = limits.iter_mut().find(|it| it.tables == tables).expect("it was added");
            all.leaves = all.leaves.max(goal.slots.iter().filter(|it| !it.is_immediate()).count());
            all.nodes =
                all.nodes.max((size * NODES_PER_OPERATION).clamp(*NODES.start(), *NODES.end()));
            all.loads = all.loads.max(operations().filter(|term| term.op == Op::Load).count());
            all.passed_writes = all.passed_writes.max(goal.other_stores);
            all.stores |= goal.expression.root().op == Op::Store;
        }
        Matcher { goals, limits, enumerations: Mutex::default(), solved: Mutex::default() }
    }

    /// A search through the blocks of one function.
    pub fn scan<'a>(&'a self, tables: &'a TableReads) -> Scan<'a> {
        Scan { matcher: self, cuts: self.limits.iter().map(|&it| Cuts::new(it, tables)).collect() }
    }

    fn solve(&self, code: Expression) -> Answers {
        if let Some(known) = self.solved.lock().expect("no thread panics").get(&code) {
            return known.clone();
        }
        let (mut problem, footprint) = (Problem::new(&code), code.footprint());
        let goals = self.goals.iter().enumerate().filter(|(_, goal)| goal.footprint == footprint);
        let answers = goals.flat_map(|(id, goal)| {
            problem.solve(id, goal, &self.enumerations).into_iter().map(move |it| (id, it))
        });
        let answers: Arc<[_]> = answers.collect();
        self.solved.lock().expect("no thread panics").insert(code, answers.clone());
        answers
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
                for (goal, sources) in self.matcher.solve(cuts.expression(function, &cone)).iter() {
                    matches.push(Match {
                        goal: *goal,
                        cone: cone.clone(),
                        sources: sources.clone(),
                    });
                }
            }
        }
        matches
    }
}
