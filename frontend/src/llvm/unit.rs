//! Declares every symbol, and keeps what bodies and initialisers need to know of the whole unit.

use std::collections::hash_map;
use std::sync::OnceLock;

use memchr::memmem;
use rustc_hash::FxHashMap;
use tdcc_ir::{
    CallDiagnostic, Definition, Line, Linkage, Module, ModuleAsm, Symbol, SymbolKind, Visibility,
};

use super::Result;
use super::attributes::skip_convention;
use super::cursor::{Cursor, Name, unescape};
use super::function_attributes::{Attributes, Groups};
use super::metadata::Metadata;
use super::outline::{BlockAddress, Entry, EntryKind, Outline};
use super::types::Types;
use crate::lower::computed_goto::label_symbol;

/// What a name after `@` stands for.
#[derive(Clone, Copy)]
pub struct Global {
    pub symbol: Symbol,
    pub kind: SymbolKind,
    pub returns_twice: bool,
    /// It is only declared, with a name that stands for an operation.
    pub is_intrinsic: bool,
}

/// Something with more to be read.
pub enum Entity<'a> {
    Variable(VariableHeader),
    Function(FunctionHeader<'a>),
}

pub struct VariableHeader {
    pub symbol: Symbol,
    pub type_at: usize,
    pub constant: bool,
    pub has_initializer: bool,
}

pub struct FunctionHeader<'a> {
    pub name: Name<'a>,
    pub symbol: Symbol,
    pub attributes: Attributes<'a>,
    /// The positions of the result's attributes and of the `(`.
    pub result_at: usize,
    pub params_at: usize,
    /// The name of its personality routine.
    pub personality: Option<Cursor<'a>>,
    /// The `!dbg` node.
    pub subprogram: Option<Cursor<'a>>,
    /// From the `{` to the `}`.
    pub body: Option<std::ops::Range<usize>>,
}

/// The labels of one function whose addresses are taken.
#[derive(Default)]
pub struct Labels<'a> {
    /// Each with a position that names it.
    pub names: Vec<(Name<'a>, usize)>,
    pub indices: FxHashMap<Name<'a>, usize>,
    /// One for each name. Without them, a label's address is its index plus 1, which serves where
    /// real addresses cannot: for differences in data, and for several `indirectbr`s.
    pub symbols: Vec<Symbol>,
    is_integer: bool,
}

struct Alias<'a> {
    symbol: Symbol,
    target: Cursor<'a>,
    /// It is an `ifunc`, and the target gives its address.
    is_resolved: bool,
}

pub struct Unit<'a> {
    pub text: &'a [u8],
    pub types: Types<'a>,
    pub groups: Groups<'a>,
    pub metadata: Metadata,
    pub labels: FxHashMap<Name<'a>, Labels<'a>>,
    globals: FxHashMap<Name<'a>, Global>,
    aliases: Vec<Alias<'a>>,
    /// The index of this text among the module's files, if it is there.
    own_file: Option<u16>,
    line_ends: OnceLock<Vec<usize>>,
}

/// The words before a variable's `global` or a function's result.
struct Prefix {
    linkage: Linkage,
    visibility: Visibility,
    is_private: bool,
    is_external: bool,
    is_thread_local: bool,
}

impl<'a> Unit<'a> {
    pub fn declare(
        outline: Outline<'a>,
        path: &str,
        module: &mut Module,
    ) -> Result<(Self, Vec<Entity<'a>>)> {
        let Outline { text, entries, groups, mut metadata, .. } = outline;
        module.files = std::mem::take(&mut metadata.paths);
        let mut types = Types::new(outline.types, outline.wide_align);
        for (name, at) in outline.type_order {
            types.resolve(name, &Cursor::new(text, at), at, 0)?;
        }
        let globals = FxHashMap::with_capacity_and_hasher(entries.len(), Default::default());
        let (labels, aliases, line_ends) = Default::default();
        // Later steps report faults in these, and need a place for them.
        let needs_lines =
            [" asm ", "dontcall-"].iter().any(|it| memmem::find(text, it.as_bytes()).is_some());
        let own_file = u16::try_from(module.files.len()).ok().filter(|_| needs_lines);
        module.files.extend(own_file.map(|_| path.to_owned()));
        let mut unit =
            Unit { text, types, groups, metadata, labels, globals, aliases, own_file, line_ends };
        for (name, cursor) in outline.named_nodes {
            super::module_flags::read(name, cursor, &unit.metadata, module)?;
        }
        for (at, line) in outline.assembly {
            let text = String::from_utf8_lossy(&unescape(line)).into_owned();
            module.assembly.push(ModuleAsm { text, line: unit.own_line(at) });
        }
        let mut entities = Vec::with_capacity(entries.len());
        for entry in &entries {
            entities.extend(unit.declare_entry(entry, module)?);
        }
        unit.declare_labels(&outline.block_addresses, &entities, module);
        unit.declare_exceptions(&entities, module)?;
        Ok((unit, entities))
    }

    /// The line of a position in this text, if the module has a use for such lines.
    pub fn own_line(&self, at: usize) -> Line {
        let Some(file) = self.own_file else { return Line::default() };
        let ends = self.line_ends.get_or_init(|| memchr::memchr_iter(b'\n', self.text).collect());
        Line { file, number: ends.partition_point(|&end| end < at) as u32 + 1 }
    }

    /// Finds the personality routine, and numbers the types that are caught. Bodies are read in
    /// parallel, so that cannot wait for them.
    fn declare_exceptions(&self, entities: &[Entity<'a>], module: &mut Module) -> Result<()> {
        for entity in entities {
            let Entity::Function(FunctionHeader { personality: Some(name), .. }) = entity else {
                continue;
            };
            let mut cursor = *name;
            let routine = self.global(&mut cursor)?.symbol;
            if *module.personality.get_or_insert(routine) != routine {
                return cursor.fail(name.at, "the functions of a file must have one personality");
            }
        }
        if module.personality.is_some() {
            let mut seen = rustc_hash::FxHashSet::default();
            let clauses = memmem::find_iter(self.text, "catch").filter_map(|at| {
                let mut cursor = Cursor::new(self.text, at);
                (cursor.eat_word("catch") && cursor.eat_word("ptr")).then_some(())?;
                self.caught_type(&mut cursor).ok()
            });
            module.catch_types = clauses.filter(|&caught| seen.insert(caught)).collect();
        }
        Ok(())
    }

    /// Reads what follows `catch ptr`.
    pub fn caught_type(&self, cursor: &mut Cursor<'a>) -> Result<Option<Symbol>> {
        Ok(if cursor.eat_word("null") { None } else { Some(self.global(cursor)?.symbol) })
    }

    /// Reads a name that starts with `@`.
    #[inline]
    pub fn global(&self, cursor: &mut Cursor<'a>) -> Result<Global> {
        let start = cursor.at;
        let name = cursor.name(b'@')?;
        let global = self.globals.get(&name).copied();
        global.ok_or_else(|| cursor.error(start, format!("`@{name}` is not declared")))
    }

    fn declare_entry(
        &mut self,
        entry: &Entry<'a>,
        module: &mut Module,
    ) -> Result<Option<Entity<'a>>> {
        let mut cursor = Cursor::new(self.text, entry.start);
        while cursor.peek() == b'!' {
            // A declaration's attachments say nothing about this file's code.
            cursor.name(b'!')?;
            self.metadata.node(&mut cursor, self.text)?;
        }
        let prefix = Prefix::read(&mut cursor)?;
        let kind = match entry.kind {
            EntryKind::Function { .. } => SymbolKind::Function,
            EntryKind::Variable if prefix.is_thread_local => SymbolKind::ThreadLocal,
            EntryKind::Variable => SymbolKind::Data,
        };
        if prefix.linkage == Linkage::Common && kind == SymbolKind::Function {
            return self.fail_at_name(entry, "is a function, so it cannot be `common`");
        }
        let symbol = self.add_symbol(entry, &prefix, kind, module)?;
        let mut global = Global { symbol, kind, returns_twice: false, is_intrinsic: false };
        let entity = match entry.kind {
            EntryKind::Variable => {
                self.variable(cursor, symbol, &prefix, module)?.map(Entity::Variable)
            }
            EntryKind::Function { params, after_params, end } => {
                skip_convention(&mut cursor, end.is_some() && prefix.linkage != Linkage::Local)?;
                let mut header = FunctionHeader {
                    name: entry.name,
                    symbol,
                    attributes: Attributes::default(),
                    personality: None,
                    result_at: cursor.at,
                    params_at: params,
                    subprogram: None,
                    body: None,
                };
                cursor.move_to(after_params);
                let has_suffix = end.is_some() || !self.text[params..after_params].contains(&b'\n');
                if has_suffix && !cursor.is_at_end() {
                    self.function_suffix(cursor, &mut header, end, module)?;
                }
                let name = &module.symbols[symbol].name;
                global.returns_twice = header.attributes.returns_twice;
                global.is_intrinsic = end.is_none()
                    && (name.starts_with("llvm.") || name.starts_with("__builtin_x86_"));
                (!name.starts_with("llvm.") || end.is_some()).then_some(Entity::Function(header))
            }
        };
        if !matches!(&entity, Some(Entity::Function(FunctionHeader { body: Some(_), .. }))) {
            let is_declaration = prefix.is_external || kind == SymbolKind::Function;
            match module.symbols[symbol].linkage {
                Linkage::InlineOnly => module.symbols[symbol].linkage = Linkage::Global,
                Linkage::Local | Linkage::Common if is_declaration => {
                    return self.fail_at_name(entry, "has this linkage, so it needs a definition");
                }
                _ => {}
            }
        }
        self.globals.insert(entry.name, global);
        Ok(entity)
    }

    fn fail_at_name<T>(&self, entry: &Entry, problem: &str) -> Result<T> {
        let mut cursor = Cursor::new(self.text, entry.name_at);
        cursor.name(b'@')?;
        cursor.fail(entry.name_at, format!("`@{}` {problem}", entry.name))
    }

    fn add_symbol(
        &self,
        entry: &Entry<'a>,
        prefix: &Prefix,
        kind: SymbolKind,
        module: &mut Module,
    ) -> Result<Symbol> {
        let mut name = match entry.name {
            Name::Number(number) => format!("__unnamed_{number}"),
            Name::Text(text) => {
                // The byte 1 marks a name that came from an `asm` label.
                let text = text.strip_prefix(b"\\01").unwrap_or(text);
                Cursor::new(self.text, entry.name_at).utf8(entry.name_at, text)?
            }
        };
        if prefix.is_private && kind != SymbolKind::ThreadLocal {
            name.insert_str(0, ".L");
        }
        let count = module.symbols.len();
        let symbol = module.declare(&name, kind);
        let is_declaration =
            prefix.is_external || matches!(entry.kind, EntryKind::Function { end: None, .. });
        let is_new = module.symbols.len() > count;
        if self.globals.contains_key(&entry.name) || !(is_new || is_declaration) {
            return self.fail_at_name(entry, "is declared twice");
        }
        if is_new {
            module.symbols[symbol].linkage = prefix.linkage;
            module.symbols[symbol].visibility = prefix.visibility;
        }
        Ok(symbol)
    }

    fn variable(
        &mut self,
        mut cursor: Cursor<'a>,
        symbol: Symbol,
        prefix: &Prefix,
        module: &mut Module,
    ) -> Result<Option<VariableHeader>> {
        let before = cursor;
        match cursor.word() {
            word @ (b"global" | b"constant") => Ok((prefix.linkage != Linkage::InlineOnly)
                .then_some(VariableHeader {
                    symbol,
                    type_at: cursor.at,
                    constant: word == b"constant",
                    has_initializer: !prefix.is_external,
                })),
            word @ (b"alias" | b"ifunc") if prefix.linkage != Linkage::Common => {
                self.types.read(&mut cursor)?;
                if cursor.peek() == b'(' && !prefix.is_thread_local {
                    module.symbols[symbol].kind = SymbolKind::Function;
                    cursor.skip_group()?;
                }
                cursor.expect(b',')?;
                if !cursor.eat_word("ptr") {
                    return Err(cursor.expected("`ptr` and the name of what the alias stands for"));
                }
                self.aliases.push(Alias { symbol, target: cursor, is_resolved: word == b"ifunc" });
                Ok(None)
            }
            b"addrspace" => cursor.fail(before.at, "address spaces are not supported"),
            _ => Err(before.expected("`global`, `constant` or `alias`")),
        }
    }

    /// Reads what follows a function's parameters, up to its body or the end of the line.
    fn function_suffix(
        &self,
        mut cursor: Cursor<'a>,
        header: &mut FunctionHeader<'a>,
        end: Option<usize>,
        module: &mut Module,
    ) -> Result<()> {
        let data = &mut module.symbols[header.symbol];
        loop {
            if cursor.eat_word("section") {
                data.section = Some(cursor.utf8_string()?);
            } else if cursor.eat_word("personality") {
                cursor.expect_word("ptr")?;
                header.personality = Some(cursor);
                cursor.name(b'@')?;
            } else if cursor.peek() == b'!' {
                let (kind, node) = self.metadata.attachment(&mut cursor, self.text)?;
                header.subprogram =
                    header.subprogram.or((kind == Name::Text(b"dbg")).then_some(node));
            } else if !header.attributes.read_one(&mut cursor, &self.groups)? {
                break;
            }
            if end.is_none() && !cursor.is_on_same_line() {
                break;
            }
        }
        (data.no_return, data.cold) = (header.attributes.no_return, header.attributes.cold);
        data.call_diagnostic = header.attributes.dont_call.map(|(is_error, text)| CallDiagnostic {
            is_error,
            message: String::from_utf8_lossy(&unescape(text)).into_owned(),
        });
        header.body = end.map(|end| cursor.at..end);
        if end.is_some() { cursor.expect(b'{') } else { cursor.expect_line_end() }
    }

    fn declare_labels(
        &mut self,
        uses: &[BlockAddress<'a>],
        entities: &[Entity<'a>],
        module: &mut Module,
    ) {
        let mut wanted: FxHashMap<Name<'a>, Labels<'a>> = FxHashMap::default();
        for address in uses {
            let labels = wanted.entry(address.function).or_default();
            labels.is_integer |= address.is_integer;
            if let hash_map::Entry::Vacant(entry) = labels.indices.entry(address.label) {
                entry.insert(labels.names.len());
                labels.names.push((address.label, address.at));
            }
        }
        for entity in entities {
            if let Entity::Function(FunctionHeader { name, symbol, body: Some(body), .. }) = entity
                && let Some((name, mut labels)) = wanted.remove_entry(name)
            {
                let jumps = memmem::find_iter(&self.text[body.clone()], "indirectbr").count();
                if jumps == 1 && !labels.is_integer {
                    let indices = 0..labels.names.len() as u32;
                    labels.symbols =
                        indices.map(|index| label_symbol(module, *symbol, index)).collect();
                }
                self.labels.insert(name, labels);
            }
        }
    }

    /// Points each alias at the definition that it leads to, once all are in `module`.
    pub fn resolve_aliases(&self, module: &mut Module) -> Result<()> {
        let mut next = FxHashMap::default();
        for alias in &self.aliases {
            next.insert(
                alias.symbol,
                (self.global(&mut { alias.target })?.symbol, alias.is_resolved),
            );
        }
        for alias in &self.aliases {
            let chain = std::iter::successors(next.get(&alias.symbol), |link| next.get(&link.0));
            let chain = chain.take(super::MAX_NESTING as usize);
            // An alias of an `ifunc` is one more with the same resolver.
            let ifuncs = chain.clone().filter(|link| link.1).count();
            let target = chain.last().expect("every alias has a link").0;
            let target_data = &module.symbols[target];
            let fail = |message| {
                let mut cursor = alias.target;
                cursor.name(b'@')?;
                cursor.fail(alias.target.at, message)
            };
            if !matches!(target_data.definition, Definition::Function | Definition::Data(_))
                || matches!(target_data.linkage, Linkage::InlineOnly | Linkage::Common)
            {
                return fail("an alias must lead to a definition in this file");
            }
            let is_thread_local = |symbol| module.symbols[symbol].kind == SymbolKind::ThreadLocal;
            if is_thread_local(target) != is_thread_local(alias.symbol) {
                return fail("an alias must be `thread_local` exactly if its target is");
            }
            let are_functions = target_data.definition == Definition::Function
                && module.symbols[alias.symbol].kind == SymbolKind::Function;
            module.symbols[alias.symbol].definition = match ifuncs {
                0 => Definition::Alias(target),
                1 if are_functions => Definition::Resolved(target),
                _ => return fail("an `ifunc` and its resolver must be functions"),
            };
        }
        Ok(())
    }
}

impl Prefix {
    fn read(cursor: &mut Cursor) -> Result<Prefix> {
        let mut prefix = Prefix {
            linkage: Linkage::Global,
            visibility: Visibility::Default,
            is_private: false,
            is_external: false,
            is_thread_local: false,
        };
        loop {
            let word = cursor.peek_word();
            match word {
                b"private" | b"internal" => prefix.linkage = Linkage::Local,
                b"weak" | b"weak_odr" | b"linkonce" | b"linkonce_odr" | b"extern_weak" => {
                    prefix.linkage = Linkage::Weak;
                }
                b"common" => prefix.linkage = Linkage::Common,
                b"available_externally" => prefix.linkage = Linkage::InlineOnly,
                b"hidden" => prefix.visibility = Visibility::Hidden,
                b"protected" => prefix.visibility = Visibility::Protected,
                b"thread_local" => prefix.is_thread_local = true,
                b"external"
                | b"appending"
                | b"default"
                | b"dso_local"
                | b"dso_preemptable"
                | b"unnamed_addr"
                | b"local_unnamed_addr"
                | b"externally_initialized" => {}
                _ => return Ok(prefix),
            }
            prefix.is_private |= word == b"private";
            prefix.is_external |= matches!(word, b"external" | b"extern_weak");
            cursor.pass(word);
            if word == b"thread_local" && cursor.peek() == b'(' {
                cursor.skip_group()?;
            }
        }
    }
}
