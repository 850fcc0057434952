//! Reads types.

use tdcc_ir::SourceError;

use super::cursor::{Cursor, Name, decimal, show};
use super::types::{MAX_BITS, MAX_PARTS, Named, Shape, Ty, Types};
use super::{MAX_NESTING, Result};

impl<'a> Types<'a> {
    /// Any type, `void` included.
    #[inline]
    pub fn read(&mut self, cursor: &mut Cursor<'a>) -> Result<Ty> {
        self.read_nested(cursor, 0)
    }

    /// A type that has a size.
    #[inline]
    pub fn read_sized(&mut self, cursor: &mut Cursor<'a>) -> Result<Ty> {
        self.read_member(cursor, 0)
    }

    #[inline]
    fn read_member(&mut self, cursor: &mut Cursor<'a>, depth: u32) -> Result<Ty> {
        let start = cursor.at;
        match self.read_nested(cursor, depth)? {
            Ty::Void | Ty::Opaque => cursor.fail(start, "this type has no size"),
            ty => Ok(ty),
        }
    }

    #[inline]
    fn read_nested(&mut self, cursor: &mut Cursor<'a>, depth: u32) -> Result<Ty> {
        let start = cursor.at;
        let common = match cursor.text.get(start..start + 4) {
            Some(b"ptr " | b"ptr,") => Some(Ty::Ptr),
            Some(b"i32 " | b"i32,") => Some(Ty::Int(32)),
            Some(b"i64 " | b"i64,") => Some(Ty::I64),
            _ => None,
        };
        let ty = match common {
            Some(ty) => {
                cursor.move_to(start + 3);
                ty
            }
            None => self.read_other(cursor, depth)?,
        };
        match cursor.peek() {
            b'*' => Err(typed_pointer(cursor, start)),
            b'(' => reject_function_pointer(*cursor, start).map(|()| ty),
            b'a' if cursor.text[cursor.at..].starts_with(b"addrspace") => {
                cursor.word();
                cursor.fail(start, "address spaces are not supported")
            }
            _ => Ok(ty),
        }
    }

    fn read_other(&mut self, cursor: &mut Cursor<'a>, depth: u32) -> Result<Ty> {
        let start = cursor.at;
        if depth > MAX_NESTING {
            return cursor.fail(start, format!("types nest more than {MAX_NESTING} deep"));
        }
        match cursor.peek() {
            b'%' => {
                let name = cursor.name(b'%')?;
                return self.resolve(name, cursor, start, depth);
            }
            b'[' | b'<' | b'{' => return self.read_compound(cursor, None, depth),
            _ => {}
        }
        let word = cursor.peek_word();
        let ty = match word {
            [b'i', digits @ ..] if let Some(bits) = decimal(digits) => {
                if bits == 0 || bits > MAX_BITS.into() {
                    cursor.pass(word);
                    return cursor
                        .fail(start, format!("an integer must have 1 to {MAX_BITS} bits"));
                }
                Ty::Int(bits as u32)
            }
            b"void" => Ty::Void,
            b"ptr" => Ty::Ptr,
            b"float" => Ty::Float,
            b"double" => Ty::Double,
            b"x86_fp80" => Ty::F80,
            b"half" | b"bfloat" => Ty::OtherFloat(16),
            b"fp128" => Ty::OtherFloat(128),
            b"ppc_fp128" | b"x86_mmx" | b"x86_amx" | b"token" | b"target" | b"metadata" => {
                cursor.pass(word);
                return cursor.fail(start, format!("the type `{}` is not supported", show(word)));
            }
            _ => return Err(cursor.expected("a type")),
        };
        cursor.pass(word);
        Ok(ty)
    }

    /// The type called `name`, which `cursor` has read from `start` on.
    pub fn resolve(
        &mut self,
        name: Name<'a>,
        cursor: &Cursor<'a>,
        start: usize,
        depth: u32,
    ) -> Result<Ty> {
        match self.named(name) {
            Some(Named::Read(ty)) => Ok(ty),
            // Only a pointer may lead back to its own struct, and `read_nested` refuses that.
            Some(Named::BeingRead) if cursor.peek() == b'*' => Ok(Ty::Opaque),
            Some(Named::BeingRead) => cursor.fail(start, format!("`%{name}` contains itself")),
            None => cursor.fail(start, format!("the type `%{name}` is not defined")),
            Some(Named::At(position)) => {
                self.set_named(name, Named::BeingRead);
                let mut body = Cursor::new(cursor.text, position);
                let ty = match body.peek() {
                    _ if body.eat_word("opaque") => Ty::Opaque,
                    b'{' | b'<' => self.read_compound(&mut body, Some(name), depth)?,
                    _ => self.read_member(&mut body, depth + 1)?,
                };
                body.expect_line_end()?;
                self.set_named(name, Named::Read(ty));
                Ok(ty)
            }
        }
    }

    fn read_compound(
        &mut self,
        cursor: &mut Cursor<'a>,
        name: Option<Name<'a>>,
        depth: u32,
    ) -> Result<Ty> {
        let start = cursor.at;
        let angled = cursor.eat(b'<');
        let shape = if cursor.eat(b'{') {
            let mut fields = Vec::new();
            while cursor.has_item(fields.len(), b'}')? {
                fields.push(self.read_member(cursor, depth + 1)?);
            }
            Shape::Struct { fields, packed: angled, name }
        } else {
            if !angled {
                cursor.expect(b'[')?;
            } else if cursor.eat_word("vscale") {
                let error = cursor.error(start, "scalable vectors are not supported");
                return Err(error);
            }
            let count = cursor.number()?;
            cursor.expect_word("x")?;
            let element = self.read_member(cursor, depth + 1)?;
            if !angled {
                cursor.expect(b']')?;
                Shape::Array(element, count)
            } else if (1..=MAX_PARTS).contains(&count) && element.bits() > 0 {
                Shape::Vector(element, count)
            } else {
                let message =
                    format!("a vector must have 1 to {MAX_PARTS} lanes, which are scalars");
                return Err(cursor.error(start, message));
            }
        };
        if angled {
            cursor.expect(b'>')?;
        }
        self.intern(shape).map_err(|message| cursor.error(start, message))
    }
}

/// Refuses `i32 (i32)*`, with `cursor` after its `i32`.
fn reject_function_pointer(mut cursor: Cursor, start: usize) -> Result<()> {
    cursor.skip_group()?;
    if cursor.peek() == b'*' { Err(typed_pointer(&cursor, start)) } else { Ok(()) }
}

#[cold]
fn typed_pointer(cursor: &Cursor, start: usize) -> Box<SourceError> {
    let message = "typed pointers, which clang 14 and older emit, are not supported";
    let advice = "make the IR with clang 15 or newer, which writes every pointer as `ptr`";
    Box::new(SourceError::new(start..cursor.at + 1, message).with_note(advice))
}
