//! What pieces of code have in common when only their numbers, their inputs and the order of
//! commutative operands differ.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use tdcc_backend::auto_select::{Expression, Input, Term, TermId};
use tdcc_ir::{Op, Value};

/// The integers of one piece of code, in the order of its shape's terms.
pub type Numbers = SmallVec<[i64; 4]>;

/// A dataflow graph in which every integer is zero.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape {
    pub graph: Expression,
    /// The outputs, and then the stores.
    pub roots: SmallVec<[TermId; 2]>,
    /// The input that is a `mem` operand.
    pub address: Option<TermId>,
}

/// A piece of code, as a shape and its numbers and inputs.
#[derive(Clone)]
pub struct Piece {
    pub shape: Shape,
    pub numbers: Numbers,
    /// The value of each input.
    pub leaves: SmallVec<[Value; 4]>,
}

fn is_number(term: &Term) -> bool {
    matches!(term.op, Op::Const(_)) && term.ty.is_int()
}

impl Piece {
    /// The piece whose roots are those of these expressions, each given with its inputs' values.
    pub fn new(parts: &[(&Expression, &[Value])]) -> Piece {
        let mut leaves = SmallVec::<[Value; 4]>::new();
        let mut inputs = Vec::new();
        for (leaf, input) in parts.iter().flat_map(|(part, leaves)| leaves.iter().zip(&part.inputs))
        {
            if !leaves.contains(leaf) {
                leaves.push(*leaf);
                inputs.push(Input::any(input.ty));
            }
        }
        let mut merged = Expression::new(inputs);
        let mut known = FxHashMap::<Term, TermId>::default();
        let root = |(part, own): &(&Expression, &[Value])| {
            let place =
                |leaf| leaves.iter().position(|it| it == leaf).expect("it was added") as TermId;
            let mut ids: Vec<TermId> = own.iter().map(place).collect();
            for term in &part.terms[own.len()..] {
                let args = term.args.iter().map(|&arg| ids[usize::from(arg)]).collect();
                let id = known.entry(Term { args, ..term.clone() });
                ids.push(*id.or_insert_with_key(|term| merged.push(term.op, term.ty, &term.args)));
            }
            ids[ids.len() - 1]
        };
        let roots: SmallVec<[TermId; 2]> = parts.iter().map(root).collect();
        sort_operands(&mut merged);
        Renumbering::of(&merged, &roots, &leaves)
    }
}

/// Orders commutative operands by their structure: operations first, then inputs, then numbers.
fn sort_operands(graph: &mut Expression) {
    let mut keys = Vec::<(u8, u64)>::with_capacity(graph.terms.len());
    for term in &mut graph.terms {
        if term.op.is_commutative() {
            term.args.sort_by_key(|&arg| keys[usize::from(arg)]);
        }
        let args: SmallVec<[_; 3]> = term.args.iter().map(|&arg| keys[usize::from(arg)]).collect();
        keys.push(match term.op {
            Op::Param => (1, 0),
            _ if term.args.is_empty() => (2, 0),
            op => (0, FxBuildHasher.hash_one((op.name(), term.ty, args))),
        });
    }
}

/// Numbers the inputs and terms as a walk from the roots meets them.
struct Renumbering<'a> {
    old: &'a Expression,
    ids: Vec<Option<TermId>>,
    graph: Expression,
    numbers: Numbers,
}

impl Renumbering<'_> {
    fn of(old: &Expression, roots: &[TermId], leaves: &[Value]) -> Piece {
        let (mut order, mut is_seen) = (Vec::new(), vec![false; old.terms.len()]);
        let mut pending: Vec<TermId> = roots.iter().rev().copied().collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_seen[usize::from(id)], true) {
                order.extend((old.term(id).op == Op::Param).then_some(usize::from(id)));
                pending.extend(old.term(id).args.iter().rev());
            }
        }
        let mut ids = vec![None; old.terms.len()];
        order.iter().zip(0..).for_each(|(&input, id)| ids[input] = Some(id));
        let graph = Expression::new(order.iter().map(|&input| old.inputs[input]));
        let mut walk = Renumbering { old, ids, graph, numbers: Numbers::new() };
        let roots = roots.iter().map(|&root| walk.visit(root)).collect();
        let shape = Shape { graph: walk.graph, roots, address: None };
        Piece { shape, numbers: walk.numbers, leaves: order.iter().map(|&it| leaves[it]).collect() }
    }

    /// Each use of a number gets a term of its own, since each may become an immediate.
    fn visit(&mut self, id: TermId) -> TermId {
        let term = self.old.term(id);
        if let (Op::Const(number), true) = (term.op, is_number(term)) {
            self.numbers.push(number);
            return self.graph.push(Op::Const(0), term.ty, &[]);
        }
        if let Some(known) = self.ids[usize::from(id)] {
            return known;
        }
        let args: SmallVec<[TermId; 3]> = term.args.iter().map(|&arg| self.visit(arg)).collect();
        *self.ids[usize::from(id)].insert(self.graph.push(term.op, term.ty, &args))
    }
}

impl Shape {
    /// The terms that stand for its numbers.
    pub fn number_terms(&self) -> impl Iterator<Item = TermId> {
        (0..).zip(&self.graph.terms).filter(|(_, term)| is_number(term)).map(|(id, _)| id)
    }

    /// The terms that use a term, each with the place of that argument.
    pub fn users(&self, id: TermId) -> impl Iterator<Item = (&Term, usize)> {
        self.graph.terms.iter().flat_map(move |term| {
            term.args.iter().enumerate().filter(move |it| *it.1 == id).map(move |it| (term, it.0))
        })
    }

    /// The inputs that are nothing but the addresses of accesses.
    pub fn addresses(&self) -> impl Iterator<Item = TermId> {
        (0..self.graph.inputs.len() as TermId).filter(|&input| {
            self.users(input)
                .all(|(user, place)| matches!((user.op, place), (Op::Load, 0) | (Op::Store, 1)))
        })
    }
}
