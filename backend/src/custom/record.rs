//! Writes the records of an object's table. `tdcc_runtime::table` has their layouts.

use serde::Serialize;
use tdcc_ir::Symbol;
use tdcc_runtime::SECTION;
use tdcc_runtime::table::{self, Instruction, NativeCopy, Record, Site};

use super::description::RealAlias;
use super::{Extension, Origin};
use crate::listing::{Item, Label, Referent, SectionEntry};

/// What the table says about one use. The fields are those of [`Site`].
pub struct SiteRecord {
    pub code: Label,
    pub resume: Label,
    pub stub: Label,
    pub is_eager: bool,
    pub room: usize,
    pub bytes: Vec<u8>,
    pub replacement: Vec<u8>,
    pub origin: Origin,
}

impl SiteRecord {
    pub fn item(self) -> Item {
        let mut fields = vec![0; Site::EXPECTED];
        fields[Site::EAGER] = self.is_eager.into();
        fields[Site::ROOM] = self.room as u8;
        for bytes in [self.bytes, self.replacement] {
            fields.push(bytes.len() as u8);
            fields.extend(bytes);
        }
        let labels =
            [(Site::CODE, self.code), (Site::STUB, self.stub), (Site::RESUME, self.resume)];
        let addresses = labels.map(|(offset, label)| (offset, Referent::Label(label)));
        entry(Site::KIND, addresses.into(), with_text(fields, &self.origin))
    }
}

/// `runs_by` has the runtime's anchor and the function that the handler calls, unless the
/// instruction is bare.
pub fn instruction(
    extension: &Extension,
    runs_by: Option<(Symbol, Label)>,
    has_unlisted_uses: bool,
) -> Item {
    let mut fields = vec![0; Instruction::ENCODING];
    fields[Instruction::UNLISTED] = has_unlisted_uses.into();
    fields.extend(extension.encoding.to_bytes());
    let addresses = runs_by.into_iter().flat_map(|(anchor, function)| {
        [
            (Instruction::RUNTIME, Referent::Symbol(anchor)),
            (Instruction::FUNCTION, Referent::Label(function)),
        ]
    });
    entry(Instruction::KIND, addresses.collect(), with_text(fields, &extension.description))
}

pub fn native_copy(original: Label, copy: Symbol) -> Item {
    let addresses = vec![
        (NativeCopy::ORIGINAL, Referent::Label(original)),
        (NativeCopy::COPY, Referent::Symbol(copy)),
    ];
    entry(NativeCopy::KIND, addresses, vec![0; NativeCopy::SIZE])
}

pub fn alias(alias: &RealAlias) -> Item {
    entry(table::ALIAS_KIND, Vec::new(), with_text(vec![0; Record::HEADER], alias))
}

fn with_text(mut fields: Vec<u8>, text: &impl Serialize) -> Vec<u8> {
    serde_json::to_writer(&mut fields, text).expect("descriptions have a JSON form");
    fields.resize((fields.len() + 1).next_multiple_of(table::ALIGN), 0);
    fields
}

/// `bytes` has room for the header and the addresses.
fn entry(kind: u16, addresses: Vec<(usize, Referent)>, mut bytes: Vec<u8>) -> Item {
    let header = Record::header(kind, bytes.len()).to_le_bytes();
    bytes[..Record::HEADER].copy_from_slice(&header);
    let align = table::ALIGN as u32;
    Item::SectionEntry(Box::new(SectionEntry { section: SECTION, align, bytes, addresses }))
}
