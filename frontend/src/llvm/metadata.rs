//! Metadata. A node is only read when an instruction refers to it for its line or its weights.

use rustc_hash::FxHashMap;
use tdcc_ir::Line;

use super::Result;
use super::cursor::{Cursor, Name, unescape};

/// Where each numbered node stands.
#[derive(Default)]
pub struct Metadata {
    /// The positions of nodes that are numbered densely, as LLVM does it. 0 marks a gap.
    dense: Vec<usize>,
    sparse: FxHashMap<u32, usize>,
    /// The index in `paths` of the `!DIFile` at each position.
    files: FxHashMap<usize, u16>,
    /// The source files. The first is the unit's own.
    pub paths: Vec<String>,
}

impl Metadata {
    /// Notes that node `number` stands at `cursor`.
    pub fn add(&mut self, number: u32, cursor: Cursor) -> Result<()> {
        let index = number as usize;
        if index < self.dense.len() + 16 {
            self.dense.resize(self.dense.len().max(index + 1), 0);
            self.dense[index] = cursor.at;
        } else {
            self.sparse.insert(number, cursor.at);
        }
        if cursor.text[cursor.at..].starts_with(b"!DIFile(") {
            self.add_file(cursor)?;
        }
        Ok(())
    }

    fn add_file(&mut self, cursor: Cursor) -> Result<()> {
        let text = |name| -> Result<String> {
            let text = field(cursor, name).map(|mut value| value.string()).transpose()?;
            Ok(String::from_utf8_lossy(&unescape(text.unwrap_or_default())).into_owned())
        };
        let path = std::path::Path::new(&text("directory")?).join(text("filename")?);
        let Ok(index) = u16::try_from(self.paths.len()) else {
            return cursor.fail(cursor.at, "the debug information names more than 65535 files");
        };
        self.files.insert(cursor.at, index);
        self.paths.push(path.to_string_lossy().into_owned());
        Ok(())
    }

    /// Passes `!kind node` after a function's header or a variable, and gives both.
    pub fn attachment<'a>(
        &self,
        cursor: &mut Cursor<'a>,
        text: &'a [u8],
    ) -> Result<(Name<'a>, Cursor<'a>)> {
        let (start, kind) = (cursor.at, cursor.name(b'!')?);
        // All other kinds are hints, which LLVM too may drop.
        if let Name::Text(b"associated" | b"exclude" | b"kcfi_type" | b"pcsections") = kind {
            return cursor.fail(start, format!("`!{kind}` is not supported"));
        }
        Ok((kind, self.node(cursor, text)?))
    }

    /// Passes a reference to a node, or a node that is written in place. Gives the node.
    pub fn node<'a>(&self, cursor: &mut Cursor<'a>, text: &'a [u8]) -> Result<Cursor<'a>> {
        let (start, in_place) = (cursor.at, *cursor);
        if cursor.peek() == b'!' && !cursor.byte(start + 1).is_ascii_digit() {
            cursor.at += 1;
            cursor.word();
            if !matches!(cursor.peek(), b'(' | b'{') {
                return Err(cursor.expected("metadata"));
            }
            cursor.skip_group()?;
            return Ok(in_place);
        }
        let name = cursor.name(b'!')?;
        let position = match name {
            Name::Number(number) => {
                let dense = self.dense.get(number as usize).filter(|&&position| position > 0);
                dense.or_else(|| self.sparse.get(&number))
            }
            Name::Text(_) => None,
        };
        match position {
            Some(&position) => Ok(Cursor::new(text, position)),
            None => cursor.fail(start, format!("the metadata `!{name}` is not defined")),
        }
    }

    /// The line of a `!DILocation` or a `!DISubprogram`. `scopes` remembers each scope's file.
    pub fn line(&self, node: Cursor, scopes: &mut FxHashMap<usize, u16>) -> Result<Line> {
        let number = field(node, "line").map(|mut value| value.number()).transpose()?;
        let scope = match field(node, "scope") {
            Some(mut scope) if !is_kind(node, "DISubprogram") => {
                self.node(&mut scope, node.text)?
            }
            _ => node,
        };
        let file = match scopes.get(&scope.at) {
            Some(&file) => file,
            None => {
                let file = field(scope, "file").filter(|value| value.peek() == b'!');
                let file = file.map(|mut file| self.node(&mut file, node.text)).transpose()?;
                let file = file.and_then(|file| self.files.get(&file.at).copied()).unwrap_or(0);
                *scopes.entry(scope.at).or_insert(file)
            }
        };
        Ok(Line { file, number: number.and_then(|number| number.try_into().ok()).unwrap_or(0) })
    }
}

/// The weight of each edge, if `node` gives branch weights.
pub fn branch_weights(mut node: Cursor) -> Option<Vec<u64>> {
    let opened = node.eat(b'!') && node.eat(b'{') && node.eat(b'!');
    if !opened || node.string().ok()? != b"branch_weights" {
        return None;
    }
    let mut weights = Vec::new();
    while node.eat(b',') {
        if node.eat(b'!') {
            node.string().ok()?;
        } else {
            node.word();
            weights.push(node.number().ok()?);
        }
    }
    Some(weights)
}

fn is_kind(mut node: Cursor, kind: &str) -> bool {
    node.eat_word("distinct");
    node.eat(b'!') && node.eat_word(kind)
}

/// The value of a field of a node such as `!DIFile(…)`.
fn field<'a>(mut node: Cursor<'a>, name: &str) -> Option<Cursor<'a>> {
    node.eat_word("distinct");
    node.eat(b'!');
    node.word();
    node.eat(b'(').then_some(())?;
    loop {
        match node.peek() {
            0 | b')' => return None,
            b'"' => _ = node.string().ok()?,
            b'(' | b'{' => node.skip_group().ok()?,
            b'a'..=b'z' => {
                if node.word() == name.as_bytes() && node.eat(b':') {
                    return Some(node);
                }
            }
            _ => node.move_to(node.at + node.peek_word().len().max(1)),
        }
    }
}
