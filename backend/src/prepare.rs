//! What is settled for a whole module, after the optimiser and before any function gets its code.

use tdcc_ir::{
    Data, Definition, Function, Line, Linkage, Module, Op, Reloc, RelocKind, Symbol, SymbolKind,
};

use crate::error::CompileError;
use crate::options::Options;
use crate::output;

/// Applies the options to a module, and takes out the functions that need code.
pub(crate) fn prepare(
    module: &mut Module,
    options: Options,
    warn: fn(CompileError),
) -> Result<Vec<Function>, CompileError> {
    if let Some(variable) = output::oversized_variable(module) {
        let message = format!(
            "with `{}`, the initialised data passes the limit of 2 GiB; fill it at run time",
            variable.name
        );
        return Err(CompileError::new(module, Line::default(), message));
    }
    options.apply_to(module);
    let mut functions = std::mem::take(&mut module.functions);
    functions.retain(|function| module.symbols[function.symbol].linkage != Linkage::InlineOnly);
    diagnose_calls(module, &functions, warn)?;
    point_at_exception_symbols(module);
    assign_own_sections(module, options);
    Ok(functions)
}

/// Whether only an assembler can make an object of a module.
pub(crate) fn needs_assembler(module: &Module, functions: &[Function]) -> bool {
    let has_text = |function: &Function| {
        function
            .target_operations()
            .any(|it| matches!(function.op(it), Op::Asm(asm) if asm.has_text()))
    };
    !module.assembly.is_empty() || functions.iter().any(has_text)
}

/// Reports the calls of functions whose declarations forbid them.
fn diagnose_calls(
    module: &Module,
    functions: &[Function],
    warn: fn(CompileError),
) -> Result<(), CompileError> {
    if module.symbols.values().all(|symbol| symbol.call_diagnostic.is_none()) {
        return Ok(());
    }
    for function in functions {
        let blocks = function.reverse_postorder();
        for &value in blocks.iter().flat_map(|&block| &function.blocks[block].body) {
            let Op::Call(_) = function.op(value) else { continue };
            let Op::Global(callee, _) = function.op(function.args(value)[0]) else { continue };
            let callee = &module.symbols[callee];
            let Some(diagnostic) = &callee.call_diagnostic else { continue };
            let message = format!(
                "in `{}`: this calls `{}`: {}",
                module.symbols[function.symbol].name, callee.name, diagnostic.message
            );
            let fault = CompileError::new(module, function.nodes[value].line, message);
            if diagnostic.is_error {
                return Err(fault);
            }
            warn(fault);
        }
    }
    Ok(())
}

/// Puts a variable with its address in the place of each symbol that exception tables name. They
/// are read-only, so they cannot hold the address of something in another library.
fn point_at_exception_symbols(module: &mut Module) {
    let (mut personality, mut types) = (module.personality, module.catch_types.clone());
    for symbol in personality.iter_mut().chain(types.iter_mut().flatten()) {
        *symbol = pointer_to(module, *symbol);
    }
    (module.personality, module.catch_types) = (personality, types);
}

fn pointer_to(module: &mut Module, symbol: Symbol) -> Symbol {
    let relocs = vec![Reloc { offset: 0, kind: RelocKind::Absolute, symbol, addend: 0 }];
    let data = Data { size: 8, align: 8, relocs, constant: true, ..Data::default() };
    module.define_local(".Lpointer", SymbolKind::Data, Definition::Data(data))
}

/// The linker keeps or drops whole sections.
fn assign_own_sections(module: &mut Module, options: Options) {
    for symbol in module.symbols.values_mut() {
        let is_wanted = match symbol.definition {
            Definition::Function => options.function_sections || symbol.retain,
            Definition::Data(_) => options.data_sections || symbol.retain,
            _ => false,
        };
        if is_wanted && symbol.section.is_none() && symbol.linkage != Linkage::Common {
            symbol.section = Some(format!("{}.{}", output::section_of(symbol), symbol.name));
        }
    }
}
