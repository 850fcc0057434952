//! A target's custom instructions and aliases, ready for use and checked against real ones.

use std::ops::Range;
use std::sync::OnceLock;

use iced_x86::{CpuidFeature, Mnemonic};
use rustc_hash::{FxHashMap, FxHashSet};
use tdcc_runtime::Encoding;
use tdcc_tables::{
    Custom, CustomOperand, Instruction, InstructionId, Lowered, Spellings, State, Type,
};
use tdgen::{Error, Records};

use super::description::{Description, FIRST_PARAMETER, Notation, RealAlias, Spelling};
use super::encoding::{self, Safety};
use super::evaluate::{self, Memory, PatternedMemory};
use super::macros::arithmetic;
use super::operand::Class;
use super::{Samples, lanes};
use crate::Machine;
use crate::output::Syntax;
use tdcc_ir::{Cond, Function, IntrinsicId, Op, evaluate_bits};

/// One custom instruction.
pub struct Extension {
    /// Its row of the table of custom instructions.
    pub custom: &'static Custom,
    pub(super) instruction: &'static Instruction,
    /// Empty if it has none.
    pub builtin: &'static str,
    /// Its bytes.
    pub encoding: Encoding,
    pub(super) description: Description,
    lowered: OnceLock<Lowered>,
    scalar_function: OnceLock<Function>,
}

impl Extension {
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

    /// Inputs whose result changes when the first two change places, if some samples show any.
    fn refute_commutativity(&self) -> Option<Vec<i128>> {
        const TRIES: usize = 200;
        let (custom, mut samples) = (self.custom, Samples::new(0));
        let effects = |params: &[u128]| {
            let mut memory = PatternedMemory::default();
            (self.evaluate(params, &mut memory), memory)
        };
        let has_nan = |params: &[u128]| {
            let is_nan = |(input, &bits): (&CustomOperand, &u128)| {
                let unordered = Op::Compare(Cond::FUnordered);
                input.seen.lane().is_float()
                    && evaluate_bits(unordered, input.seen.to_int(), &[(input.seen, bits); 2])
                        != Some(0)
            };
            custom.inputs().iter().zip(params).any(is_nan)
        };
        let params = |round: usize| {
            let mut params: Vec<u128> =
                custom.inputs().iter().map(|it| samples.input(it)).collect();
            params.extend(custom.reads.iter().map(|it| samples.value(it.ty)));
            if round == 0 {
                params[..2].copy_from_slice(&[1, 2]);
            }
            params
        };
        // Of two NaNs the first wins, which whoever calls a sum commutable does not mind.
        let found = (0..TRIES).map(params).filter(|it| !has_nan(it)).find(|params| {
            let mut swapped = params.clone();
            swapped.swap(0, 1);
            effects(params) != effects(&swapped)
        })?;
        let signed = |(&ty, bits): (&Type, u128)| match ty.is_int() {
            true => ty.signed(bits as i64).into(),
            false => bits as i128,
        };
        Some(custom.meaning.params.iter().zip(found).map(signed).collect())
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

/// All that a target adds to x86-64.
pub struct Isa {
    extensions: Vec<Extension>,
    by_intrinsic: FxHashMap<u32, usize>,
    pub(super) real_aliases: Vec<(iced_x86::Instruction, RealAlias)>,
}

impl Isa {
    pub(crate) fn new(machine: &Machine) -> Isa {
        let target = &machine.target;
        let mut isa = Isa {
            extensions: Vec::new(),
            by_intrinsic: FxHashMap::default(),
            real_aliases: Vec::new(),
        };
        for (index, custom) in target.customs.0.iter().enumerate() {
            let instruction = machine.instruction(custom.instruction);
            isa.by_intrinsic.extend(custom.intrinsic.map(|(id, _)| (id, index)));
            isa.extensions.push(Extension {
                custom,
                instruction,
                builtin: custom
                    .intrinsic
                    .map_or("", |(id, _)| target.intrinsics[id as usize].builtin),
                encoding: encoding::of(instruction, custom),
                lowered: OnceLock::new(),
                scalar_function: OnceLock::new(),
                description: Description {
                    name: custom.syntax.att.mnemonic.into(),
                    classes: custom.operands.iter().map(Class::of).collect(),
                    meaning: meaning_text(custom),
                    notations: vec![Notation::new(&custom.syntax, &[], |index| index)],
                },
            });
        }
        for alias in target.aliases.iter() {
            let operands = machine.instruction(alias.instruction).operands;
            if let Some(index) = Custom::find(&target.customs, alias.instruction) {
                let notations = &mut isa.extensions[index].description.notations;
                let notation = Notation::of_alias(alias, operands.len(), |index| index);
                notations.insert(notations.len() - 1, notation);
            } else if let Some(template) = machine.templates(alias.instruction).first() {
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
    pub(crate) fn hidden_mnemonics(&self, machine: &Machine) -> FxHashSet<String> {
        let own = self.extensions.iter().map(|it| it.custom.syntax);
        let all = own.chain(machine.target.aliases.iter().map(|it| it.syntax));
        all.flat_map(|it| [it.att, it.intel]).map(|it| it.mnemonic.to_ascii_lowercase()).collect()
    }

    /// Refuses bytes that a processor could run or that two records share, taken mnemonics, and a
    /// false `isCommutable`.
    pub(crate) fn check(&self, machine: &Machine, records: &Records) -> Result<(), Error> {
        let record = |name: &str| records.get(name).expect("the tables come from these records");
        let name_of = |index: usize| self.extensions[index].instruction.name;
        let mut faults = Vec::new();
        for (index, it) in self.extensions.iter().enumerate() {
            if !it.custom.automatic_encoding
                && let Err(clash) = encoding::safety(it.instruction, &it.encoding)
            {
                let message =
                    format!("the encoding of `{}` clashes with x86-64: {clash}", name_of(index));
                faults.push((
                    name_of(index),
                    message,
                    "choose another Opcode, or leave it out to get an encoding that always traps",
                ));
            }
            if it.instruction.commutable
                && let Some(inputs) = it.refute_commutativity()
            {
                let message = format!(
                    "`{}` is not commutable: the inputs {inputs:?} give another result with the first two swapped",
                    name_of(index)
                );
                faults.push((name_of(index), message, "leave out isCommutable"));
            }
        }
        let encodings: Vec<Encoding> = self.extensions.iter().map(|it| it.encoding).collect();
        for (earlier, later) in encoding::overlaps(&encodings) {
            let message = format!(
                "the encoding of `{}` clashes with that of `{}`, {}",
                name_of(later),
                self.extensions[earlier].name(),
                self.extensions[earlier].encoding_text()
            );
            let advice = match self.extensions[later].custom.automatic_encoding {
                true => "their names have the same hash: rename one, or give one an Opcode",
                false => "choose another Opcode, or leave it out to get an encoding of its own",
            };
            faults.push((name_of(later), message, advice));
        }

        for alias in machine.target.aliases.iter() {
            let Some(computed) = alias.computed else { continue };
            let function = lanes::scalar_form(&computed.meaning.lower().function);
            if let Err(op) = arithmetic::lines(&function, &[]) {
                let message = format!("the assembler cannot compute this `{}`", op.name());
                faults.push((
                    alias.name,
                    message,
                    "it has no floats, and no more than 64 bits for a step",
                ));
            }
        }

        let taken = real_mnemonics(machine);
        let own = self.extensions.iter().map(|it| (it.instruction.name, it.custom.syntax));
        for (name, Spellings { att, intel }) in
            own.chain(machine.target.aliases.iter().map(|it| (it.name, it.syntax)))
        {
            if let Some(it) = [att, intel]
                .iter()
                .find(|it| taken.get(&it.mnemonic.to_ascii_lowercase()) == Some(&false))
            {
                let message = format!(
                    "the name `{}` is taken by an x86-64 instruction that tdcc emits",
                    it.mnemonic
                );
                faults.push((
                    name,
                    message,
                    "choose another name, so that assembly means one thing",
                ));
            }
        }

        let mut faults = faults.into_iter();
        let Some((name, message, advice)) = faults.next() else { return Ok(()) };
        let first = record(name).error(message).with_note(advice);
        Err(faults.fold(first, |error, (name, message, _)| {
            error.with_label(record(name).location(), message)
        }))
    }
}

/// Each word that starts a real instruction in tdcc's assembly, and whether a record may take it.
/// Otherwise each instruction that tdcc learns could break a user's file.
fn real_mnemonics(machine: &Machine) -> FxHashMap<String, bool> {
    use {CpuidFeature::*, Mnemonic::*};
    let mut words =
        FxHashMap::from_iter(["lock", "nop", "xchg", "xchgq"].map(|it| (it.into(), false)));
    for syntax in [Syntax::Att, Syntax::Intel] {
        let mut formatter = syntax.formatter();
        for id in 0..machine.target.instructions.len() as InstructionId {
            let has_alias = machine.target.aliases.iter().any(|it| it.instruction == id);
            for template in machine.templates(id) {
                let is_basic =
                    matches!(template.cpuid_features(), [INTEL8086 | INTEL186 | INTEL386 | X64])
                        && !matches!(
                            template.mnemonic(),
                            Shld | Shrd | Bt | Btc | Btr | Bts | Adc | Sbb
                        );
                let mut text = String::new();
                formatter.format_mnemonic(template, &mut text);
                for word in text.split(' ') {
                    *words.entry(word.into()).or_insert(true) &= !is_basic && !has_alias;
                }
            }
        }
    }
    words
}
