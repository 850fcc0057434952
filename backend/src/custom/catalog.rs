//! The instructions that a file's table describes: to check that they agree, and to name them.

use iced_x86::{Formatter, Instruction};
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian, ReadRef};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tdcc_runtime::table::{self, VERSION};
use tdcc_runtime::{Encoding, Operands, SECTION};

use super::description::{Description, RealAlias};
use super::{Isa, encoding};
use crate::output::Syntax;

/// Where a site came from. It is the text of the site's record.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// The instruction's own mnemonic.
    pub instruction: String,
    /// The function that holds it, after inlining. Empty for one that was added to assembly.
    pub function: String,
    /// The file that was compiled.
    pub file: String,
}

/// The tables of an ELF file. An object may have several, and any other file has none.
pub fn tables<'a>(file: impl ReadRef<'a>) -> Vec<&'a [u8]> {
    let header = FileHeader64::<LittleEndian>::parse(file);
    let Ok(sections) = header.and_then(|header| header.sections(LittleEndian, file)) else {
        return Vec::new();
    };
    let named = |it: &&_| sections.section_name(LittleEndian, it) == Ok(SECTION.as_bytes());
    sections.iter().filter(named).filter_map(|it| it.data(LittleEndian, file).ok()).collect()
}

/// Descriptions from any number of tables, without repeats.
#[derive(Default)]
pub struct Catalog {
    instructions: Vec<(Encoding, Description)>,
    by_name: FxHashMap<String, Vec<usize>>,
    aliases: Vec<RealAlias>,
}

impl Catalog {
    /// Adds what an ELF file's table describes. Any other file adds nothing.
    pub fn add_file<'a>(&mut self, file: impl ReadRef<'a>) -> Result<(), String> {
        let damaged = |error| format!("its table of custom instructions is damaged: {error}");
        for record in tables(file).into_iter().flat_map(table::records) {
            if record.version() != VERSION {
                return Err(format!(
                    "its table of custom instructions has version {}, and this tdcc reads version \
                     {VERSION}; compile it again",
                    record.version()
                ));
            }
            if !record.is_known() {
                return Err("its table of custom instructions is from a later tdcc".into());
            }
            if let Some(instruction) = record.instruction() {
                let description = serde_json::from_slice(instruction.text()).map_err(damaged)?;
                self.add(instruction.encoding(), description);
            } else if let Some(text) = record.alias() {
                let alias = serde_json::from_slice(text).map_err(damaged)?;
                if !self.aliases.contains(&alias) {
                    self.aliases.push(alias);
                }
            }
        }
        Ok(())
    }

    /// Adds a target's own. What was added earlier is tried first.
    pub fn add_isa(&mut self, isa: &Isa) {
        isa.extensions().iter().for_each(|it| self.add(it.encoding, it.description.clone()));
        self.aliases.extend(isa.real_aliases.iter().map(|(_, alias)| alias.clone()));
    }

    fn add(&mut self, encoding: Encoding, description: Description) {
        let namesakes = self.by_name.entry(description.name.clone()).or_default();
        let is_same = |&index: &usize| {
            let (known_encoding, known) = &self.instructions[index];
            (known_encoding, &known.classes, &known.meaning)
                == (&encoding, &description.classes, &description.meaning)
        };
        if !namesakes.iter().any(is_same) {
            namesakes.push(self.instructions.len());
            self.instructions.push((encoding, description));
        }
    }

    /// What is wrong, if one name has two definitions, or two names have the same bytes.
    pub fn disagreement(&self) -> Option<String> {
        let show = |index: usize| {
            let (encoding, Description { name, meaning, classes, .. }) = &self.instructions[index];
            let classes: Vec<String> = classes.iter().map(ToString::to_string).collect();
            let (classes, encoding) = (classes.join(", "), encoding::notation(encoding));
            format!("\n  {name} ({classes}) is {meaning}, encoded {encoding}")
        };
        for (index, (_, ours)) in self.instructions.iter().enumerate() {
            // As among real instructions, one mnemonic may serve several widths.
            let mut namesakes = self.by_name[&ours.name].iter().copied();
            let first = namesakes.find(|&it| self.instructions[it].1.classes == ours.classes);
            if let Some(first) = first.filter(|&first| first != index) {
                let both = show(first) + &show(index);
                return Some(format!(
                    "the inputs disagree about the instruction `{}`:{both}",
                    ours.name
                ));
            }
        }
        let encodings: Vec<Encoding> = self.instructions.iter().map(|it| it.0).collect();
        let (first, second) = *encoding::overlaps(&encodings).first()?;
        Some(format!(
            "the inputs disagree about what one encoding means:{}{}",
            show(first),
            show(second)
        ))
    }

    /// The text, the operands and the length of the custom instruction that starts `code`.
    pub fn decode(&self, code: &[u8], syntax: Syntax) -> Option<(String, Operands, usize)> {
        self.instructions.iter().find_map(|(encoding, description)| {
            let (operands, length) = encoding.decode(code)?;
            Some((description.print(&operands, syntax), operands, length))
        })
    }

    /// A real instruction under the first alias that fits it.
    pub fn alias(
        &self,
        instruction: &Instruction,
        formatter: &mut dyn Formatter,
        syntax: Syntax,
    ) -> Option<String> {
        self.aliases.iter().find_map(|alias| alias.print(instruction, formatter, syntax))
    }
}
