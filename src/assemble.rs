//! Assembly to an object. `cc` assembles, and tdcc adds what custom mnemonics need.

use std::path::PathBuf;

use tdcc_backend::Machine;
use tdcc_backend::custom::Support;

use crate::cc;
use crate::error::{Context, Result, fail};
use crate::files::{STANDARD_STREAM, Scratch};
use crate::flags::Flags;
use crate::input::{Language, Source};

/// The object of a user's file, whose text after the preprocessor is this.
pub fn source(flags: &Flags, machine: &Machine, source: &Source, text: &[u8]) -> Result<Vec<u8>> {
    // The assembler would take all the text after a `#` for one comment.
    if text.trim_ascii_end().contains(&b'\r') && !text.contains(&b'\n') {
        fail!("the lines of {} end in CR alone; save it with LF or CRLF", source.name());
    }
    let support = Support::for_assembly(machine, flags.own.custom, &String::from_utf8_lossy(text));
    let scratch = Scratch::new()?;
    let Some(Support { macros, object }) = support else {
        let is_as_saved = source.language == Language::Assembly && source.path != *STANDARD_STREAM;
        let path = if is_as_saved { source.path.clone() } else { write(&scratch, "unit.s", text)? };
        return read(assemble(flags, &scratch, path)?);
    };
    // These lines say whose text follows, for the assembler's messages.
    let name = tdcc_backend::output::quoted(source.name().as_bytes());
    let start = format!("# 1 \"<macros>\"\n{macros}# 1 {name}\n");
    let path = write(&scratch, "unit.s", &[start.as_bytes(), text].concat())?;
    let parts = [assemble(flags, &scratch, path)?, write(&scratch, "table.o", &object)?];
    let arguments = ["-r".into(), "-nostdlib".into()].into_iter().chain(parts.map(Into::into));
    let joined = scratch.path().join("joined.o");
    cc::link(flags, &arguments.collect::<Vec<_>>(), &joined, &scratch)?;
    read(joined)
}

/// The object of assembly that the backend wrote.
pub fn text(flags: &Flags, text: &[u8]) -> Result<Vec<u8>> {
    let scratch = Scratch::new()?;
    read(assemble(flags, &scratch, write(&scratch, "unit.s", text)?)?)
}

fn write(scratch: &Scratch, name: &str, contents: &[u8]) -> Result<PathBuf> {
    let path = scratch.path().join(name);
    std::fs::write(&path, contents).context("cannot write a temporary file")?;
    Ok(path)
}

fn assemble(flags: &Flags, scratch: &Scratch, path: PathBuf) -> Result<PathBuf> {
    let object = scratch.path().join("assembled.o");
    cc::assemble(flags, &path, &object)?;
    Ok(object)
}

fn read(object: PathBuf) -> Result<Vec<u8>> {
    std::fs::read(object).context("cannot read the assembler's output")
}
