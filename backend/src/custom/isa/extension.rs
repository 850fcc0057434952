//! One custom instruction, with its meaning as IR.

use std::ops::Range;
use std::sync::OnceLock;

use tdcc_ir::Function;
use tdcc_runtime::Encoding;
use tdcc_tables::{Custom, Instruction, Lowered, State, Target};

use crate::custom::description::{Description, FIRST_PARAMETER, Notation, Spelling};
use crate::custom::encoding::{self, Safety};
use crate::custom::evaluate::{self, Memory};
use crate::custom::lanes;
use crate::custom::operand::Class;
use crate::output::Syntax;

/// One custom instruction.
pub struct Extension {
    /// Its row of the table of custom instructions.
    pub custom: &'static Custom,
    pub(in crate::custom) instruction: &'static Instruction,
    /// Empty if it has none.
    pub builtin: &'static str,
    /// Its bytes.
    pub encoding: Encoding,
    pub(in crate::custom) description: Description,
    lowered: OnceLock<Lowered>,
    scalar_function: OnceLock<Function>,
}

impl Extension {
    pub(super) fn new(target: &Target, custom: &'static Custom) -> Extension {
        let instruction = &target.instructions.0[custom.instruction as usize];
        Extension {
            custom,
            instruction,
            builtin: custom.intrinsic.map_or("", |(id, _)| target.intrinsics[id as usize].builtin),
            encoding: encoding::of(instruction, custom),
            lowered: OnceLock::new(),
            scalar_function: OnceLock::new(),
            description: Description {
                name: custom.syntax.att.mnemonic.into(),
                classes: custom.operands.iter().map(Class::of).collect(),
                meaning: meaning_text(custom),
                notations: vec![Notation::new(&custom.syntax, &[], |index| index)],
            },
        }
    }

    /// Its mnemonic.
    pub fn name(&self) -> &str {
        &self.description.name
    }

    /// Its record's name.
    pub fn record_name(&self) -> &'static str {
        self.instruction.name
    }

    /// Its meaning as one block of IR, defined for all inputs. It takes the ins and then the states
    /// that it reads, and gives the outs and then the states that it writes.
    pub fn function(&self) -> &Function {
        &self.lowered().function
    }

    fn lowered(&self) -> &Lowered {
        self.lowered.get_or_init(|| self.custom.meaning.lower())
    }

    /// The same, with vectors taken apart into their lanes. A 128-bit parameter or result stays a
    /// `v2i64`, which `extractelt` reads and `insertelt` makes.
    pub fn scalar_function(&self) -> &Function {
        self.scalar_function.get_or_init(|| lanes::scalar_form(self.function()))
    }

    /// The results of [`function`](Self::function) for these parameters, all zero-extended.
    pub fn evaluate(&self, params: &[u128], memory: &mut dyn Memory) -> Vec<u128> {
        evaluate::results(self.function(), params, memory)
    }

    /// The same for each term of its meaning. A store has no value.
    pub fn evaluate_terms(&self, params: &[u128], memory: &mut dyn Memory) -> Vec<Option<u128>> {
        let values = evaluate::values(self.function(), params, memory);
        self.lowered().values.iter().map(|value| value.map(|it| values[it])).collect()
    }

    /// Its DAG, with `$a`, `$b` and so on for the inputs.
    pub fn meaning_text(&self) -> &str {
        &self.description.meaning
    }

    /// Its encoding, as processor manuals write one.
    pub fn encoding_text(&self) -> String {
        encoding::notation(&self.encoding)
    }

    /// Why processors trap on it.
    pub fn safety(&self) -> Safety {
        match self.custom.automatic_encoding {
            true => Safety::Promised,
            false => encoding::safety(self.instruction, &self.encoding)
                .expect("unsafe encodings were refused"),
        }
    }

    /// How AT&T syntax writes it, and then each alias, with the names that the meaning uses.
    pub fn examples(&self) -> Vec<String> {
        let name = |index: u8| match index.checked_sub(FIRST_PARAMETER) {
            Some(parameter) => format!("$n{parameter}"),
            None => operand_name(self.custom, index),
        };
        let example = |notation: &Notation| {
            let Spelling(mnemonic, operands) = notation.spelling(Syntax::Att);
            let operands: Vec<String> = operands.iter().copied().map(name).collect();
            let same = (0..)
                .zip(self.custom.operands.0)
                .filter_map(|(index, it)| Some((index, it.tied?)))
                .chain(notation.same.clone());
            let same = same.map(|(index, other)| format!("; {} is {}", name(index), name(other)));
            let computed = notation.computed.iter().flat_map(|it| &it.operands);
            let computed = computed.map(|&index| format!("; {} is computed", name(index)));
            let fixed = notation.fixed.iter().map(|&(index, number)| {
                let value = match self.description.classes[usize::from(index)] {
                    class if class.is_register() => class.register_name(number as u8, Syntax::Att),
                    _ => number.to_string(),
                };
                format!("; {} is {value}", name(index))
            });
            format!(
                "{mnemonic} {}{}",
                operands.join(", "),
                same.chain(fixed).chain(computed).collect::<String>()
            )
        };
        let (own, aliases) = self.description.notations.split_last().expect("it has its own");
        [own].into_iter().chain(aliases).map(example).collect()
    }
}

/// How the meaning's text names an operand. The record's own names would make equal instructions differ.
fn operand_name(custom: &Custom, index: u8) -> String {
    match index.checked_sub(custom.output_count) {
        Some(input) => format!("${}", char::from(b'a' + input)),
        None if index == 0 => "$dst".into(),
        None => format!("$dst{}", index + 1),
    }
}

/// The text by which linked objects tell whether they mean the same.
fn meaning_text(custom: &Custom) -> String {
    let names = |operands: Range<u8>, states: &[State]| -> Vec<String> {
        let states = states.iter().map(|it| format!("{}:{}", it.name, it.ty));
        operands.map(|index| operand_name(custom, index)).chain(states).collect()
    };
    let (outputs, count) = (custom.output_count, custom.operands.len() as u8);
    let is_one_value = outputs == 1 && custom.writes.is_empty() && !custom.stores;
    custom.meaning.print(
        &names(outputs..count, &custom.reads),
        &names(0..outputs, &custom.writes),
        is_one_value,
    )
}
