//! Turns each selected custom instruction into what the program holds.
//!
//! A site becomes its bytes, padding, and a record in the table. It also gets a stub, after the
//! function's last instruction, which trap mode uses only when a debugger steps over the site. One
//! more listing describes the instructions that the unit uses, and holds the functions that the
//! `SIGILL` handler calls.

mod inline_asm;

use std::collections::BTreeSet;
use std::sync::Mutex;

use iced_x86::{Encoder, Register};
use rustc_hash::{FxHashMap, FxHashSet};
use tdcc_ir::{Definition, Function, Line, Module, Symbol, SymbolKind, Visibility};
use tdcc_runtime::table::room_to_patch;
use tdcc_runtime::{ANCHOR, Operand};
use tdcc_tables::Custom;

use super::macros::Macros;
use super::record::{self, SiteRecord};
use super::routine::Routines;
use super::state;
use super::statement::{Mnemonics, Named};
use super::{Extension, Mode, Origin, early, native_copy, stub};
use crate::codegen::Codegen;
use crate::error::Error;
use crate::listing::{FrameNote, Item, Label, Listing, Raw, Site, SiteOperand};
use crate::output::{self, Syntax};
use crate::{CompileError, Machine, Options, Order, optimize};

/// What a unit's output is to be.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// How the program runs its custom instructions.
    pub mode: Mode,
    /// For assembly, its syntax.
    pub syntax: Option<Syntax>,
    /// Someone may change the assembly before it is assembled.
    pub is_editable: bool,
    /// Check the allocation of each stub.
    pub verify: bool,
    /// The program has uses of the instructions that no record lists.
    pub has_unlisted_uses: bool,
}

/// Finishes the listings of one unit. They may come from several threads.
pub struct Emitter<'m> {
    machine: &'m Machine,
    codegen: Codegen<'m>,
    settings: Settings,
    anchor: Symbol,
    /// Names the last listing.
    meanings: Symbol,
    states: state::Symbols,
    /// The copy of each function that has one.
    pub(crate) native_copies: FxHashMap<Symbol, Symbol>,
    /// The functions that run before the runtime, and so can have no site.
    early: FxHashSet<Symbol>,
    /// What inline assembly may name, if there is any.
    mnemonics: Option<Mnemonics>,
    shared: Mutex<Shared>,
}

#[derive(Default)]
struct Shared {
    /// What stubs are made from, by extension and by the immediates that it is specialised for.
    optimized: FxHashMap<(usize, Vec<i64>), Function>,
    used: BTreeSet<Named>,
}

/// What debuggers and unwinders know at one place in a function.
#[derive(Clone)]
struct Frame {
    cfa: (Register, i32),
    saved: Vec<FrameNote>,
}

impl<'m> Emitter<'m> {
    /// Declares its symbols in `module`. They reach the output only if an instruction is used.
    pub fn new(
        machine: &'m Machine,
        module: &mut Module,
        functions: &[Function],
        settings: Settings,
    ) -> Self {
        let (mnemonics, used) = settings
            .syntax
            .map(|it| inline_asm::read(machine.isa(), module, functions, it))
            .unzip();
        let early = match settings.mode {
            Mode::Patch | Mode::Trap => early::symbols(module, functions),
            Mode::Expand | Mode::Bare => FxHashSet::default(),
        };
        Emitter {
            early,
            ..Self::for_uses(machine, module, settings, mnemonics, used.unwrap_or_default())
        }
    }

    /// One for a unit whose assembly text has these uses.
    pub(super) fn for_uses(
        machine: &'m Machine,
        module: &mut Module,
        settings: Settings,
        mnemonics: Option<Mnemonics>,
        used: BTreeSet<Named>,
    ) -> Self {
        for named in &used {
            if let Named::Extension(index) = *named {
                state::define(module, machine.isa().extensions()[index].custom);
            }
        }
        let anchor = module.declare(ANCHOR, SymbolKind::Data);
        module.symbols[anchor].visibility = Visibility::Hidden;
        // The functions in it have names of their own.
        let meanings =
            module.define_local(".Lmeanings", SymbolKind::Function, Definition::External);
        let states = state::Symbols::of(module, machine.isa());
        let options = Options { optimize: true, verify: settings.verify, ..Options::default() };
        let codegen = Codegen::new(machine, module, options);
        Emitter {
            machine,
            codegen,
            settings,
            anchor,
            meanings,
            states,
            native_copies: FxHashMap::default(),
            early: FxHashSet::default(),
            mnemonics,
            shared: Mutex::new(Shared { used, ..Shared::default() }),
        }
    }

    fn shared(&self) -> std::sync::MutexGuard<'_, Shared> {
        self.shared.lock().expect("no thread panicked")
    }

    /// The code generator for meanings, which must not select themselves.
    fn codegen(&self) -> Codegen<'m> {
        let mut codegen = self.codegen;
        codegen.machine = self.machine.without_customs();
        codegen
    }

    fn routines(&self) -> Routines<'_> {
        Routines { states: &self.states, symbol: self.meanings }
    }

    /// Finishes every [`Item::Custom`], and applies the aliases of real instructions.
    pub fn function(&self, module: &Module, listing: &mut Listing) -> Result<(), CompileError> {
        self.apply_aliases(listing);
        self.find_uses_in_asm(module, listing);
        native_copy::finish(&self.native_copies, listing);
        if !listing.items.iter().any(|item| matches!(item, Item::Custom(_))) {
            return Ok(());
        }
        let mut frame = Frame { cfa: (Register::RSP, 8), saved: Vec::new() };
        let (mut remembered, mut stubs, mut line) = (Vec::new(), Vec::new(), None);
        for item in std::mem::take(&mut listing.items) {
            match item {
                Item::Custom(site) => {
                    let stub = self.site(module, *site, &frame, line, listing);
                    stubs.extend(stub.map_err(|error| error.in_module(module))?);
                    continue;
                }
                Item::Line(new) => line = Some(new),
                Item::Frame(FrameNote::Cfa(base, offset)) => frame.cfa = (base, offset),
                Item::Frame(note @ FrameNote::Saved(..)) => frame.saved.push(note),
                Item::Frame(FrameNote::Remember) => remembered.push(frame.clone()),
                Item::Frame(FrameNote::Restore) => frame = remembered.pop().unwrap_or(frame),
                _ => {}
            }
            listing.items.push(item);
        }
        listing.items.append(&mut stubs);
        Ok(())
    }

    /// The native code of a site, for a place in `host`.
    fn native(
        &self,
        module: &Module,
        index: usize,
        site: &Site,
        frame: &Frame,
        host: &mut Listing,
    ) -> Result<Vec<Item>, Error> {
        let extension = &self.machine.isa().extensions()[index];
        let immediates = site.operands.iter().filter_map(|operand| match *operand {
            SiteOperand::Immediate(number) => Some(number),
            _ => None,
        });
        let key = (index, immediates.collect::<Vec<_>>());
        let known = self.shared().optimized.get(&key).cloned();
        let meaning = known.unwrap_or_else(|| {
            let mut meaning = self.routines().for_stub(extension, &key.1);
            optimize::optimize_function(module, &optimize::Settings::default(), &mut meaning);
            self.shared().optimized.insert(key, meaning.clone());
            meaning
        });
        let code = stub::compile(&self.codegen(), module, extension.custom, meaning, site)?;
        Ok(stub::embed(self.machine, host, code, frame.cfa))
    }

    /// Appends a site to `listing`, and gives what goes after the function.
    fn site(
        &self,
        module: &Module,
        mut site: Site,
        frame: &Frame,
        line: Option<Line>,
        listing: &mut Listing,
    ) -> Result<Vec<Item>, Error> {
        let index = Custom::find(&self.machine.target.customs, site.instruction as u32)
            .expect("a site is custom");
        let extension = &self.machine.isa().extensions()[index];
        if self.settings.is_editable {
            // The lines around it may come to use any register.
            site.free_registers.clear();
        }
        if self.settings.mode == Mode::Expand || self.early.contains(&listing.symbol) {
            // Calls of the builtin were expanded in the IR. This one came from a pattern or from assembly.
            let mut code = self.native(module, index, &site, frame, listing)?;
            listing.items.append(&mut code);
            return Ok(Vec::new());
        }

        self.shared().used.insert(Named::Extension(index));
        let operands = site.operands.iter().zip(extension.custom.operands.iter());
        let operands = operands.map(|(operand, about)| match *operand {
            SiteOperand::Register(register) => {
                Operand::Register(register.full_register().number() as u8)
            }
            SiteOperand::Immediate(number) => Operand::Immediate(about.ty.unsigned(number) as u32),
            SiteOperand::Memory(address) => Operand::Address(address),
        });
        let operands: Vec<Operand> = operands.collect();
        let bytes: Vec<u8> = extension.encoding.encode(&operands).collect();
        let text = extension.description.print(&operands, self.settings.syntax.unwrap_or_default());
        site.code = Raw { bytes: bytes.clone(), text };
        if self.settings.mode == Mode::Bare {
            listing.items.push(Item::Custom(Box::new(site)));
            return Ok(Vec::new());
        }

        let native = self.native(module, index, &site, frame, listing)?;
        let [code, resume, stub, end] = [(); 4].map(|()| listing.add_label());
        let room = bytes.len().max(room_to_patch(bytes[0]));
        listing.items.extend([Item::Label(code), Item::Custom(Box::new(site))]);
        listing.items.extend(padding(room - bytes.len()).into_iter().chain([Item::Label(resume)]));

        let origin = self.origin(module, listing.symbol, extension.name());
        let name =
            format!("{}.{}.stub{}", origin.function, origin.instruction, listing.parts.len());
        listing.parts.push((name, stub, end));
        let is_eager = self.settings.mode == Mode::Patch;
        let replacement = fitted(&native, room).filter(|_| is_eager).unwrap_or_default();
        let record = SiteRecord { code, resume, stub, is_eager, room, bytes, replacement, origin };
        let remark =
            format!("# The runtime can point the {} above at this code.", extension.name());
        let jump = self.machine.templates(self.machine.target.roles.jump)[0].code();
        let mut items = vec![text_only(remark)];
        items.extend([Item::Label(stub), Item::Frame(FrameNote::Cfa(frame.cfa.0, frame.cfa.1))]);
        items.extend(frame.saved.iter().copied().map(Item::Frame).chain(line.map(Item::Line)));
        items.extend(native);
        items.extend([Item::Jump(jump, resume), Item::Label(end), record.item()]);
        Ok(items)
    }

    fn origin(&self, module: &Module, function: Symbol, instruction: &str) -> Origin {
        Origin {
            instruction: instruction.into(),
            function: module.symbols[function].name.clone(),
            file: module.files.first().cloned().unwrap_or_default(),
        }
    }

    fn apply_aliases(&self, listing: &mut Listing) {
        let aliases = &self.machine.isa().real_aliases;
        if aliases.is_empty() {
            return;
        }
        let syntax = self.settings.syntax.unwrap_or_default();
        let mut formatter = syntax.formatter();
        for item in &mut listing.items {
            let Item::Real(instruction, None) = *item else { continue };
            let aliases = aliases.iter().enumerate();
            let mut candidates =
                aliases.filter(|(_, it)| it.0.mnemonic() == instruction.mnemonic());
            let Some((index, text)) = candidates.find_map(|(index, (_, alias))| {
                Some((index, alias.print(&instruction, &mut *formatter, syntax)?))
            }) else {
                continue;
            };
            self.shared().used.insert(Named::RealAlias(index));
            if self.settings.syntax.is_some() {
                *item = text_only(text);
            }
        }
    }

    /// After all functions: the listing that describes what they used, if they used anything.
    pub fn descriptions(&self, module: &Module) -> Option<Listing> {
        let isa = self.machine.isa();
        let mut listing = Listing::new(self.meanings);
        let used = self.shared().used.clone();
        for named in used {
            let item = match named {
                Named::RealAlias(index) => record::alias(&isa.real_aliases[index].1),
                Named::Extension(index) => {
                    let extension = &isa.extensions()[index];
                    let runs_by = (self.settings.mode != Mode::Bare).then(|| {
                        (self.anchor, self.add_handler_function(module, extension, &mut listing))
                    });
                    record::instruction(extension, runs_by, self.settings.has_unlisted_uses)
                }
            };
            listing.items.push(item);
        }
        (!listing.items.is_empty()).then_some(listing)
    }

    fn add_handler_function(
        &self,
        module: &Module,
        extension: &Extension,
        listing: &mut Listing,
    ) -> Label {
        let mut function = self.routines().for_handler(extension);
        optimize::optimize_function(module, &optimize::Settings::default(), &mut function);
        let code = self.codegen().compile(module, function, &Order::default());
        let code = stub::adopt(listing, code.expect("a meaning has only plain operations"));
        let [start, end] = [(); 2].map(|()| listing.add_label());
        listing.parts.push((format!("{}.meaning", extension.record_name()), start, end));
        listing.items.extend([Item::Label(start), Item::Frame(FrameNote::Remember)]);
        listing.items.extend(code);
        listing.items.extend([Item::Frame(FrameNote::Restore), Item::Label(end)]);
        start
    }

    /// After all functions: what assembly must start with, for GNU as to know their mnemonics.
    pub fn macros(&self) -> String {
        let isa = self.machine.isa();
        let mut macros = Macros::new(self.settings.syntax.unwrap_or_default());
        let is_ours =
            |named: &&Named| self.mnemonics.as_ref().is_none_or(|it| !it.is_redefined(**named));
        for &named in self.shared().used.iter().filter(is_ours) {
            match named {
                Named::Extension(index) => {
                    macros.add_custom(&isa.extensions()[index], self.settings.mode != Mode::Bare)
                }
                Named::RealAlias(index) => {
                    let (template, alias) = &isa.real_aliases[index];
                    macros.add_real(template, alias)
                }
            }
        }
        macros.text()
    }
}

/// A line that only assembly has.
fn text_only(text: String) -> Item {
    Item::Raw(Box::new(Raw { bytes: Vec::new(), text }))
}

/// A no-op of this length, if it is not zero.
fn padding(length: usize) -> Option<Item> {
    let mut bytes = Vec::new();
    output::pad(&mut bytes, length);
    (length > 0).then(|| Item::Raw(Box::new(Raw { bytes, text: format!(".nops {length}") })))
}

/// The bytes of `code` padded to `length`, if they fit and name no address. Two jumps would cost
/// more than such code does. Code that moves the stack pointer has frame notes, and stays a stub.
fn fitted(code: &[Item], length: usize) -> Option<Vec<u8>> {
    let mut encoder = Encoder::new(64);
    for item in code {
        match item {
            Item::Real(instruction, None) => _ = encoder.encode(instruction, 0).ok()?,
            Item::Label(_) => {}
            _ => return None,
        }
    }
    let mut bytes = encoder.take_buffer();
    output::pad(&mut bytes, length);
    (bytes.len() == length).then_some(bytes)
}
