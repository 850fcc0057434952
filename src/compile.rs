//! One source through the pipeline: text, IR, optimised IR, listings, output.

use std::collections::HashSet;
use std::path::PathBuf;

use rayon::prelude::*;
use tdcc_backend::codegen::{self, Codegen, Order, Selected};
use tdcc_backend::custom::{Emitter, Rewriter};
use tdcc_backend::listing::Listing;
use tdcc_backend::output::{self, Encoded, Printer};
use tdcc_backend::timing::time;
use tdcc_backend::{Machine, optimize};
use tdcc_frontend::{c, llvm};
use tdcc_ir::{self as ir, Function, Linkage, Module, SourceError};

use crate::cc;
use crate::cli::Emit;
use crate::error::{Context, Error, Result, fail};
use crate::files::Scratch;
use crate::flags::{Flags, Goal, Stage};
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
    pub machine: &'static Machine,
    /// From `--alloc-order`.
    pub order: Order,
}

/// A module on its way through the code generator, which handles each function on its own.
pub struct Unit {
    pub module: Module,
    codegen: Codegen<'static>,
    emitter: Emitter<'static>,
    /// The folder that its source paths are relative to, if it gets line tables.
    debug_directory: Option<String>,
}

impl<'f> Compiler<'f> {
    pub fn new(flags: &'f Flags) -> Result<Self> {
        let machine = time("load target", || load_machine(&flags.own.isa))?;

        let order = flags.own.alloc_order.as_deref().unwrap_or("default");
        let order = Order::parse(machine, order)
            .context(format_args!("cannot allocate in the order `{order}`"))?;
        Ok(Compiler { flags, machine, order })
    }

    /// What the flags' stage makes of a source. For a link, that is an object.
    pub fn translate(&self, text: Text) -> Result<Vec<u8>> {
        if text.language.is_assembly() {
            return Ok(text.bytes);
        }
        match self.flags.stage {
            Stage::Check => return self.read(text).map(|_| Vec::new()),
            Stage::Emit(Emit::Ir) => return Ok(ir::print(&self.optimized(text)?).into_bytes()),
            _ => {}
        }
        let (unit, functions) = self.unit(text)?;
        let order = &self.order;
        Ok(match self.flags.stage {
            Stage::Emit(stage) => {
                let print = |selected: Selected| match stage {
                    Emit::Selected => Ok(selected.dump(self.machine, &unit.module)),
                    _ => Ok(unit
                        .locate(unit.codegen.allocate(&selected, order))?
                        .dump(self.machine, &unit.module)),
                };
                unit.select_each(functions, print)?.concat().into_bytes()
            }
            Stage::Assembly => {
                let printer =
                    Printer::new(&unit.module, self.flags.syntax, unit.debug_directory.as_deref());
                let mut printed = unit.select_each(functions, |selected| {
                    let listing = unit.listing(&selected, order)?;
                    Ok(time("print", || printer.function(&listing)))
                })?;
                printed
                    .extend(unit.emitter.descriptions().map(|listing| printer.function(&listing)));
                (unit.emitter.macros() + &printer.file(&printed)).into_bytes()
            }
            _ => unit.object(unit.select_each(functions, |selected| {
                let listing = unit.listing(&selected, order)?;
                Ok(time("encode", || output::encode(&listing)))
            })?),
        })
    }

    /// A source ready for the code generator, and the functions that need code.
    pub fn unit(&self, text: Text) -> Result<(Unit, Vec<Function>)> {
        let flags = self.flags;
        let from_llvm = text.language == Language::Llvm;
        let mut module = self.optimized(text)?;
        if let Some(variable) = output::oversized_variable(&module) {
            let (file, name) = (&module.files[0], &variable.name);
            fail!(
                "{file}: with `{name}`, the initialised data passes the limit of 2 GiB; fill it at run time"
            );
        }
        let mut functions = std::mem::take(&mut module.functions);
        functions.retain(|function| module.symbols[function.symbol].linkage != Linkage::InlineOnly);

        // As with llc, IR that has lines keeps them without -g.
        let debug = flags.debug
            || (from_llvm && functions.iter().any(|function| function.line.number != 0));
        let remap = |path: &str| {
            let mapped =
                |(old, new): &(String, String)| Some(new.clone() + path.strip_prefix(old)?);
            flags.prefix_maps.iter().rev().find_map(mapped).unwrap_or_else(|| path.to_owned())
        };
        module.files.iter_mut().for_each(|file| *file = remap(file));
        let directory = || remap(&std::env::current_dir().unwrap_or_default().to_string_lossy());

        let options = codegen::Options {
            optimize: flags.goal() != Goal::CompileTime,
            for_size: flags.goal() == Goal::Size,
            pic: flags.pic,
            debug,
            frame_pointer: flags.frame_pointer,
            check_allocation: flags.own.verify,
        };
        let codegen = Codegen::new(self.machine, &mut module, options);
        let syntax = (flags.stage == Stage::Assembly).then_some(flags.syntax);
        let emitter = Emitter::new(self.machine, &mut module, flags.own.custom, syntax);
        Ok((Unit { module, codegen, emitter, debug_directory: debug.then(directory) }, functions))
    }

    fn optimized(&self, text: Text) -> Result<Module> {
        let from_llvm = text.language == Language::Llvm;
        let mut module = self.read(text)?;
        let for_size = self.flags.goal() == Goal::Size;
        let settings = optimize::Settings { pic: self.flags.pic, for_size, ..Default::default() };
        let rewriter = Rewriter::new(self.machine, &module, self.flags.own.custom, from_llvm);
        if !self.flags.runs_optimizer(module.is_optimized) {
            rewriter.run_alone(&mut module, &settings);
        } else {
            let early = |_: &Module, function: &mut Function| rewriter.early_step(function);
            let late = |module: &Module, function: &mut Function| {
                rewriter.late_step(module, &settings, function)
            };
            module.is_optimized &= !rewriter.selects_automatically();
            let settings =
                optimize::Settings { early_step: Some(&early), late_step: Some(&late), ..settings };
            optimize::optimize(&mut module, &settings);
        }
        self.verify(&module, "the optimiser")?;
        Ok(module)
    }

    fn verify(&self, module: &Module, maker: &str) -> Result {
        if !self.flags.own.verify {
            return Ok(());
        }
        time("verify", || ir::verify(module)).context(format_args!("{maker} made wrong IR"))
    }

    /// The IR of a source, as its front end gives it.
    fn read(&self, Text { name, language, bytes }: Text) -> Result<Module> {
        let empty = Module::new(self.machine.intrinsics());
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
                let parse = || match self.flags.stage {
                    // A printed stage shows only the lines that the text gave.
                    Stage::Emit(_) => ir::parse(text, empty),
                    _ => ir::parse_with_lines(text, &name, empty),
                };
                time("read IR", parse).map_err(located)?
            }
            Language::Llvm => {
                time("read LLVM IR", || llvm::read(&bytes, empty)).map_err(located)?
            }
            _ => {
                let mut warnings = Vec::new();
                let module = time("read C", || {
                    c::compile(&bytes, &name, &self.flags.c, empty, &mut warnings)
                });
                warnings.into_iter().for_each(crate::error::warn);
                module?
            }
        };
        self.verify(&module, "the front end")?;
        if module.files.is_empty() {
            module.files.push(name);
        }
        Ok(module)
    }
}

/// The built-in target, with the records of these files.
pub fn load_machine(extensions: &[PathBuf]) -> Result<&'static Machine> {
    if extensions.is_empty() {
        return Ok(Machine::builtin());
    }
    // A makefile may give one file in both CFLAGS and LDFLAGS.
    let (mut extensions, mut seen) = (extensions.to_vec(), HashSet::new());
    extensions.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    let machine = Machine::with_extensions(&extensions).map_err(|error| {
        error.emit();
        Error::Reported
    })?;
    Ok(Box::leak(Box::new(machine)))
}

impl Unit {
    /// Selects instructions for each function and passes it to `then`, in parallel.
    pub fn select_each<T: Send>(
        &self,
        functions: Vec<Function>,
        then: impl Fn(Selected) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let select = |function| then(self.locate(self.codegen.select(&self.module, function))?);
        // Sizes vary too much for batches, and the first failure must not depend on timing.
        let results: Vec<Result<T>> =
            functions.into_par_iter().with_max_len(1).map(select).collect();
        results.into_iter().collect()
    }

    /// A function's final code under an allocation order.
    pub fn listing(&self, selected: &Selected, order: &Order) -> Result<Listing> {
        let allocated = self.locate(self.codegen.allocate(selected, order))?;
        let mut listing = self.locate(self.codegen.emit(&allocated))?;
        self.emitter.function(&self.module, &mut listing);
        Ok(listing)
    }

    pub fn object(&self, mut functions: Vec<Encoded>) -> Vec<u8> {
        functions.extend(self.emitter.descriptions().as_ref().map(output::encode));
        time("write object", || {
            output::object(&self.module, &functions, self.debug_directory.as_deref())
        })
    }

    fn locate<T>(&self, result: std::result::Result<T, codegen::Error>) -> Result<T> {
        result.map_err(|codegen::Error { line, message }| {
            Error::on_line(&self.module.files[usize::from(line.file)], line.number, message)
        })
    }
}
