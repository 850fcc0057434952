//! Chooses among overlapping ways to compute a block's nodes, for the fewest instructions.
//!
//! Every node counts the uses that the chosen ways make of it, and costs something only while it
//! has one. So the gain of a way is found by trying it: what only the old way needed dies, and what
//! another node shares stays. Nodes are tried from first to last, which is optimal on a tree.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdcc_ir::{Effect, Function, Op, Value};

use super::prices::Prices;

/// A trial that changes more nodes is given up, which keeps the time linear.
const MAX_CHANGES: usize = 2_000;

/// The place of a node in its block.
pub type Position = u32;

/// How a value is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// As it was before: the user may compute it on the way, as it does an address.
    AsBefore,
    /// In a register.
    Register,
}

/// One instruction that computes some nodes.
#[derive(Clone, Debug)]
pub struct Way {
    /// The nodes. It stands in place of the first.
    pub roots: SmallVec<[Position; 2]>,
    /// The nodes of the block that it takes.
    pub inputs: SmallVec<[(Position, Need); 4]>,
    /// Itself, and the instructions that prepare its other inputs.
    pub cost: u32,
    /// It is better than as many ordinary instructions.
    pub wins_ties: bool,
}

impl Way {
    /// One that stands at `anchor`, which is among its roots, and has no inputs yet.
    pub fn new(graph: &BlockGraph, anchor: Value, roots: &[Value], cost: u32) -> Way {
        let roots = std::iter::once(&anchor).chain(roots.iter().filter(|&&root| root != anchor));
        let roots = roots.filter_map(|&root| graph.position(root)).collect();
        Way { roots, inputs: SmallVec::new(), cost, wins_ties: false }
    }
}

#[derive(Clone)]
struct Node {
    args: SmallVec<[Position; 3]>,
    cost: u32,
    /// What it costs more in a register, if its users compute it on the way.
    register_cost: u32,
}

#[derive(Clone, Copy, Default)]
struct State {
    uses: u32,
    register_uses: u32,
    way: Option<u32>,
}

/// A block's nodes, with their ordinary costs.
pub struct BlockGraph {
    nodes: Vec<Node>,
    states: Vec<State>,
    positions: FxHashMap<Value, Position>,
}

impl BlockGraph {
    /// The graph of a block with this body.
    pub fn new(function: &Function, body: &[Value], prices: &Prices) -> BlockGraph {
        let positions = body.iter().copied().zip(0..).collect();
        let mut graph = BlockGraph { nodes: Vec::new(), states: Vec::new(), positions };
        for &value in body {
            let args = function.args(value).iter().filter_map(|&arg| graph.position(arg));
            let (args, cost): (SmallVec<_>, _) = (args.collect(), prices.nodes[value]);
            let register_cost = match function.op(value) {
                _ if cost > 0 => 0,
                // Where these cost nothing, they are other names for their argument's register.
                Op::Trunc | Op::Zext | Op::Bitcast | Op::Result(_) => {
                    args.first().map_or(0, |&arg| graph.nodes[arg as usize].register_cost)
                }
                Op::Compare(_) => 2,
                _ => 1,
            };
            let stays = function.nodes[value].effect() == Effect::Writes;
            graph.nodes.push(Node { args, cost, register_cost });
            graph
                .states
                .push(State { uses: prices.uses[value] + u32::from(stays), ..State::default() });
        }
        graph
    }

    /// None for a value of another block.
    pub fn position(&self, value: Value) -> Option<Position> {
        self.positions.get(&value).copied()
    }

    /// Chooses among `ways`, which are sorted by their last root.
    pub fn cover<'a>(&'a self, ways: &'a [Way]) -> Cover<'a> {
        let mut cover = self.start(ways);
        // A tie is taken at first, since two of them may together free a node that they share.
        for at in 0..ways.len() as u32 {
            let is_first = ways[at as usize].roots.iter().all(|&it| cover.way_at(it).is_none());
            cover.try_change(at, true, |gain| gain > 0 || gain == 0 && is_first);
        }
        for (at, way) in ways.iter().enumerate() {
            if cover.way_at(way.roots[0]) == Some(at) {
                cover.try_change(at as u32, false, |gain| gain > 0 || gain == 0 && !way.wins_ties);
            }
        }
        cover
    }

    /// The cover in which none of `ways` is chosen yet.
    pub fn start<'a>(&'a self, ways: &'a [Way]) -> Cover<'a> {
        Cover { nodes: &self.nodes, ways, states: self.states.clone(), gain: 0, log: Vec::new() }
    }
}

/// A choice of ways.
pub struct Cover<'a> {
    nodes: &'a [Node],
    ways: &'a [Way],
    states: Vec<State>,
    /// The instructions that it saves.
    pub gain: i64,
    /// The states that the current trial has replaced.
    log: Vec<(Position, State)>,
}

impl Cover<'_> {
    fn way_at(&self, position: Position) -> Option<usize> {
        self.states[position as usize].way.map(|it| it as usize)
    }

    /// The ways that are chosen and needed.
    pub fn chosen(&self) -> impl Iterator<Item = usize> {
        (0..self.ways.len()).filter(|&at| {
            let first = self.ways[at].roots[0];
            self.way_at(first) == Some(at) && self.states[first as usize].uses > 0
        })
    }

    /// What choosing one more way would save.
    pub fn gain_of(&mut self, way: usize) -> i64 {
        let mut result = 0;
        self.try_change(way as u32, true, |gain| {
            result = gain;
            false
        });
        result
    }

    /// Chooses or drops a way, and keeps the change if its gain `is_enough`.
    fn try_change(&mut self, way: u32, chooses: bool, is_enough: impl FnOnce(i64) -> bool) {
        let roots = &self.ways[way as usize].roots;
        let is_shared = |&root: &Position| {
            self.way_at(root).is_some_and(|other| self.ways[other].roots.len() > 1)
        };
        if chooses && roots.iter().any(is_shared) {
            return;
        }
        let before = self.gain;
        self.log.clear();
        let is_done = roots.iter().all(|&root| self.set_way(root, chooses.then_some(way)));
        if !is_done || !is_enough(self.gain - before) {
            self.log.drain(..).rev().for_each(|(at, state)| self.states[at as usize] = state);
            self.gain = before;
        }
    }

    /// The new inputs are counted before the old are released, so what both need never dies.
    fn set_way(&mut self, position: Position, way: Option<u32>) -> bool {
        let old = self.inputs(position);
        self.update(position, |state| state.way = way);
        self.states[position as usize].uses == 0
            || self.count(self.inputs(position), 1) && self.count(old, -1)
    }

    fn count(&mut self, mut pending: SmallVec<[(Position, Need); 8]>, step: i32) -> bool {
        while let Some((position, need)) = pending.pop() {
            let was_used = self.states[position as usize].uses > 0;
            self.update(position, |state| {
                state.uses = state.uses.wrapping_add_signed(step);
                let step = if need == Need::Register { step } else { 0 };
                state.register_uses = state.register_uses.wrapping_add_signed(step);
            });
            if was_used != (self.states[position as usize].uses > 0) {
                pending.extend(self.inputs(position));
            }
            if self.log.len() > MAX_CHANGES {
                return false;
            }
        }
        true
    }

    fn update(&mut self, position: Position, change: impl FnOnce(&mut State)) {
        self.log.push((position, self.states[position as usize]));
        self.gain += i64::from(self.cost(position));
        change(&mut self.states[position as usize]);
        self.gain -= i64::from(self.cost(position));
    }

    fn inputs(&self, position: Position) -> SmallVec<[(Position, Need); 8]> {
        match self.way_at(position).map(|at| &self.ways[at]) {
            Some(way) if way.roots[0] == position => way.inputs.iter().copied().collect(),
            Some(way) => [(way.roots[0], Need::AsBefore)].into_iter().collect(),
            None => {
                self.nodes[position as usize].args.iter().map(|&it| (it, Need::AsBefore)).collect()
            }
        }
    }

    fn cost(&self, position: Position) -> u32 {
        let (state, node) = (self.states[position as usize], &self.nodes[position as usize]);
        match self.way_at(position).map(|at| &self.ways[at]) {
            _ if state.uses == 0 => 0,
            Some(way) if way.roots[0] == position => way.cost,
            Some(_) => 0,
            None if state.register_uses > 0 => node.cost + node.register_cost,
            None => node.cost,
        }
    }
}
