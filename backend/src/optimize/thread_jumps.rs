//! Jump threading: where the way into a small block decides the way out, that edge gets a copy of
//! the block without the test. It dissolves the 0 and 1 of `&&`, `||` and inlined predicates.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::analysis::{Conditions, Operand, Test, fold, switch_edge};
use super::duplicate::{copy_block, is_small, with_copies};
use super::edit::take_edge;
use tdcc_ir::{Block, Cfg, Cond, Dominators, Edge, Exit, Function, Op, Type, Value};

const MAX_COPIED_SIZE: usize = 6;
const MAX_PARAMS: usize = 16;
const MAX_EDGES: usize = 16;

/// An edge that will lead to a copy of its target.
struct Thread {
    from: Block,
    edge: usize,
    through: Block,
    /// The copy's only way out. Without one, the copy tests a comparison that `from` passes it.
    exit: Option<usize>,
}

/// Returns whether anything changed.
pub fn run(function: &mut Function, cfg: &Cfg) -> bool {
    let threads = find_threads(function, cfg);
    if threads.is_empty() {
        return false;
    }
    let originals: Vec<Block> = threads.iter().map(|thread| thread.through).collect();
    with_copies(function, &originals, |function| {
        let mut shared = FxHashMap::default();
        // Later edges go first, so that a copy inherits the threads out of its original.
        for Thread { from, edge, through, exit } in threads.into_iter().rev() {
            let copy = match exit {
                None => copy_block(function, through),
                Some(exit) => *shared.entry((through, exit)).or_insert_with(|| {
                    let copy = copy_block(function, through);
                    let is_cold = function.blocks[copy].end.edges[exit].cold;
                    take_edge(&mut function.blocks[copy].end, exit);
                    function.blocks[copy].end.edges[0].cold = is_cold;
                    copy
                }),
            };
            function.blocks[from].end.edges[edge].block = copy;
        }
    });
    true
}

fn find_threads(function: &Function, cfg: &Cfg) -> Vec<Thread> {
    let is_candidate = |block: Block| {
        let data = &function.blocks[block];
        // Threading into a loop would give it a second entry.
        matches!(cfg.incoming_by_direction(block), ([_, _, ..], []))
            && matches!(data.end.exit, Exit::Branch | Exit::Switch(_))
            && data.params.len() <= MAX_PARAMS
            && data.end.edges.len() <= MAX_EDGES
            && is_small(function, block, MAX_COPIED_SIZE)
    };
    let mut candidates = EntitySet::new();
    candidates.extend(cfg.order.iter().copied().filter(|&block| is_candidate(block)));
    let mut threads = Vec::new();
    if candidates.is_empty() {
        return threads;
    }
    let dominators = Dominators::new(function, cfg);
    let mut conditions = Conditions::new(function);
    for &from in &dominators.preorder {
        conditions.enter(&dominators, from, Test::on_entry(function, cfg, from));
        let end = &function.blocks[from].end;
        for (index, edge) in end.edges.iter().enumerate() {
            if !candidates.contains(edge.block) || end.exit == Exit::Indirect {
                continue;
            }
            let learnt = Test::on_edge(function, end, index);
            let mut arrival =
                Arrival { function, conditions: &conditions, learnt, known: SmallVec::new() };
            let exit = arrival.exit(edge);
            if exit.is_some() || end.exit == Exit::Jump && passes_comparison(function, edge) {
                threads.push(Thread { from, edge: index, through: edge.block, exit });
            }
        }
    }
    threads
}

/// Whether `edge` leads to a block that does nothing but test a comparison that it is given.
fn passes_comparison(function: &Function, edge: &Edge) -> bool {
    let data = &function.blocks[edge.block];
    let tested = match (&data.body[..], data.end.args[0]) {
        ([], tested) => tested,
        (&[only], tested) if only == tested && matches!(function.op(only), Op::Compare(_)) => {
            match *function.args(only) {
                [left, right] if function.as_const(right) == Some(0) => left,
                _ => return false,
            }
        }
        _ => return false,
    };
    data.params.iter().position(|&param| param == tested).is_some_and(|index| {
        let arg = edge.args[index];
        let arg = if function.op(arg) == Op::Zext { function.args(arg)[0] } else { arg };
        matches!(function.op(arg), Op::Compare(_))
    })
}

/// What is known on arriving in a block by one edge.
struct Arrival<'a> {
    function: &'a Function,
    conditions: &'a Conditions,
    learnt: Option<Test>,
    /// What the block's own values come to.
    known: SmallVec<[(Value, Operand); 16]>,
}

impl Arrival<'_> {
    fn exit(&mut self, edge: &Edge) -> Option<usize> {
        let (function, data) = (self.function, &self.function.blocks[edge.block]);
        for (&param, &arg) in data.params.iter().zip(&edge.args) {
            self.known.push((param, Operand::of(function, arg)));
        }
        for &value in &data.body {
            if let Some(bits) = self.compute(value) {
                self.known.push((value, Operand::Const(bits)));
            }
        }
        match (&data.end.exit, self.operand(data.end.args[0])) {
            (Exit::Switch(cases), Operand::Const(bits)) => Some(switch_edge(cases, bits)),
            (Exit::Switch(_), _) => None,
            (_, Operand::Const(bits)) => Some(usize::from(bits == 0)),
            (_, Operand::Value(tested)) => {
                self.answer(Test::nonzero(function, tested)).map(|holds| usize::from(!holds))
            }
        }
    }

    fn operand(&self, value: Value) -> Operand {
        let known = self.known.iter().find(|entry| entry.0 == value);
        known.map_or(Operand::of(self.function, value), |entry| entry.1)
    }

    fn compute(&self, value: Value) -> Option<i64> {
        let function = self.function;
        let (op, args) = (function.op(value), function.args(value));
        if let Op::Compare(cond) = op
            && let Operand::Value(left) = self.operand(args[0])
        {
            return self.answer(Test { cond, left, right: self.operand(args[1]) }).map(i64::from);
        }
        let constant = |&arg: &Value| match self.operand(arg) {
            Operand::Const(bits) => Some((function.ty(arg), bits)),
            Operand::Value(_) => None,
        };
        let args: SmallVec<[(Type, i64); 3]> = args.iter().map(constant).collect::<Option<_>>()?;
        fold(op, function.ty(value), &args)
    }

    fn answer(&self, question: Test) -> Option<bool> {
        let (left, ty) = (question.left, self.function.ty(question.left));
        let is_slot = matches!(self.function.op(left), Op::Slot(..));
        let not_null = is_slot.then_some(Test { cond: Cond::Ne, left, right: Operand::Const(0) });
        let mut facts = self.learnt.into_iter().chain(not_null);
        let settled = facts.find_map(|fact| fact.settles(question, ty));
        settled.or_else(|| self.conditions.answer(self.function, question))
    }
}
