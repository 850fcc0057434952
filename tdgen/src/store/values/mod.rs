//! Values as 32-bit handles. Simple ones live in the handle; the rest are hash-consed nodes, so
//! equal values have equal handles.
//!
//! Most nodes are made of one that is itself new, and is never used in another. So the first node
//! whose greatest operand is a given one is found through that operand, and only the others through
//! the table, where each search is likely to miss the processor's caches.

mod long_lists;

use super::symbols::widen;
use super::{DefId, Op, Symbol, Type, grow};
use hashbrown::HashTable;
use std::hash::Hasher;

/// A three-bit tag and a payload.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub struct Val(u32);

const TAG_SHIFT: u32 = 29;
const PAYLOAD: u32 = (1 << TAG_SHIFT) - 1;
const BIT: u32 = 1;
const INT: u32 = 2;
const STRING: u32 = 3;
const CODE: u32 = 4;
const DEF: u32 = 5;
const CONCRETE_NODE: u32 = 6;
const SYMBOLIC_NODE: u32 = 7;

/// A handle, unpacked.
pub enum Kind {
    Unset,
    Bit(bool),
    SmallInt(i64),
    /// A string, or a `[{ code }]` block.
    Text(Symbol),
    Def(DefId),
    Node,
}

impl Val {
    pub const UNSET: Val = Val(0);

    const fn tagged(tag: u32, payload: u32) -> Val {
        Val(tag << TAG_SHIFT | payload)
    }

    pub const fn bit(bit: bool) -> Val {
        Val::tagged(BIT, bit as u32)
    }

    /// A small integer that is known not to be negative: a count, a position or an id.
    pub const fn index(index: usize) -> Val {
        Val::tagged(INT, index as u32)
    }

    pub fn string(symbol: Symbol) -> Val {
        Val::tagged(STRING, symbol.0)
    }

    pub fn text(symbol: Symbol, is_code: bool) -> Val {
        Val::tagged(if is_code { CODE } else { STRING }, symbol.0)
    }

    pub fn def(def: DefId) -> Val {
        Val::tagged(DEF, def.0)
    }

    fn tag(self) -> u32 {
        self.0 >> TAG_SHIFT
    }

    /// The inverse of [`Val::index`].
    pub fn as_index(self) -> usize {
        (self.0 & PAYLOAD) as usize
    }

    fn small_int(self) -> i64 {
        i64::from((self.0 << 3) as i32 >> 3)
    }

    pub fn kind(self) -> Kind {
        let payload = self.0 & PAYLOAD;
        match self.tag() {
            0 => Kind::Unset,
            BIT => Kind::Bit(payload != 0),
            INT => Kind::SmallInt(self.small_int()),
            STRING | CODE => Kind::Text(Symbol(payload)),
            DEF => Kind::Def(DefId(payload)),
            _ => Kind::Node,
        }
    }

    pub fn as_text(self) -> Option<Symbol> {
        matches!(self.tag(), STRING | CODE).then_some(Symbol(self.0 & PAYLOAD))
    }

    pub fn as_def(self) -> Option<DefId> {
        (self.tag() == DEF).then_some(DefId(self.0 & PAYLOAD))
    }

    pub fn as_bit(self) -> Option<bool> {
        (self.tag() == BIT).then_some(self.0 & 1 != 0)
    }

    pub fn is_code(self) -> bool {
        self.tag() == CODE
    }

    pub fn is_node(self) -> bool {
        self.tag() >= CONCRETE_NODE
    }

    /// Whether it holds a variable or an operator that is still to be evaluated.
    pub fn is_symbolic(self) -> bool {
        self.tag() == SYMBOLIC_NODE
    }
}

/// A set of groups of variables. Each node knows the groups that occur in it, so a substitution
/// skips the nodes that it cannot change.
#[derive(Clone, Copy, Default)]
pub struct Groups(u32);

impl Groups {
    /// Stands for whatever waits until a record is finished: a look-up by name, an anonymous name.
    pub const LATE: Groups = Groups(1);
    /// `LATE`, and every unqualified name.
    pub const RECORD: Groups = Groups(0xfff);

    /// The group of a field or an iterator.
    pub fn of_name(name: Symbol) -> Groups {
        Groups(2 << (name.0 % 11))
    }

    /// The group of all the arguments of one class or multiclass, which are replaced together.
    pub fn of_template(serial: usize) -> Groups {
        Groups(0x1000 << (serial % 20))
    }

    pub fn meets(self, other: Groups) -> bool {
        self.0 & other.0 != 0
    }
}

impl std::ops::BitOr for Groups {
    type Output = Groups;

    fn bitor(self, other: Groups) -> Groups {
        Groups(self.0 | other.0)
    }
}

#[derive(Clone, Copy)]
pub struct Node {
    pub op: Op,
    /// It has been run as the body of a loop.
    was_body: bool,
    pub depth: u16,
    pub ty: Type,
    pub groups: Groups,
    /// The size of the value as a tree.
    pub parts: u32,
    start: u32,
    len: u32,
    /// The last substitution that visited this node, and its result.
    pub memo: (u32, Val),
    /// The first node that had this one as its greatest operand, or `?`.
    first_user: Val,
}

impl Node {
    pub fn len(&self) -> usize {
        self.len as usize
    }

    fn range(&self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len()
    }
}

#[derive(Default)]
pub struct Values {
    nodes: Vec<Node>,
    operands: Vec<Val>,
    table: HashTable<(u32, Val)>,
    /// What the hashes of the long lists that were joined are made from.
    polynomials: rustc_hash::FxHashMap<Val, u64>,
    /// What has been spent of `limits::WORK`.
    pub work: u64,
}

const BIG_INT_CHUNK: usize = 22;

impl Values {
    /// The node with these parts, unevaluated.
    #[inline(never)]
    pub fn make(&mut self, op: Op, ty: Type, operands: &[Val]) -> Val {
        // The same code is much shorter where the length is known.
        match *operands {
            [first, second] => self.find_or_push(op, ty, &[first, second]),
            _ => self.find_or_push(op, ty, operands),
        }
    }

    #[inline(always)]
    fn find_or_push(&mut self, op: Op, ty: Type, operands: &[Val]) -> Val {
        self.work += 4 * operands.len() as u64;
        let is_same = |known: &[Val]| known == operands;
        let hash = if op == Op::List && operands.len() >= long_lists::LONG {
            long_lists::hash(long_lists::polynomial(operands), operands.len())
        } else {
            let greatest = operands.iter().copied().fold(Val::UNSET, Val::max);
            match greatest.is_node().then(|| self.node(greatest).first_user) {
                Some(Val::UNSET) => {
                    let value = self.push(op, ty, operands);
                    self.nodes[greatest.as_index()].first_user = value;
                    return value;
                }
                Some(user) if self.matches(user, op, ty, is_same) => return user,
                _ => {}
            }
            let mut hasher = rustc_hash::FxHasher::default();
            hasher.write_u64((op as u64) << 32 | u64::from(ty.0));
            for pair in operands.chunks(2) {
                hasher.write_u64(u64::from(pair[0].0) << 32 | u64::from(pair[pair.len() - 1].0));
            }
            hasher.finish() as u32
        };
        self.find(hash, op, ty, is_same).unwrap_or_else(|| {
            let value = self.push(op, ty, operands);
            self.enter(hash, value)
        })
    }

    #[inline(always)]
    fn matches(&self, value: Val, op: Op, ty: Type, is_same: impl Fn(&[Val]) -> bool) -> bool {
        let node = self.node(value);
        node.op == op && node.ty == ty && is_same(&self.operands[node.range()])
    }

    #[inline(always)]
    fn find(&self, hash: u32, op: Op, ty: Type, is_same: impl Fn(&[Val]) -> bool) -> Option<Val> {
        let same = |it: &(u32, Val)| it.0 == hash && self.matches(it.1, op, ty, &is_same);
        self.table.find(widen(hash), same).map(|it| it.1)
    }

    fn enter(&mut self, hash: u32, value: Val) -> Val {
        self.table.insert_unique(widen(hash), (hash, value), |&(hash, _)| widen(hash));
        value
    }

    #[inline(always)]
    fn push(&mut self, op: Op, ty: Type, operands: &[Val]) -> Val {
        let mut symbolic = !matches!(op, Op::BigInt | Op::Bits | Op::List | Op::Dag);
        let mut groups = match op {
            Op::Variable => Groups(1 << operands[1].as_index()),
            Op::AnonymousName | Op::Exists | Op::Instances => Groups::LATE,
            Op::Cast if !operands[0].is_symbolic() => Groups::LATE,
            Op::Instance if !operands.iter().any(|operand| operand.is_symbolic()) => Groups::LATE,
            _ => Groups::default(),
        };
        let (start, len) = (self.operands.len() as u32, operands.len() as u32);
        let (mut depth, mut parts) = (0, len);
        for &operand in operands.iter().filter(|operand| operand.is_node()) {
            let inner = self.node(operand);
            symbolic |= operand.is_symbolic();
            groups = groups | inner.groups;
            depth = inner.depth.saturating_add(1).max(depth);
            parts = parts.saturating_add(inner.parts);
        }
        grow(&mut self.operands, operands.len());
        self.operands.extend_from_slice(operands);
        let (was_body, memo, first_user) = Default::default();
        self.add(
            Node { op, was_body, depth, ty, groups, parts, start, len, memo, first_user },
            symbolic,
        )
    }

    #[inline(always)]
    fn add(&mut self, node: Node, is_symbolic: bool) -> Val {
        let tag = if is_symbolic { SYMBOLIC_NODE } else { CONCRETE_NODE };
        let value = Val::tagged(tag, self.nodes.len() as u32);
        grow(&mut self.nodes, 1);
        self.nodes.push(node);
        value
    }

    pub fn variable(&mut self, name: Symbol, ty: Type, group: Groups) -> Val {
        self.make(
            Op::Variable,
            ty,
            &[Val::string(name), Val::index(group.0.trailing_zeros() as usize)],
        )
    }

    #[inline]
    pub fn int(&mut self, int: i64) -> Val {
        match (-(1 << 28)..1 << 28).contains(&int) {
            true => Val::tagged(INT, int as u32 & PAYLOAD),
            false => self.big_int(int),
        }
    }

    #[cold]
    fn big_int(&mut self, int: i64) -> Val {
        let chunk = |n| {
            Val::index((int as u64 >> (n * BIG_INT_CHUNK)) as usize & ((1 << BIG_INT_CHUNK) - 1))
        };
        self.make(Op::BigInt, Type::INT, &[chunk(0), chunk(1), chunk(2)])
    }

    /// The value of an `int`.
    #[inline(always)]
    pub fn as_int(&self, value: Val) -> Option<i64> {
        if value.tag() == INT { Some(value.small_int()) } else { self.as_big_int(value) }
    }

    #[inline(never)]
    fn as_big_int(&self, value: Val) -> Option<i64> {
        let chunks = self.parts_of(value, Op::BigInt)?;
        Some(
            chunks
                .iter()
                .rev()
                .fold(0, |int, chunk| int << BIG_INT_CHUNK | chunk.as_index() as i64),
        )
    }

    /// The value of an `int`, a `bit`, or `bits` that are all known.
    #[inline(always)]
    pub fn to_int(&self, value: Val) -> Option<i64> {
        match value.tag() {
            BIT | INT => Some(value.small_int()),
            CONCRETE_NODE => self.node_to_int(value),
            _ => None,
        }
    }

    #[inline(never)]
    fn node_to_int(&self, value: Val) -> Option<i64> {
        match self.parts_of(value, Op::Bits) {
            Some(bits) => {
                bits.iter().rev().try_fold(0, |int, bit| Some(int << 1 | i64::from(bit.as_bit()?)))
            }
            None => self.as_int(value),
        }
    }

    pub fn node(&self, value: Val) -> &Node {
        &self.nodes[value.as_index()]
    }

    pub fn remember(&mut self, value: Val, stamp: u32, result: Val) {
        self.nodes[value.as_index()].memo = (stamp, result);
    }

    /// Tells whether it had the mark already.
    pub fn mark_as_body(&mut self, value: Val) -> bool {
        std::mem::replace(&mut self.nodes[value.as_index()].was_body, true)
    }

    pub fn op(&self, value: Val) -> Option<Op> {
        value.is_node().then(|| self.node(value).op)
    }

    pub fn operands(&self, value: Val) -> &[Val] {
        &self.operands[self.node(value).range()]
    }

    pub fn operand(&self, node: &Node, index: usize) -> Val {
        self.operands[node.start as usize + index]
    }

    /// The operands of `value`, if it is an `op` node.
    pub fn parts_of(&self, value: Val, op: Op) -> Option<&[Val]> {
        (self.op(value) == Some(op)).then(|| self.operands(value))
    }

    pub fn stored_bytes(&self) -> usize {
        (size_of::<Node>() + 12) * self.nodes.len() + size_of::<Val>() * self.operands.len()
    }
}
