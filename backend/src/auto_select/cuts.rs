//! Enumerates the pieces of a block that one instruction could compute.
//!
//! A *cut* of a node is a small set of values, its leaves, from which the node follows. The nodes
//! between are its *cone*. A node's cuts are unions of those of its arguments, as in technology
//! mapping. A cone lies in one block. Few writes stand between its root and a node that reads memory
//! or may trap, and [`Placement`](super::Placement) judges those.

use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};
use tdcc_ir::{Effect, Effects, Function, Op, Type, Value};

use super::expression::{Expression, Input, TermId};
use super::table_reads::TableReads;

/// For each number of leaves, how many of a node's smallest and largest cuts are kept.
const KEPT_SMALL: usize = 6;
const KEPT_LARGE: usize = 2;

/// Which cones to look for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// The most leaves.
    pub leaves: usize,
    /// The most nodes.
    pub nodes: usize,
    /// The most loads.
    pub loads: usize,
    /// A store may be a root.
    pub stores: bool,
    /// The most writes that a load may have to pass: the instruction's own other stores.
    pub passed_writes: u32,
    /// A load from a constant array counts as a lookup.
    pub tables: bool,
    /// Cones may reach into other blocks and past writes. They serve only to explain a miss.
    pub ignores_order: bool,
}

/// A node, and what computes it from a cut.
#[derive(Clone, Debug, Default)]
pub struct Cone {
    /// In the order in which a walk from the root meets them.
    pub leaves: SmallVec<[Value; 4]>,
    /// Each after its arguments, so the root is last. Numbers are not among them.
    pub nodes: SmallVec<[Value; 12]>,
}

impl Cone {
    /// The node that it computes.
    pub fn root(&self) -> Value {
        self.nodes[self.nodes.len() - 1]
    }
}

const NEVER: u32 = u32::MAX;

#[derive(Clone)]
struct Cut {
    /// Sorted.
    leaves: SmallVec<[Value; 4]>,
    /// The count of writes before the first node that must not pass one.
    since: u32,
}

#[derive(Clone, Copy, Default)]
struct Known {
    cuts: (u32, u32),
    /// The count of blocks when it was added.
    block: u32,
}

/// The cuts of the nodes that were added since the block began.
pub struct Cuts<'a> {
    limits: Limits,
    tables: &'a TableReads<'a>,
    known: SecondaryMap<Value, Known>,
    cuts: Vec<Cut>,
    blocks: u32,
    writes: u32,
}

impl<'a> Cuts<'a> {
    /// Starts with no nodes.
    pub fn new(limits: Limits, tables: &'a TableReads<'a>) -> Self {
        Cuts { limits, tables, known: SecondaryMap::new(), cuts: Vec::new(), blocks: 1, writes: 0 }
    }

    /// From here on, the nodes that were added can only be leaves.
    pub fn begin_block(&mut self) {
        if !self.limits.ignores_order {
            self.blocks += 1;
            self.cuts.clear();
        }
    }

    /// Adds the block's next node, and gives its cones.
    pub fn add(&mut self, function: &Function, value: Value) -> Vec<Cone> {
        let mut found = self.merge(function, value);
        found.sort_by_key(|(cut, cone)| (cut.leaves.len(), cone.nodes.len()));
        let start = self.cuts.len() as u32;
        for alike in found.chunk_by(|a, b| a.0.leaves.len() == b.0.leaves.len()) {
            let is_kept = |index: usize| index < KEPT_SMALL || index + KEPT_LARGE >= alike.len();
            let kept = alike.iter().enumerate().filter(|it| is_kept(it.0));
            self.cuts.extend(kept.map(|(_, (cut, _))| cut.clone()));
        }
        let cuts = (start, self.cuts.len() as u32);
        self.known[value] = Known { cuts, block: self.blocks };
        let writes = function.nodes[value].effect() == Effect::Writes;
        self.writes += u32::from(writes && !self.limits.ignores_order);
        found.into_iter().map(|(_, cone)| cone).collect()
    }

    fn table_offset(&self, function: &Function, value: Value) -> Option<Value> {
        self.limits.tables.then(|| self.tables.read(function, value))?.map(|read| read.offset)
    }

    /// The values that a node computes from.
    fn operands(&self, function: &Function, value: Value) -> SmallVec<[Value; 3]> {
        match self.table_offset(function, value) {
            Some(offset) => smallvec![offset],
            None => {
                let args = function.args(value).iter().copied();
                args.filter(|&arg| function.as_bits(arg).is_none()).collect()
            }
        }
    }

    fn merge(&self, function: &Function, value: Value) -> Vec<(Cut, Cone)> {
        let (op, is_table) = (function.op(value), self.table_offset(function, value).is_some());
        let is_allowed = match op {
            Op::Load => is_table || self.limits.loads > 0,
            Op::Store => self.limits.stores,
            _ => is_arithmetic(op),
        };
        if !is_allowed {
            return Vec::new();
        }
        let since = if op.effects() != Effects::PURE && !is_table { self.writes } else { NEVER };
        let mut cuts = vec![Cut { leaves: SmallVec::new(), since }];
        for operand in self.operands(function, value) {
            let known = self.known[operand];
            let deeper = match known.block == self.blocks {
                true => &self.cuts[known.cuts.0 as usize..known.cuts.1 as usize],
                false => &[],
            };
            let itself = Cut { leaves: smallvec![operand], since: NEVER };
            let usable = deeper
                .iter()
                .filter(|cut| self.writes.saturating_sub(cut.since) <= self.limits.passed_writes);
            let mut merged = Vec::new();
            for addition in std::iter::once(&itself).chain(usable) {
                merged.extend(cuts.iter().filter_map(|cut| self.union(cut, addition)));
            }
            // Of two cuts with the same leaves, the stricter one speaks for both.
            merged.sort_by(|a, b| a.leaves.cmp(&b.leaves).then(a.since.cmp(&b.since)));
            merged.dedup_by(|a, b| a.leaves == b.leaves);
            cuts = merged;
        }
        let with_cone = |cut: Cut| {
            let mut cone = Cone::default();
            self.walk(function, value, &cut, &mut cone)?;
            let is_load = |&&node: &&Value| {
                function.op(node) == Op::Load && self.table_offset(function, node).is_none()
            };
            // A leaf that is reached only through another is no part of the cut.
            let is_wanted = cone.leaves.len() == cut.leaves.len()
                && cone.nodes.iter().filter(is_load).count() <= self.limits.loads;
            is_wanted.then_some((cut, cone))
        };
        cuts.into_iter().filter_map(with_cone).collect()
    }

    fn union(&self, cut: &Cut, other: &Cut) -> Option<Cut> {
        let new = || other.leaves.iter().filter(|leaf| !cut.leaves.contains(leaf));
        if cut.leaves.len() + new().count() > self.limits.leaves {
            return None;
        }
        let mut leaves = SmallVec::from_slice(&cut.leaves);
        new().for_each(|&leaf| leaves.push(leaf));
        leaves.sort_unstable();
        Some(Cut { leaves, since: cut.since.min(other.since) })
    }

    fn walk(&self, function: &Function, value: Value, cut: &Cut, cone: &mut Cone) -> Option<()> {
        let offset = self.table_offset(function, value);
        for &operand in if offset.is_some() { offset.as_slice() } else { function.args(value) } {
            if function.as_bits(operand).is_some() {
                continue;
            }
            if cut.leaves.contains(&operand) {
                if !cone.leaves.contains(&operand) {
                    cone.leaves.push(operand);
                }
            } else if !cone.nodes.contains(&operand) {
                self.walk(function, operand, cut, cone)?;
            }
        }
        cone.nodes.push(value);
        (cone.nodes.len() <= self.limits.nodes).then_some(())
    }

    /// What a cone computes.
    pub fn expression(&self, function: &Function, cone: &Cone) -> Expression {
        let mut expression =
            Expression::new(cone.leaves.iter().map(|&leaf| Input::of(function, leaf)));
        let mut ids: SmallVec<[(Value, TermId); 16]> =
            cone.leaves.iter().copied().zip(0..).collect();
        for &node in &cone.nodes {
            let mut id_of = |value: Value| match function.as_bits(value) {
                Some(bits) => expression.push_constant(function.ty(value), bits),
                None => ids.iter().rfind(|it| it.0 == value).expect("arguments come first").1,
            };
            let id = match self.limits.tables.then(|| self.tables.read(function, node)).flatten() {
                Some(read) => {
                    let offset = id_of(read.offset);
                    read.push(&mut expression, offset)
                }
                None => {
                    let args: SmallVec<[_; 3]> =
                        function.args(node).iter().map(|&arg| id_of(arg)).collect();
                    expression.push(function.op(node), function.ty(node), &args)
                }
            };
            ids.push((node, id));
        }
        expression
    }
}

/// Whether `op` can take `count` arguments of type `ty`, and give one of that type.
pub fn works_on(op: Op, ty: Type, count: usize) -> bool {
    op.arity() == Some(count) && op.typing().narrow(&mut vec![ty.into(); count + 1]).is_ok()
}

/// Whether `op` has one result, which follows from its arguments.
pub fn is_arithmetic(op: Op) -> bool {
    let is_excluded = matches!(
        op,
        Op::Param
            | Op::Result(_)
            | Op::Intrinsic(..)
            | Op::StrictFAdd
            | Op::StrictFMul
            | Op::ThreadLocal(_)
            | Op::FrameAddress
            | Op::IsConstant
            | Op::ObjectSize
            | Op::Asm(..)
    );
    !is_excluded && (Effects::MAY_TRAP | Effects::RAISES).contains(op.effects())
}
