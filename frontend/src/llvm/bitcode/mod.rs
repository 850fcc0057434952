//! Turns LLVM bitcode into the text that the reader takes, without starting `llvm-dis`.
//!
//! The text holds only what the reader uses. Local names, most promises and all debug information
//! but lines are left out. Anything that is unknown or damaged gives `None`, so a record is never
//! guessed at, and the caller can turn to LLVM's own tools.

mod attributes;
mod constants;
mod function;
mod instruction;
mod metadata;
mod module;
mod stream;
mod text;
mod types;

use rayon::prelude::*;

use self::{
    module::Module,
    stream::{Entry, Stream},
};

/// The versions of LLVM whose records are known here.
const VERSIONS: std::ops::RangeInclusive<u32> = 15..=22;

const MODULE_BLOCK: u64 = 8;
const IDENTIFICATION_BLOCK: u64 = 13;
const STRING_TABLE_BLOCK: u64 = 23;

/// The text of a bitcode file, if all of it is understood.
pub fn text_of_bitcode(bitcode: &[u8]) -> Option<Vec<u8>> {
    let mut file = Stream::new(bitcode.strip_prefix(b"BC\xC0\xDE")?);
    let (mut is_known, mut block, mut strings) = (false, None, None);
    while !file.is_at_end() {
        let Entry::Block(id, mut inner) = file.next(&mut Vec::new())? else { return None };
        let mut record = Vec::new();
        match id {
            MODULE_BLOCK if block.is_some() => return None,
            MODULE_BLOCK => block = Some(inner),
            IDENTIFICATION_BLOCK => {
                inner.next(&mut record)?;
                let producer = String::from_utf8(text::bytes(&record)).ok()?;
                let version = producer.strip_prefix("LLVM")?.split('.').next()?.parse().ok()?;
                is_known = VERSIONS.contains(&version);
            }
            STRING_TABLE_BLOCK => strings = inner.next(&mut record).map(|_| inner.blob),
            _ => {}
        }
    }
    let module = Module::read(block.filter(|_| is_known)?, strings?, bitcode.len())?;
    let (start, functions) = rayon::join(
        || module.start(),
        || {
            module
                .functions
                .par_iter()
                .map(|it| function::text(&module, it))
                .collect::<Option<Vec<_>>>()
        },
    );
    let (mut text, functions) = (start?, functions?);
    text.reserve(functions.iter().map(Vec::len).sum());
    functions.iter().for_each(|function| text.extend_from_slice(function));
    Some(text)
}
