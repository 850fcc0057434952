//! The first pass. It finds where each top-level entity stands, and looks into as little as it can.

use memchr::{memchr, memmem};
use rustc_hash::FxHashMap;

use super::Result;
use super::cursor::{Cursor, Name, error, show, unescape};
use super::function_attributes::{Attributes, Groups};
use super::metadata::Metadata;
use super::types::Named;

/// Where a variable, an alias or a function stands.
pub struct Entry<'a> {
    pub name: Name<'a>,
    pub name_at: usize,
    /// After the `=`, `define` or `declare`.
    pub start: usize,
    pub kind: EntryKind,
}

pub enum EntryKind {
    Variable,
    Function {
        /// The `(`, and what follows the `)`.
        params: usize,
        after_params: usize,
        /// What follows the body, if there is one.
        end: Option<usize>,
    },
}

/// One `blockaddress(@function, %label)`.
pub struct BlockAddress<'a> {
    pub function: Name<'a>,
    pub label: Name<'a>,
    pub at: usize,
    /// It is turned into an integer, as for the distance between two labels.
    pub is_integer: bool,
}

#[derive(Default)]
pub struct Outline<'a> {
    pub text: &'a [u8],
    pub entries: Vec<Entry<'a>>,
    pub types: FxHashMap<Name<'a>, Named>,
    /// The named types and their positions, in the order of the text.
    pub type_order: Vec<(Name<'a>, usize)>,
    pub wide_align: u32,
    pub groups: Groups<'a>,
    /// The nodes that have names, such as `!llvm.module.flags`.
    pub named_nodes: Vec<(Name<'a>, Cursor<'a>)>,
    /// The position and the text of each line of `module asm`.
    pub assembly: Vec<(usize, &'a [u8])>,
    pub metadata: Metadata,
    pub block_addresses: Vec<BlockAddress<'a>>,
}

impl<'a> Outline<'a> {
    pub fn scan(text: &'a [u8]) -> Result<Outline<'a>> {
        let start = match text {
            [0xEF, 0xBB, 0xBF, ..] => 3,
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
                return Err(error(0..0, "this file is UTF-16; save it as UTF-8"));
            }
            [b'B', b'C', 0xC0, 0xDE, ..] => {
                return Err(error(0..2, "this is LLVM bitcode, not text; name the file `.bc`"));
            }
            _ => 0,
        };
        if let Some(at) = memchr(b'\r', text).filter(|_| memchr(b'\n', text).is_none()) {
            return Err(error(at..at, "lines end in a bare carriage return; save them with LF"));
        }
        let mut outline = Outline { text, wide_align: 16, ..Outline::default() };
        outline.metadata.paths.push(String::new());
        let mut cursor = Cursor::new(text, start);
        while !cursor.is_at_end() {
            outline.entity(&mut cursor)?;
        }
        outline.find_block_addresses(cursor)?;
        Ok(outline)
    }

    fn entity(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        let (start, sigil) = (cursor.at, cursor.peek());
        if !matches!(sigil, b'!' | b'@' | b'%' | b'$' | b'^') {
            return self.keyword_entity(cursor);
        }
        let name = cursor.name(sigil)?;
        cursor.expect(b'=')?;
        match (sigil, name) {
            (b'!', Name::Number(number)) => {
                self.metadata.add(number, *cursor)?;
                // Nearly every node is one line that ends in a bracket.
                let mut next = *cursor;
                next.skip_line();
                if matches!(self.text[next.span_from(start)].trim_ascii_end(), [.., b')' | b'}']) {
                    *cursor = next;
                    return Ok(());
                }
            }
            (b'!', _) => self.named_nodes.push((name, *cursor)),
            (b'$', _) => {
                // Its members are weak, so the linker takes any one of each.
                cursor.expect_word("comdat")?;
                if !matches!(cursor.peek_word(), b"any" | b"nodeduplicate") {
                    return Err(cursor.expected("`any`, which is what ELF offers"));
                }
            }
            (b'@', _) => {
                let kind = EntryKind::Variable;
                self.entries.push(Entry { name, name_at: start, start: cursor.at, kind });
            }
            (b'%', _) => {
                cursor.expect_word("type")?;
                if self.types.insert(name, Named::At(cursor.at)).is_some() {
                    return cursor.fail(start, format!("the type `%{name}` is defined twice"));
                }
                self.type_order.push((name, start));
            }
            _ => {}
        }
        cursor.skip_statement()
    }

    fn keyword_entity(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        let before = *cursor;
        match cursor.word() {
            word @ (b"define" | b"declare") => self.function(cursor, word == b"define")?,
            b"source_filename" => {
                cursor.expect(b'=')?;
                self.metadata.paths[0] =
                    String::from_utf8_lossy(&unescape(cursor.string()?)).into();
            }
            b"target" => self.target(cursor)?,
            b"attributes" => {
                cursor.expect(b'#')?;
                let number = cursor.number()?;
                cursor.expect(b'=')?;
                cursor.expect(b'{')?;
                let mut group = Attributes::default();
                while group.read_one(cursor, &self.groups)? {}
                cursor.expect(b'}')?;
                self.groups.insert(number, group);
            }
            b"module" => {
                cursor.expect_word("asm")?;
                let text = cursor.string()?;
                self.assembly.extend((!text.trim_ascii().is_empty()).then_some((before.at, text)));
            }
            b"uselistorder" | b"uselistorder_bb" => cursor.skip_statement()?,
            _ => return Err(before.expected("a definition or a declaration of LLVM IR")),
        }
        Ok(())
    }

    fn target(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        let is_triple = cursor.eat_word("triple");
        if !is_triple {
            cursor.expect_word("datalayout")?;
        }
        cursor.expect(b'=')?;
        let start = cursor.at;
        let value = cursor.string()?;
        let mut fields = value.split(|&byte| byte == b'-');
        if value.is_empty() {
            return Ok(());
        }
        if !is_triple {
            self.wide_align =
                if fields.any(|field| field.starts_with(b"i128:128")) { 16 } else { 8 };
            return Ok(());
        }
        let is_foreign = |field: &[u8]| {
            matches!(field, b"apple" | b"windows" | b"w64" | b"uefi") || field.ends_with(b"x32")
        };
        if fields.next() == Some(b"x86_64") && !fields.any(is_foreign) {
            return Ok(());
        }
        let message =
            format!("this IR is for `{}`, and tdcc compiles for x86-64 Linux", show(value));
        let mut error = cursor.error(start, message);
        error.notes.push("give clang `--target=x86_64-linux-gnu`".into());
        Err(error)
    }

    fn function(&mut self, cursor: &mut Cursor<'a>, has_body: bool) -> Result<()> {
        let start = cursor.at;
        while cursor.peek() != b'@' {
            skip_token(cursor, "the function's name")?;
        }
        let name_at = cursor.at;
        let name = cursor.name(b'@')?;
        let params = cursor.at;
        if cursor.peek() != b'(' {
            return Err(cursor.expected("`(`"));
        }
        cursor.skip_group()?;
        let after_params = cursor.at;
        let mut end = None;
        if has_body {
            while cursor.peek() != b'{' {
                skip_token(cursor, "`{`")?;
            }
            cursor.skip_body()?;
            end = Some(cursor.span_from(start).end);
        } else if cursor.is_on_same_line() {
            cursor.skip_statement()?;
        }
        let kind = EntryKind::Function { params, after_params, end };
        self.entries.push(Entry { name, name_at, start, kind });
        Ok(())
    }

    /// Labels need their symbols before bodies are read, so their addresses are looked for first.
    fn find_block_addresses(&mut self, whole: Cursor<'a>) -> Result<()> {
        const KEYWORD: &str = "blockaddress";
        let mut known = 0;
        for at in memmem::find_iter(self.text, KEYWORD) {
            if at < known {
                continue;
            }
            known = whole.end_of_string_or_comment(known, at)?.unwrap_or(at);
            let mut cursor = Cursor::new(self.text, at);
            let before = &self.text[..at];
            let is_keyword = known == at && before.last().is_some_and(u8::is_ascii_whitespace);
            if is_keyword && cursor.eat_word(KEYWORD) && cursor.peek() == b'(' {
                let (function, label) = block_address(&mut cursor)?;
                let is_integer = before.ends_with(b"(ptr ");
                self.block_addresses.push(BlockAddress { function, label, at, is_integer });
            }
        }
        Ok(())
    }
}

/// Reads `(@function, %label)`.
pub fn block_address<'a>(cursor: &mut Cursor<'a>) -> Result<(Name<'a>, Name<'a>)> {
    cursor.expect(b'(')?;
    let function = cursor.name(b'@')?;
    cursor.expect(b',')?;
    let label = cursor.name(b'%')?;
    cursor.expect(b')')?;
    Ok((function, label))
}

/// Passes one token or bracketed group of a function's header, on the way to `goal`.
fn skip_token(cursor: &mut Cursor, goal: &str) -> Result<()> {
    match (cursor.peek(), cursor.peek_word()) {
        (b'(' | b'[' | b'{' | b'<', _) => cursor.skip_group()?,
        (b'"', _) => _ = cursor.string()?,
        (b'%' | b'@' | b'!' | b'#' | b'=' | b'*', _) => cursor.move_to(cursor.at + 1),
        (_, b"" | b"define" | b"declare") => return Err(cursor.expected(goal)),
        (_, word) => cursor.pass(word),
    }
    Ok(())
}
