//! Makes all modules of a process share each `State`.
//!
//! Every object that uses a state has a weak definition of its variable. A program exports it, so
//! libraries bind to that one. Libraries that `dlopen` loads see none of each other's symbols, so
//! theirs become unique: the loader keeps one of each such name for the whole process.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use object::elf::{self, FileHeader64, Ident, Sym64};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{LittleEndian, ReadCache};
use tdcc_tables::State;

use crate::error::{Context, Result, fail};

/// For the linker's `--dynamic-list`.
pub fn export_list() -> String {
    format!("{{ {}*; }};\n", State::PREFIX)
}

/// Marks the states of a library as unique, or fails if its link has kept one to itself.
pub fn share(library: &Path, binds_to_itself: bool) -> Result {
    let file = File::options().read(true).write(true).open(library);
    let file = file.context("cannot open the linked library")?;
    let mut changes = Vec::new();
    for (name, table, offset, is_local) in variables(&file).unwrap_or_default() {
        if is_local || binds_to_itself {
            let cause = if is_local { "a version script or --exclude-libs" } else { "-Bsymbolic" };
            fail!(
                "{cause} would give this library a State of its own, which all modules must share\n\
                 let it export `{name}`, and use -Bsymbolic-functions for -Bsymbolic"
            );
        }
        if table == elf::SHT_DYNSYM {
            changes.push((offset, (elf::STB_GNU_UNIQUE | elf::STT_TLS).0));
            changes.push((std::mem::offset_of!(Ident, os_abi) as u64, elf::ELFOSABI_GNU.0));
        }
    }
    let mut writes = changes.into_iter().map(|(offset, byte)| file.write_all_at(&[byte], offset));
    writes.try_for_each(|it| it).context("cannot write the linked library")
}

/// Each definition of a state: its name, its kind of table, where its binding is in the file, and
/// whether that is local.
fn variables(file: &File) -> object::Result<Vec<(String, elf::SectionType, u64, bool)>> {
    let data = &ReadCache::new(file);
    let sections = FileHeader64::<LittleEndian>::parse(data)?.sections(LittleEndian, data)?;
    let mut found = Vec::new();
    for kind in [elf::SHT_SYMTAB, elf::SHT_DYNSYM] {
        let symbols = sections.symbols(LittleEndian, data, kind)?;
        for (index, symbol) in symbols.enumerate() {
            if symbol.st_type() != elf::STT_TLS || symbol.is_undefined(LittleEndian) {
                continue;
            }
            let name = String::from_utf8_lossy(symbols.symbol_name(LittleEndian, symbol)?);
            let start = sections.section(symbols.section())?.sh_offset(LittleEndian);
            let within = index.0 * size_of::<Sym64<LittleEndian>>()
                + std::mem::offset_of!(Sym64<LittleEndian>, st_info);
            if name.starts_with(State::PREFIX) {
                found.push((name.into(), kind, start + within as u64, symbol.is_local()));
            }
        }
    }
    Ok(found)
}
