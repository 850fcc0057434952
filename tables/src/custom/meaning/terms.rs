//! A typed graph to terms, with the conversions that the types imply spelt out.
//!
//! The printed terms identify an instruction when objects are linked, so a meaning must give the
//! same terms, in the same order, in every release.

use rustc_hash::FxHashMap;
use tdcc_ir::Op;

use super::graph::{Graph, Kind, NodeId};
use super::{Meaning, Term, TermKind, storage_type};
use crate::{List, Type, leak};

impl Graph<'_> {
    /// Which nodes these roots depend on.
    pub fn needed_by(&self, roots: impl Iterator<Item = NodeId>) -> Vec<bool> {
        let mut needed = vec![false; self.nodes.len()];
        roots.for_each(|root| needed[root] = true);
        for id in (0..needed.len()).rev() {
            if needed[id] {
                self.args(id).iter().for_each(|&arg| needed[arg] = true);
            }
        }
        needed
    }

    pub fn meaning(
        &self,
        params: List<Type>,
        results: &[NodeId],
        stores: &[NodeId],
        names: &[(&str, NodeId)],
    ) -> Meaning {
        let needed = self.needed_by(results.iter().chain(stores).copied());
        let mut terms = Terms::default();
        // A truth is a scalar comparison, or logic on truths. It behaves as LLVM's `i1` does.
        let (mut places, mut is_truth) = (vec![0; needed.len()], vec![false; needed.len()]);
        for id in (0..needed.len()).filter(|&id| needed[id]) {
            let ty = self.ty(id);
            places[id] = match self.nodes[id].kind {
                Kind::Parameter(index, held) => {
                    let term = terms.push(held, TermKind::FromInput(index));
                    terms.reinterpret(term, ty)
                }
                Kind::Immediate { index, width, is_signed } => {
                    let term = terms.push(width, TermKind::FromInput(index));
                    terms.extend(term, ty, is_signed)
                }
                Kind::Integer(number) => terms.literal(
                    ty,
                    match ty.lane() {
                        Type::F32 => (number as f32).to_bits().into(),
                        Type::F64 => (number as f64).to_bits() as i64,
                        _ => number,
                    },
                ),
                Kind::Fraction(single, double) => terms.literal(
                    ty,
                    match ty.lane() {
                        Type::F32 => single.to_bits().into(),
                        _ => double.to_bits() as i64,
                    },
                ),
                Kind::Lookup(name, entries, [index]) => {
                    terms.push(ty, TermKind::LookedUp(name, entries, [places[index]]))
                }
                Kind::Register([value]) => places[value],
                Kind::Operation(op, ref args) => {
                    let truths = args.iter().filter(|&&arg| is_truth[arg]).count();
                    let is_all_ones = |&arg: &NodeId| matches!(self.nodes[arg].kind, Kind::Integer(it) if ty.signed(it) == -1);
                    let mut operands: Vec<u32> = args.iter().map(|&arg| places[arg]).collect();
                    is_truth[id] = ty.is_int() && matches!(op, Op::Compare(_))
                        || matches!(op, Op::And | Op::Or | Op::Xor) && truths == 2;
                    if let (Op::Xor, 1, Some(position)) =
                        (op, truths, args.iter().position(is_all_ones))
                    {
                        (operands[position], is_truth[id]) = (terms.literal(ty, 1), true);
                    }
                    if (op, truths) == (Op::Sext, 1) {
                        let operands = [terms.literal(ty, 0), terms.apply(ty, Op::Zext, &operands)];
                        terms.apply(ty, Op::Sub, &operands)
                    } else if op == Op::Bitcast && ty.bits() == 128 {
                        terms.reinterpret(operands[0], ty)
                    } else {
                        terms.apply(ty, op, &operands)
                    }
                }
            };
        }
        let results =
            results.iter().map(|&id| terms.reinterpret(places[id], storage_type(self.ty(id))));
        let names = names.iter().filter(|it| needed[it.1]);
        Meaning {
            params,
            results: results.collect(),
            stores: stores.iter().map(|&id| places[id]).collect(),
            names: names.map(|&(name, id)| (places[id], leak(name))).collect(),
            terms: terms.list.into_iter().collect(),
        }
    }
}

#[derive(Default)]
struct Terms {
    list: Vec<Term>,
    /// Equal terms are one, however the dag was written. That holds for loads too, since all of
    /// them come before the first store.
    known: FxHashMap<Term, u32>,
}

impl Terms {
    fn push(&mut self, ty: Type, kind: TermKind) -> u32 {
        let term = Term { ty, kind };
        *self.known.entry(term).or_insert_with(|| {
            self.list.push(term);
            self.list.len() as u32 - 1
        })
    }

    fn literal(&mut self, ty: Type, bits: i64) -> u32 {
        self.push(ty, TermKind::Literal(ty.lane().signed(bits)))
    }

    fn apply(&mut self, ty: Type, op: Op, args: &[u32]) -> u32 {
        self.push(ty, TermKind::Applied(op, args.iter().copied().collect()))
    }

    fn reinterpret(&mut self, term: u32, to: Type) -> u32 {
        match self.list[term as usize] {
            Term { ty, .. } if ty == to => term,
            _ => self.apply(to, Op::Bitcast, &[term]),
        }
    }

    /// An immediate, extended, in every lane.
    fn extend(&mut self, mut term: u32, ty: Type, is_signed: bool) -> u32 {
        let mut width = self.list[term as usize].ty;
        let mut widen = |terms: &mut Terms, op: Op, to: Type| {
            if std::mem::replace(&mut width, to) != to {
                term = terms.apply(to, op, &[term]);
            }
            term
        };
        if is_signed {
            widen(self, Op::Sext, ty.lane());
        }
        let Some(whole) = Type::int(ty.bits()) else {
            let lane = widen(self, Op::Zext, ty.lane());
            return self.apply(ty, Op::Splat, &[lane]);
        };
        let lane = widen(self, Op::Zext, whole);
        if !ty.is_vector() {
            return lane;
        }
        let ones = self.literal(whole, ty.splat(1) as i64);
        let lanes = self.apply(whole, Op::Mul, &[lane, ones]);
        self.apply(ty, Op::Bitcast, &[lanes])
    }
}
