//! Gives a type to each node that inference has left a choice, or asks the user to.
//!
//! The choice is made here only where it cannot change a result, or where the manual states it.

use tdcc_ir::{Op, Relation, Rule};
use tdgen::Error;

use super::count_place;
use super::graph::{Graph, Kind, NodeId};
use crate::{Type, TypeSet};

impl Graph<'_> {
    /// A node's type, or its narrowest.
    pub fn ty(&self, id: NodeId) -> Type {
        self.types(id).iter().next().expect("a node without a type was refused")
    }

    pub fn settle(&mut self) -> Result<(), Error> {
        let nodes = 0..self.nodes.len();
        self.prefer_small_types();
        // Only the low bits of a count matter, so any type does for it.
        for id in nodes.clone().rev() {
            if let Some(place) = self.op(id).and_then(count_place) {
                let (count, ty) = (self.args(id)[place], self.ty(id));
                let is_leaf = self.args(count).is_empty();
                if !self.is_whole_register(count) {
                    self.choose(count, &[if is_leaf { ty.lane() } else { ty }])?;
                }
            }
        }
        self.settle_whole_registers()?;
        for id in nodes.clone() {
            let stored = match (self.op(id), self.args(id)) {
                (Some(Op::Store), &[value, _]) | (Some(Op::CondStore), &[_, value, _]) => value,
                _ if self.makes_own_type(id) => id,
                _ => continue,
            };
            self.refuse_if_open(stored)?;
        }
        // What is left is made of numbers, immediates and comparisons alone.
        let (numbers, others): (Vec<_>, Vec<_>) =
            nodes.partition(|&id| matches!(self.nodes[id].kind, Kind::Integer(_)));
        for id in others.into_iter().chain(numbers) {
            let is_constant = !matches!(
                self.nodes[id].kind,
                Kind::Immediate { .. } | Kind::Operation(Op::Compare(_), _)
            );
            self.choose(id, if is_constant { &[Type::I32, Type::I64, Type::F64] } else { &[] })?;
        }
        Ok(())
    }

    /// A meaning that can do without floats, `v2i8` and 128-bit vectors has none.
    fn prefer_small_types(&mut self) {
        let small = TypeSet::matching(|ty| {
            ty == Type::Void || ty.lane().is_int() && ty.bits() <= 64 && ty != Type::V2I8
        });
        let mut trial = self.inference.clone();
        if (0..self.nodes.len()).all(|id| trial.restrict(id, small).is_ok()) {
            self.inference = trial;
        }
    }

    fn is_whole_register(&self, id: NodeId) -> bool {
        self.is_open(id) && self.types(id).iter().all(|ty| ty.bits() == 128)
    }

    /// A 128-bit value needs no lanes if it is only moved, or combined bit by bit.
    fn settle_whole_registers(&mut self) -> Result<(), Error> {
        for id in 0..self.nodes.len() {
            let with_lanes = match &self.nodes[id].kind {
                Kind::Parameter(..) | Kind::Integer(0 | -1) => Vec::new(),
                Kind::Operation(Op::Select, args) => vec![args[0]],
                Kind::Operation(Op::And | Op::Or | Op::Xor | Op::Bitcast, _) => Vec::new(),
                Kind::Operation(Op::Load | Op::CondLoad | Op::Store | Op::CondStore, _) => {
                    Vec::new()
                }
                _ => [self.args(id), &[id]].concat(),
            };
            if let Some(&open) = with_lanes.iter().find(|&&it| self.is_whole_register(it)) {
                self.refuse_if_open(open)?;
            }
        }
        for id in 0..self.nodes.len() {
            if self.is_whole_register(id) {
                self.choose(id, &[Type::V2I64])?;
            }
        }
        Ok(())
    }

    /// Whether a node's type does not follow from its operands', as with a conversion or a load.
    fn makes_own_type(&self, id: NodeId) -> bool {
        let Some(op) = self.op(id).filter(|op| !matches!(op, Op::Compare(_))) else { return false };
        !op.typing().rules_for(self.args(id).len()).any(|rule| {
            matches!(
                rule,
                Rule::Related(0, Relation::Same, _) | Rule::Related(_, Relation::Same, 0)
            )
        })
    }

    fn refuse_if_open(&self, id: NodeId) -> Result<(), Error> {
        if !self.is_open(id) {
            return Ok(());
        }
        let (text, types) = (self.text(id), self.types(id));
        let is_reinterpreted = self.op(id) == Some(Op::Bitcast);
        let example = types.iter().find(|ty| ty.is_vector() && is_reinterpreted);
        let names: Vec<&str> = types.iter().map(Type::name).collect();
        Err(self
            .error_at(id, format!("`{text}` could be {}", names.join(" or ")))
            .with_note(format!("say which, as in ({} {text})", example.unwrap_or(self.ty(id)))))
    }

    /// Gives an open node the first of these types that it can have, or else its narrowest.
    fn choose(&mut self, id: NodeId, preferred: &[Type]) -> Result<(), Error> {
        let first = preferred.iter().copied().find(|&ty| self.types(id).contains(ty));
        self.require(id, first.unwrap_or(self.ty(id)).into())
    }
}
