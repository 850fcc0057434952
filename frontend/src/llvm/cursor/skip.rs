//! Passes text without reading it.

use memchr::{memchr2, memrchr};
use tdcc_ir::SourceError;

use super::{Cursor, error};
use crate::llvm::Result;

impl Cursor<'_> {
    pub fn skip_line(&mut self) {
        self.move_to(self.line_end(self.at));
    }

    /// Passes an opening bracket, and all up to its partner.
    pub fn skip_group(&mut self) -> Result<()> {
        self.skip_until(|byte| matches!(byte, b')' | b']' | b'}' | b'>'), 1)
    }

    /// Passes the rest of the line, and of any brackets that open on it.
    pub fn skip_statement(&mut self) -> Result<()> {
        self.skip_until(|byte| byte == b'\n', 0)
    }

    /// Passes an item of a list, up to the comma.
    pub fn skip_item(&mut self) -> Result<()> {
        self.skip_until(|byte| matches!(byte, b',' | b'\n'), 0)
    }

    #[inline]
    fn skip_until(&mut self, is_last: impl Fn(u8) -> bool, inclusive: usize) -> Result<()> {
        let (mut at, mut depth, mut outermost) = (self.at, 0usize, self.at);
        while let Some(&byte) = self.text.get(at) {
            match byte {
                b'(' | b'[' | b'{' | b'<' => {
                    outermost = if depth == 0 { at } else { outermost };
                    depth += 1;
                }
                b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
                b'"' => at = self.string_end(at)? - 1,
                b';' => at = self.line_end(at) - 1,
                _ => {}
            }
            if depth == 0 && is_last(byte) {
                self.move_to(at + inclusive);
                return Ok(());
            }
            at += 1;
        }
        if depth > 0 {
            return Err(self.unclosed(outermost));
        }
        self.move_to(at);
        Ok(())
    }

    fn unclosed(&self, at: usize) -> Box<SourceError> {
        error(at..at + 1, format!("this `{}` is never closed", char::from(self.byte(at))))
    }

    /// Passes a function's body. It looks at braces alone, which is far quicker than `skip_group`.
    pub fn skip_body(&mut self) -> Result<()> {
        let (mut at, mut depth) = (self.at + 1, 1usize);
        while depth > 0 {
            let length = memchr2(b'{', b'}', &self.text[at..]);
            let brace = at + length.ok_or_else(|| self.unclosed(self.at))?;
            at = self.end_of_string_or_comment(at, brace)?.unwrap_or_else(|| {
                depth = if self.text[brace] == b'{' { depth + 1 } else { depth - 1 };
                brace + 1
            });
        }
        self.move_to(at);
        Ok(())
    }

    /// The end of the string or comment that `position` is in, if any. `from` is in neither.
    pub fn end_of_string_or_comment(&self, from: usize, position: usize) -> Result<Option<usize>> {
        let mut at = from + memrchr(b'\n', &self.text[from..position]).unwrap_or(0);
        while let Some(length) = memchr2(b'"', b';', &self.text[at..position]) {
            at += length;
            at = if self.text[at] == b';' { self.line_end(at) } else { self.string_end(at)? };
            if at > position {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }
}
