//! Attributes of parameters, results and functions. Most only promise something, and are skipped.

use rustc_hash::FxHashMap;
use tdcc_ir::Inlining;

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
                b"" => string_attribute(&mut after)?,
                b"zeroext" | b"signext" => attributes.extension = Some(word == b"signext"),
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
                | b"noalias"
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

/// What matters among the attributes of a function or a call.
#[derive(Clone, Copy, Default)]
pub struct FunctionAttributes {
    pub no_return: bool,
    pub cold: bool,
    pub returns_twice: bool,
    pub inlining: Inlining,
}

/// The attribute groups, by number.
pub type Groups = FxHashMap<u64, FunctionAttributes>;

impl FunctionAttributes {
    /// Reads one attribute or a group's number, and tells whether there was one.
    #[inline]
    pub fn read_one(&mut self, cursor: &mut Cursor, groups: &Groups) -> Result<bool> {
        let start = cursor.at;
        match cursor.peek() {
            b'#' => {
                cursor.at += 1;
                if let Some(group) = groups.get(&cursor.number()?) {
                    self.no_return |= group.no_return;
                    self.cold |= group.cold;
                    self.returns_twice |= group.returns_twice;
                    if group.inlining != Inlining::Auto {
                        self.inlining = group.inlining;
                    }
                }
            }
            b'"' => string_attribute(cursor)?,
            b'a'..=b'z' => {
                match cursor.word() {
                    b"noreturn" => self.no_return = true,
                    b"cold" => self.cold = true,
                    b"returns_twice" => self.returns_twice = true,
                    b"alwaysinline" => self.inlining = Inlining::Always,
                    b"inlinehint" if self.inlining == Inlining::Auto => {
                        self.inlining = Inlining::Hint
                    }
                    b"noinline" => self.inlining = Inlining::Never,
                    word @ (b"naked" | b"prefix" | b"prologue" | b"gc" | b"addrspace") => {
                        return unsupported(cursor, start, word);
                    }
                    b"align" if cursor.peek() != b'=' => _ = cursor.alignment()?,
                    _ => {}
                }
                if cursor.eat(b'=') {
                    cursor.number()?;
                }
                skip_arguments(cursor)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// Passes a calling convention, if one comes next. `fastcc` and `coldcc` are only for functions
/// whose callers are all in the unit, so C's convention serves for them too.
#[inline]
pub fn skip_convention(cursor: &mut Cursor) -> Result<()> {
    let (start, word) = (cursor.at, cursor.peek_word());
    match word {
        b"fastcc" | b"coldcc" | b"ccc" | b"x86_64_sysvcc" => cursor.pass(word),
        [.., b'c', b'c'] => {
            cursor.pass(word);
            let message = format!("the calling convention `{}` is not supported", show(word));
            return cursor.fail(start, message);
        }
        _ => {}
    }
    Ok(())
}

fn skip_arguments(cursor: &mut Cursor) -> Result<()> {
    if cursor.peek() == b'(' { cursor.skip_group() } else { Ok(()) }
}

fn string_attribute(cursor: &mut Cursor) -> Result<()> {
    cursor.string()?;
    if cursor.eat(b'=') {
        cursor.string()?;
    }
    Ok(())
}

fn unsupported<T>(cursor: &Cursor, start: usize, word: &[u8]) -> Result<T> {
    cursor.fail(start, format!("the attribute `{}` is not supported", show(word)))
}
