//! What a custom instruction computes, from its dag to IR.
//!
//! | step | makes |
//! |---|---|
//! | `read` | a graph of nodes, with fragments expanded, and the writes in their order |
//! | `graph`, `settle` | a type for each node, or an error at the node that has none |
//! | `terms` | a [`Meaning`]: the same as plain data, which the tables can hold |
//! | `function` | IR that is defined for all inputs. Everything that runs a meaning starts here. |
//! | `print` | the dag again, in one spelling |

mod function;
mod graph;
mod print;
mod read;
mod settle;
mod terms;

use std::fmt;

pub use function::Lowered;
pub use read::node_names;
pub(super) use read::{read, read_values};
use tdcc_ir::{Effects, Op, Relation, Rule};

use crate::{List, Type};

/// A typed dag. Its parameters are an instruction's ins and then the states that it reads.
#[derive(Clone, Copy, Debug)]
pub struct Meaning {
    /// The type of each parameter.
    pub params: List<Type>,
    /// A term's arguments stand before it.
    pub terms: List<Term>,
    /// The terms that give the outs, and then those that give the states that it writes.
    pub results: List<u32>,
    /// The terms that are stores, in their order.
    pub stores: List<u32>,
    /// The names that the record gives to terms, as in `(add $a, $b):$sum`.
    pub names: List<(u32, &'static str)>,
}

impl Meaning {
    /// What it does to memory and to the flags of float exceptions.
    pub fn effects(&self) -> Effects {
        let add = |all: Effects, term: &Term| match term.kind {
            TermKind::Applied(op, _) => all | op.effects(),
            _ => all,
        };
        self.terms.iter().fold(Effects::PURE, add).without(Effects::MAY_TRAP)
    }
}

/// One value in a meaning, or one store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    /// Its type.
    pub ty: Type,
    /// How it is computed.
    pub kind: TermKind,
}

/// How a [`Term`] is computed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TermKind {
    /// It is this parameter.
    FromInput(u8),
    /// It has these bits in every lane.
    Literal(i64),
    /// It is this operation on these earlier terms, with a result for all values.
    Applied(Op, List<u32>),
    /// It is the entry of a table, which has this name and these entries, that a term picks.
    LookedUp(&'static str, List<i64>, [u32; 1]),
}

impl TermKind {
    /// The terms that it is computed from.
    pub fn args(&self) -> &[u32] {
        match self {
            TermKind::Applied(_, args) => args,
            TermKind::LookedUp(_, _, index) => index,
            TermKind::FromInput(_) | TermKind::Literal(_) => &[],
        }
    }
}

/// In the printed tables, other things have the operations' short names.
impl fmt::Debug for TermKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TermKind::FromInput(index) => write!(f, "FromInput({index})"),
            TermKind::Literal(bits) => write!(f, "Literal({bits})"),
            TermKind::Applied(Op::Compare(cond), args) => {
                write!(f, "Applied(tdcc_ir::Op::Compare(tdcc_ir::Cond::{cond:?}), {args:?})")
            }
            TermKind::Applied(op, args) => write!(f, "Applied(tdcc_ir::Op::{op:?}, {args:?})"),
            TermKind::LookedUp(name, entries, index) => {
                write!(f, "LookedUp({name:?}, {entries:?}, {index:?})")
            }
        }
    }
}

/// The place of an operation's count among its arguments. A meaning may give that any integer type.
fn count_place(op: Op) -> Option<usize> {
    op.typing().rules.iter().find_map(|rule| match rule {
        Rule::Related(place, Relation::CountFor, _) => Some(place - 1),
        _ => None,
    })
}

/// The type in which a register or a state holds a value.
pub(super) fn storage_type(ty: Type) -> Type {
    match Type::int(ty.bits()) {
        _ if !ty.is_vector() => ty,
        Some(whole) => whole,
        None => Type::V2I64,
    }
}
