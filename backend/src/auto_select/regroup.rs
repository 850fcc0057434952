//! Regroups sums and other chains, where that shows a meaning.
//!
//! `total + max - min` holds no `max - min` to find, and clang regroups whatever the source said.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tdcc_ir::{Function, Op, Value};

use super::candidate::Candidate;
use super::matcher::{Matcher, Scan};
use super::prices::Prices;

/// The most terms that a chain is split into.
const MAX_TERMS: usize = 10;

/// A term of a chain, and whether it is subtracted.
type Term = (Value, bool);

/// Nodes of one associative operation, each of which only the next uses.
pub struct Chain {
    op: Op,
    terms: Vec<Term>,
    links: Vec<Value>,
}

/// The operation whose terms may be put in any order, if `op` is one.
fn chain_of(op: Op) -> Option<Op> {
    let op = if op == Op::Sub { Op::Add } else { op };
    (op.is_associative() && op.is_commutative()).then_some(op)
}

/// The chains of a block that have three terms or more, by their last node.
pub fn chains(function: &Function, body: &[Value], prices: &Prices) -> FxHashMap<Value, Chain> {
    let mut free: FxHashSet<Value> =
        body.iter().copied().filter(|&it| chain_of(function.op(it)).is_some()).collect();
    let mut chains = FxHashMap::default();
    for &root in body.iter().rev() {
        let Some(op) = chain_of(function.op(root)).filter(|_| free.contains(&root)) else {
            continue;
        };
        let mut chain = Chain { op, terms: vec![(root, false)], links: Vec::new() };
        while chain.terms.len() < MAX_TERMS
            && let Some(at) = chain.terms.iter().position(|&(value, _)| {
                chain_of(function.op(value)) == Some(op)
                    && (value == root || prices.uses[value] == 1 && free.contains(&value))
            })
        {
            let (link, is_negated) = chain.terms[at];
            let (args, subtracts) = (function.args(link), function.op(link) == Op::Sub);
            chain
                .terms
                .splice(at..=at, [(args[0], is_negated), (args[1], is_negated != subtracts)]);
            chain.links.push(link);
            free.remove(&link);
        }
        // A sum that costs nothing is an address.
        if chain.terms.len() > 2 && prices.nodes[root] > 0 {
            chains.insert(root, chain);
        }
    }
    chains
}

/// The last node of a chain, and what it is to compute.
type NewRoot = (Value, Op, [Value; 2]);

/// The search through one block.
pub struct Regrouper<'a, 's> {
    pub function: &'a mut Function,
    pub matcher: &'a Matcher<'a>,
    pub scan: &'a mut Scan<'s>,
    pub prices: &'a Prices,
}

/// Two or three terms that an instruction can join, and the instructions that this saves.
struct Group {
    gain: i64,
    members: SmallVec<[usize; 3]>,
    /// The instruction gives the negation of their sum.
    is_negated: bool,
}

/// What each group that was tried would save.
type Gains = FxHashMap<SmallVec<[Term; 3]>, i64>;

impl Regrouper<'_, '_> {
    /// The block's new body, and the new operation of each chain's root, if any chain changes.
    pub fn run(&mut self, body: &[Value]) -> Option<(Vec<Value>, Vec<NewRoot>)> {
        let mut chains = chains(self.function, body, self.prices);
        chains.retain(|_, chain| self.most_terms(chain.op) > 0);
        if chains.is_empty() {
            return None;
        }
        let (mut new_body, mut roots, mut dropped) = (Vec::new(), Vec::new(), FxHashSet::default());
        self.scan.begin_block();
        for &value in body {
            if let Some(mut chain) = chains.remove(&value) {
                let (start, mut gains) = (new_body.len(), Gains::default());
                let scratch = [(); 2].map(|()| self.node(value));
                while let Some(group) = self.best_group(&chain, scratch, &mut gains) {
                    let nodes: Vec<Value> =
                        group.members[1..].iter().map(|_| self.node(value)).collect();
                    self.join(&chain, &group, &nodes, |_| false);
                    let mut index = 0..;
                    chain
                        .terms
                        .retain(|_| !group.members.contains(&index.next().expect("it has no end")));
                    chain.terms.insert(0, (nodes[nodes.len() - 1], group.is_negated));
                    new_body.extend(nodes);
                }
                if new_body.len() > start {
                    let last = self.join_rest(&mut chain, value, &mut new_body);
                    let args = self.function.args(last);
                    roots.push((value, self.function.op(last), [args[0], args[1]]));
                    dropped.extend(chain.links[1..].iter().copied().chain([last]));
                }
            }
            self.scan.add(self.function, value, |_| false);
            new_body.push(value);
        }
        new_body.retain(|value| !dropped.contains(value));
        (!roots.is_empty()).then_some((new_body, roots))
    }

    fn most_terms(&self, op: Op) -> usize {
        self.matcher
            .goals
            .iter()
            .filter(|it| it.siblings == 1)
            .map(|it| it.terms_of(op))
            .max()
            .unwrap_or(0)
    }

    fn node(&mut self, like: Value) -> Value {
        let node = self.function.nodes[like];
        self.function.add_node(node.op, node.ty, &[], node.line)
    }

    /// Joins the terms that are left, and gives the node that computes the whole chain.
    fn join_rest(&mut self, chain: &mut Chain, root: Value, body: &mut Vec<Value>) -> Value {
        chain.terms.sort_by_key(|&(value, is_negated)| {
            (is_negated, self.function.op(value).is_constant())
        });
        let mut whole = chain.terms[0].0;
        for &(term, is_negated) in &chain.terms[1..] {
            let node = self.node(root);
            self.function.rewrite(
                node,
                if is_negated { Op::Sub } else { chain.op },
                &[whole, term],
            );
            body.push(node);
            whole = node;
        }
        whole
    }

    /// Makes the last of `nodes` compute a group, and gives the best gain of a match for it.
    fn join(
        &mut self,
        chain: &Chain,
        group: &Group,
        nodes: &[Value],
        looks: impl Fn(Value) -> bool,
    ) -> i64 {
        let (mut whole, mut best) = (chain.terms[group.members[0]].0, 0);
        for (&member, &node) in group.members[1..].iter().zip(nodes) {
            let (term, is_negated) = chain.terms[member];
            let op = if is_negated == group.is_negated { chain.op } else { Op::Sub };
            self.function.rewrite(node, op, &[whole, term]);
            whole = node;
            // An instruction for the bare chain is found as the chain stands.
            let is_worth_it = |cone: &super::Cone| {
                looks(node)
                    && nodes.iter().all(|it| cone.nodes.contains(it))
                    && cone.nodes.len() > nodes.len()
            };
            for found in self.scan.add(self.function, node, is_worth_it) {
                let goal = &self.matcher.goals[found.goal];
                let Some(candidate) = Candidate::alone(goal, &found).filter(|_| goal.siblings == 1)
                else {
                    continue;
                };
                let price = |&it: &Value| match nodes.contains(&it) {
                    true => 1,
                    false => self.prices.nodes[it] * u32::from(self.prices.uses[it] == 1),
                };
                let saved: u32 = candidate.nodes.iter().map(price).sum();
                best = best.max(i64::from(saved) - i64::from(candidate.cost(self.function)));
            }
        }
        best
    }

    fn best_group(
        &mut self,
        chain: &Chain,
        scratch: [Value; 2],
        gains: &mut Gains,
    ) -> Option<Group> {
        let count = chain.terms.len();
        let thirds = if self.most_terms(chain.op) > 2 { count } else { 0 };
        let pairs = || (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b]));
        let triples = pairs().flat_map(|[a, b]| (b + 1..thirds).map(move |c| [a, b, c].into()));
        let mut best: Option<Group> = None;
        for mut members in pairs().map(|it| SmallVec::<[usize; 3]>::from_slice(&it)).chain(triples)
        {
            for is_negated in [false, true] {
                // Some term must be added, both in the group and in what is left of the chain.
                members.sort_by_key(|&it| chain.terms[it].1 != is_negated);
                let keeps_one = (0..count).any(|it| !members.contains(&it) && !chain.terms[it].1);
                if chain.terms[members[0]].1 != is_negated || is_negated && !keeps_one {
                    continue;
                }
                let mut group = Group { gain: 0, members: members.clone(), is_negated };
                let nodes = &scratch[..members.len() - 1];
                let terms = members.iter().map(|&it| chain.terms[it]).collect();
                let gain = || self.join(chain, &group, nodes, |it| it == nodes[nodes.len() - 1]);
                group.gain = *gains.entry(terms).or_insert_with(gain);
                if group.gain > best.as_ref().map_or(0, |it| it.gain) {
                    best = Some(group);
                }
            }
        }
        best
    }
}
