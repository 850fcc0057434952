//! Attributes of parameters and results. Most only promise something, and are skipped.

use super::Result;
use super::cursor::{Cursor, show};
use super::types::{Ty, Types};

/// What the attributes of a parameter or a result say about how it is passed.
#[derive(Clone, Copy, Default)]
pub struct ValueAttributes {
    /// It is widened: with its sign if `true`.
    pub extension: Option<bool>,
    /// It points at something of this type, which is passed by copy.
    pub by_value: Option<Ty>,
    pub align: Option<u32>,
    /// It points at where the result goes.
    pub is_result: bool,
    /// It is `noalias`.
    pub is_restricted: bool,
}

impl ValueAttributes {
    /// Reads the attributes that come next, if any.
    #[inline]
    pub fn read<'a>(cursor: &mut Cursor<'a>, types: &mut Types<'a>) -> Result<ValueAttributes> {
        let mut attributes = ValueAttributes::default();
        while cursor.peek().is_ascii_lowercase() || cursor.peek() == b'"' {
            if cursor.eat_word("noundef") {
                continue;
            }
            let (start, word) = (cursor.at, cursor.peek_word());
            let mut after = *cursor;
            after.pass(word);
            match word {
                b"" => {
                    let name = after.string()?;
                    return unsupported(&after, start, name);
                }
                b"zeroext" | b"signext" => attributes.extension = Some(word == b"signext"),
                b"noalias" => attributes.is_restricted = true,
                b"align" => attributes.align = Some(after.alignment()?),
                b"byval" | b"sret" => {
                    after.expect(b'(')?;
                    let ty = types.read_sized(&mut after)?;
                    after.expect(b')')?;
                    attributes.is_result = word == b"sret";
                    attributes.by_value = (word == b"byval").then_some(ty);
                }
                b"nonnull"
                | b"nocapture"
                | b"readonly"
                | b"writeonly"
                | b"readnone"
                | b"returned"
                | b"immarg"
                | b"nofree"
                | b"allocalign"
                | b"allocptr"
                | b"writable"
                | b"dead_on_unwind"
                | b"dead_on_return"
                | b"noext"
                | b"dereferenceable"
                | b"dereferenceable_or_null"
                | b"range"
                | b"captures"
                | b"initializes"
                | b"nofpclass"
                | b"elementtype" => skip_arguments(&mut after)?,
                b"inreg" | b"nest" | b"inalloca" | b"preallocated" | b"byref" | b"alignstack"
                | b"swiftself" | b"swifterror" | b"swiftasync" => {
                    return unsupported(&after, start, word);
                }
                _ => break,
            }
            *cursor = after;
        }
        Ok(attributes)
    }
}

/// Passes a calling convention, if one comes next. For `fastcc`, LLVM uses that of C. A `coldcc`
/// function preserves more registers, which only a caller in another file could count on.
#[inline]
pub fn skip_convention(cursor: &mut Cursor, is_exported: bool) -> Result<()> {
    let (start, word) = (cursor.at, cursor.peek_word());
    match word {
        b"fastcc" | b"ccc" | b"x86_64_sysvcc" => cursor.pass(word),
        b"coldcc" if !is_exported => cursor.pass(word),
        [.., b'c', b'c'] | [b'c', b'c', ..] => {
            cursor.pass(word);
            let message = format!("the calling convention `{}` is not supported", show(word));
            return cursor.fail(start, message);
        }
        _ => {}
    }
    Ok(())
}

pub fn skip_arguments(cursor: &mut Cursor) -> Result<()> {
    if cursor.peek() == b'(' { cursor.skip_group() } else { Ok(()) }
}

pub fn unsupported<T>(cursor: &Cursor, start: usize, word: &[u8]) -> Result<T> {
    cursor.fail(start, format!("the attribute `{}` is not supported", show(word)))
}
