//! Writes one value into the object: as bytes, as an address, or as a store for the program to make.

use super::{
    image::{Part, Symbolic},
    target::{Source, Target},
};
use crate::c::{
    error::{Fault, Result, fail},
    lex::Pos,
    parse::Parser,
    tree::{Base, ExprId, Form},
    types::{Kind, Length, Ty},
    warning::Warning,
};

/// How far into an object an initialiser may write something other than zero.
const MAX_WRITTEN_BYTES: u64 = 1 << 30;

impl Parser<'_> {
    /// Gives a part the value of an expression. For a string, gives its number of elements.
    pub(super) fn put(&mut self, target: &mut Target, mut part: Part, expr: ExprId) -> Result<u64> {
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
        let given = self.sema.value(expr)?;
        let value = self.sema.assigned(given, part.ty)?;
        if target.is_constexpr && !self.sema.is_exact(given, value) {
            let ty = self.sema.spell_type(part.ty.bare());
            return fail(at, format!("`constexpr` needs a value that {ty} holds exactly"));
        }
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
                let Some((label, addend, origin)) = self.sema.label_difference(value) else {
                    return target.not_constant(at).map(|()| 1);
                };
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
            return target.not_constant(at);
        };
        let Some(contents) = self.sema.globals[id].known_contents(&self.sema.types) else {
            return target.not_constant(at);
        };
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
