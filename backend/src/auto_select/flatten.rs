//! Writes a few branches around pure code as `select`s, so that one cone can hold them.
//!
//! The optimiser leaves such branches where running every arm would cost too much. One instruction
//! for all of them does not.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdcc_ir::{Block, Cfg, Edge, Exit, Function, Op, Terminator, Value};

use super::cuts::is_arithmetic;
use super::prices::Prices;
use crate::optimize::may_speculate;

const MAX_BLOCKS: usize = 12;
const MAX_NODES: usize = 48;

/// Blocks without loops or effects, which only `head` leads into, and which all go on in one way.
#[derive(Clone)]
pub struct Region {
    /// It ends in a branch.
    pub head: Block,
    /// Each after its predecessors.
    pub interior: SmallVec<[Block; 4]>,
    /// None if every path returns.
    join: Option<Block>,
}

impl Region {
    /// The smallest one that starts at `head`.
    pub fn at(function: &Function, cfg: &Cfg, head: Block) -> Option<Region> {
        if function.blocks[head].end.exit != Exit::Branch {
            return None;
        }
        let mut region = Region { head, interior: SmallVec::new(), join: None };
        let (mut frontier, mut last) = (SmallVec::<[Block; 4]>::new(), head);
        let (mut returns, mut nodes) = (false, 0);
        loop {
            let end = &function.blocks[last].end;
            returns |= end.exit == Exit::Return;
            frontier.extend(end.edges.iter().map(|edge| edge.block));
            // The edges that go back sort first, and the earliest block after the head last.
            let distance =
                |&block: &Block| cfg.position(block).wrapping_sub(cfg.position(head) + 1);
            frontier.sort_unstable_by_key(|block| std::cmp::Reverse(distance(block)));
            frontier.dedup();
            if frontier.len() == usize::from(!returns) {
                return Some(Region { join: frontier.pop(), ..region });
            }
            last = frontier.pop()?;
            let data = &function.blocks[last];
            nodes += data.body.len();
            let is_inside =
                |&(from, _): &(Block, u32)| from == head || region.interior.contains(&from);
            let is_pure = |op: Op| is_arithmetic(op) && may_speculate(op);
            let fits = region.interior.len() < MAX_BLOCKS
                && nodes <= MAX_NODES
                && cfg.position(last) > cfg.position(head)
                && matches!(data.end.exit, Exit::Jump | Exit::Branch | Exit::Return)
                && cfg.incoming(last).iter().all(is_inside)
                && data.body.iter().all(|&value| is_pure(function.op(value)));
            fits.then(|| region.interior.push(last))?;
        }
    }

    /// The instructions on a path through it, if each branch goes either way as often.
    pub fn mean_price(&self, function: &Function, prices: &Prices) -> f32 {
        let mut shares = FxHashMap::from_iter([(self.head, 1.0)]);
        let price = |&block: &Block| {
            let share = shares.get(&block).copied().unwrap_or(0.0);
            let warm = || function.blocks[block].end.edges.iter().filter(|edge| !edge.cold);
            warm().for_each(|edge| {
                *shares.entry(edge.block).or_default() += share / warm().count() as f32
            });
            share * prices.blocks[block] as f32
        };
        std::iter::once(&self.head).chain(&self.interior).map(price).sum()
    }

    /// The nodes that the head needs to do the whole region's work, and its new end. The nodes
    /// stand in no block yet, and the region is left as it is.
    pub fn flatten(&self, function: &mut Function) -> Flat {
        let line = function.blocks[self.head].end.line;
        let end = Terminator { line, ..Terminator::default() };
        let mut flat =
            Flat { nodes: Vec::new(), selects: Vec::new(), end, copies: FxHashMap::default() };
        for (index, &block) in self.interior.iter().enumerate() {
            let data = function.blocks[block].clone();
            for (position, &param) in data.params.iter().enumerate() {
                let value = flat.arriving(function, self, index, Some(block), position);
                flat.copies.insert(param, value);
            }
            for value in data.body {
                let args: SmallVec<[Value; 3]> =
                    function.args(value).iter().map(|&it| flat.copy(it)).collect();
                let node = function.nodes[value];
                flat.nodes.push(function.add_node(node.op, node.ty, &args, node.line));
                flat.copies.insert(value, flat.nodes[flat.nodes.len() - 1]);
            }
        }
        let count = match (self.join, self.interior.last()) {
            (Some(join), _) => function.blocks[join].params.len(),
            (None, last) => last.map_or(0, |&last| function.blocks[last].end.args.len()),
        };
        let all = self.interior.len();
        let values =
            (0..count).map(|it| flat.arriving(function, self, all, self.join, it)).collect();
        match self.join {
            Some(block) => {
                flat.end.exit = Exit::Jump;
                flat.end.edges = smallvec::smallvec![Edge { args: values, ..block.into() }];
            }
            None => (flat.end.exit, flat.end.args) = (Exit::Return, values),
        }
        flat
    }
}

/// A [`Region`] without its branches.
pub struct Flat {
    /// They go after the head's own.
    pub nodes: Vec<Value>,
    /// Those of them that stand for branches.
    pub selects: Vec<Value>,
    end: Terminator,
    copies: FxHashMap<Value, Value>,
}

impl Flat {
    /// Makes `head` bypass the region.
    pub fn install(self, function: &mut Function, head: Block) {
        function.blocks[head].body.extend(self.nodes);
        function.blocks[head].end = self.end;
    }

    fn copy(&self, value: Value) -> Value {
        self.copies.get(&value).copied().unwrap_or(value)
    }

    /// The argument at `position` with which control gets to `target`, or returns, by way of the
    /// head and the first `count` blocks of the interior. Other paths may give anything.
    fn arriving(
        &mut self,
        function: &mut Function,
        region: &Region,
        count: usize,
        target: Option<Block>,
        position: usize,
    ) -> Value {
        let mut from = FxHashMap::<Block, Value>::default();
        for &block in region.interior[..count].iter().rev().chain([&region.head]) {
            let end = &function.blocks[block].end;
            let along = |edge: &Edge| match Some(edge.block) == target {
                true => Some(self.copy(edge.args[position])),
                false => from.get(&edge.block).copied(),
            };
            let is_same = |a: Value, b: Value| {
                a == b || function.op(a).is_constant() && function.op(a) == function.op(b)
            };
            let value = match end.edges.iter().filter_map(along).collect::<SmallVec<[_; 2]>>()[..] {
                [] if target.is_none() => self.copy(end.args[position]),
                [] => continue,
                [yes, no] if !is_same(yes, no) => {
                    let (args, line) = ([self.copy(end.args[0]), yes, no], end.line);
                    let select = function.add_node(Op::Select, function.ty(yes), &args, line);
                    self.nodes.push(select);
                    self.selects.push(select);
                    select
                }
                [value, ..] => value,
            };
            from.insert(block, value);
        }
        from[&region.head]
    }
}
