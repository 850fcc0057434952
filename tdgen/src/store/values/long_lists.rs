//! Joins a long list to a short one in time that depends only on the short one, so that a `!foldl`
//! can build a list an element at a time.
//!
//! A long list's hash is a polynomial in its elements, so that of a joined list follows from its
//! parts'. A copy of a long list gets vacant slots on both sides. The next join fills some, and its
//! result shares the elements with the list that it grew from.

use super::{Node, Val, Values};
use crate::store::{Op, grow};

/// A list of this length or more is long.
pub const LONG: usize = 64;
/// No value has this handle, since the limits allow far fewer nodes.
const VACANT: Val = Val(u32::MAX);
const BASE: u64 = 0x9E37_79B9_7F4A_7C15;

pub fn polynomial(items: &[Val]) -> u64 {
    items.iter().fold(0, |sum: u64, item| sum.wrapping_mul(BASE).wrapping_add(item.0.into()))
}

/// The hash of a long list, for the table of nodes.
pub fn hash(polynomial: u64, length: usize) -> u32 {
    (polynomial.wrapping_add(length as u64).wrapping_mul(BASE) >> 32) as u32
}

impl Values {
    /// The elements of two lists, as a list of the first one's type.
    pub fn join_lists(&mut self, first: Val, second: Val) -> Val {
        let (a, b) = (*self.node(first), *self.node(second));
        let (ty, length) = (a.ty, a.len() + b.len());
        if length < LONG {
            let mut items = smallvec::SmallVec::<[Val; LONG]>::from_slice(self.operands(first));
            items.extend_from_slice(self.operands(second));
            return self.make(Op::List, ty, &items);
        }
        let mut sum_of = |list: Val, node: Node| match node.len() < LONG {
            true => polynomial(&self.operands[node.range()]),
            false => *self
                .polynomials
                .entry(list)
                .or_insert_with(|| polynomial(&self.operands[node.range()])),
        };
        let sum =
            sum_of(first, a).wrapping_mul(BASE.wrapping_pow(b.len)).wrapping_add(sum_of(second, b));
        let hash = hash(sum, length);
        let is_same = |items: &[Val]| {
            items.split_at_checked(a.len()) == Some((self.operands(first), self.operands(second)))
        };
        if let Some(known) = self.find(hash, Op::List, ty, is_same) {
            self.work += length as u64;
            return known;
        }
        let node = Node {
            depth: a.depth.max(b.depth),
            groups: a.groups | b.groups,
            parts: a.parts.saturating_add(b.parts),
            start: self.place_together(a, b) as u32,
            len: length as u32,
            memo: (0, Val::UNSET),
            first_user: Val::UNSET,
            ..a
        };
        let list = self.add(node, first.is_symbolic() || second.is_symbolic());
        self.polynomials.insert(list, sum);
        self.enter(hash, list)
    }

    /// Where the operands of `a` stand with those of `b` after them.
    fn place_together(&mut self, a: Node, b: Node) -> usize {
        let is_vacant = |start: usize, length: usize| {
            let slots = self.operands.get(start..start + length);
            slots.is_some_and(|slots| slots.iter().all(|&slot| slot == VACANT))
        };
        let before = b.range().start.checked_sub(a.len());
        if is_vacant(a.range().end, b.len()) {
            self.work += 4 * b.len() as u64;
            self.operands.copy_within(b.range(), a.range().end);
            return a.range().start;
        } else if let Some(start) = before.filter(|&start| is_vacant(start, a.len())) {
            self.work += 4 * a.len() as u64;
            self.operands.copy_within(a.range(), start);
            return start;
        }
        let length = a.len() + b.len();
        let (room, start) = (length / 4, self.operands.len() + length / 4);
        self.work += 4 * length as u64;
        grow(&mut self.operands, length + 2 * room);
        self.operands.resize(start, VACANT);
        self.operands.extend_from_within(a.range());
        self.operands.extend_from_within(b.range());
        self.operands.resize(start + length + room, VACANT);
        start
    }
}
