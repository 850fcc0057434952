//! Replaces a simple loop with copies of it.
//!
//! The loop itself only serves as their pattern. All copies leave by one new block, whose parameters
//! take over the names of the loop's results, so no code after the loop has to change.

use rustc_hash::FxHashMap;

use super::rounds::Rounds;
use super::shape::Shape;
use crate::optimize::duplicate::with_new_values;
use crate::optimize::edit::jump;
use tdcc_ir::{Block, Edge, Function, Op, Value};

pub struct Versions<'a> {
    shape: &'a Shape,
    pub exit: Block,
    /// The loop's values that the exit takes.
    results: Vec<Value>,
}

/// The header and the latch of a copy.
pub struct Version {
    pub header: Block,
    pub latch: Block,
}

impl<'a> Versions<'a> {
    pub fn new(rounds: &mut Rounds<'a>) -> Self {
        Versions {
            shape: rounds.shape,
            results: rounds.results(),
            exit: rounds.function.add_block(),
        }
    }

    /// Adds a copy of the loop as it is now.
    pub fn copy(&self, function: &mut Function) -> Version {
        let shape = self.shape;
        let blocks: FxHashMap<_, _> =
            shape.blocks.iter().map(|&it| (it, function.add_block())).collect();
        let mut copies = FxHashMap::<Value, Value>::default();
        for block in &shape.blocks {
            let mut data = function.blocks[*block].clone();
            for edge in &mut data.end.edges {
                match blocks.get(&edge.block) {
                    Some(&copy) => edge.block = copy,
                    None => *edge = Edge { cold: edge.cold, ..Edge::new(self.exit, &self.results) },
                }
            }
            function.blocks[blocks[block]] = with_new_values(function, data, &mut copies);
        }
        Version { header: blocks[&shape.header], latch: blocks[&shape.latch] }
    }

    /// Removes the loop. Its preheader must by now lead elsewhere.
    pub fn finish(self, function: &mut Function) {
        function.blocks[self.exit].end =
            jump(Edge { cold: false, ..self.shape.exit_edge(function).clone() });
        self.shape.blocks.iter().for_each(|&block| function.blocks[block] = Default::default());
        for &result in &self.results {
            function.rewrite(result, Op::Param, &[]);
        }
        function.blocks[self.exit].params = self.results;
    }
}

impl Rounds<'_> {
    /// The values of a simple loop that code after it uses.
    pub fn results(&self) -> Vec<Value> {
        let passed = self.shape.exit_edge(self.function).args.iter();
        let mut results = self.shape.results.clone();
        results.extend(passed.filter(|&&arg| self.is_inside(arg)));
        results.sort_unstable();
        results.dedup();
        results
    }
}
