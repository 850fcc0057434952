//! The table of types, each with its text.

use rustc_hash::FxHashMap;

use super::{
    stream::Stream,
    text::{self, Ty},
};

/// The size of all types' texts.
const MAX_TEXT_BYTES: usize = 1 << 26;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Void,
    Integer(u64),
    Float,
    Pointer,
    Metadata,
    Array,
    Vector(u64),
    Structure { is_packed: bool },
    Function { is_variadic: bool },
    Other,
}

pub struct Type {
    pub kind: Kind,
    /// The element, the members, or the result and the parameters.
    pub parts: Vec<Ty>,
    pub text: Vec<u8>,
}

#[derive(Default)]
pub struct Types {
    all: Vec<Type>,
    by_text: FxHashMap<Vec<u8>, Ty>,
    /// The lines that define the named ones.
    pub definitions: Vec<u8>,
}

impl Types {
    #[inline]
    pub fn get(&self, ty: Ty) -> Option<&Type> {
        self.all.get(ty.0 as usize)
    }

    /// The table has the type of every value, so that of a result can be found by its text.
    pub fn find(&self, text: &[u8]) -> Option<Ty> {
        self.by_text.get(text).copied()
    }

    /// `lane` itself, or a vector of it if `shape` is one.
    pub fn shaped(&self, lane: &[u8], shape: Ty) -> Option<Ty> {
        match self.get(shape)?.kind {
            Kind::Vector(count) => {
                self.find(&[format!("<{count} x ").as_bytes(), lane, b">"].concat())
            }
            _ => self.find(lane),
        }
    }

    /// The type of an aggregate's part.
    pub fn part(&self, whole: Ty, index: u64) -> Option<Ty> {
        let Type { kind, parts, .. } = self.get(whole)?;
        parts.get(if let Kind::Structure { .. } = kind { index as usize } else { 0 }).copied()
    }

    fn joined(&self, parts: &[u64]) -> Option<Vec<u8>> {
        let texts: Vec<_> =
            parts.iter().map(|&it| Some(&self.get(Ty(it))?.text[..])).collect::<Option<_>>()?;
        (texts.iter().map(|it| it.len()).sum::<usize>() < MAX_TEXT_BYTES)
            .then(|| texts.join(&b", "[..]))
    }

    pub fn read(&mut self, mut block: Stream) -> Option<()> {
        let (mut name, mut total) = (Vec::new(), 0);
        block.for_each(|_, code, operands| {
            let simple = |kind, text: &str| (kind, &[][..], text.as_bytes().to_vec());
            let (kind, parts, mut text) = match (code, operands) {
                (1, _) => return Some(()),
                (19, _) => {
                    name = text::bytes(operands);
                    return Some(());
                }
                (2, _) => simple(Kind::Void, "void"),
                (3, _) => simple(Kind::Float, "float"),
                (4, _) => simple(Kind::Float, "double"),
                (5, _) => simple(Kind::Other, "label"),
                (6, _) => simple(Kind::Other, "opaque"),
                (7, &[width]) => simple(Kind::Integer(width), &format!("i{width}")),
                (10, _) => simple(Kind::Float, "half"),
                (13, _) => simple(Kind::Float, "x86_fp80"),
                (14, _) => simple(Kind::Float, "fp128"),
                (16, _) => simple(Kind::Metadata, "metadata"),
                (25, [0]) => simple(Kind::Pointer, "ptr"),
                (11 | 12, &[count, _]) => {
                    let (kind, open, close) = if code == 11 {
                        (Kind::Array, '[', b"]")
                    } else {
                        (Kind::Vector(count), '<', b">")
                    };
                    (
                        kind,
                        &operands[1..],
                        [
                            format!("{open}{count} x ").as_bytes(),
                            &self.joined(&operands[1..])?,
                            close,
                        ]
                        .concat(),
                    )
                }
                (18 | 20, &[packed, ref members @ ..]) => {
                    let (open, close) = if packed == 0 { ("{ ", " }") } else { ("<{ ", " }>") };
                    let text = [open.as_bytes(), &self.joined(members)?, close.as_bytes()].concat();
                    (Kind::Structure { is_packed: packed != 0 }, members, text)
                }
                (21, &[variadic, result, ref parameters @ ..]) => {
                    let dots = text::when(
                        variadic != 0,
                        if parameters.is_empty() { "..." } else { ", ..." },
                    );
                    let text = [
                        &self.joined(&[result])?[..],
                        b" (",
                        &self.joined(parameters)?,
                        dots.as_bytes(),
                        b")",
                    ]
                    .concat();
                    (Kind::Function { is_variadic: variadic != 0 }, &operands[1..], text)
                }
                _ => return None,
            };
            total += text.len();
            if code == 6 || code == 20 {
                let name = text::name(b'%', &std::mem::take(&mut name), self.all.len());
                self.definitions.extend([&name[..], b" = type ", &text, b"\n"].concat());
                text = name;
            }
            self.by_text.insert(text.clone(), Ty(self.all.len() as u64));
            self.all.push(Type { kind, parts: parts.iter().map(|&it| Ty(it)).collect(), text });
            (total < MAX_TEXT_BYTES).then_some(())
        })
    }
}
