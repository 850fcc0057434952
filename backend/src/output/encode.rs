//! One function's listing to its bytes, with the fixups that only the whole object can fill.

use cranelift_entity::SecondaryMap;
use iced_x86::{Encoder, Instruction};

use super::relax::{Filler, Gap, Layout, Mark};
use super::{FUNCTION_ALIGN, TABLE_ALIGN, constant_align};
use crate::listing::{
    CallSite, FrameNote, Item, Label, Listing, Reference, ReferenceKind, Referent,
};
use tdcc_ir::{Line, Slot, Symbol};

/// The recommended no-op of each length.
const NOPS: [&[u8]; 9] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0F, 0x1F, 0x00],
    &[0x0F, 0x1F, 0x40, 0x00],
    &[0x0F, 0x1F, 0x44, 0x00, 0x00],
    &[0x66, 0x0F, 0x1F, 0x44, 0x00, 0x00],
    &[0x0F, 0x1F, 0x80, 0x00, 0x00, 0x00, 0x00],
    &[0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
    &[0x66, 0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
];

/// Appends no-ops until `code` is this long.
pub(crate) fn pad(code: &mut Vec<u8>, length: usize) {
    while code.len() < length {
        code.extend(NOPS[(length - code.len()).min(NOPS.len()) - 1]);
    }
}

/// How many no-ops fill this many bytes.
pub fn nop_count(bytes: u32) -> u32 {
    bytes.div_ceil(NOPS.len() as u32)
}

/// A function's machine code, ready for [`object`](super::object()).
pub struct Encoded {
    pub(super) symbol: Symbol,
    pub(super) code: Chunk,
    /// Its constants and jump tables.
    pub(super) tables: Chunk,
    pub(super) entries: Vec<(&'static str, Chunk)>,
    pub(super) goto_labels: Vec<u32>,
    pub(super) call_sites: Vec<CallSite<u32>>,
    /// As in the listing.
    pub slot_offsets: SecondaryMap<Slot, Option<i32>>,
    pub(super) parts: Vec<(String, std::ops::Range<u32>)>,
    pub(super) frame: Vec<(u32, FrameNote)>,
    pub(super) lines: Vec<(u32, Line)>,
    rex_prefixes: u32,
}

impl Encoded {
    /// The instructions, with zeros where addresses go.
    pub fn code(&self) -> &[u8] {
        &self.code.bytes
    }

    /// How many of the real instructions have a REX prefix.
    pub fn rex_prefixes(&self) -> u32 {
        self.rex_prefixes
    }
}

/// Bytes that stay together in one section.
#[derive(Default)]
pub(super) struct Chunk {
    pub bytes: Vec<u8>,
    pub align: u32,
    pub fixups: Vec<Fixup>,
}

impl Chunk {
    /// Pads to `align`, and gives the offset of what comes next.
    fn align_to(&mut self, align: u32) -> u32 {
        self.align = self.align.max(align);
        self.bytes.resize(self.bytes.len().next_multiple_of(align as usize), 0);
        self.bytes.len() as u32
    }

    fn push_relative(&mut self, to: Destination, addend: i64) {
        let offset = self.bytes.len() as u32;
        self.fixups.push(Fixup { offset, to, addend, kind: ReferenceKind::Relative, rex: false });
        self.bytes.extend([0; 4]);
    }
}

/// Four bytes that hold an address, relative to themselves.
pub(super) struct Fixup {
    pub offset: u32,
    pub to: Destination,
    pub addend: i64,
    pub kind: ReferenceKind,
    /// The instruction has a REX prefix, which a linker that rewrites it must know.
    pub rex: bool,
}

/// What a [`Fixup`] points at.
#[derive(Clone, Copy)]
pub(super) enum Destination {
    Symbol(Symbol),
    /// An offset in the function's code.
    Code(u32),
    /// An offset in its tables.
    Tables(u32),
}

/// The first pass: everything of a fixed size is encoded, and the rest is noted.
#[derive(Default)]
struct Draft {
    bytes: Vec<u8>,
    gaps: Vec<Gap>,
    labels: SecondaryMap<Label, Mark>,
    /// With the field's place, and whether the instruction has a REX prefix.
    references: Vec<(Mark, Reference, bool)>,
    frame: Vec<(Mark, FrameNote)>,
    lines: Vec<(Mark, Line)>,
    align: u32,
    rex_prefixes: u32,
}

impl Draft {
    fn end(&self) -> Mark {
        Mark { bytes: self.bytes.len() as u32, gaps: self.gaps.len() as u32 }
    }

    fn add(&mut self, item: &Item, encoder: &mut Encoder) {
        let here = self.end();
        let gap = |filler| Gap { after: here.bytes, filler };
        match *item {
            Item::Real(ref instruction, reference) => {
                let size = append(encoder, &mut self.bytes, instruction, 0);
                let rex = has_rex(&self.bytes[here.bytes as usize..]);
                self.rex_prefixes += u32::from(rex);
                if let Some(mut reference) = reference {
                    let field = match reference.kind {
                        ReferenceKind::ThreadCall => 0,
                        ReferenceKind::Call => size - 4,
                        _ => encoder.get_constant_offsets().displacement_offset(),
                    };
                    // The processor counts from the instruction's end, the linker from the field.
                    if reference.kind != ReferenceKind::ThreadCall {
                        reference.addend -= (size - field) as i32;
                        // Some linkers, as tcc's, add to what the field holds.
                        self.bytes[here.bytes as usize + field..][..4].fill(0);
                    }
                    let field = Mark { bytes: here.bytes + field as u32, ..here };
                    self.references.push((field, reference, rex));
                }
            }
            Item::Jump(code, target) => {
                self.gaps.push(gap(Filler::Jump { code, target, long: false }))
            }
            Item::Align(align) => {
                self.align = self.align.max(align);
                self.gaps.push(gap(Filler::Align(align)));
            }
            Item::Label(label) => self.labels[label] = here,
            Item::Line(line) => self.lines.push((here, line)),
            Item::Frame(note) => self.frame.push((here, note)),
            Item::Raw(ref raw) => self.bytes.extend(&raw.bytes),
            Item::SectionEntry(_) | Item::Asm(_) | Item::Marker(_) => {}
            Item::Custom(ref site) => self.bytes.extend(&site.code.bytes),
        }
    }

    /// The second pass: the fixed bytes, with jumps and padding between them.
    fn fill(&self, layout: &Layout, encoder: &mut Encoder) -> Vec<u8> {
        let mut code = Vec::with_capacity(layout.offset(self.end()) as usize);
        let mut copied = 0;
        for gap in &self.gaps {
            code.extend(&self.bytes[copied..gap.after as usize]);
            copied = gap.after as usize;
            match gap.filler {
                Filler::Jump { code: form, target, long } => {
                    let form = if long { form } else { form.as_short_branch() };
                    let target = layout.offset(self.labels[target]);
                    let jump = Instruction::with_branch(form, target.into()).expect("it is a jump");
                    let address = code.len() as u64;
                    append(encoder, &mut code, &jump, address);
                }
                Filler::Align(align) => {
                    let end = code.len().next_multiple_of(align as usize);
                    pad(&mut code, end);
                }
            }
        }
        code.extend(&self.bytes[copied..]);
        code
    }
}

/// Encodes an instruction at the end of `bytes`, and gives its size.
fn append(
    encoder: &mut Encoder,
    bytes: &mut Vec<u8>,
    instruction: &Instruction,
    address: u64,
) -> usize {
    encoder.set_buffer(std::mem::take(bytes));
    let size = encoder.encode(instruction, address);
    *bytes = encoder.take_buffer();
    size.unwrap_or_else(|error| panic!("{:?} cannot be encoded: {error}", instruction.code()))
}

fn has_rex(instruction: &[u8]) -> bool {
    let is_legacy_prefix = |byte: &&u8| matches!(**byte, 0x3E | 0x64..=0x67 | 0xF0 | 0xF2 | 0xF3);
    instruction.iter().find(|byte| !is_legacy_prefix(byte)).is_some_and(|byte| byte & 0xF0 == 0x40)
}

/// Encodes a function.
pub fn encode(listing: &Listing) -> Encoded {
    encode_noting(listing, None)
}

/// Also gives the offset of each item, and then that of the end.
pub fn encode_with_offsets(listing: &Listing) -> (Encoded, Vec<u32>) {
    let mut offsets = Vec::new();
    (encode_noting(listing, Some(&mut offsets)), offsets)
}

fn encode_noting(listing: &Listing, offsets: Option<&mut Vec<u32>>) -> Encoded {
    let mut encoder = Encoder::new(64);
    let mut draft = Draft {
        bytes: Vec::with_capacity(4 * listing.items.len()),
        align: FUNCTION_ALIGN.max(listing.align),
        ..Draft::default()
    };
    draft.labels.resize(listing.label_count);
    let mut starts = Vec::new();
    for item in &listing.items {
        starts.extend(offsets.is_some().then(|| draft.end()));
        draft.add(item, &mut encoder);
    }
    let layout = Layout::settle(&mut draft.gaps, &draft.labels);
    if let Some(offsets) = offsets {
        offsets.extend(starts.into_iter().chain([draft.end()]).map(|mark| layout.offset(mark)));
    }
    let code_offset = |label: Label| layout.offset(draft.labels[label]);

    let mut tables = Chunk::default();
    let mut table_offsets = SecondaryMap::<Label, Option<u32>>::new();
    for (label, bytes) in &listing.constants {
        table_offsets[*label] = Some(tables.align_to(constant_align(bytes)));
        tables.bytes.extend(bytes);
    }
    for (label, targets) in &listing.jump_tables {
        table_offsets[*label] = Some(tables.align_to(TABLE_ALIGN));
        for (index, &target) in targets.iter().enumerate() {
            tables.push_relative(Destination::Code(code_offset(target)), 4 * index as i64);
        }
    }

    let destination = |referent| match referent {
        Referent::Symbol(symbol) => Destination::Symbol(symbol),
        Referent::Label(label) => match table_offsets[label] {
            Some(offset) => Destination::Tables(offset),
            None => Destination::Code(code_offset(label)),
        },
    };
    let fixups =
        draft.references.iter().map(|&(field, Reference { to, addend, kind }, rex)| Fixup {
            offset: layout.offset(field),
            to: destination(to),
            addend: addend.into(),
            kind,
            rex,
        });
    let entries = listing.items.iter().filter_map(|item| {
        let Item::SectionEntry(entry) = item else { return None };
        let mut chunk = Chunk { align: entry.align, ..Chunk::default() };
        for &(offset, to) in &entry.addresses {
            chunk.bytes.extend(&entry.bytes[chunk.bytes.len()..offset]);
            chunk.push_relative(destination(to), 0);
        }
        chunk.bytes.extend(&entry.bytes[chunk.bytes.len()..]);
        Some((entry.section, chunk))
    });

    let call_site = |site: &CallSite<Label>| CallSite {
        code: code_offset(site.code.start)..code_offset(site.code.end),
        landing_pad: site.landing_pad.map(code_offset),
        actions: site.actions.clone(),
    };
    Encoded {
        call_sites: listing.call_sites.iter().map(call_site).collect(),
        slot_offsets: listing.slot_offsets.clone(),
        symbol: listing.symbol,
        code: Chunk {
            bytes: draft.fill(&layout, &mut encoder),
            align: draft.align,
            fixups: fixups.collect(),
        },
        entries: entries.collect(),
        tables,
        goto_labels: listing.goto_labels.iter().map(|&label| code_offset(label)).collect(),
        parts: (listing.parts.iter())
            .map(|(name, start, end)| (name.clone(), code_offset(*start)..code_offset(*end)))
            .collect(),
        frame: draft.frame.iter().map(|&(mark, note)| (layout.offset(mark), note)).collect(),
        lines: draft.lines.iter().map(|&(mark, line)| (layout.offset(mark), line)).collect(),
        rex_prefixes: draft.rex_prefixes,
    }
}
