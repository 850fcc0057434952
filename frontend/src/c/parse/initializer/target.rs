//! The object being initialised, and what a later element discards of the earlier ones.

use std::collections::BTreeMap;

use super::{
    image::{Image, Part},
    path::Cursor,
};
use crate::c::{
    error::{Fault, Result},
    lex::Pos,
    tree::ExprId,
    types::Types,
};

/// The object being initialised.
#[derive(Default)]
pub struct Target {
    pub image: Image,
    pub is_static: bool,
    /// No conversion may change a value.
    pub is_constexpr: bool,
    /// It is a compound literal that may stand in `sizeof` or its like, and then need not be constant.
    pub may_be_unevaluated: bool,
    /// Why such a one cannot be used.
    pub fault: Option<Box<Fault>>,
    /// Even constants are stored one by one.
    pub is_small: bool,
    /// How many range designators are open. Their values are computed once.
    pub open_ranges: u32,
    pub shared: Vec<ExprId>,
    /// By the offset and the depth of an aggregate, what makes a later element discard its value.
    pub sources: BTreeMap<(u64, u32), Source>,
}

/// Where an aggregate has its value from, unless that is its elements or its first member.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// This member of a union.
    Member(u64),
    /// One expression.
    Whole,
}

impl Target {
    /// Refuses a value that only the running program knows, now or once the object is used.
    pub(super) fn not_constant(&mut self, at: Pos) -> Result<()> {
        let fault =
            Fault::new(at, "this is not a constant, so it cannot initialise a static variable");
        if !self.may_be_unevaluated {
            return Err(fault);
        }
        self.fault.get_or_insert(fault);
        Ok(())
    }

    /// The sources of a part and of the aggregates in it. Those around it are deeper.
    pub(super) fn sources_in(&self, part: Part, types: &Types) -> Vec<((u64, u32), Source)> {
        let inside = self.sources.range((part.offset, 0)..(part.offset + part.size, 0));
        inside
            .filter(|(key, _)| key.1 <= types.depth(part.ty))
            .map(|(key, it)| (*key, *it))
            .collect()
    }

    /// Forgets all about a part.
    pub(super) fn clear(&mut self, part: Part, types: &Types) {
        self.image.clear(part);
        if !self.sources.is_empty() {
            self.sources_in(part, types).iter().for_each(|(key, _)| _ = self.sources.remove(key));
        }
    }

    /// Gets ready to write the member of a record that a cursor points at. As in gcc, that discards
    /// another member of a union, and a value that one expression gave the whole record.
    pub(super) fn enter(&mut self, Cursor { ty, offset, index, .. }: Cursor, types: &Types) {
        let Some(record) = types.record(ty) else { return };
        let key = (offset, types.depth(ty));
        let wanted = (record.is_union && index != 0).then_some(Source::Member(index));
        if self.sources.get(&key).copied() != wanted {
            self.clear(Part::whole(ty, offset, types), types);
            self.sources.extend(wanted.map(|source| (key, source)));
        }
    }
}
