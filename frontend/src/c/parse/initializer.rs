//! Initialisers: braces that may be left out, designators, ranges and strings.

use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};

use super::{
    Parser,
    image::{Image, Part, Symbolic},
};
use crate::c::{
    error::{Fault, Result, fail},
    globals::{Global, GlobalId, Linkage, State},
    lex::{Pos, Tok},
    tree::{Base, ExprId, Form, Initializer, LocalId},
    types::{CONST, Kind, Length, MAX_SIZE, Ty, Types},
    warning::Warning,
};

/// How far into an object an initialiser may write something other than zero.
const MAX_WRITTEN_BYTES: u64 = 1 << 30;
/// How many elements the ranges of one designator may cover.
const MAX_REPEATS: u64 = 1 << 24;
/// A local variable up to this size gets its constants from stores, which the optimiser follows.
const MAX_STORED_BYTES: u64 = 64;

const NO_ROOM: &str = "there is no room for this initialiser, so it is dropped";

/// The object being initialised.
#[derive(Default)]
struct Target {
    image: Image,
    is_static: bool,
    /// Even constants are stored one by one.
    is_small: bool,
    /// How many range designators are open. Their values are computed once.
    open_ranges: u32,
    shared: Vec<ExprId>,
    /// By the offset and the depth of an aggregate, what makes a later element discard its value.
    sources: BTreeMap<(u64, u32), Source>,
}

/// Where an aggregate has its value from, unless that is its elements or its first member.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// This member of a union.
    Member(u64),
    /// One expression.
    Whole,
}

impl Target {
    /// The sources of a part and of the aggregates in it. Those around it are deeper.
    fn sources_in(&self, part: Part, types: &Types) -> Vec<((u64, u32), Source)> {
        let inside = self.sources.range((part.offset, 0)..(part.offset + part.size, 0));
        inside
            .filter(|(key, _)| key.1 <= types.depth(part.ty))
            .map(|(key, it)| (*key, *it))
            .collect()
    }

    /// Forgets all about a part.
    fn clear(&mut self, part: Part, types: &Types) {
        self.image.clear(part);
        if !self.sources.is_empty() {
            self.sources_in(part, types).iter().for_each(|(key, _)| _ = self.sources.remove(key));
        }
    }

    /// Gets ready to write the member of a record that a cursor points at. As in gcc, that discards
    /// another member of a union, and a value that one expression gave the whole record.
    fn enter(&mut self, Cursor { ty, offset, index, .. }: Cursor, types: &Types) {
        let Some(record) = types.record(ty) else { return };
        let key = (offset, types.depth(ty));
        let wanted = (record.is_union && index != 0).then_some(Source::Member(index));
        if self.sources.get(&key).copied() != wanted {
            self.clear(Part::whole(ty, offset, types), types);
            self.sources.extend(wanted.map(|source| (key, source)));
        }
    }
}

/// An aggregate, and which of its elements or members comes next.
#[derive(Clone, Copy)]
struct Cursor {
    ty: Ty,
    offset: u64,
    index: u64,
    /// How many elements before `index` a range also names.
    repeats: u64,
}

impl Cursor {
    fn new(part: Part) -> Cursor {
        Cursor { ty: part.ty, offset: part.offset, index: 0, repeats: 0 }
    }
}

/// From the aggregate of the innermost braces inwards.
type Path = SmallVec<[Cursor; 4]>;

impl Parser<'_> {
    /// Defines a static variable, with `value` or with the initialiser that is read here.
    pub(super) fn static_initializer(&mut self, id: GlobalId, value: Option<ExprId>) -> Result<()> {
        let mut target = Target { is_static: true, ..Target::default() };
        let outer = std::mem::replace(&mut self.sema.in_static_initializer, true);
        let mut ty = self.sema.globals[id].ty;
        match value {
            Some(value) => {
                _ = self.put(&mut target, Part::whole(ty, 0, &self.sema.types), value)?
            }
            None => ty = self.initializer(&mut target, ty)?,
        }
        self.sema.in_static_initializer = outer;
        let global = &mut self.sema.globals[id];
        (global.ty, global.state) = (ty, State::Data(target.image.finish().0));
        Ok(())
    }

    /// Reads the initialiser of a variable on the stack.
    pub(super) fn local_initializer(&mut self, local: LocalId) -> Result<Initializer> {
        let (at, ty) = (self.token.start, self.sema.body.locals[local].ty);
        let is_small = self.sema.types.fixed_size(ty).is_some_and(|size| size <= MAX_STORED_BYTES);
        let mut target = Target { is_small, ..Target::default() };
        let ty = self.initializer(&mut target, ty)?;
        self.sema.body.locals[local].ty = ty;
        let (size, (mut contents, stores)) = (self.sema.types.size(ty), target.image.finish());
        if contents.extent > size {
            return fail(at, "only a static variable can initialise a flexible array member");
        }
        let template = (!contents.bytes.is_empty()).then(|| {
            let written = contents.bytes.len() as u64;
            let length = if size - written <= MAX_STORED_BYTES { size } else { written };
            let ty = self.sema.types.array(Ty::UCHAR, Length::Fixed(length));
            contents.extent = length;
            (self.sema.globals.constant(contents, ty, at), length)
        });
        Ok(Initializer { local, shared: target.shared, template, stores })
    }

    /// Reads the braces of `(ty){ … }`.
    pub(super) fn compound_literal(&mut self, ty: Ty, storage: &[Tok], at: Pos) -> Result<ExprId> {
        if !self.at(Tok::LBrace) {
            return Err(self.missing(Tok::LBrace));
        }
        let is_constexpr = storage.contains(&Tok::Constexpr);
        let is_static = is_constexpr || storage.contains(&Tok::Static);
        if is_static || self.scopes.is_file_scope() || self.sema.in_static_initializer {
            let ty = self.sema.types.qualified(ty, if is_constexpr { CONST } else { 0 });
            let global = Global::new(".Lliteral", ty, Linkage::None, at);
            let id =
                self.sema.globals.add(Global { is_compound_literal: true, is_constexpr, ..global });
            self.static_initializer(id, None)?;
            return Ok(self.sema.global(id, at));
        }
        let local = self.sema.add_local(ty, at);
        let initializer = self.local_initializer(local)?;
        Ok(self.sema.initialized(initializer, at))
    }

    /// Reads a whole initialiser. Gives the type, with the length of an array that had none.
    fn initializer(&mut self, target: &mut Target, ty: Ty) -> Result<Ty> {
        let (at, types) = (self.token.start, &self.sema.types);
        let open_array = match types.kind(ty) {
            Kind::Array(element, Length::Unknown) if types.fixed_size(element).is_some() => {
                Some(element)
            }
            Kind::Array(..) if types.fixed_size(ty).is_none() => {
                return fail(at, "a variable-length array cannot have an initialiser");
            }
            _ if types.fixed_size(ty).is_none() => return Err(self.sema.incomplete(at, ty)),
            _ => None,
        };
        let whole = Part::whole(ty, 0, types);
        let count = if self.at(Tok::LBrace) {
            self.braced(target, whole)?
        } else {
            let value = self.assignment()?;
            let is_copy = self.is_compound_literal(value)
                && self.sema.types.compatible(ty, self.sema.ty(value));
            if self.sema.types.is_array(ty) && !is_copy && !self.is_string_for(ty, value) {
                return fail(at, "an array needs braces or a matching string as its initialiser");
            }
            self.put(target, whole, value)?
        };
        Ok(open_array.map_or(ty, |element| self.sema.types.array(element, Length::Fixed(count))))
    }

    /// Reads `{ … }` for a part. Gives the number of elements, if it is an array.
    fn braced(&mut self, target: &mut Target, whole: Part) -> Result<u64> {
        let at = self.advance().start;
        if let Some((lane, count)) = self.sema.types.lanes(whole.ty) {
            let vector = self.lanes(lane, count, whole.ty, at)?;
            let vector = self.computed_once(target, whole, vector)?;
            return self.put(target, whole, vector);
        }
        target.clear(whole, &self.sema.types);
        let mut path: Path = smallvec![Cursor::new(whole)];
        let mut count = 0;
        while !self.at(Tok::RBrace) {
            let first_expr = self.sema.body.exprs.len();
            let filled = self.nested(|parser| parser.element(target, whole, &mut path))?;
            count = count.max(filled);
            if target.is_static && self.sizes.is_empty() {
                self.sema.body.exprs.truncate(first_expr);
            }
            if !self.eat(Tok::Comma) {
                break;
            }
        }
        self.expect(Tok::RBrace)?;
        Ok(count)
    }

    /// Reads the lanes of a vector, after its `{`. They make one value, which needs no memory.
    fn lanes(&mut self, lane: Ty, count: u32, ty: Ty, at: Pos) -> Result<ExprId> {
        let mut lanes = Vec::new();
        while !self.at(Tok::RBrace) {
            let value = self.value()?;
            if lanes.is_empty() && self.sema.types.is_vector(self.sema.ty(value)) {
                self.eat(Tok::Comma);
                return self.expect(Tok::RBrace).map(|()| value);
            } else if lanes.len() == count as usize {
                self.sema.warn(Warning::ExcessInitializers, self.sema.at(value), NO_ROOM)?;
            }
            lanes.push(self.sema.assigned(value, lane)?);
            if !self.eat(Tok::Comma) {
                break;
            }
        }
        self.expect(Tok::RBrace)?;
        lanes.resize(count as usize, self.sema.zero(lane, at));
        Ok(self.sema.compose(&lanes, ty, at))
    }

    /// Reads one element between the braces of `whole`. Gives the length that it implies.
    fn element(&mut self, target: &mut Target, whole: Part, path: &mut Path) -> Result<u64> {
        let at = self.token.start;
        let is_designated = self.designation(target, path)?;
        let is_first = !is_designated && path.len() == 1 && path[0].index == 0;
        let mut part = self.next_part(target, path, whole);
        let has_range = is_designated && path.iter().any(|cursor| cursor.repeats > 0);
        target.open_ranges += u32::from(has_range);
        let mut value = None;
        if self.at(Tok::LBrace) {
            match part {
                Some(part) => drop(self.braced(target, part)?),
                None => self.skip_argument()?,
            }
        } else {
            let mut expr = self.assignment()?;

            if is_first && self.is_string_for(whole.ty, expr) {
                path[0].index = u64::MAX;
                return self.put(target, whole, expr);
            }
            // An aggregate without braces takes as many values as it needs.
            while let Some(outer) = part.filter(|part| !self.takes_whole(part.ty, expr)) {
                path.push(Cursor::new(outer));
                part = self.current_part(target, path, whole);
            }
            if let Some(part) = part {
                expr = self.computed_once(target, part, expr)?;
                self.put(target, part, expr)?;
            }
            value = Some(expr);
        }
        target.open_ranges -= u32::from(has_range);
        let Some(part) = part else {
            self.sema.warn(Warning::ExcessInitializers, at, NO_ROOM)?;
            return Ok(0);
        };
        if has_range {
            self.repeat(target, part, 0, value, path)?;
            path.iter_mut().for_each(|cursor| cursor.repeats = 0);
        }
        let count = path[0].index + 1;
        self.step(path.last_mut().expect("the path is never empty"));
        Ok(count)
    }

    /// The part that the path points at, unless its aggregate is full.
    fn current_part(&self, target: &mut Target, path: &Path, whole: Part) -> Option<Part> {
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
    fn next_part(&self, target: &mut Target, path: &mut Path, whole: Part) -> Option<Part> {
        loop {
            let part = self.current_part(target, path, whole);
            if part.is_some() || path.len() == 1 {
                return part;
            }
            path.pop();
            self.step(path.last_mut()?);
        }
    }

    fn step(&self, cursor: &mut Cursor) {
        let is_union = self.sema.types.record(cursor.ty).is_some_and(|record| record.is_union);
        cursor.index = if is_union { u64::MAX } else { cursor.index.saturating_add(1) };
    }

    /// Reads designators and their `=`, if there are any, and moves the path to what they name.
    fn designation(&mut self, target: &mut Target, path: &mut Path) -> Result<bool> {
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
                return Err(self.sema.no_member(cursor.ty, name, &self.lexer.names, at));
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
    fn repeat(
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

    /// Inside a range, replaces a value with one that can be used again.
    fn computed_once(&mut self, target: &mut Target, part: Part, expr: ExprId) -> Result<ExprId> {
        if target.open_ranges == 0 || target.is_static || self.sema.types.is_array(part.ty) {
            return Ok(expr);
        }
        let value = self.sema.assigned(expr, part.ty)?;
        let (compute, value) = self.sema.save(value);
        target.shared.push(compute);
        Ok(value)
    }

    /// Whether an expression initialises all of a type, and not just its first element or member.
    fn takes_whole(&self, ty: Ty, expr: ExprId) -> bool {
        match self.sema.types.kind(ty) {
            Kind::Array(..) => self.is_string_for(ty, expr),
            Kind::Record(_) => self.sema.types.compatible_unqualified(ty, self.sema.ty(expr)),
            Kind::Vector(..) => self.sema.types.is_vector(self.sema.ty(expr)),
            _ => true,
        }
    }

    fn is_compound_literal(&self, expr: ExprId) -> bool {
        let Form::Object(Base::Global(id), 0) = self.sema.form(expr) else { return false };
        self.sema.globals[id].is_compound_literal
    }

    fn is_string_for(&self, ty: Ty, expr: ExprId) -> bool {
        let (types, found) = (&self.sema.types, self.sema.ty(expr));
        let Form::Object(Base::Global(id), 0) = self.sema.form(expr) else { return false };
        let (Kind::Array(wanted, _), Kind::Array(unit, _)) = (types.kind(ty), types.kind(found))
        else {
            return false;
        };
        let string = &self.sema.globals[id];
        string.is_literal
            && string.ty == found
            && types.is_int(wanted)
            && types.size(wanted) == types.size(unit)
    }

    /// Gives a part the value of an expression. For a string, gives its number of elements.
    fn put(&mut self, target: &mut Target, mut part: Part, expr: ExprId) -> Result<u64> {
        let at = self.sema.at(expr);
        if let Kind::Array(element, length) = self.sema.types.kind(part.ty) {
            let (full, unit) =
                (self.sema.types.size(self.sema.ty(expr)), self.sema.types.size(element));
            if length == Length::Unknown {
                part.size = full;
            } else if full > part.size + unit {
                let message = "this string is too long for its array, so it is cut";
                self.sema.warn(Warning::ExcessInitializers, at, message)?;
            }
            self.put_copy(target, part, expr)?;
            return Ok(full / unit.max(1));
        }
        let value = self.sema.assigned(expr, part.ty)?;
        if self.sema.types.record(part.ty).is_some() {
            target.clear(part, &self.sema.types);
            // gcc takes the braces of a constant literal for those of the record.
            if !(target.is_static && self.is_compound_literal(expr)) {
                target.sources.insert((part.offset, self.sema.types.depth(part.ty)), Source::Whole);
            }
        }
        let bits = match self.sema.form(value) {
            Form::Int(value) if !target.is_small => value.get() as u128,
            Form::Float(value) if !target.is_small => value.bits(),
            Form::Compose(parts) if target.is_static => {
                let mut offset = part.offset;
                for value in parts.as_slice(&self.sema.body.lists).to_vec() {
                    let inner = Part::whole(self.sema.ty(value), offset, &self.sema.types);
                    self.put(target, inner, value)?;
                    offset += inner.size;
                }
                return Ok(1);
            }
            _ if !target.is_static => {
                target.image.put_symbolic(part, Symbolic::Value(value));
                return Ok(1);
            }
            Form::Address(Base::Global(id), addend)
                if !self.sema.globals[id].thread_local && part.bits.is_none() =>
            {
                target.image.put_symbolic(part, Symbolic::Address(id, addend, None));
                return Ok(1);
            }
            Form::Load(object) if !self.sema.types.is_scalar(part.ty) => {
                return self.put_copy(target, part, object).map(|()| 1);
            }
            _ => {
                let (label, addend, origin) =
                    self.sema.label_difference(value).ok_or_else(|| not_constant(at))?;
                if !matches!(part.size, 4 | 8) || part.bits.is_some() {
                    let what = "a difference of labels that is not held in 4 or 8 bytes";
                    return Err(Fault::unsupported(at, what));
                }
                target.image.put_symbolic(part, Symbolic::Address(label, addend, Some(origin)));
                return Ok(1);
            }
        };
        if bits != 0 {
            check_reach(part, at)?;
        }
        target.image.put_bits(part, bits);
        Ok(1)
    }

    /// Fills a part from a string, a compound literal or a constant variable.
    fn put_copy(&self, target: &mut Target, part: Part, object: ExprId) -> Result<()> {
        let at = self.sema.at(object);
        let Form::Object(Base::Global(id), start @ 0..) = self.sema.form(object) else {
            return Err(not_constant(at));
        };
        let contents = self.sema.globals[id]
            .known_contents(&self.sema.types)
            .ok_or_else(|| not_constant(at))?;
        let (start, end) = (start as u64, start as u64 + part.size);
        let written = |at: u64| (at as usize).min(contents.bytes.len());
        check_reach(part, at)?;
        target.image.put_bytes(part, &contents.bytes[written(start)..written(end)]);
        let first = contents.pointers.partition_point(|pointer| pointer.offset < start);
        let inside = contents.pointers[first..].iter();
        for pointer in inside.take_while(|it| it.offset + u64::from(it.size) <= end) {
            let offset = part.offset + pointer.offset - start;
            let place =
                Part { ty: Ty::VOID_POINTER, offset, size: pointer.size.into(), bits: None };
            let address = Symbolic::Address(pointer.target, pointer.addend, pointer.origin);
            target.image.put_symbolic(place, address);
        }
        Ok(())
    }
}

fn check_reach(part: Part, at: Pos) -> Result<()> {
    match part.offset > MAX_WRITTEN_BYTES {
        true => fail(at, "an initialiser can fill only the first GiB of an object"),
        false => Ok(()),
    }
}

fn not_constant(at: Pos) -> Box<Fault> {
    Fault::new(at, "this is not a constant, so it cannot initialise a static variable")
}
