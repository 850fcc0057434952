//! One source through the pipeline: text, IR, optimised IR, listings, output.

use tdcc_backend::SourceError;
use tdcc_backend::ir::{self, Module};
use tdcc_backend::timing::time;
use tdcc_frontend::{c, llvm};

use crate::cc;
use crate::cli::Emit;
use crate::error::{Context, Error, Result, fail};
use crate::files::Scratch;
use crate::flags::{Flags, Stage};
use crate::input::{Language, Source};

/// How LLVM bitcode starts, bare or in its wrapper.
const BITCODE_MAGIC: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];

/// A source after the work that other programs do on it. For assembly, that is an object.
pub struct Text {
    name: String,
    language: Language,
    bytes: Vec<u8>,
}

impl Text {
    pub fn load(flags: &Flags, source: &Source) -> Result<Text> {
        let mut name = source.name();
        let bytes = match source.language {
            Language::C => cc::preprocess(flags, source)?,
            Language::PreprocessedC | Language::Tir => source.read()?,
            Language::Llvm => match source.read()? {
                bitcode if BITCODE_MAGIC.iter().any(|magic| bitcode.starts_with(magic)) => {
                    let text = cc::disassemble_bitcode(flags, &name, &bitcode)?;
                    name += " (disassembled)";
                    text
                }
                text => text,
            },
            Language::Assembly | Language::AssemblyWithMacros => {
                let scratch = Scratch::new()?;
                let object = scratch.path().join("assembled.o");
                cc::assemble(flags, source, &object)?;
                std::fs::read(object).context("cannot read the assembler's output")?
            }
        };
        Ok(Text { name, language: source.language, bytes })
    }
}

/// The target and the settings that all sources of one command share.
pub struct Compiler<'f> {
    flags: &'f Flags,
}

impl<'f> Compiler<'f> {
    pub fn new(flags: &'f Flags) -> Result<Self> {
        Ok(Compiler { flags })
    }

    /// What the flags' stage makes of a source. For a link, that is an object.
    pub fn translate(&self, text: Text) -> Result<Vec<u8>> {
        if text.language.is_assembly() {
            return Ok(text.bytes);
        }
        let module = self.read(text)?;
        match self.flags.stage {
            Stage::Check => Ok(Vec::new()),
            Stage::Emit(Emit::Ir) => Ok(ir::print(&module).into_bytes()),
            _ => {
                let flags = self.flags;
                let _ = (flags.frame_pointer, flags.syntax, &flags.prefix_maps);
                fail!("this build has no code generator")
            }
        }
    }

    /// The IR of a source, as its front end gives it.
    fn read(&self, Text { name, language, bytes }: Text) -> Result<Module> {
        let empty = Module::default();
        let located = |error| Error::in_source(name.clone(), &bytes, error);
        let mut module = match language {
            Language::Tir => {
                let text = str::from_utf8(&bytes).map_err(|error| {
                    let at = error.valid_up_to();
                    located(SourceError::new(
                        at..at + 1,
                        "this is not UTF-8; save the file in that encoding",
                    ))
                })?;
                time("read IR", || ir::parse(text, empty)).map_err(located)?
            }
            Language::Llvm => {
                time("read LLVM IR", || llvm::read(&bytes, empty)).map_err(located)?
            }
            _ => time("read C", || c::compile(&bytes, &name, &self.flags.c, empty))?,
        };
        if self.flags.own.verify {
            time("verify", || ir::verify(&module)).context(format_args!("{name} gave wrong IR"))?;
        }
        if module.files.is_empty() {
            module.files.push(name);
        }
        Ok(module)
    }
}
