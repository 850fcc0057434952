//! Where in its block an instruction may stand, when it takes the place of several nodes.

use smallvec::SmallVec;
use tdcc_ir::{Effects, Function, Op, Value};

use super::cover::{BlockGraph, Position};

/// Where a block's values are defined and first used, and where it touches memory. An instruction
/// with several results moves some of them, and this says how far they can go.
pub struct Placement<'a> {
    function: &'a Function,
    graph: &'a BlockGraph,
    defined: Vec<Position>,
    /// Where each node is used, in rising order.
    used: Vec<SmallVec<[Position; 2]>>,
    effects: Vec<Effects>,
}

impl<'a> Placement<'a> {
    /// The order of the block that `graph` and `body` describe.
    pub fn new(function: &'a Function, graph: &'a BlockGraph, body: &[Value]) -> Self {
        let mut used = vec![SmallVec::new(); body.len()];
        for (&value, position) in body.iter().zip(0..) {
            let args = function.args(value).iter().filter_map(|&arg| graph.position(arg));
            args.for_each(|arg| used[arg as usize].push(position));
        }
        let effects = body.iter().map(|&value| function.op(value).effects()).collect();
        Placement { function, graph, defined: (0..body.len() as Position).collect(), used, effects }
    }

    pub(super) fn position(&self, node: Value) -> Position {
        self.graph.position(node).expect("a cone lies in its block")
    }

    /// The first or the last of `roots`, if one instruction can compute them all there. The stores
    /// among them are in the order in which it makes them.
    pub fn anchor(
        &self,
        roots: &[Value],
        nodes: &[Value],
        leaves: impl Iterator<Item = Value> + Clone,
    ) -> Option<Value> {
        let by_position = |root: &&Value| self.position(**root);
        let ends = [roots.iter().min_by_key(by_position)?, roots.iter().max_by_key(by_position)?];
        ends.into_iter().copied().find(|&at| self.allows(at, roots, nodes, leaves.clone()))
    }

    fn allows(
        &self,
        anchor: Value,
        roots: &[Value],
        nodes: &[Value],
        mut leaves: impl Iterator<Item = Value>,
    ) -> bool {
        let at = self.position(anchor);
        let own: SmallVec<[Position; 4]> = roots.iter().map(|&root| self.position(root)).collect();
        let is_store = |node: &&Value| self.function.op(**node) == Op::Store;
        let stores: SmallVec<[Position; 4]> =
            roots.iter().filter(is_store).map(|&it| self.position(it)).collect();
        let meets = |from: Position, effects: Effects| {
            let mut between =
                (from.min(at)..=from.max(at)).filter(|it| *it != from && !stores.contains(it));
            between.any(|it| self.effects[it as usize].intersects(effects))
        };
        let is_ready = |leaf: Value| {
            !roots.contains(&leaf)
                && self.graph.position(leaf).is_none_or(|it| self.defined[it as usize] < at)
        };
        let is_in_time = |&root: &Position| {
            self.used[root as usize].iter().all(|it| *it > at || own.contains(it))
        };
        // An instruction makes all its loads before its stores, and a store never moves up.
        let can_move = |&node: &Value| match (self.function.op(node), self.position(node)) {
            (Op::Store, from) => from <= at && !meets(from, Effects::CALL),
            (Op::Load, from) => stores.iter().all(|&it| from < it) && !meets(from, Effects::WRITES),
            (op, from) => op.effects() == Effects::PURE || !meets(from, Effects::WRITES),
        };
        leaves.all(is_ready)
            && own.iter().all(is_in_time)
            && stores.is_sorted()
            && nodes.iter().all(can_move)
    }

    /// Notes that an instruction will stand at its anchor, unless earlier ones now stand in its way.
    pub(super) fn admit(
        &mut self,
        roots: &[Value],
        anchor: Value,
        nodes: &[Value],
        leaves: impl Iterator<Item = Value> + Clone,
    ) -> bool {
        if roots.len() == 1 {
            return true;
        }
        let is_allowed = self.allows(anchor, roots, nodes, leaves.clone());
        if is_allowed {
            let at = self.position(anchor);
            for &root in roots {
                let root = self.position(root);
                self.defined[root as usize] = at;
            }
            for leaf in leaves.clone().filter_map(|leaf| self.graph.position(leaf)) {
                self.used[leaf as usize].push(at);
            }
            for &node in nodes {
                self.effects[at as usize] =
                    self.effects[at as usize] | self.function.op(node).effects();
            }
        }
        is_allowed
    }
}
