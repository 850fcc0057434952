//! Where the next element goes: the path from the innermost braces, and the designators that move it.

use smallvec::SmallVec;

use super::{image::Part, target::Target};
use crate::c::{
    error::{Result, fail},
    lex::{Pos, Tok},
    parse::Parser,
    tree::ExprId,
    types::{Kind, Length, MAX_SIZE, Ty},
};

/// How many elements the ranges of one designator may cover.
const MAX_REPEATS: u64 = 1 << 24;

/// An aggregate, and which of its elements or members comes next.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub ty: Ty,
    pub offset: u64,
    pub index: u64,
    /// How many elements before `index` a range also names.
    pub repeats: u64,
}

impl Cursor {
    pub(super) fn new(part: Part) -> Cursor {
        Cursor { ty: part.ty, offset: part.offset, index: 0, repeats: 0 }
    }
}

/// From the aggregate of the innermost braces inwards.
pub type Path = SmallVec<[Cursor; 4]>;

impl Parser<'_> {
    /// The part that the path points at, unless its aggregate is full.
    pub(super) fn current_part(
        &self,
        target: &mut Target,
        path: &Path,
        whole: Part,
    ) -> Option<Part> {
        let (types, &cursor @ Cursor { ty, offset, index, .. }) = (&self.sema.types, path.last()?);
        let (ty, offset, bits) = match types.kind(ty) {
            Kind::Array(_, Length::Fixed(length)) if index >= length => return None,
            Kind::Array(element, _) => {
                let start =
                    index.checked_mul(types.size(element).max(1)).filter(|&it| it < MAX_SIZE / 2);
                (element, offset + start.map(|_| index * types.size(element))?, None)
            }
            Kind::Vector(lane, count) if index < count.into() => {
                (lane, offset + index * types.size(lane), None)
            }
            Kind::Record(id) => {
                let field = types.records[id].fields.get(index as usize)?;
                target.enter(cursor, types);
                (field.ty, offset + field.offset, field.bits)
            }
            _ => return (index == 0).then_some(whole),
        };
        Some(Part { ty, offset, size: types.size(ty), bits }).filter(|_| offset < MAX_SIZE / 2)
    }

    /// The same, after leaving the aggregates without braces that are full.
    pub(super) fn next_part(
        &self,
        target: &mut Target,
        path: &mut Path,
        whole: Part,
    ) -> Option<Part> {
        loop {
            let part = self.current_part(target, path, whole);
            if part.is_some() || path.len() == 1 {
                return part;
            }
            path.pop();
            self.step(path.last_mut()?);
        }
    }

    pub(super) fn step(&self, cursor: &mut Cursor) {
        let is_union = self.sema.types.record(cursor.ty).is_some_and(|record| record.is_union);
        cursor.index = if is_union { u64::MAX } else { cursor.index.saturating_add(1) };
    }

    /// Reads designators and their `=`, if there are any, and moves the path to what they name.
    pub(super) fn designation(&mut self, target: &mut Target, path: &mut Path) -> Result<bool> {
        let is_old_style = self.at(Tok::Identifier) && self.peek().kind == Tok::Colon;
        if !is_old_style && !matches!(self.token.kind, Tok::Dot | Tok::LBracket) {
            return Ok(false);
        }
        path.truncate(1);

        loop {
            let at = self.token.start;
            if self.eat(Tok::LBracket) {
                self.index_designator(path.last_mut().expect("it is never empty"), at)?;
            } else {
                self.eat(Tok::Dot);
                self.member_designator(target, path)?;
            }
            if is_old_style || !matches!(self.token.kind, Tok::Dot | Tok::LBracket) {
                break;
            }
            self.descend(target, path, at)?;
        }
        if path.iter().fold(1u64, |all, cursor| all.saturating_mul(cursor.repeats + 1))
            > MAX_REPEATS
        {
            return fail(self.previous.start, "a designator can cover at most 2^24 elements");
        }
        match self.previous.kind {
            _ if is_old_style => self.expect(Tok::Colon)?,
            Tok::RBracket => drop(self.eat(Tok::Assign)),
            _ => self.expect(Tok::Assign)?,
        }
        Ok(true)
    }

    /// Extends the path into the part that a designator has just named.
    fn descend(&self, target: &mut Target, path: &mut Path, at: Pos) -> Result<()> {
        let unused = Part { ty: Ty::VOID, offset: 0, size: 0, bits: None };
        let Some(part) = self.current_part(target, path, unused) else {
            return fail(at, "this index is outside the array");
        };
        path.push(Cursor::new(part));
        Ok(())
    }

    fn member_designator(&mut self, target: &mut Target, path: &mut Path) -> Result<()> {
        let (name, at) = self.identifier()?;
        loop {
            let (types, cursor) = (&self.sema.types, path.last_mut().expect("it is never empty"));
            let Some(index) = types.field_index(cursor.ty, name) else {
                return Err(self.sema.no_member(cursor.ty, name, &self.tokens.names, at));
            };
            cursor.index = index as u64;
            if types.record(cursor.ty).is_some_and(|record| record.fields[index].name.is_some()) {
                return Ok(());
            }
            self.descend(target, path, at)?;
        }
    }

    /// Moves a cursor to an index, or to the last of a range.
    fn index_designator(&mut self, cursor: &mut Cursor, at: Pos) -> Result<()> {
        let first = self.constant("an index")?;
        let last = if self.eat(Tok::Ellipsis) { self.constant("an index")? } else { first };
        self.expect(Tok::RBracket)?;
        let Kind::Array(element, length) = self.sema.types.kind(cursor.ty) else {
            return fail(at, format!("{} is not an array", self.sema.spell_type(cursor.ty)));
        };
        let stride = self.sema.types.size(element);
        let length =
            if let Length::Fixed(length) = length { length } else { MAX_SIZE / 4 / stride.max(1) };
        if first < 0 || first > last || last >= length.into() {
            return fail(at, "this index is outside the array");
        }
        (cursor.index, cursor.repeats) = (last as u64, (last - first) as u64);
        Ok(())
    }

    /// Gives the earlier elements of the ranges on a path what their last one, `part`, got. The
    /// ranges around the path have already gone `back` by so many bytes.
    pub(super) fn repeat(
        &mut self,
        target: &mut Target,
        part: Part,
        mut back: u64,
        value: Option<ExprId>,
        mut path: &[Cursor],
    ) -> Result<()> {
        while let Some((&cursor, inner)) = path.split_first() {
            let types = &self.sema.types;
            target.enter(Cursor { offset: cursor.offset - back, ..cursor }, types);
            if let Kind::Array(element, _) = types.kind(cursor.ty) {
                let stride = types.size(element);
                for _ in 0..cursor.repeats {
                    self.repeat(target, part, back, value, inner)?;
                    back += stride;
                }
            }
            path = inner;
        }
        let (copy, types) = (Part { offset: part.offset - back, ..part }, &self.sema.types);
        match value {
            _ if back == 0 => {}
            Some(value) if part.bits.is_some() => drop(self.put(target, copy, value)?),
            _ => {
                let sources = target.sources_in(part, types).into_iter();
                target.clear(copy, types);
                target.sources.extend(sources.map(|((at, depth), it)| ((at - back, depth), it)));
                target.image.copy(part, copy.offset);
            }
        }
        Ok(())
    }
}
