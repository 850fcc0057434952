//! The metadata that the reader uses: files and lines, tuples such as branch weights, and strings.

use super::{
    stream::Stream,
    text::{self, Piece, Quoted, Writer, put},
};

/// What refers to a node has its id plus 1, so that 0 is none.
pub enum Node<'a> {
    String(&'a [u8]),
    Value(u64),
    Tuple(Box<[u64]>),
    /// `number` is its offset in the bitcode, which no other function's file has.
    File {
        number: u64,
        name: u64,
        folder: u64,
    },
    /// A function or a block.
    Scope {
        file: u64,
        line: u64,
    },
    Other,
}

/// What a module's block has besides nodes.
#[derive(Default)]
pub struct Roots {
    /// Each name with the ids of its nodes.
    pub named: Vec<(Vec<u8>, Vec<u64>)>,
    /// Each global's id with its pairs of a kind and a node.
    pub attachments: rustc_hash::FxHashMap<u64, Vec<u64>>,
}

pub fn read<'a>(mut block: Stream<'a>, nodes: &mut Vec<Node<'a>>, roots: &mut Roots) -> Option<()> {
    block.for_each(|block, code, operands| {
        match (code, operands) {
            (35, &[count, offset]) => {
                let (lengths, mut rest) = block.blob.split_at_checked(offset as usize)?;
                let mut lengths = Stream::new(lengths);
                for _ in 0..count {
                    nodes.push(Node::String(rest.split_off(..lengths.variable(6)? as usize)?));
                }
            }
            (4, _) => roots.named.push((text::bytes(operands), Vec::new())),
            (10, _) => roots.named.last_mut()?.1 = operands.to_vec(),
            (36, &[global, ref pairs @ ..]) => {
                roots.attachments.entry(global).or_default().extend(pairs)
            }
            // An index of the block.
            (38 | 39, _) => {}
            (2, &[_, value]) => nodes.push(Node::Value(value)),
            (3 | 5, _) => nodes.push(Node::Tuple(operands.into())),
            (16, &[_, name, folder, ..]) => {
                nodes.push(Node::File { number: block.at as u64 / 4, name, folder })
            }
            (21, &[_, _, _, _, file, line, ..]) => nodes.push(Node::Scope { file, line }),
            (22 | 23, &[_, _, file, ..]) => nodes.push(Node::Scope { file, line: 0 }),
            (7 | 12..=34 | 37 | 40..=49, _) => nodes.push(Node::Other),
            _ => return None,
        }
        Some(())
    })
}

impl<'a> Writer<'a> {
    fn node(&self, id: u64) -> Option<&Node<'a>> {
        let shared = &self.module.nodes;
        shared.get(id as usize).or_else(|| self.nodes.get(id as usize - shared.len()))
    }

    /// Writes a string, a value, or a tuple of those. Anything else shows as an empty tuple.
    pub fn metadata(&mut self, id: u64, is_nested: bool) -> Option<()> {
        match self.node(id) {
            Some(&Node::String(bytes)) => put!(self, "!", Quoted(bytes)),
            Some(&Node::Value(value)) if is_nested => put!(self, self.typed(value)?),
            Some(Node::Tuple(items)) if !is_nested => {
                let items = items.to_vec();
                put!(self, "!{");
                self.list(items, |writer, item| writer.metadata(item.wrapping_sub(1), true))?;
                put!(self, "}")
            }
            _ => put!(self, "!{}"),
        }
        Some(())
    }

    /// Defines the files among the nodes with these ids, each with a scope whose number is the next.
    pub fn define_files(&mut self, ids: std::ops::Range<usize>) -> Option<()> {
        for id in ids {
            if let &Node::File { number, name, folder } = self.node(id as u64)? {
                let [name, folder] = [name, folder].map(|it| match self.node(it.wrapping_sub(1)) {
                    Some(&Node::String(bytes)) => Quoted(bytes),
                    _ => Quoted(b""),
                });
                put!(
                    self,
                    "!",
                    number,
                    " = !DIFile(filename: ",
                    name,
                    ", directory: ",
                    folder,
                    ")\n"
                );
                put!(self, "!", number + 1, " = !DILexicalBlock(file: !", number, ")\n");
            }
        }
        Some(())
    }

    /// Writes a line in a scope, or the scope's own line.
    pub fn location(&mut self, line: Option<u64>, scope: u64) -> Option<()> {
        let &Node::Scope { file, line: first } = self.node(scope)? else { return None };
        put!(self, "!dbg !DILocation(line: ", line.unwrap_or(first));
        if let Some(&Node::File { number, .. }) = self.node(file.wrapping_sub(1)) {
            put!(self, ", scope: !", number + 1);
        }
        ")".write(self)
    }

    /// Writes the metadata of a function or a variable, each after `separator`.
    pub fn attachments(&mut self, pairs: &[u64], separator: &str) -> Option<()> {
        for &[kind, node] in pairs.as_chunks().0 {
            match (&self.module.kinds.get(&kind)?[..], self.node(node)?) {
                (b"dbg", Node::Scope { .. }) => {
                    put!(self, separator);
                    self.location(None, node)?
                }
                (b"dbg", _) => {}
                (name, _) => put!(self, separator, "!", name, " !{}"),
            }
        }
        Some(())
    }
}
