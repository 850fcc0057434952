//! Regroups sums and other chains, where that shows a meaning.
//!
//! clang turns `total += max - min` into `(total - min) + max`, which has no `max - min` to find.

use cranelift_entity::SecondaryMap;

use super::{Match, Shapes};
use tdcc_ir::{Cfg, Function, Op, Value};

/// The most terms that a chain is split into.
const MAX_TERMS: usize = 10;

/// A term of a chain, and whether it is subtracted.
type Term = (Value, bool);

/// The operation whose terms may be put in any order, if `op` is one.
fn chain_of(op: Op) -> Option<Op> {
    match op {
        Op::Add | Op::Sub => Some(Op::Add),
        Op::Mul | Op::And | Op::Or | Op::Xor => Some(op),
        _ => None,
    }
}

/// Adds the matches that regrouping finds. Values that match already stay whole.
pub fn regroup<'m>(shapes: &Shapes<'m>, function: &mut Function, matches: &mut Vec<Match<'m>>) {
    let mut uses = SecondaryMap::<Value, u32>::new();
    for block in function.blocks.values() {
        let args = block.body.iter().flat_map(|&value| function.args(value)).copied();
        args.chain(block.end.uses()).for_each(|value| uses[value] += 1);
    }
    let mut is_taken = SecondaryMap::<Value, bool>::new();
    matches.iter().for_each(|it| is_taken[it.0] = true);

    // Users come first, so that a chain is seen from its end.
    for block in Cfg::new(function).order.into_iter().rev() {
        let mut reversed = Vec::new();
        for root in std::mem::take(&mut function.blocks[block].body).into_iter().rev() {
            reversed.push(root);
            let Some(op) = chain_of(function.op(root)).filter(|_| !is_taken[root]) else {
                continue;
            };
            let mut terms: Vec<Term> = vec![(root, false)];
            while terms.len() < MAX_TERMS
                && let Some(at) = terms.iter().position(|&(value, _)| {
                    chain_of(function.op(value)) == Some(op)
                        && !is_taken[value]
                        && (value == root || uses[value] == 1)
                })
            {
                let (link, negated) = terms[at];
                let args = function.args(link);
                terms.splice(
                    at..=at,
                    [(args[0], negated), (args[1], negated != (function.op(link) == Op::Sub))],
                );
                is_taken[link] = true;
            }
            let mut chain = Chain { function, op, root, terms, added: Vec::new() };
            while let Some(found) = chain.extract(shapes) {
                matches.push(found);
            }
            reversed.extend(chain.rebuild().into_iter().rev());
        }
        reversed.reverse();
        function.blocks[block].body = reversed;
    }
}

struct Chain<'f> {
    function: &'f mut Function,
    op: Op,
    root: Value,
    terms: Vec<Term>,
    /// New nodes, which go before the root.
    added: Vec<Value>,
}

impl Chain<'_> {
    fn new_node(&mut self) -> Value {
        let root = self.function.nodes[self.root];
        self.function.add_node(self.op, root.ty, &[], root.line)
    }

    /// Makes `node` compute `left` with one more term.
    fn join(&mut self, node: Value, left: Value, (right, negated): Term) {
        self.function.rewrite(node, if negated { Op::Sub } else { self.op }, &[left, right]);
    }

    /// Replaces three terms, or else two, with a node that an instruction computes.
    fn extract<'m>(&mut self, shapes: &Shapes<'m>) -> Option<Match<'m>> {
        let count = self.terms.len();
        if count < 3 && self.added.is_empty() {
            return None;
        }
        let [inner, outer] = [(); 2].map(|()| self.new_node());
        let pairs = || (0..count).flat_map(|a| (0..count).map(move |b| (a, b, None)));
        let triples = pairs().flat_map(|(a, b, _)| (0..count).map(move |c| (a, b, Some(c))));
        for (a, b, c) in triples.chain(pairs()) {
            if self.terms[a].1 || a == b || c == Some(a) || c == Some(b) {
                continue;
            }
            self.join(inner, self.terms[a].0, self.terms[b]);
            c.inspect(|&c| self.join(outer, inner, self.terms[c]));
            let nodes = if c.is_some() { &[inner, outer][..] } else { &[inner] };
            let Some(found) = shapes.largest_at(self.function, nodes[nodes.len() - 1]) else {
                continue;
            };
            // A meaning that takes the inner node as an input is one of two terms.
            if found.2.contains(&super::Operand::Value(inner)) {
                continue;
            }
            let others = (0..count).filter(|&at| at != a && at != b && Some(at) != c);
            self.terms =
                [(found.0, false)].into_iter().chain(others.map(|at| self.terms[at])).collect();
            self.added.extend(nodes);
            return Some(found);
        }
        None
    }

    /// If anything was extracted, makes the root join the terms that are left. Gives the new nodes.
    fn rebuild(mut self) -> Vec<Value> {
        if !self.added.is_empty() {
            let mut whole = self.terms[0].0;
            for index in 1..self.terms.len() {
                let node = self.new_node();
                self.join(node, whole, self.terms[index]);
                self.added.push(node);
                whole = node;
            }
            // A copy, which simplification removes.
            self.function.rewrite(self.root, Op::Or, &[whole, whole]);
        }
        self.added
    }
}
