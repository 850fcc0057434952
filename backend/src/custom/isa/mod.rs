//! A target's custom instructions and aliases, ready for use and checked against real ones.

mod check;
mod extension;

use rustc_hash::{FxHashMap, FxHashSet};
use tdcc_ir::IntrinsicId;
use tdcc_tables::{Custom, InstructionId, Target};

pub use self::extension::Extension;
use super::description::{Notation, RealAlias};

/// Gives the decoded forms of a real instruction.
pub(crate) type Templates<'a> = &'a dyn Fn(InstructionId) -> &'a [iced_x86::Instruction];

/// All that a target adds to x86-64.
pub struct Isa {
    extensions: Vec<Extension>,
    by_intrinsic: FxHashMap<u32, usize>,
    pub(super) real_aliases: Vec<(iced_x86::Instruction, RealAlias)>,
}

impl Isa {
    pub(crate) fn new(target: &Target, templates: Templates<'_>) -> Isa {
        let mut isa = Isa {
            extensions: Vec::new(),
            by_intrinsic: FxHashMap::default(),
            real_aliases: Vec::new(),
        };
        for (index, custom) in target.customs.0.iter().enumerate() {
            isa.by_intrinsic.extend(custom.intrinsic.map(|(id, _)| (id, index)));
            isa.extensions.push(Extension::new(target, custom));
        }
        for alias in target.aliases.iter() {
            let operands = target.instructions[alias.instruction as usize].operands;
            if let Some(index) = Custom::find(&target.customs, alias.instruction) {
                let notations = &mut isa.extensions[index].description.notations;
                let notation = Notation::of_alias(alias, operands.len(), |index| index);
                notations.insert(notations.len() - 1, notation);
            } else if let Some(template) = templates(alias.instruction).first() {
                let position =
                    |index: u8| operands[usize::from(index)].positions.trailing_zeros() as u8;
                let notation = Notation::of_alias(alias, operands.len(), position);
                isa.real_aliases.push((*template, RealAlias::new(template, notation)));
            }
        }
        isa
    }

    /// The custom instructions, in the order of their records.
    pub fn extensions(&self) -> &[Extension] {
        &self.extensions
    }

    /// The custom instruction that an intrinsic stands for, if any.
    pub fn for_intrinsic(&self, id: IntrinsicId) -> Option<&Extension> {
        self.by_intrinsic.get(&id.as_u32()).map(|&index| &self.extensions[index])
    }

    /// The mnemonics of its records, in lower case. In assembly they hide real ones.
    pub(crate) fn hidden_mnemonics(&self, target: &Target) -> FxHashSet<String> {
        let own = self.extensions.iter().map(|it| it.custom.syntax);
        let all = own.chain(target.aliases.iter().map(|it| it.syntax));
        all.flat_map(|it| [it.att, it.intel]).map(|it| it.mnemonic.to_ascii_lowercase()).collect()
    }
}
