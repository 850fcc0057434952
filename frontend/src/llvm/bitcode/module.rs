//! The module's block: its tables, its variables, and where its functions' bodies are.

use rustc_hash::FxHashMap;

use super::{
    attributes::Attributes,
    constants::{self, Form, Value},
    metadata::{self, Node, Roots},
    stream::{Entry, Stream},
    text::{self, Id, Quoted, Ty, Writer, pick, put, when},
    types::Types,
};

pub const CONSTANTS_BLOCK: u64 = 11;
pub const METADATA_BLOCK: u64 = 15;
const VARIABLE: u64 = 7;
const FUNCTION: u64 = 8;
const ALIAS: u64 = 14;
const RESOLVED_FUNCTION: u64 = 18;

/// A variable, an alias or a function.
pub struct Global<'a> {
    pub id: Id,
    code: u64,
    /// Those after its name. The ones that an older record lacks are 0.
    pub fields: [u64; 20],
    pub body: Option<Stream<'a>>,
}

#[derive(Default)]
pub struct Module<'a> {
    pub types: Types,
    pub attributes: Attributes,
    pub values: Vec<Value>,
    pub nodes: Vec<Node<'a>>,
    pub roots: Roots,
    /// The names of the kinds of metadata.
    pub kinds: FxHashMap<u64, Vec<u8>>,
    pub functions: Vec<Global<'a>>,
    pub max_text_bytes: usize,
    variables: Vec<Global<'a>>,
    sections: Vec<Vec<u8>>,
    /// The lines that name the source and the target, and those of `module asm`.
    header: Vec<u8>,
}

impl<'a> Module<'a> {
    pub fn read(mut block: Stream<'a>, strings: &'a [u8], file_bytes: usize) -> Option<Module<'a>> {
        let mut module =
            Module { max_text_bytes: (1 << 24) + 256 * file_bytes, ..Module::default() };
        let (mut operands, mut bodies, mut groups, mut lists) =
            (Vec::new(), Vec::new(), None, None);
        loop {
            match block.next(&mut operands)? {
                Entry::End => break,
                Entry::Record(code) => module.record(code, &operands, strings)?,
                Entry::Block(9, inner) => lists = Some(inner),
                Entry::Block(10, inner) => groups = Some(inner),
                Entry::Block(CONSTANTS_BLOCK, inner) => {
                    constants::read(inner, &module.types, &mut module.values)?
                }
                Entry::Block(12, inner) => bodies.push(inner),
                Entry::Block(METADATA_BLOCK, inner) => {
                    metadata::read(inner, &mut module.nodes, &mut module.roots)?
                }
                Entry::Block(17, inner) => module.types.read(inner)?,
                Entry::Block(22, mut inner) => inner.for_each(|_, _, operands| {
                    module.kinds.insert(*operands.first()?, text::bytes(&operands[1..]));
                    Some(())
                })?,
                // Local names, the order of uses, summaries for linking, and the names of tags.
                Entry::Block(14 | 18..=21 | 24 | 26, _) => {}
                Entry::Block(..) => return None,
            }
        }
        groups.map_or(Some(()), |block| module.attributes.read_groups(block, &module.types))?;
        lists.map_or(Some(()), |block| module.attributes.read_lists(block))?;
        let mut bodies = bodies.into_iter();
        for function in module.functions.iter_mut().filter(|it| it.fields[2] == 0) {
            function.body = Some(bodies.next()?);
        }
        bodies.next().is_none().then_some(module)
    }

    fn record(&mut self, code: u64, operands: &[u64], strings: &[u8]) -> Option<()> {
        let mut line = |start: &str, bytes: &[u8]| {
            self.header.extend(start.bytes());
            text::append_quoted(bytes, &mut self.header);
            self.header.push(b'\n');
        };
        match (code, operands) {
            (2, _) => line("target triple = ", &text::bytes(operands)),
            (3, _) => line("target datalayout = ", &text::bytes(operands)),
            (16, _) => line("source_filename = ", &text::bytes(operands)),
            (4, _) => {
                let assembly = text::bytes(operands);
                assembly
                    .trim_ascii_end()
                    .split(|&byte| byte == b'\n')
                    .for_each(|it| line("module asm ", it))
            }
            (5, _) => self.sections.push(text::bytes(operands)),
            // The format's version, a group of which the linker takes any, an offset, and a hash.
            (1, [2]) | (12, [_, _, 1 | 4]) | (13 | 17, _) => {}
            (VARIABLE | FUNCTION | ALIAS | RESOLVED_FUNCTION, &[offset, length, ref rest @ ..]) => {
                let (id, name) =
                    (self.values.len(), strings.get(offset as usize..)?.get(..length as usize)?);
                let form = Form::Global(text::name(b'@', name, id).into());
                self.values.push(Value { ty: self.types.find(b"ptr")?, form });
                let fields = std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0));
                let list = if code == FUNCTION { &mut self.functions } else { &mut self.variables };
                list.push(Global { id: Id(id as u64), code, fields, body: None });
            }
            _ => return None,
        }
        Some(())
    }

    /// All the text but the functions'.
    pub fn start(&self) -> Option<Vec<u8>> {
        let writer = &mut Writer::new(self);
        put!(
            writer,
            &self.header[..],
            &self.types.definitions[..],
            &self.attributes.definitions[..]
        );
        for (name, nodes) in &self.roots.named {
            put!(writer, "!", &name[..], " = !{");
            writer.list(nodes, |writer, &node| writer.metadata(node, false))?;
            put!(writer, "}\n");
        }
        writer.define_files(0..self.nodes.len())?;
        for global in &self.variables {
            put!(writer, global.id, " = ");
            if global.code == VARIABLE { writer.variable(global) } else { writer.alias(global) }?;
            put!(writer, "\n");
        }
        Some(std::mem::take(&mut writer.text))
    }
}

impl Writer<'_> {
    pub fn linkage(&mut self, linkage: u64, visibility: u64) -> Option<()> {
        let linkage = match linkage {
            0 => "",
            2 => "appending ",
            3 => "internal ",
            7 => "extern_weak ",
            8 => "common ",
            9 => "private ",
            12 => "available_externally ",
            _ => pick(
                &["weak ", "weak_odr ", "linkonce ", "linkonce_odr "],
                linkage.checked_sub(16)?,
            )?,
        };
        put!(self, linkage, pick(&["", "hidden ", "protected "], visibility)?);
        Some(())
    }

    /// Writes a section and an alignment, each after `separator` if it is there.
    pub fn placement(&mut self, section: u64, align: u64, separator: &str) -> Option<()> {
        if let Some(index) = section.checked_sub(1) {
            put!(self, separator, "section ", Quoted(self.module.sections.get(index as usize)?));
        }
        if let Some(power) = align.checked_sub(1) {
            put!(self, separator, "align ", 1u64.checked_shl(power.try_into().ok()?)?);
        }
        Some(())
    }

    fn variable(&mut self, global: &Global) -> Option<()> {
        // The zeros are attributes, a partition's name, a sanitiser's wishes and a code model.
        let [
            ty,
            flags @ (2 | 3),
            value,
            linkage,
            align,
            section,
            visibility,
            thread_local,
            unnamed,
            _,
            _,
            _,
            0,
            _,
            _,
            0,
            0,
            0,
            ..,
        ] = global.fields
        else {
            return None;
        };
        put!(self, when(value == 0 && linkage == 0, "external "));
        self.linkage(linkage, visibility)?;
        put!(self, when(thread_local != 0, "thread_local "), pick(&UNNAMED, unnamed)?);
        put!(self, if flags == 3 { "constant " } else { "global " }, Ty(ty));
        if let Some(id) = value.checked_sub(1) {
            put!(self, " ", Id(id));
        }
        self.placement(section, align, ", ")?;
        self.attachments(self.module.roots.attachments.get(&global.id.0).map_or(&[], |it| it), ", ")
    }

    fn alias(&mut self, global: &Global) -> Option<()> {
        let [ty, 0, target, linkage, visibility, _, thread_local, ..] = global.fields else {
            return None;
        };
        self.linkage(linkage, visibility)?;
        let is_alias = global.code == ALIAS;
        put!(
            self,
            when(is_alias && thread_local != 0, "thread_local "),
            if is_alias { "alias " } else { "ifunc " }
        );
        put!(self, Ty(ty), ", ", self.typed(target)?);
        Some(())
    }
}

pub const UNNAMED: [&str; 3] = ["", "unnamed_addr ", "local_unnamed_addr "];
