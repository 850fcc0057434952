//! The end of a translation unit: puts into the module all that other units can see, and all that
//! this reaches.

use rustc_hash::FxHashMap;
use tdcc_ir::{
    self as ir, Data, Definition, Function, Hook, Module, ModuleAsm, Op, Reloc, RelocKind, Symbol,
    Visibility,
};

use super::{
    error::{Fault, Result, fail},
    globals::{Contents, Global, GlobalId, Linkage, State},
    lex::Names,
    lower,
    sema::Sema,
    types::{ATOMIC, CONST, Kind, Length, VOLATILE},
};

/// The size of the largest static variable.
const MAX_STATIC_BYTES: u64 = 1 << 40;
/// The longest chain of aliases.
const MAX_ALIAS_CHAIN: usize = 32;

/// Whether a global is emitted even if nothing here uses it.
fn is_root(global: &Global) -> bool {
    let properties = &global.properties;
    let is_kept = properties.used
        || properties.retain
        || properties.constructor.or(properties.destructor).is_some();
    let is_visible = global.linkage == Linkage::External;
    match global.state {
        State::Declared => global.is_alias(),
        State::Parsed(_) | State::Unsupported(_) if global.is_inline_only() => false,
        _ => is_visible || is_kept || properties.texts().section.is_some(),
    }
}

impl Sema<'_> {
    /// Completes the module.
    pub fn finish(mut self, names: &Names) -> Result<Module> {
        let mut defined = FxHashMap::default();
        for id in self.globals.ids() {
            let global = &self.globals[id];
            let is_defined = !matches!(global.state, State::Declared) || is_root(global);
            if is_defined && global.linkage != Linkage::None {
                defined.insert(global.link_name().to_owned(), id);
            }
            // A debugger may be asked for any variable.
            let is_shown = self.describer.is_some()
                && global.linkage == Linkage::Internal
                && matches!(global.state, State::Tentative);
            if is_root(global) || is_shown {
                self.symbol(id);
            }
        }
        let mut next = 0;
        while let Some(&id) = self.globals.used.get(next) {
            self.emit(id, &defined)?;
            next += 1;
        }
        self.describe_functions();
        if let Some(describer) = self.describer {
            self.module.debug = describer.finish(&self.types, &self.globals, names);
        }
        Ok(self.module)
    }

    /// Gives the functions their attributes, some of which a later declaration may have added.
    fn describe_functions(&mut self) {
        for (function, &id) in self.module.functions.iter_mut().zip(&self.defined_functions) {
            let (properties, attributes) = (&self.globals[id].properties, &mut function.attributes);
            function.inlining = properties.inlining;
            attributes.align = properties.align;
            attributes.stack_protector = properties.stack_protector;
            attributes.no_cf_check = properties.no_cf_check;
            attributes.no_vector_registers = properties.no_vector_registers;
            attributes.naked = properties.naked;
            properties.texts().target.iter().for_each(|options| attributes.add_target(options));
            if properties.realigns_stack {
                attributes.realign_stack = self.module.abi.stack_alignment;
            }
        }
    }

    /// Adds the code of a function to the module.
    pub fn define_function(&mut self, id: GlobalId, function: Function) {
        self.defined_functions.push(id);
        self.module.define_function(function);
    }

    /// The symbol of a global, which counts as used from now on.
    pub fn symbol(&mut self, id: GlobalId) -> Symbol {
        self.globals.symbol(id, &self.types, &mut self.module)
    }

    /// Gives a global the name that the linker sees, even if code already uses it.
    pub fn set_link_name(&mut self, id: GlobalId, name: String) -> Result<()> {
        let global = &mut self.globals[id];
        match (global.symbol, self.module.lookup(&name)) {
            (Some(own), None) => self.module.rename(own, &name),
            (Some(own), Some(other)) if own != other => {
                let what = format!("renaming `{}` to `{name}` after both are used", global.name);
                return Err(Fault::unsupported(global.at, &what));
            }
            _ => {}
        }
        global.properties.texts_mut().link_name = Some(name);
        Ok(())
    }

    /// Refuses a second definition of a symbol, which `asm` labels make possible.
    pub fn claim(&mut self, id: GlobalId) -> Result<Symbol> {
        let symbol = self.symbol(id);
        let (data, global) = (&self.module.symbols[symbol], &self.globals[id]);
        let is_function = data.kind == ir::SymbolKind::Function;
        if data.definition != Definition::External
            || is_function != self.types.is_function(global.ty)
        {
            return fail(global.at, format!("the symbol `{}` already has a meaning", data.name));
        }
        Ok(symbol)
    }

    fn emit(&mut self, id: GlobalId, defined: &FxHashMap<String, GlobalId>) -> Result<()> {
        let symbol = self.symbol(id);
        let global = &mut self.globals[id];
        let data = &self.module.symbols[symbol];
        if global.thread_local != (data.kind == ir::SymbolKind::ThreadLocal) {
            return fail(
                global.at,
                format!("only some declarations of `{}` are thread-local", data.name),
            );
        }
        let is_inline_only = global.is_inline_only();
        let mut linkage = match global.linkage {
            Linkage::External if global.properties.weak => ir::Linkage::Weak,
            Linkage::External => ir::Linkage::Global,
            _ => ir::Linkage::Local,
        };

        // The headers' wrappers have a library behind them, but their intrinsics have not.
        let has_no_other_body =
            global.properties.inlining == ir::Inlining::Always && !global.has_plain_declaration;
        // Functions that are still to be lowered may need instances of this one.
        let next = global.template().map_or(State::Emitted, |body| State::Parsed(body.clone()));
        match std::mem::replace(&mut global.state, next) {
            State::Emitted => {}
            State::Unsupported(fault) if !is_inline_only || has_no_other_body => return Err(fault),
            State::Instance(body, instance) => {
                let function = lower::function(self, id, &body, Some(&instance))?;
                self.define_function(id, function);
            }
            State::Parsed(body) if !is_inline_only => {
                let function = lower::function(self, id, &body, None)?;
                self.define_function(id, function);
            }
            State::Parsed(body) if self.options.optimize && !body.uses_pack => {
                let function = lower::function(self, id, &body, None)?;
                // A wrapper that calls the real function under the same name is of no use.
                if !refers_to_itself(&function) {
                    self.define_function(id, function);
                    linkage = ir::Linkage::InlineOnly;
                }
            }
            State::Parsed(_) | State::Unsupported(_) => {}
            State::Data(contents) => self.emit_data(id, contents)?,
            State::Tentative => {
                let properties = &global.properties;
                let is_common = properties.common.unwrap_or(self.options.common);
                let is_plain = properties.texts().section.is_none() && !global.thread_local;
                if is_common && is_plain && linkage == ir::Linkage::Global {
                    linkage = ir::Linkage::Common;
                }
                self.emit_data(id, Contents::default())?;
            }
            State::Declared if global.is_alias() => self.emit_alias(id, defined)?,
            State::Declared => {
                // Another declaration with the same `asm` label may be the definition.
                if let Some(&definition) = defined.get(global.link_name()) {
                    self.symbol(definition);
                    return Ok(());
                }
                let is_weak = global.properties.weak || global.properties.weak_reference;
                linkage = if is_weak { ir::Linkage::Weak } else { ir::Linkage::Global };
            }
        }
        self.describe(id, symbol, linkage);
        Ok(())
    }

    /// Tells the module what the attributes said.
    fn describe(&mut self, id: GlobalId, symbol: Symbol, linkage: ir::Linkage) {
        let (properties, data) = (&self.globals[id].properties, &mut self.module.symbols[symbol]);
        let is_defined = data.definition != Definition::External;
        data.linkage = linkage;
        data.visibility = match linkage {
            ir::Linkage::Local => Visibility::Default,
            _ if is_defined && linkage != ir::Linkage::InlineOnly => {
                properties.visibility.unwrap_or(self.options.visibility)
            }
            _ => properties.visibility.unwrap_or(Visibility::Default),
        };
        data.no_return |= properties.no_return;
        data.cold |= properties.cold;
        data.call_diagnostic =
            properties.texts().call_diagnostic.clone().or(data.call_diagnostic.take());
        data.alloc_size = properties.alloc_size.or(data.alloc_size);
        if is_defined {
            data.section.clone_from(&properties.texts().section);
            data.keep =
                properties.used || properties.retain || properties.texts().section.is_some();
            data.retain = properties.retain;
            for version in &properties.texts().versions {
                let text = format!(".symver \"{}\", {version}", data.name.replace(['"', '\\'], ""));
                self.module.assembly.push(ModuleAsm { text, line: self.globals[id].line });
            }
        }
        if data.definition == Definition::Function {
            let hook = |priority| Hook { function: symbol, priority };
            self.module.constructors.extend(properties.constructor.map(hook));
            self.module.destructors.extend(properties.destructor.map(hook));
        }
    }

    fn emit_data(&mut self, id: GlobalId, contents: Contents) -> Result<()> {
        let symbol = self.claim(id)?;
        let global = &self.globals[id];
        let size = match (self.types.fixed_size(global.ty), self.types.kind(global.ty)) {
            (Some(size), _) => size.max(contents.extent),
            (None, Kind::Array(element, Length::Unknown)) => self.types.size(element),
            (None, _) => return Err(self.incomplete(global.at, global.ty)),
        };
        if size > MAX_STATIC_BYTES {
            return fail(global.at, format!("`{}` is larger than 1 TiB", global.name));
        }
        // The ABI lets other units count on 16 bytes for arrays.
        let is_large_array = self.types.is_array(global.ty) && size >= 16;
        let is_free = !global.is_literal && global.properties.texts().section.is_none();
        let least = if is_large_array && is_free { 16 } else { 1 };
        let align = match global.properties.align {
            0 => least.max(self.types.align(global.ty)),
            asked => asked,
        };
        let element = self.types.innermost(global.ty);
        let constant = global.is_literal
            || (element.is(CONST)
                && self.types.inner_qualifiers(element) & (VOLATILE | ATOMIC) == 0);
        let relocs = contents.pointers.iter().map(|pointer| Reloc {
            offset: pointer.offset,
            kind: match pointer.origin {
                Some(origin) => RelocKind::Difference {
                    origin: self.symbol(origin),
                    ty: if pointer.size == 8 { ir::Type::I64 } else { ir::Type::I32 },
                },
                None => RelocKind::Absolute,
            },
            symbol: self.symbol(pointer.target),
            addend: pointer.addend,
        });
        let data = Data { size, align, relocs: relocs.collect(), bytes: contents.bytes, constant };
        self.module.symbols[symbol].definition = Definition::Data(data);
        Ok(())
    }

    fn emit_alias(&mut self, id: GlobalId, defined: &FxHashMap<String, GlobalId>) -> Result<()> {
        let next = |&link: &GlobalId| {
            defined.get(self.globals[link].properties.texts().alias.as_ref()?).copied()
        };
        let chain = std::iter::successors(Some(id), next).take(MAX_ALIAS_CHAIN);
        // An alias of an `ifunc` is one more with the same resolver.
        let ifuncs =
            chain.clone().filter(|&link| self.globals[link].properties.is_resolved).count();
        let last = chain.last().unwrap_or(id);
        let (alias, target) = (&self.globals[id], &self.globals[last]);
        let is_function = |global: &Global| self.types.is_function(global.ty);
        if target.properties.texts().alias.is_some()
            || ifuncs > usize::from(is_function(alias))
            || (is_function(target) && target.is_inline_only())
            || is_function(alias) != is_function(target)
            || alias.thread_local != target.thread_local
        {
            let name = &alias.name;
            return fail(
                alias.at,
                format!("`{name}` is an alias for nothing that this file defines"),
            );
        }
        self.globals[last].properties.common = Some(false);
        let (symbol, target) = (self.claim(id)?, self.symbol(last));
        self.module.symbols[symbol].definition =
            if ifuncs == 0 { Definition::Alias(target) } else { Definition::Resolved(target) };
        Ok(())
    }
}

fn refers_to_itself(function: &Function) -> bool {
    function
        .nodes
        .values()
        .any(|node| matches!(node.op, Op::Global(it, _) if it == function.symbol))
}
