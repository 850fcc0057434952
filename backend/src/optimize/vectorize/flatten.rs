//! Sees the branches in a loop's body as `select`s, without changing the loop.

use rustc_hash::FxHashMap;

use crate::optimize::loops::Shape;
use tdcc_ir::{Block, Edge, Exit, Function, Op, Value};

/// Each path through the body is followed, so there must be few.
const MAX_BRANCHES: usize = 5;

pub struct Flattener<'a> {
    shape: &'a Shape,
    /// The `select`s that it has made. They stand in no block.
    pub selects: FxHashMap<[Value; 3], Value>,
}

/// What a path comes to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Value(Value),
    Nothing,
    /// Some paths from here give a value, and others nothing.
    Mixed,
}

impl<'a> Flattener<'a> {
    pub fn new(function: &Function, shape: &'a Shape) -> Option<Self> {
        let ends = shape.blocks.iter().map(|&block| &function.blocks[block].end.exit);
        let branches = ends.map(|exit| match exit {
            Exit::Jump => Some(0),
            Exit::Branch => Some(1),
            _ => None,
        });
        (branches.sum::<Option<usize>>()? <= MAX_BRANCHES)
            .then(|| Flattener { shape, selects: FxHashMap::default() })
    }

    /// For each block, whether it runs in every round: no edge leads past it.
    pub fn always_run(&self, function: &Function) -> Vec<bool> {
        let (blocks, mut furthest) = (&self.shape.blocks, 0);
        let runs = |(at, &block): (usize, &Block)| {
            let is_passed = furthest > at;
            let targets = function.blocks[block].end.edges.iter();
            let targets = targets.filter_map(|edge| blocks.iter().position(|&it| it == edge.block));
            furthest = targets.fold(furthest, usize::max);
            !is_passed
        };
        blocks.iter().enumerate().map(runs).collect()
    }

    /// What parameter `index` of `block` is, in the rounds that reach it.
    pub fn parameter(
        &mut self,
        function: &mut Function,
        block: Block,
        index: usize,
    ) -> Option<Value> {
        let passed = |_: &Function, _, edge: Option<&Edge>| {
            edge.filter(|it| it.block == block).map(|it| it.args[index])
        };
        self.choose(function, passed, true)
    }

    /// What the last of `stores` on each path writes, if every path has one.
    pub fn stored(&mut self, function: &mut Function, stores: &[Value]) -> Option<Value> {
        let last = |function: &Function, block: Block, _: Option<&Edge>| {
            let last = function.blocks[block].body.iter().rfind(|it| stores.contains(it))?;
            Some(function.args(*last)[0])
        };
        self.choose(function, last, false)
    }

    fn choose(
        &mut self,
        function: &mut Function,
        found: impl Fn(&Function, Block, Option<&Edge>) -> Option<Value>,
        may_miss: bool,
    ) -> Option<Value> {
        match self.follow(function, self.shape.header, Outcome::Nothing, &found, may_miss) {
            Outcome::Value(value) => Some(value),
            _ => None,
        }
    }

    /// `found` gives the value that a block and its edge set, if they do.
    fn follow(
        &mut self,
        function: &mut Function,
        block: Block,
        so_far: Outcome,
        found: &impl Fn(&Function, Block, Option<&Edge>) -> Option<Value>,
        may_miss: bool,
    ) -> Outcome {
        if block == self.shape.latch {
            return found(function, block, None).map_or(so_far, Outcome::Value);
        }
        let end = function.blocks[block].end.clone();
        let along = |edge: &Edge| {
            let so_far = found(function, block, Some(edge)).map_or(so_far, Outcome::Value);
            self.follow(function, edge.block, so_far, found, may_miss)
        };
        match end.edges.iter().map(along).collect::<Vec<_>>()[..] {
            [only] => only,
            [yes, no] if yes == no => yes,
            [Outcome::Value(yes), Outcome::Value(no)] => {
                let args = [end.args[0], yes, no];
                let select = || function.add_node(Op::Select, function.ty(yes), &args, end.line);
                Outcome::Value(*self.selects.entry(args).or_insert_with(select))
            }
            [Outcome::Nothing, other] | [other, Outcome::Nothing] if may_miss => other,
            _ => Outcome::Mixed,
        }
    }
}
