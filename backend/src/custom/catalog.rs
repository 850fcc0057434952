//! The instructions that a file's table describes: to check that they agree, and to name them.

use iced_x86::{Formatter, Instruction};
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian, ReadRef};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tdcc_runtime::table::{self, VERSION};
use tdcc_runtime::{Encoding, SECTION};

use super::description::{Description, RealAlias, real_operands};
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

impl Origin {
    /// Each site of a profile, with how often it ran.
    pub fn counts(profile: &[u8]) -> impl Iterator<Item = (Origin, u64)> {
        let sites = table::records(profile).filter_map(table::Record::site);
        sites.filter_map(|site| Some((serde_json::from_slice(site.text()).ok()?, site.count())))
    }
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
        let header = FileHeader64::<LittleEndian>::parse(file);
        let sections = header.and_then(|header| header.sections(LittleEndian, file));
        let section =
            sections.ok().and_then(|it| it.section_by_name(LittleEndian, SECTION.as_bytes()));
        let table =
            section.and_then(|(_, it)| it.data(LittleEndian, file).ok()).unwrap_or_default();

        let damaged = |error| format!("its table of custom instructions is damaged: {error}");
        for record in table::records(table) {
            if record.version() != VERSION {
                return Err(format!(
                    "its table of custom instructions has version {}, and this tdcc reads version \
                     {VERSION}; compile it again",
                    record.version()
                ));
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
            (known_encoding, &known.sizes, &known.meaning)
                == (&encoding, &description.sizes, &description.meaning)
        };
        if !namesakes.iter().any(is_same) {
            namesakes.push(self.instructions.len());
            self.instructions.push((encoding, description));
        }
    }

    /// What is wrong, if one name has two definitions, or two names have the same bytes.
    pub fn disagreement(&self) -> Option<String> {
        let show = |index: usize| {
            let (encoding, Description { name, meaning, sizes, .. }) = &self.instructions[index];
            let (bits, encoding) =
                (u32::from(*sizes.first().unwrap_or(&0)) * 8, encoding::notation(encoding));
            format!("\n  {name}, of {bits} bits, is {meaning}, encoded {encoding}")
        };
        for (index, (_, ours)) in self.instructions.iter().enumerate() {
            // As among real instructions, one mnemonic may serve several widths.
            let mut namesakes = self.by_name[&ours.name].iter().copied();
            let first = namesakes.find(|&it| self.instructions[it].1.sizes == ours.sizes);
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

    /// The text and the length of the custom instruction that starts `code`, if one does.
    pub fn decode(&self, code: &[u8], syntax: Syntax) -> Option<(String, usize)> {
        self.instructions.iter().find_map(|(encoding, description)| {
            let (operands, length) = encoding.decode(code)?;
            Some((description.print(operands, syntax), length))
        })
    }

    /// A real instruction under the first alias that fits it.
    pub fn alias(
        &self,
        instruction: &Instruction,
        formatter: &mut dyn Formatter,
        syntax: Syntax,
    ) -> Option<String> {
        let mut aliases =
            self.aliases.iter().filter(|it| it.code == format!("{:?}", instruction.code()));
        aliases.find_map(|it| it.notation.print(&real_operands(instruction, formatter)?, syntax))
    }
}
