//! A possible use of an instruction: one match for each of its goals, with inputs that agree.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};
use tdcc_ir::{Function, Op, Type, Value};
use tdcc_tables::CustomKind;

use super::cover::{BlockGraph, Need, Position, Way};
use super::goal::Goal;
use super::matcher::{Match, Operand};
use super::placement::Placement;
use super::prove::Claim;
use crate::custom::Extension;

/// How many nodes apart the results of one instruction may stand.
const MAX_DISTANCE: Position = 96;
/// The most partial candidates that grow from one match.
const MAX_PARTIAL: usize = 8;

#[derive(Clone)]
pub struct Candidate<'m> {
    pub extension: &'m Extension,
    /// The node that each goal computes.
    pub roots: SmallVec<[Value; 2]>,
    /// The root in whose place the instruction stands.
    pub anchor: Value,
    /// One for each input. None if the meaning does not read it.
    pub inputs: SmallVec<[Option<Operand>; 4]>,
    /// The nodes of all its cones.
    pub nodes: SmallVec<[Value; 12]>,
    claims: SmallVec<[Arc<Claim>; 2]>,
}

impl<'m> Candidate<'m> {
    /// All that the matches of a block give, by their last root. The matches are in their roots' order.
    pub fn all(goals: &[Goal<'m>], matches: &[Match], placement: &Placement) -> Vec<Candidate<'m>> {
        let position = |found: &Match| placement.position(found.cone.root());
        let mut all = Vec::new();
        for first in matches.iter().filter(|it| goals[it.goal].index == 0) {
            let mut partial: Vec<_> =
                Candidate::alone(&goals[first.goal], first).into_iter().collect();
            for (sibling, goal) in
                goals.iter().enumerate().skip(first.goal + 1).take(goals[first.goal].siblings - 1)
            {
                let start =
                    matches.partition_point(|it| position(it) + MAX_DISTANCE < position(first));
                let near = matches[start..]
                    .iter()
                    .take_while(|it| position(it) <= position(first) + MAX_DISTANCE);
                let grown = near
                    .filter(|it| it.goal == sibling)
                    .flat_map(|found| partial.iter().filter_map(move |it| it.with(goal, found)));
                let mut grown: Vec<_> = grown.collect();
                grown.sort_by_key(|it| {
                    placement.position(it.roots[it.roots.len() - 1]).abs_diff(position(first))
                });
                grown.truncate(MAX_PARTIAL);
                partial = grown;
            }
            all.extend(partial.into_iter().filter_map(|mut candidate| {
                candidate.anchor =
                    placement.anchor(&candidate.roots, &candidate.nodes, candidate.leaves())?;
                Some(candidate)
            }));
        }
        all.sort_by_key(|it| it.roots.iter().map(|&root| placement.position(root)).max());
        all
    }

    /// One with only its first goal, wherever it may stand.
    pub fn alone(goal: &Goal<'m>, found: &Match) -> Option<Candidate<'m>> {
        let (extension, anchor) = (goal.extension, found.cone.root());
        let inputs = smallvec![None; extension.custom.inputs().len()];
        Candidate {
            extension,
            roots: smallvec![],
            anchor,
            inputs,
            nodes: smallvec![],
            claims: smallvec![],
        }
        .with(goal, found)
    }

    fn with(&self, goal: &Goal, found: &Match) -> Option<Candidate<'m>> {
        let mut grown = self.clone();
        for (slot, mut operand) in goal.slots.iter().zip(found.operands()) {
            if let Operand::Constant(bits) = &mut operand {
                *bits = self.extension.custom.inputs()[slot.input].ty.truncate(*bits);
            }
            if *grown.inputs[slot.input].get_or_insert(operand) != operand {
                return None;
            }
        }
        grown.claims.push(found.claim.clone());
        grown.roots.push(found.cone.root());
        grown.nodes.extend(found.cone.nodes.iter().copied().filter(|it| !self.nodes.contains(it)));
        (!self.roots.contains(&found.cone.root())).then_some(grown)
    }

    /// Only one that is may be used.
    pub fn is_proved(&self) -> bool {
        self.claims.iter().all(|claim| claim.is_proved())
    }

    pub fn leaves(&self) -> impl Iterator<Item = Value> + Clone {
        self.inputs.iter().filter_map(|input| match input {
            Some(Operand::Value { value, .. }) => Some(*value),
            _ => None,
        })
    }

    /// Itself, and the instructions that bring its inputs and outputs into shape.
    pub fn cost(&self, function: &Function) -> u32 {
        let declared = self.extension.custom;
        let inputs =
            self.inputs.iter().zip(declared.inputs()).map(|(input, declared)| match *input {
                _ if !matches!(declared.kind, CustomKind::Register { .. }) => 0,
                Some(Operand::Value { value, .. }) => input_cost(function, value, declared.ty),
                _ => 1,
            });
        let outputs = self.roots.iter().zip(declared.outputs());
        let crosses =
            outputs.filter(|(root, it)| function.ty(**root).is_vector() && it.ty.is_int());
        1 + inputs.sum::<u32>() + crosses.count() as u32
    }

    /// Itself as one of the ways to cover its block.
    pub fn way(&self, function: &Function, graph: &BlockGraph, wins_ties: bool) -> Way {
        let way = Way::new(graph, self.anchor, &self.roots, self.cost(function));
        let inputs = self.inputs.iter().zip(self.extension.custom.inputs());
        let inputs = inputs.filter_map(|(input, declared)| {
            let Some(Operand::Value { value, .. }) = *input else { return None };
            let is_address = declared.kind == CustomKind::Memory;
            Some((graph.position(value)?, if is_address { Need::AsBefore } else { Need::Register }))
        });
        Way { inputs: inputs.collect(), wins_ties, ..way }
    }
}

/// The instructions that make a register of type `ty` from a value, beyond computing the value.
pub fn input_cost(function: &Function, value: Value, ty: Type) -> u32 {
    let (op, own) = (function.op(value), function.ty(value));
    let converts = own.bits() < ty.bits() || own.is_vector() && ty.is_int();
    u32::from(op.is_constant() || converts && op != Op::Load)
}
