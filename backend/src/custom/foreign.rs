//! Custom instructions in what tdcc did not compile: assembly without its macros, and objects that
//! hold a record's bytes but no table. Each gets a small object that describes what it uses.

use std::collections::BTreeSet;

use iced_x86::{Decoder, DecoderOptions};
use object::elf::SHF_GNU_RETAIN;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol, SectionFlags, SectionKind};
use rustc_hash::FxHashMap;
use tdcc_runtime::table::{self, Record};
use tdcc_runtime::{ANCHOR, Encoding, MAX_LENGTH, SECTION};

use super::statement::{Mnemonics, Named};
use super::{Emitter, Isa, Mode, Settings, catalog, encoding};
use crate::Machine;
use crate::output::{self, Syntax};

/// What hand-written assembly needs.
pub struct Support {
    /// To be assembled right before it.
    pub macros: String,
    /// To be linked with it.
    pub object: Vec<u8>,
}

impl Support {
    /// None if it uses no custom mnemonic, or has its own macro for each.
    pub fn for_assembly(machine: &Machine, mode: Mode, text: &str) -> Option<Support> {
        let syntax = if text.contains(".intel_syntax") { Syntax::Intel } else { Syntax::Att };
        let mnemonics = Mnemonics::new(machine.isa(), syntax, [text].into_iter());
        let used: BTreeSet<Named> = mnemonics.used_in(text).collect();
        used.first()?;
        let settings = Settings { mode, syntax: Some(syntax), ..Settings::default() };
        let (emitter, object) = describe(machine, settings, Some(mnemonics), used);
        // The file may have helpers of its own, from `-S`.
        let macros = emitter.macros().replace("\ttdcc_", "\ttdcc_added_");
        Some(Support { macros: macros.replace(".macro tdcc_", ".macro tdcc_added_"), object })
    }
}

fn describe(
    machine: &Machine,
    settings: Settings,
    mnemonics: Option<Mnemonics>,
    used: BTreeSet<Named>,
) -> (Emitter<'_>, Vec<u8>) {
    let mut module = machine.empty_module();
    let emitter = Emitter::for_uses(machine, &mut module, settings, mnemonics, used);
    let listing = emitter.descriptions(&module).expect("something is used");
    let object = output::object(&module, &[output::encode(&listing)], None);
    (emitter, object)
}

/// What the inputs of a link need from it.
pub struct Survey<'m> {
    machine: &'m Machine,
    /// Whether objects that were compiled in bare mode are to run too.
    runs_bare_objects: bool,
    /// Extensions by the bytes that their bodies start with.
    by_opcode: FxHashMap<&'m [u8], Vec<usize>>,
    unlisted: BTreeSet<Named>,
    /// Some object's table lacks the flag that keeps a linker from collecting it.
    pub has_collectable_table: bool,
}

impl<'m> Survey<'m> {
    /// One that has seen no file yet.
    pub fn new(machine: &'m Machine, runs_bare_objects: bool) -> Self {
        let mut by_opcode = FxHashMap::<_, Vec<_>>::default();
        for (index, extension) in machine.isa().extensions().iter().enumerate() {
            let encoding = &extension.encoding;
            let fixed = (0..encoding.body().len()).take_while(|&at| encoding.operand_bits(at) == 0);
            by_opcode.entry(&encoding.body()[..fixed.count().min(2)]).or_default().push(index);
        }
        let unlisted = BTreeSet::new();
        Survey { machine, runs_bare_objects, by_opcode, unlisted, has_collectable_table: false }
    }

    /// Looks at an object, an archive or a shared library. Any other file holds nothing.
    pub fn add_file(&mut self, bytes: &[u8]) {
        let Ok(archive) = ArchiveFile::parse(bytes) else { return self.add_elf(bytes) };
        let members = archive.members().map_while(Result::ok);
        members
            .filter_map(|member| member.data(bytes).ok())
            .for_each(|member| self.add_elf(member));
    }

    fn add_elf(&mut self, bytes: &[u8]) {
        let Ok(file) = object::File::parse(bytes) else { return };
        let records = catalog::tables(bytes).into_iter().flat_map(table::records);
        let described: Vec<_> = records.filter_map(Record::instruction).collect();
        let is_bare = || {
            described.iter().all(|it| it.function().is_none())
                && file.symbols().all(|symbol| symbol.name() != Ok(ANCHOR))
        };
        let known: Vec<Encoding> =
            match !described.is_empty() && self.runs_bare_objects && is_bare() {
                true => Vec::new(),
                false => described.iter().map(|it| it.encoding()).collect(),
            };
        for section in file.sections() {
            if let (Ok(SECTION), SectionFlags::Elf { sh_flags, .. }) =
                (section.name(), section.flags())
            {
                let is_object = file.kind() == ObjectKind::Relocatable;
                self.has_collectable_table |= is_object && !sh_flags.contains(SHF_GNU_RETAIN);
            } else if section.kind() == SectionKind::Text {
                self.add_code(section.data().unwrap_or_default(), &known);
            }
        }
    }

    fn add_code(&mut self, code: &[u8], known: &[Encoding]) {
        let isa = self.machine.isa();
        for (opcode, indexes) in &self.by_opcode {
            let mut wanted = indexes.clone();
            wanted.retain(|&index| !known.contains(&isa.extensions()[index].encoding));
            if wanted.is_empty() {
                continue;
            }
            for at in memchr::memmem::find_iter(code, opcode) {
                wanted.retain(|&index| !self.unlisted.contains(&Named::Extension(index)));
                // A prefix and a REX prefix may stand before the opcode.
                let is_used = |&&index: &&usize| {
                    (at.saturating_sub(2)..=at).any(|start| {
                        isa.extensions()[index].encoding.decode(&code[start..]).is_some()
                            && starts_instruction(isa, code, start)
                    })
                };
                self.unlisted.extend(wanted.iter().find(is_used).map(|&it| Named::Extension(it)));
            }
        }
    }

    /// The object that makes the runtime run the uses that no table lists, if there are any.
    pub fn object(self) -> Option<Vec<u8>> {
        let settings =
            Settings { mode: Mode::Trap, has_unlisted_uses: true, ..Settings::default() };
        (!self.unlisted.is_empty()).then(|| describe(self.machine, settings, None, self.unlisted).1)
    }
}

/// Short encodings also turn up across the ends of real instructions.
fn starts_instruction(isa: &Isa, code: &[u8], start: usize) -> bool {
    /// Decoding from any byte falls into step within far fewer than these.
    const RUN_UP: usize = 8 * MAX_LENGTH;
    let mut at = start.saturating_sub(RUN_UP);
    while at < start {
        let rest = &code[at..];
        let real = Decoder::new(64, rest, DecoderOptions::NONE).decode();
        let mut encodings = isa.extensions().iter().filter(|_| encoding::traps(&real));
        let custom = encodings.find_map(|it| it.encoding.decode(rest)).map(|(_, length)| length);
        at += custom.unwrap_or(if real.is_invalid() { 1 } else { real.len() });
    }
    at == start
}
