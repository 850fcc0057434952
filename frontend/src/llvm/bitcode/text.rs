//! Writes types, values and words.

use super::{constants::Value, metadata::Node, module::Module};

/// The text of a function, or of what stands before the functions.
pub struct Writer<'a> {
    pub module: &'a Module<'a>,
    pub text: Vec<u8>,
    /// A function's own values and metadata, whose ids follow the module's.
    pub values: Vec<Value>,
    pub nodes: Vec<Node<'a>>,
    /// The function's blocks take the first local numbers, and its values those after them.
    pub block_count: u64,
    /// How deep constants are nested here.
    pub depth: u32,
}

/// Something that can be written. It fails if it refers to what does not exist.
pub trait Piece {
    fn write(self, writer: &mut Writer) -> Option<()>;
}

/// Writes pieces in order, and returns from the caller if one fails.
macro_rules! put {
    ($writer:expr, $($piece:expr),+) => {{
        $(let piece = $piece; $crate::llvm::bitcode::text::Piece::write(piece, $writer)?;)+
    }};
}
pub(super) use put;

/// A type's id.
#[derive(Clone, Copy, PartialEq)]
pub struct Ty(pub u64);
/// A value's id.
#[derive(Clone, Copy)]
pub struct Id(pub u64);
/// A value with its type before it.
#[derive(Clone, Copy)]
pub struct Typed(pub Ty, pub Id);
pub struct Quoted<'t>(pub &'t [u8]);

impl Piece for &[u8] {
    // Where the length is known, no call of `memcpy` is left.
    #[inline(always)]
    fn write(self, writer: &mut Writer) -> Option<()> {
        writer.text.extend_from_slice(self);
        Some(())
    }
}

impl Piece for &str {
    #[inline(always)]
    fn write(self, writer: &mut Writer) -> Option<()> {
        self.as_bytes().write(writer)
    }
}

impl Piece for u64 {
    fn write(self, writer: &mut Writer) -> Option<()> {
        itoa::Buffer::new().format(self).write(writer)
    }
}

impl Piece for Ty {
    #[inline]
    fn write(self, writer: &mut Writer) -> Option<()> {
        writer.module.types.get(self)?.text.as_slice().write(writer)?;
        // Shared parts are written each time, so a small file could ask for any amount of text.
        (writer.text.len() < writer.module.max_text_bytes).then_some(())
    }
}

impl Piece for Id {
    #[inline]
    fn write(self, writer: &mut Writer) -> Option<()> {
        writer.value(self)
    }
}

impl Piece for Typed {
    #[inline]
    fn write(self, writer: &mut Writer) -> Option<()> {
        put!(writer, self.0, " ");
        writer.value(self.1)
    }
}

impl Piece for Quoted<'_> {
    fn write(self, writer: &mut Writer) -> Option<()> {
        append_quoted(self.0, &mut writer.text);
        Some(())
    }
}

impl<'a> Writer<'a> {
    pub fn new(module: &'a Module<'a>) -> Writer<'a> {
        Writer {
            module,
            text: Vec::new(),
            values: Vec::new(),
            nodes: Vec::new(),
            block_count: 0,
            depth: 0,
        }
    }

    /// Writes something for each item, with commas between.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Option<()>,
    ) -> Option<()> {
        for (index, item) in items.into_iter().enumerate() {
            put!(self, when(index > 0, ", "));
            write(self, item)?;
        }
        Some(())
    }
}

pub fn when(holds: bool, word: &str) -> &str {
    if holds { word } else { "" }
}

/// The word with this index in a list.
pub fn pick<const N: usize>(words: &[&'static str; N], index: u64) -> Option<&'static str> {
    words.get(index as usize).copied()
}

/// Operands that are characters.
pub fn bytes(operands: &[u64]) -> Vec<u8> {
    operands.iter().map(|&operand| operand as u8).collect()
}

pub fn append_quoted(bytes: &[u8], text: &mut Vec<u8>) {
    let digit = |value: u8| b"0123456789ABCDEF"[usize::from(value)];
    text.push(b'"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' | ..b' ' | 0x7f.. => {
                text.extend([b'\\', digit(byte >> 4), digit(byte & 15)])
            }
            _ => text.push(byte),
        }
    }
    text.push(b'"');
}

/// `@name` or `%name`. One that has no name gets the number.
pub fn name(sigil: u8, name: &[u8], number: usize) -> Vec<u8> {
    let mut text = vec![sigil];
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"._".contains(byte);
    match name {
        [] => text.extend(number.to_string().bytes()),
        [first, ..] if !first.is_ascii_digit() && name.iter().all(is_plain) => text.extend(name),
        _ => append_quoted(name, &mut text),
    }
    text
}
