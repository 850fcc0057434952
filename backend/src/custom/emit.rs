//! Turns each selected custom instruction into what the program holds.
//!
//! A site becomes its bytes and a record in the table. In patch mode it also gets a stub, after the
//! function's last instruction. One more listing describes the instructions that the unit uses, and
//! holds the functions that the `SIGILL` handler calls.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use iced_x86::{Code, Encoder, Instruction, Register};
use rustc_hash::FxHashMap;
use serde::Serialize;
use tdcc_runtime::table::{self, PATCH_SIZE, Record};
use tdcc_runtime::{ANCHOR, Operands, SECTION};
use tdcc_tables::Custom;

use super::description::real_operands;
use super::macros::Macros;
use super::native::Native;
use super::{Mode, Origin};
use crate::Machine;
use crate::listing::{FrameNote, Item, Listing, Raw, Referent, SectionEntry, Site, SiteOperand};
use crate::output::{self, Syntax};
use tdcc_ir::{Definition, Module, Symbol, SymbolKind, Visibility};

/// Finishes the listings of one unit. They may come from several threads.
pub struct Emitter<'m> {
    machine: &'m Machine,
    mode: Mode,
    /// For assembly, its syntax.
    syntax: Option<Syntax>,
    anchor: Symbol,
    /// Names the last listing.
    meanings: Symbol,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By extension, and by the immediate that the code is specialised for.
    compiled: FxHashMap<(usize, Option<u8>), Arc<Native>>,
    extensions: BTreeSet<usize>,
    /// Each alias of a real instruction that is used, with one use.
    real_aliases: BTreeMap<usize, Instruction>,
}

/// What unwinders know at one place in a function.
#[derive(Clone)]
struct Frame {
    cfa: (Register, i32),
    saved: Vec<FrameNote>,
}

impl<'m> Emitter<'m> {
    /// Declares two symbols in `module`. They reach the output only if an instruction is used.
    pub fn new(
        machine: &'m Machine,
        module: &mut Module,
        mode: Mode,
        syntax: Option<Syntax>,
    ) -> Self {
        let anchor = module.declare(ANCHOR, SymbolKind::Data);
        module.symbols[anchor].visibility = Visibility::Hidden;
        // In bare mode it holds no code, so it needs no place in the symbol table.
        let name = if mode == Mode::Bare { ".Lmeanings" } else { "tdcc.meanings" };
        let meanings = module.define_local(name, SymbolKind::Function, Definition::External);
        Emitter { machine, mode, syntax, anchor, meanings, state: Mutex::default() }
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().expect("no thread panicked")
    }

    fn native(&self, extension: usize, immediate: Option<u8>) -> Arc<Native> {
        if let Some(known) = self.state().compiled.get(&(extension, immediate)) {
            return known.clone();
        }
        // Not under the lock: while the optimiser waits, rayon may run another function here.
        let custom = self.machine.isa().extensions()[extension].custom;
        let native = Arc::new(Native::compile(self.machine, custom, immediate));
        self.state().compiled.insert((extension, immediate), native.clone());
        native
    }

    /// Finishes every [`Item::Custom`], and applies the aliases of real instructions.
    pub fn function(&self, module: &Module, listing: &mut Listing) {
        self.apply_aliases(listing);
        if !listing.items.iter().any(|item| matches!(item, Item::Custom(_))) {
            return;
        }
        let mut frame = Frame { cfa: (Register::RSP, 8), saved: Vec::new() };
        let (mut remembered, mut stubs) = (Vec::new(), Vec::new());
        for item in std::mem::take(&mut listing.items) {
            match item {
                Item::Custom(site) => {
                    self.site(module, &site, &frame, listing, &mut stubs);
                    continue;
                }
                Item::Frame(FrameNote::Cfa(base, offset)) => frame.cfa = (base, offset),
                Item::Frame(note @ FrameNote::Saved(..)) => frame.saved.push(note),
                Item::Frame(FrameNote::Remember) => remembered.push(frame.clone()),
                Item::Frame(FrameNote::Restore) => frame = remembered.pop().unwrap_or(frame),
                _ => {}
            }
            listing.items.push(item);
        }
        listing.items.append(&mut stubs);
    }

    fn site(
        &self,
        module: &Module,
        site: &Site,
        frame: &Frame,
        listing: &mut Listing,
        stubs: &mut Vec<Item>,
    ) {
        let index = Custom::find(&self.machine.target.customs, site.instruction as u32)
            .expect("a site is custom");
        let extension = &self.machine.isa().extensions()[index];
        let (mut operands, mut immediate): (Operands, Option<u8>) = Default::default();
        for (number, operand) in operands.iter_mut().zip(&site.operands) {
            *number = match *operand {
                SiteOperand::Register(register) => register.number() as u8,
                SiteOperand::Immediate(value) => *immediate.insert(value as u8),
            };
        }
        if self.mode == Mode::Expand {
            // Calls of the builtin were expanded in the IR. This one came from a pattern.
            let mut code = self.native(index, immediate).at_site(site, frame.cfa, listing);
            return listing.items.append(&mut code);
        }

        self.state().extensions.insert(index);
        let bytes: Vec<u8> = extension.encoding.encode(operands).collect();
        let text = extension.description.print(operands, self.syntax.unwrap_or_default());
        let code = Raw { bytes: bytes.clone(), text };
        let instruction = Item::Custom(Box::new(Site { code, ..site.clone() }));
        if self.mode == Mode::Bare {
            return listing.items.push(instruction);
        }

        let start = listing.add_label();
        listing.items.extend([Item::Label(start), instruction]);
        let mut addresses = vec![(table::Site::CODE, Referent::Label(start))];
        let mut replacement = Vec::new();
        if self.mode == Mode::Patch {
            let [stub, back] = [(); 2].map(|()| listing.add_label());
            let padding =
                (bytes.len()..PATCH_SIZE).map(|_| Item::Real(Instruction::with(Code::Nopd), None));
            listing.items.extend(padding.chain([Item::Label(back)]));
            addresses.push((table::Site::STUB, Referent::Label(stub)));
            let comment =
                format!("# The runtime points the {} above at this code.", extension.name());
            stubs.push(Item::Raw(Box::new(Raw { bytes: Vec::new(), text: comment })));
            stubs
                .extend([Item::Label(stub), Item::Frame(FrameNote::Cfa(frame.cfa.0, frame.cfa.1))]);
            stubs.extend(frame.saved.iter().copied().map(Item::Frame));
            let native = self.native(index, immediate).at_site(site, frame.cfa, listing);
            replacement = fitted(&native, bytes.len()).unwrap_or_default();
            stubs.extend(native);
            stubs.push(Item::Jump(Code::Jmp_rel32_64, back));
        }
        let origin = Origin {
            instruction: extension.description.name.clone(),
            function: module.symbols[listing.symbol].name.clone(),
            file: module.files.first().cloned().unwrap_or_default(),
        };
        let [expected, replacement] =
            [bytes, replacement].map(|it| [vec![it.len() as u8], it].concat());
        let fields =
            &[(table::Site::EXPECTED, &expected[..]), (table::Site::REPLACEMENT, &replacement)];
        stubs.push(record(table::Site::KIND, addresses, fields, table::Site::TEXT, &origin));
    }

    fn apply_aliases(&self, listing: &mut Listing) {
        let aliases = &self.machine.isa().real_aliases;
        if aliases.is_empty() {
            return;
        }
        let syntax = self.syntax.unwrap_or_default();
        let mut formatter = syntax.formatter();
        for item in &mut listing.items {
            let Item::Real(instruction, None) = *item else { continue };
            let mut candidates =
                aliases.iter().enumerate().filter(|(_, it)| it.0 == instruction.code());
            let Some((index, text)) = candidates.find_map(|(index, (_, alias))| {
                Some((
                    index,
                    alias.notation.print(&real_operands(&instruction, &mut *formatter)?, syntax)?,
                ))
            }) else {
                continue;
            };
            self.state().real_aliases.insert(index, instruction);
            if self.syntax.is_some() {
                *item = Item::Raw(Box::new(Raw { bytes: Vec::new(), text }));
            }
        }
    }

    /// After all functions: the listing that describes what they used, if they used anything.
    pub fn descriptions(&self) -> Option<Listing> {
        let isa = self.machine.isa();
        let mut listing = Listing::new(self.meanings);
        let extensions = self.state().extensions.clone();
        for index in extensions {
            let extension = &isa.extensions()[index];
            let mut addresses = Vec::new();
            if self.mode != Mode::Bare {
                let function = listing.add_label();
                let code = self.native(index, None).as_function(&mut listing);
                listing.items.extend([Item::Label(function), Item::Frame(FrameNote::Remember)]);
                listing.items.extend(code.into_iter().chain([Item::Frame(FrameNote::Restore)]));
                addresses.push((table::Instruction::RUNTIME, Referent::Symbol(self.anchor)));
                addresses.push((table::Instruction::FUNCTION, Referent::Label(function)));
            }
            let encoding: Vec<u8> = extension.encoding.to_bytes().collect();
            let (fields, text) =
                (&[(table::Instruction::ENCODING, &encoding[..])], table::Instruction::TEXT);
            listing.items.push(record(
                table::Instruction::KIND,
                addresses,
                fields,
                text,
                &extension.description,
            ));
        }
        for &index in self.state().real_aliases.keys() {
            let alias = &isa.real_aliases[index].1;
            listing.items.push(record(table::ALIAS_KIND, Vec::new(), &[], Record::HEADER, alias));
        }
        (!listing.items.is_empty()).then_some(listing)
    }

    /// After all functions: what assembly must start with, for GNU as to know their mnemonics.
    pub fn macros(&self) -> String {
        let (isa, state) = (self.machine.isa(), self.state());
        let mut macros = Macros::new(self.syntax.unwrap_or_default());
        for &index in &state.extensions {
            macros.add_custom(&isa.extensions()[index], self.mode != Mode::Bare);
        }
        for (&index, example) in &state.real_aliases {
            macros.add_real(&isa.real_aliases[index].1.notation, example);
        }
        macros.text()
    }
}

/// The bytes of `code` padded to `length`, if they fit and name no address. Two jumps would cost
/// more than such code does.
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

/// A record of the table, with `fields` at their offsets and `text` as JSON at `text_at`.
fn record(
    kind: u16,
    addresses: Vec<(usize, Referent)>,
    fields: &[(usize, &[u8])],
    text_at: usize,
    text: &impl Serialize,
) -> Item {
    let mut bytes = vec![0; text_at];
    fields.iter().for_each(|&(at, field)| bytes[at..][..field.len()].copy_from_slice(field));
    serde_json::to_writer(&mut bytes, text).expect("descriptions have a JSON form");
    bytes.resize((bytes.len() + 1).next_multiple_of(table::ALIGN), 0);
    let header = Record::header(kind, bytes.len()).to_le_bytes();
    bytes[..Record::HEADER].copy_from_slice(&header);
    Item::SectionEntry(Box::new(SectionEntry {
        section: SECTION,
        align: table::ALIGN as u32,
        bytes,
        addresses,
    }))
}
