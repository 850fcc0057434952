//! Initialisers: braces that may be left out, designators, ranges and strings.

mod image;
mod path;
mod put;
mod target;

use smallvec::smallvec;

use self::{
    image::Part,
    path::{Cursor, Path},
    target::Target,
};
use super::Parser;
use crate::c::{
    error::{Result, fail},
    globals::{Global, GlobalId, Linkage, State},
    lex::{Pos, Tok},
    tree::{Base, ExprId, Form, Initializer, LocalId},
    types::{CONST, Kind, Length, Ty},
    warning::Warning,
};

/// A local variable up to this size gets its constants from stores, which the optimiser follows.
const MAX_STORED_BYTES: u64 = 64;

const NO_ROOM: &str = "there is no room for this initialiser, so it is dropped";

impl Parser<'_> {
    /// Defines a static variable, with `value` or with the initialiser that is read here.
    pub(super) fn static_initializer(&mut self, id: GlobalId, value: Option<ExprId>) -> Result<()> {
        let Global { is_constexpr, is_compound_literal, .. } = self.sema.globals[id];
        let may_be_unevaluated =
            is_compound_literal && self.sema.in_static_initializer && !self.scopes.is_file_scope();
        let mut target =
            Target { is_static: true, is_constexpr, may_be_unevaluated, ..Target::default() };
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
        global.ty = ty;
        global.state = match target.fault {
            Some(fault) => State::Unsupported(fault),
            None => State::Data(target.image.finish().0),
        };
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
                self.sema.body.truncate(first_expr);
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
}
