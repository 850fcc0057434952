//! Reads the textual LLVM IR that clang emits for C.
//!
//! One quick pass finds where each entity stands (`outline`), and `unit` declares them all. Then
//! bodies (`code`) and initialisers (`data`) are read in parallel, straight into our IR.

mod attributes;
mod bitcode;
mod code;
mod cursor;
mod data;
mod function_attributes;
mod metadata;
mod module_flags;
mod outline;
mod type_syntax;
mod types;
mod unit;

use rayon::prelude::*;
use tdcc_ir::SourceError;
use tdcc_ir::{Definition, Hook, Module};

pub use bitcode::text_of_bitcode;
use code::Body;
use outline::Outline;
use unit::{Entity, Unit};

/// Boxed, so that the results of the many small parsing functions fit in registers.
type Result<T> = std::result::Result<T, Box<SourceError>>;

/// How deeply types and constants may nest.
const MAX_NESTING: u32 = 256;

/// What one entity adds to the module.
enum Contents {
    Nothing,
    Body(Box<Body>),
    Variable(data::Variable),
}

/// Adds what `text`, the file `path`, defines to `module`, which is new. The work is spread over
/// rayon's current pool, and neither the module nor the error depends on the number of threads.
pub fn read(
    text: &[u8],
    path: &str,
    mut module: Module,
) -> std::result::Result<Module, SourceError> {
    read_into(text, path, &mut module).map_err(|error| *error)?;
    Ok(module)
}

fn read_into(text: &[u8], path: &str, module: &mut Module) -> Result<()> {
    let (unit, entities) = Unit::declare(Outline::scan(text)?, path, module)?;
    let shared = &*module;
    let contents: Vec<Result<Contents>> = entities
        .par_iter()
        .map(|entity| match entity {
            Entity::Function(header) => Ok(code::read_function(&unit, shared, header)?
                .map_or(Contents::Nothing, |body| Contents::Body(Box::new(body)))),
            Entity::Variable(header) => data::read(&unit, shared, header).map(Contents::Variable),
        })
        .collect();

    for contents in contents {
        match contents? {
            Contents::Nothing => {}
            Contents::Body(body) => body.define(module),
            Contents::Variable(variable) => define_variable(module, variable),
        }
    }
    // No front end writes this attribute; LLVM's optimiser infers it for nearly every file.
    module.is_optimized = memchr::memmem::find(text, b" local_unnamed_addr").is_some();
    unit.resolve_aliases(module)
}

/// Defines a variable, or obeys one of those through which LLVM lists other symbols.
fn define_variable(module: &mut Module, variable: data::Variable) {
    let data::Variable { symbol, data, section } = variable;
    let Some(data) = data else { return };
    let hooks = || data::hooks(&data).collect::<Vec<Hook>>();
    match module.symbols[symbol].name.as_str() {
        data::CONSTRUCTORS => module.constructors = hooks(),
        data::DESTRUCTORS => module.destructors = hooks(),
        name @ ("llvm.used" | "llvm.compiler.used") => {
            let binds_linker = name == "llvm.used";
            for reloc in &data.relocs {
                module.symbols[reloc.symbol].keep = true;
                module.symbols[reloc.symbol].retain |= binds_linker;
            }
        }
        _ if section.as_deref() == Some("llvm.metadata") => {}
        _ => {
            module.symbols[symbol].definition = Definition::Data(data);
            module.symbols[symbol].section = section;
        }
    }
}
