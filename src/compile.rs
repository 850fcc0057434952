//! One source from its text to its IR, and the backend's settings for it.

use std::path::PathBuf;

use tdcc_backend::auto_select::Remark;
use tdcc_backend::output::Syntax;
use tdcc_backend::timing::time;
use tdcc_backend::{Backend, CompileError, Format, Machine, Options, Order, Output};
use tdcc_frontend::llvm;
use tdcc_ir::{self as ir, Module, SourceError};

use crate::cli::Emit;
use crate::error::{Context, Error, Result, tell};
use crate::extensions::Extensions;
use crate::flags::{Flags, Goal, Stage};
use crate::input::{Language, Source};
use crate::preprocess::Job;
use crate::{assemble, cc};

/// How LLVM bitcode starts, bare or in its wrapper.
const BITCODE_MAGIC: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];

/// A source after the work that other programs do on it.
pub struct Text {
    name: String,
    source: Source,
    bytes: Vec<u8>,
    /// The `--isa` files that preprocessed text has brought with it.
    pub extensions: Extensions,
}

impl Text {
    pub fn load(flags: &Flags, source: &Source) -> Result<Text> {
        let mut name = source.name();
        let mut extensions = Extensions::default();
        let bytes = match source.language {
            Language::C | Language::PreprocessedC => {
                let mut bytes = source.read()?;
                extensions = Extensions::take_from(&mut bytes);
                bytes
            }
            Language::Tir | Language::Assembly => source.read()?,
            Language::Llvm => match source.read()? {
                bitcode if BITCODE_MAGIC.iter().any(|magic| bitcode.starts_with(magic)) => {
                    let text = match time("read bitcode", || llvm::text_of_bitcode(&bitcode)) {
                        Some(text) => text,
                        None => cc::disassemble_bitcode(flags, &name, &bitcode)?,
                    };
                    name += " (disassembled)";
                    text
                }
                text => text,
            },
            Language::AssemblyWithMacros => {
                let text = &source.read()?;
                let job = Job { flags, source, text, extensions: &extensions, macros: Vec::new() };
                job.preprocess(&Module::default())?
            }
        };
        Ok(Text { name, source: source.clone(), bytes, extensions })
    }
}

/// The bytes of the file that the backend was asked for.
pub fn bytes(flags: &Flags, output: Output) -> Result<Vec<u8>> {
    match output {
        Output::Finished(bytes) => Ok(bytes),
        Output::ToAssemble(text) => {
            // The text names the source's lines by itself.
            let mut flags = flags.clone();
            flags.debug = false;
            assemble::text(&flags, text.as_bytes())
        }
    }
}

fn tell_remark(module: &Module, Remark { line, record, text }: &Remark) {
    let number = if line.number == 0 { String::new() } else { format!(":{}", { line.number }) };
    let file = &module.files[usize::from(line.file)];
    crate::error::tell(format_args!("{file}{number}: remark: {record} {text}"));
}

impl From<CompileError> for Error {
    fn from(CompileError { file, line, message }: CompileError) -> Error {
        Error::on_line(&file, line, message)
    }
}

/// The target and the settings that all sources of one command share.
pub struct Compiler<'f> {
    flags: &'f Flags,
    pub machine: &'static Machine,
    extensions: Extensions,
    /// From `--alloc-order`.
    pub order: Order,
}

impl<'f> Compiler<'f> {
    pub fn new(flags: &'f Flags, carried: &Extensions) -> Result<Self> {
        let (machine, extensions) = time("load target", || carried.load(&flags.own.isa))?;
        let machine = flags.configure(machine)?;

        let order = match flags.own.alloc_order.as_deref() {
            // Reading an order also checks those of the target, and tests do so for the built-in ones.
            None if extensions == Extensions::default() => Order::default(),
            order => {
                let order = order.unwrap_or("default");
                Order::parse(machine, order)
                    .context(format_args!("cannot allocate in the order `{order}`"))?
            }
        };
        Ok(Compiler { flags, machine, extensions, order })
    }

    /// What the flags' stage makes of a source. For a link, that is an object.
    pub fn translate(&self, text: Text) -> Result<Vec<u8>> {
        if text.source.language.is_assembly() {
            return match self.flags.stage {
                Stage::Preprocess => Ok(text.bytes),
                _ => assemble::source(self.flags, self.machine, &text.source, &text.bytes),
            };
        }
        let format = match self.flags.stage {
            Stage::Preprocess => return self.job(&text).preprocess(&self.machine.empty_module()),
            Stage::Check => return self.read(text).map(|_| Vec::new()),
            Stage::Emit(Emit::Ir) => Format::Ir,
            Stage::Emit(Emit::Selected) => Format::Selected,
            Stage::Emit(Emit::Allocated) => Format::Allocated,
            Stage::Emit(Emit::Html) => {
                let ((backend, module), names) = (self.backend(text)?, &self.flags.own.function);
                return Ok(
                    tdcc_lab::stages::page(&backend, module, names, self.flags.syntax)?.into()
                );
            }
            Stage::Assembly => Format::Assembly(self.flags.syntax),
            _ => Format::Object,
        };
        let (backend, module) = self.backend(text)?;
        let output = match format {
            Format::Object | Format::Assembly(_) if self.flags.own.count => {
                tdcc_lab::workload::compile_counted(&backend, module, format)?
            }
            _ => backend.compile(module, format)?,
        };
        bytes(self.flags, output)
    }

    /// The backend with its settings for a source, and that source's IR.
    pub fn backend(&self, text: Text) -> Result<(Backend<'static>, Module)> {
        let flags = self.flags;
        let from_llvm = text.source.language == Language::Llvm;
        let mut module = self.read(text)?;

        // As with llc, IR that has lines keeps them without -g.
        let debug = flags.debug
            || (from_llvm && module.functions.iter().any(|function| function.line.number != 0));
        let remap = |path: &str| {
            let mapped =
                |(old, new): &(String, String)| Some(new.clone() + path.strip_prefix(old)?);
            flags.prefix_maps.iter().rev().find_map(mapped).unwrap_or_else(|| path.to_owned())
        };
        module.files.iter_mut().for_each(|file| *file = remap(file));
        let directory = || remap(&std::env::current_dir().unwrap_or_default().to_string_lossy());

        let mut backend = Backend {
            options: Options {
                optimize: flags.goal() != Goal::CompileTime,
                for_size: flags.goal() == Goal::Size,
                pic: flags.pic,
                asm_is_intel: flags.syntax == Syntax::Intel,
                verify: flags.own.verify,
                ..flags.code
            },
            custom: flags.own.custom,
            order: self.order.clone(),
            runs_optimizer: flags.runs_optimizer(module.is_optimized),
            remark: flags.own.remarks.then_some(tell_remark),
            debug_directory: debug.then(directory),
            warn: |warning| tell(format_args!("tdcc: warning: {warning}")),
            ..Backend::new(self.machine)
        };
        backend.run_passes(&mut module, &flags.own.passes);
        Ok((backend, module))
    }

    fn job<'a>(&'a self, text: &'a Text) -> Job<'a> {
        Job {
            flags: self.flags,
            source: &text.source,
            text: &text.bytes,
            extensions: &self.extensions,
            macros: self.machine.macros(),
        }
    }

    /// The IR of a source, as its front end gives it.
    fn read(&self, text: Text) -> Result<Module> {
        let (Text { name, bytes, .. }, language) = (&text, text.source.language);
        if matches!(language, Language::Tir | Language::Llvm) {
            self.job(&text).write_rule(&[])?;
        }
        let empty = self.machine.empty_module();
        let located = |error| Error::in_source(name.clone(), bytes, error);
        let mut module = match language {
            Language::Tir => {
                let text = str::from_utf8(bytes).map_err(|error| {
                    let at = error.valid_up_to();
                    located(SourceError::new(
                        at..at + 1,
                        "this is not UTF-8; save the file in that encoding",
                    ))
                })?;
                let parse = || match self.flags.stage {
                    // A printed stage shows only the lines that the text gave.
                    Stage::Emit(stage) if stage != Emit::Html => ir::parse(text, empty),
                    _ => ir::parse_with_lines(text, name, empty),
                };
                time("read IR", parse).map_err(located)?
            }
            Language::Llvm => {
                time("read LLVM IR", || llvm::read(bytes, name, empty)).map_err(located)?
            }
            _ => self.job(&text).compile(empty)?,
        };
        if self.flags.own.verify {
            time("verify", || ir::verify(&module)).context("the front end made wrong IR")?;
        }
        if module.files.is_empty() {
            module.files.push(name.clone());
        }
        Ok(module)
    }
}

/// The built-in target, with the records of these files.
pub fn load_machine(extensions: &[PathBuf]) -> Result<&'static Machine> {
    Ok(Extensions::default().load(extensions)?.0)
}
