//! Writes the text form, `.tir`.
//!
//! Values and blocks are numbered in the order in which they are printed, and what no program can
//! see is left out, so that equal programs give equal text.

mod body;

use std::fmt::{self, Write};

use cranelift_entity::EntitySet;

use self::body::Printer;
use super::keywords::{self, KINDS, LINKAGES, PROTECTORS, VISIBILITIES};
use super::{
    Data, Definition, Function, FunctionAttributes, Hook, Module, Place, RelocKind, Symbol,
};

/// The whole module, as text that [`parse`](super::parse) reads back.
pub fn print(module: &Module) -> String {
    let mut out = String::new();
    write_module(&mut out, module).expect("a string takes any text");
    out
}

/// One function, which need not be among `module`'s.
pub fn print_function(module: &Module, function: &Function) -> String {
    print_marked(module, function, None)
}

pub(super) fn print_marked(module: &Module, function: &Function, mark: Option<Place>) -> String {
    let mut printer = Printer::new(module, function, mark);
    printer.function().expect("a string takes any text");
    printer.out
}

fn write_module(out: &mut String, module: &Module) -> fmt::Result {
    writeln!(out, "tir {}\n", keywords::VERSION)?;
    out.push_str(if module.is_optimized { "optimized\n" } else { "" });
    for file in &module.files {
        writeln!(out, "file {}", Quoted(file.as_bytes()))?;
    }
    let mut used = EntitySet::new();
    let mut mark = |symbol| _ = used.insert(symbol);
    module.functions.iter().for_each(|function| function.for_each_symbol(&mut mark));
    module.symbols.values().for_each(|symbol| symbol.definition.for_each_symbol(&mut mark));
    module.roots().for_each(mark);
    for (symbol, data) in &module.symbols {
        if data.definition == Definition::Function
            || data.definition == Definition::External && !used.contains(symbol)
        {
            continue;
        }
        write!(out, "{} {}", keywords::name(KINDS, data.kind), Name(module, symbol))?;
        write_attributes(out, module, symbol)?;
        match data.definition {
            Definition::External | Definition::Function => {}
            Definition::Data(ref contents) => write_data(out, module, contents)?,
            Definition::Alias(target) => write!(out, " = alias {}", Name(module, target))?,
            Definition::Resolved(by) => write!(out, " = resolved {}", Name(module, by))?,
            Definition::Label { function, index } => {
                write!(out, " = label {} {index}", Name(module, function))?;
            }
        }
        out.push('\n');
    }
    for (word, hooks) in
        [("constructor", &module.constructors), ("destructor", &module.destructors)]
    {
        for hook in hooks {
            write!(out, "{word} {}", Name(module, hook.function))?;
            if hook.priority != Hook::DEFAULT_PRIORITY {
                write!(out, " priority {}", hook.priority)?;
            }
            out.push('\n');
        }
    }
    write_module_settings(out, module)?;
    for function in &module.functions {
        let gap = if out.ends_with("\n\n") { "" } else { "\n" };
        write!(out, "{gap}{}", print_function(module, function))?;
    }
    Ok(())
}

fn write_module_settings(out: &mut String, module: &Module) -> fmt::Result {
    out.push_str(if module.cf_protection.branches { "protect_branches\n" } else { "" });
    out.push_str(if module.cf_protection.returns { "protect_returns\n" } else { "" });
    if let Some(routine) = module.personality {
        writeln!(out, "personality {}", Name(module, routine))?;
    }
    for &caught in &module.catch_types {
        writeln!(
            out,
            "catch_type {}",
            caught.map_or("any".into(), |it| Name(module, it).to_string())
        )?;
    }
    module.assembly.iter().try_for_each(|asm| writeln!(out, "asm {}", Quoted(asm.text.as_bytes())))
}

fn write_function_attributes(out: &mut String, mut attributes: FunctionAttributes) -> fmt::Result {
    for (word, bytes) in [("align", attributes.align), ("realign_stack", attributes.realign_stack)]
    {
        if bytes != 0 {
            write!(out, " {word} {bytes}")?;
        }
    }
    if !attributes.target.is_empty() {
        write!(out, " target {}", Quoted(attributes.target.as_bytes()))?;
    }
    let protector = attributes.stack_protector.map(|level| keywords::name(PROTECTORS, level));
    let flags = attributes.flags().into_iter().filter(|(_, is_set)| **is_set).map(|(word, _)| word);
    protector.into_iter().chain(flags).try_for_each(|word| write!(out, " {word}"))
}

fn write_attributes(out: &mut String, module: &Module, symbol: Symbol) -> fmt::Result {
    let Some(data) = module.symbols.get(symbol) else { return Ok(()) };
    let flag = |is_set, word| if is_set { word } else { "" };
    let words = [
        keywords::name(LINKAGES, data.linkage),
        keywords::name(VISIBILITIES, data.visibility),
        flag(data.keep, "keep"),
        flag(data.retain, "retain"),
        flag(data.no_return, "no_return"),
        flag(data.cold, "cold"),
    ];
    words.iter().filter(|word| !word.is_empty()).try_for_each(|word| write!(out, " {word}"))?;
    if let Some(diagnostic) = &data.call_diagnostic {
        let word = if diagnostic.is_error { "error" } else { "warning" };
        write!(out, " {word} {}", Quoted(diagnostic.message.as_bytes()))?;
    }
    if let Some((first, second)) = data.alloc_size {
        write!(out, " alloc_size {first}")?;
        second.iter().try_for_each(|second| write!(out, ", {second}"))?;
    }
    data.section.iter().try_for_each(|name| write!(out, " section {}", Quoted(name.as_bytes())))
}

fn write_data(out: &mut String, module: &Module, data: &Data) -> fmt::Result {
    const BYTES_PER_ITEM: usize = 64;
    let mut items = Vec::new();
    let mut done = 0;
    for reloc in data.relocs.iter().map(Some).chain([None]) {
        let end = reloc.map_or(data.size, |reloc| reloc.offset);
        let stored = |offset: u64| data.bytes.len().min(offset as usize);
        let bytes = data.bytes.get(stored(done)..stored(end)).unwrap_or_default();
        let bytes = &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
        items.extend(bytes.chunks(BYTES_PER_ITEM).map(|chunk| Quoted(chunk).to_string()));
        let zeros = end.saturating_sub(done + bytes.len() as u64);
        if zeros > 0 {
            items.push(format!("zeros {zeros}"));
        }
        if let Some(reloc) = reloc {
            let address = format!("{}{}", Name(module, reloc.symbol), Offset(reloc.addend));
            items.push(match reloc.kind {
                RelocKind::Absolute => address,
                RelocKind::Relative => format!("relative {address}"),
                RelocKind::Difference { origin, ty } => {
                    format!("difference {ty} {} {address}", Name(module, origin))
                }
            });
            done = end + reloc.kind.bytes();
        }
    }
    write!(out, " ={} align {} ", if data.constant { " constant" } else { "" }, data.align)?;
    if items.len() <= 2 {
        write!(out, "[{}]", items.join(", "))
    } else {
        write!(out, "[\n    {},\n]", items.join(",\n    "))
    }
}

struct Quoted<'a>(&'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.0.escape_ascii())
    }
}

struct Name<'a>(&'a Module, Symbol);

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.symbols.get(self.1) {
            Some(data) if data.name.bytes().all(keywords::is_name_byte) => {
                write!(f, "@{}", data.name)
            }
            Some(data) => write!(f, "@{}", Quoted(data.name.as_bytes())),
            None => write!(f, "@{}", self.1),
        }
    }
}

struct Offset(i64);

impl fmt::Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0 { Ok(()) } else { write!(f, "{:+}", self.0) }
    }
}
