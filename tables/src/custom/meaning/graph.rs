//! The nodes of one meaning, with the types that each may still have.
//!
//! Integers and immediates take the type that their place needs, so each use of one is a node of
//! its own. Every other node has one type for all its users.

use tdcc_ir::Op;
use tdgen::{Dag, Error, Record, Value};

use super::count_place;
use crate::typing::{Conflict, Demand, Inference, Link, Variable};
use crate::{CustomOperand, List, Type, TypeSet};

pub type NodeId = Variable;

#[derive(Clone)]
pub enum Kind {
    /// A register, an address or a state: the parameter with this number, as it is held.
    Parameter(u8, Type),
    /// The parameter with this number and this type, extended.
    Immediate {
        index: u8,
        width: Type,
        is_signed: bool,
    },
    Integer(i64),
    /// A decimal fraction, as an `f32` and as an `f64`. Going through one would round twice.
    Fraction(f32, f64),
    Operation(Op, Vec<NodeId>),
    Lookup(&'static str, List<i64>, [NodeId; 1]),
    /// The same value, in a register of another instruction, where a truth is a number like any other.
    Register([NodeId; 1]),
}

/// A dag, and the record that it is written in.
#[derive(Clone, Copy)]
pub struct Place<'r> {
    pub record: Record<'r>,
    pub dag: Dag<'r>,
}

#[derive(Clone)]
pub struct Node<'r> {
    pub kind: Kind,
    /// How a leaf is written. An operation is written as its dag.
    leaf: Option<String>,
    /// Its dag, or the one around a leaf.
    place: Option<Place<'r>>,
}

/// Operands stand before their users.
pub struct Graph<'r> {
    record: Record<'r>,
    pub nodes: Vec<Node<'r>>,
    pub inference: Inference,
    /// The dags that are being read, from the outermost.
    pub path: Vec<Place<'r>>,
}

/// Whether a lane of this type can hold the number exactly, as a signed or an unsigned one.
pub fn fits(number: i64, ty: Type) -> bool {
    match ty.lane() {
        Type::Void => false,
        Type::F32 => number as f32 as i128 == number.into(),
        Type::F64 => number as f64 as i128 == number.into(),
        lane => lane.signed(number) == number || lane.unsigned(number) as i64 == number,
    }
}

/// A dag, cut off below `depth`.
fn outline(dag: Dag<'_>, depth: usize) -> String {
    let args = dag.args().map(|arg| match (arg.value, arg.name) {
        (Value::Dag(_), _) if depth == 0 => "…".to_owned(),
        (Value::Dag(inner), _) => outline(inner, depth - 1),
        (_, Some(name)) => format!("${name}"),
        (other, None) => other.to_string(),
    });
    format!("({} {})", dag.operator(), args.collect::<Vec<_>>().join(", "))
}

/// Where a meaning asks less than an operation's row: that place, the one that it depends on, and
/// what must hold between their types.
type Looseness = (usize, usize, fn(Type, Type) -> bool);

fn looseness(op: Op) -> Option<Looseness> {
    Some(match op {
        _ if let Some(place) = count_place(op) => {
            (place + 1, 0, |count, result| count == result || count.is_int())
        }
        Op::Compare(_) => (0, 1, |result, compared| match compared.is_vector() {
            true => result == compared.to_int(),
            false => result.is_int(),
        }),
        Op::Select => (1, 0, |test, result| test.is_int() || test == result.to_int()),
        Op::Bitcast => (0, 1, |result, operand| result.bits() == operand.bits()),
        _ => return None,
    })
}

fn advice(op: Op) -> &'static str {
    match op {
        Op::Zext | Op::Sext => "zext and sext go to a wider type; leave it out, or use trunc",
        Op::Trunc => "trunc goes to a narrower type; leave it out, or use zext or sext",
        Op::Bitcast => "bitconvert keeps the number of bits; to change it, use zext, sext or trunc",
        Op::Load | Op::Store | Op::CondLoad | Op::CondStore => {
            "an address is an i64: take it from a GR64 or a mem operand, or use zext or sext"
        }
        Op::Compare(_) => {
            "compare values of one type: integers with seteq, setlt and so on, floats with setoeq, setolt and so on"
        }
        _ => "give the operands types that fit, with zext, sext, trunc or bitconvert",
    }
}

impl<'r> Graph<'r> {
    pub fn new(record: Record<'r>) -> Self {
        Graph { record, nodes: Vec::new(), inference: Inference::default(), path: Vec::new() }
    }

    fn push(&mut self, kind: Kind, types: TypeSet, leaf: Option<String>) -> NodeId {
        self.nodes.push(Node { kind, leaf, place: self.path.last().copied() });
        self.inference.add(types)
    }

    pub fn parameter(&mut self, index: u8, text: String, held: Type, types: TypeSet) -> NodeId {
        self.push(Kind::Parameter(index, held), types, Some(text))
    }

    pub fn immediate(&mut self, index: u8, operand: &CustomOperand) -> NodeId {
        let (width, is_signed) = (operand.ty, operand.is_signed());
        let types = TypeSet::matching(|ty| ty.lane().is_int() && ty.lane().bits() >= width.bits());
        let text = format!("${}", operand.name);
        self.push(Kind::Immediate { index, width, is_signed }, types, Some(text))
    }

    pub fn integer(&mut self, number: i64) -> NodeId {
        let types = TypeSet::matching(|ty| fits(number, ty));
        self.push(Kind::Integer(number), types, Some(number.to_string()))
    }

    pub fn fraction(&mut self, text: &str) -> Option<NodeId> {
        let kind = Kind::Fraction(text.parse().ok()?, text.parse().ok()?);
        Some(self.push(kind, TypeSet::matching(|ty| ty.lane().is_float()), Some(text.into())))
    }

    /// A named node, for one more place.
    pub fn another_use(&mut self, id: NodeId) -> NodeId {
        match self.nodes[id].kind {
            Kind::Immediate { .. } | Kind::Integer(_) | Kind::Fraction(..) => {
                let Node { kind, leaf, .. } = self.nodes[id].clone();
                self.push(kind, self.types(id), leaf)
            }
            _ => id,
        }
    }

    /// What another instruction sees when this node is given as its immediate.
    pub fn as_immediate(&mut self, id: NodeId, formal: &CustomOperand) -> Result<NodeId, Error> {
        let (ty, leaf) = (formal.ty, self.nodes[id].leaf.clone());
        let kind = match self.nodes[id].kind {
            Kind::Immediate { index, width, .. } if width == ty => {
                Kind::Immediate { index, width, is_signed: formal.is_signed() }
            }
            // It is extended twice, which is once unless the signs differ.
            Kind::Immediate { width, is_signed, .. }
                if width.bits() < ty.bits() && (formal.is_signed() || !is_signed) =>
            {
                self.nodes[id].kind.clone()
            }
            Kind::Integer(number) if fits(number, ty) => Kind::Integer(match formal.is_signed() {
                true => ty.signed(number),
                false => ty.unsigned(number) as i64,
            }),
            _ => {
                let message = format!(
                    "`{}` stands where an instruction needs a constant of {} bits",
                    self.text(id),
                    ty.bits()
                );
                return Err(self
                    .error(message)
                    .with_note("give an integer, or an immediate of that width"));
            }
        };
        let types = TypeSet::matching(|it| it.lane().is_int() && it.lane().bits() >= ty.bits());
        Ok(self.push(kind, types, leaf))
    }

    /// What this node, whose type is decided, is once it has been in a register.
    pub fn as_register(&mut self, id: NodeId) -> NodeId {
        match self.op(id) {
            Some(Op::Compare(_) | Op::And | Op::Or | Op::Xor) => {
                self.push(Kind::Register([id]), self.types(id), Some(self.text(id)))
            }
            _ => id,
        }
    }

    pub fn apply(&mut self, op: Op, args: &[NodeId]) -> Result<NodeId, Error> {
        let is_store = matches!(op, Op::Store | Op::CondStore);
        let types = if is_store { Type::Void.into() } else { TypeSet::VALUES };
        let id = self.push(Kind::Operation(op, args.to_vec()), types, None);
        let (places, looseness) = ([&[id], args].concat(), looseness(op));
        let typed = self.inference.apply(op, &places, looseness.map(|it| it.0)).and_then(|()| {
            let Some((first, second, holds)) = looseness else { return Ok(()) };
            let (first, second) = (places[first], places[second]);
            self.inference.link(Link { first, demand: Demand::Test(holds), second, owner: id })
        });
        typed.map(|()| id).map_err(|conflict| self.mismatch(conflict, id, true))
    }

    /// The entries, of type `ty`, that each lane of `index` picks.
    pub fn lookup(
        &mut self,
        (name, ty, entries): (&'static str, Type, List<i64>),
        index: NodeId,
    ) -> Result<NodeId, Error> {
        let types = TypeSet::matching(|it| it.lane() == ty);
        let id = self.push(Kind::Lookup(name, entries, [index]), types, None);
        let demand =
            Demand::Test(|index, result| index.lane().is_int() && index.lanes() == result.lanes());
        let linked = self.inference.link(Link { first: index, demand, second: id, owner: id });
        linked.map(|()| id).map_err(|conflict| self.mismatch(conflict, id, true))
    }

    pub fn args(&self, id: NodeId) -> &[NodeId] {
        match &self.nodes[id].kind {
            Kind::Operation(_, args) => args,
            Kind::Lookup(_, _, only) | Kind::Register(only) => only,
            _ => &[],
        }
    }

    pub fn op(&self, id: NodeId) -> Option<Op> {
        if let Kind::Operation(op, _) = self.nodes[id].kind { Some(op) } else { None }
    }

    pub fn types(&self, id: NodeId) -> TypeSet {
        self.inference.types(id)
    }

    /// Whether a node's type is still undecided.
    pub fn is_open(&self, id: NodeId) -> bool {
        self.types(id).only().is_none()
    }

    /// Keeps only these types for a node.
    pub fn require(&mut self, id: NodeId, types: TypeSet) -> Result<(), Error> {
        self.inference.restrict(id, types).map_err(|conflict| {
            let Conflict::Excluded(..) = conflict else {
                return self.mismatch(conflict, id, false);
            };
            let (text, has) = (self.text(id), self.types(id));
            match self.nodes[id].kind {
                Kind::Integer(_) => self.error(format!("{text} does not fit {types}")),
                _ => self
                    .error(format!("`{text}` is {has}, but it is written as {types}"))
                    .with_note("a type only names what a value is; to change it, use zext, sext, trunc or bitconvert"),
            }
        })
    }

    /// The same, for a value that goes to `target`, which is an output or a state.
    pub fn assign(&mut self, id: NodeId, types: TypeSet, target: &str) -> Result<(), Error> {
        if !(self.types(id) & types).is_empty() {
            return self.require(id, types);
        }
        let (text, has) = (self.text(id), self.types(id));
        Err(self
            .error_at(id, format!("mixed widths: `{text}` is {has}, but {target} is {types}"))
            .with_note(format!(
                "change the type of {target}, or put zext, sext, trunc or bitconvert around the value"
            )))
    }

    /// `latest` is the node that was just added, if `is_new`, or else just restricted.
    fn mismatch(&self, conflict: Conflict, latest: NodeId, is_new: bool) -> Error {
        let id = match conflict {
            Conflict::Unsatisfied(link) => link.owner,
            Conflict::Excluded(..) => latest,
        };
        let known = |&id: &NodeId| {
            let (text, types) = (self.text(id), self.types(id));
            match self.nodes[id].kind {
                Kind::Integer(_) if types.contains(Type::I8) => None,
                Kind::Integer(_) if self.is_open(id) => {
                    Some(format!("{text} needs {} bits", types.iter().next()?.bits()))
                }
                _ => (types != TypeSet::VALUES).then(|| format!("`{text}` is {}", types)),
            }
        };
        let mut facts: Vec<String> = self.args(id).iter().filter_map(known).collect();
        let mut fault = "mixed widths";
        if !(is_new && id == latest) {
            facts.push(format!("the result is {}", self.types(id)));
        }
        let is_integer = |&it: &NodeId| self.types(it).iter().any(|ty| ty.lane().is_int());
        let mut advice = self.op(id).map_or("an index is an integer", advice);
        if !self.args(id).iter().chain([&id]).all(is_integer) {
            fault = "wrong types";
            if !matches!(self.op(id), Some(Op::Compare(_) | Op::Bitcast | Op::Store)) {
                advice = "fadd and its like take floats, and add and its like integers; sint_to_fp, fp_to_sint, fpextend, fpround and bitconvert convert";
            }
        }
        self.error_at(id, format!("{fault} in `{}`: {}", self.text(id), facts.join(", and ")))
            .with_note(advice)
    }

    /// A node, for a message.
    pub fn text(&self, id: NodeId) -> String {
        let Node { leaf, place, .. } = &self.nodes[id];
        leaf.clone().or(place.map(|it| outline(it.dag, 1))).unwrap_or_default()
    }

    /// An error at the dag that is being read.
    pub fn error(&self, message: String) -> Error {
        self.locate(self.path.iter().rev().copied(), message)
    }

    /// An error at a node.
    pub fn error_at(&self, id: NodeId, message: String) -> Error {
        self.locate(
            self.nodes[id].place.into_iter().chain(self.path.iter().rev().copied()),
            message,
        )
    }

    /// Underlines the first of these dags that the user's files hold as it is.
    fn locate(&self, places: impl Iterator<Item = Place<'r>>, message: String) -> Error {
        let mut own = places.filter(|it| !it.record.is_in_prelude());
        let Some((location, record)) =
            own.find_map(|it| Some((it.record.dag_location(it.dag)?, it.record)))
        else {
            return self.record.error(message);
        };
        let error = Error::new(message).with_label(location, "");
        match record == self.record {
            true => error,
            false => error.with_label(self.record.location(), "in the meaning of this record"),
        }
    }
}
