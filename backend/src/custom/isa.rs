//! A target's custom instructions and aliases, ready for use and checked against real ones.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use tdcc_runtime::Encoding;
use tdcc_tables::{Custom, Instruction, InstructionId, OperandKind, Spellings};
use tdgen::{Error, Records};

use super::description::{Description, Notation, RealAlias, Spelling, print_meaning};
use super::encoding::{self, Safety};
use super::meaning::{self, Purpose};
use super::operand::Class;
use crate::Machine;
use crate::output::Syntax;
use tdcc_ir::{Block, Function, IntrinsicId};

/// What a meaning's loads and stores reach when it is evaluated.
pub trait Memory {
    /// The little-endian value of these bytes.
    fn load(&mut self, address: u64, bytes: u32) -> u128;
    /// Writes the low bytes of `bits`.
    fn store(&mut self, address: u64, bytes: u32, bits: u128);
}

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
    function: OnceLock<Function>,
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
        self.function.get_or_init(|| meaning::function(self.custom, Purpose::Reading))
    }

    /// The same, with vectors taken apart into their lanes.
    pub fn scalar_function(&self) -> &Function {
        self.function()
    }

    /// The results of [`function`](Self::function) for these parameters, all zero-extended.
    pub fn evaluate(&self, params: &[u128], _memory: &mut dyn Memory) -> Vec<u128> {
        let params: Vec<i64> = params.iter().map(|&it| it as i64).collect();
        vec![self.custom.types[0].unsigned(self.result(&params)).into()]
    }

    /// Its DAG, with `$a` to `$d` for the inputs.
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
            false => encoding::safety(&self.encoding).expect("unsafe encodings were refused"),
        }
    }

    /// How AT&T syntax writes it, and then each alias, with the names that the meaning uses.
    pub fn examples(&self) -> Vec<String> {
        let name = |index: u8| ["$dst", "$a", "$b", "$c", "$d"][usize::from(index)];
        let example = |notation: &Notation| {
            let Spelling(mnemonic, operands) = notation.spelling(Syntax::Att);
            let operands: Vec<&str> = operands.iter().copied().map(name).collect();
            let same =
                self.instruction.tied().map(|it| (it, 0)).into_iter().chain(notation.same.clone());
            let same = same.map(|(index, other)| format!("; {} is {}", name(index), name(other)));
            let fixed = notation.fixed.iter().map(|&(index, number)| {
                let value = match self.description.classes[usize::from(index)] {
                    class if class.is_register() => class.register_name(number as u8, Syntax::Att),
                    _ => number.to_string(),
                };
                format!("; {} is {value}", name(index))
            });
            format!("{mnemonic} {}{}", operands.join(", "), same.chain(fixed).collect::<String>())
        };
        let (own, aliases) = self.description.notations.split_last().expect("it has its own");
        [own].into_iter().chain(aliases).map(example).collect()
    }

    /// Its result for these inputs, sign-extended.
    pub(super) fn result(&self, inputs: &[i64]) -> i64 {
        let function = self.function();
        let entry = &function.blocks[Block::ENTRY];
        let values =
            meaning::evaluate(function, entry.params.iter().copied().zip(inputs.iter().copied()));
        values[entry.end.args[0]].expect("a meaning is defined for all inputs")
    }

    /// Whether its immediate may be this byte.
    pub(super) fn takes_immediate(&self, byte: u8) -> bool {
        self.instruction.inputs().iter().all(|input| match input.kind {
            OperandKind::Immediate(min, max) => (min..=max).contains(&(byte as i8).into()),
            _ => true,
        })
    }

    /// Inputs whose result changes when the first two change places, if some samples show any.
    fn refute_commutativity(&self) -> Option<Vec<i64>> {
        const SAMPLES: [i64; 7] =
            [1, 2, 0, -1, 0x0123_4567_89AB_CDEF, -0x61C8_8646_80B5_83EB, i32::MIN as i64];
        let types = &self.custom.types[1..];
        let pairs = (0..SAMPLES.len()).flat_map(|second| (0..second).map(move |it| (it, second)));
        let inputs = |(first, second): (usize, usize)| -> Vec<i64> {
            let picks = [first, second, first + second, first + 2 * second];
            types.iter().zip(picks).map(|(ty, it)| ty.signed(SAMPLES[it % SAMPLES.len()])).collect()
        };
        pairs.map(inputs).find(|inputs| {
            let mut swapped = inputs.clone();
            swapped.swap(0, 1);
            self.result(inputs) != self.result(&swapped)
        })
    }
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
                function: OnceLock::new(),
                description: Description {
                    name: custom.syntax.att.mnemonic.into(),
                    classes: custom.operands.iter().map(Class::of).collect(),
                    meaning: print_meaning(&custom.meaning),
                    notations: vec![Notation::new(&custom.syntax, &[], |index| index)],
                },
            });
        }
        for alias in target.aliases.iter() {
            if let Some(index) = Custom::find(&target.customs, alias.instruction) {
                let notations = &mut isa.extensions[index].description.notations;
                let notation = Notation::new(&alias.syntax, &alias.implied, |index| index);
                notations.insert(notations.len() - 1, notation);
            } else if let Some(template) = machine.templates(alias.instruction).first() {
                let operands = machine.instruction(alias.instruction).operands;
                let position =
                    |index: u8| operands[usize::from(index)].positions.trailing_zeros() as u8;
                let notation = Notation::new(&alias.syntax, &alias.implied, position);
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

    /// Refuses bytes that a processor could run or that two records share, taken mnemonics, and a
    /// false `isCommutable`.
    pub(crate) fn check(&self, machine: &Machine, records: &Records) -> Result<(), Error> {
        let record = |name: &str| records.get(name).expect("the tables come from these records");
        let name_of = |index: usize| self.extensions[index].instruction.name;
        let mut faults = Vec::new();
        for (index, it) in self.extensions.iter().enumerate() {
            if !it.custom.automatic_encoding
                && let Err(clash) = encoding::safety(&it.encoding)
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

        let taken = real_mnemonics(machine);
        let own = self.extensions.iter().map(|it| (it.instruction.name, it.custom.syntax));
        for (name, Spellings { att, intel }) in
            own.chain(machine.target.aliases.iter().map(|it| (it.name, it.syntax)))
        {
            if let Some(it) =
                [att, intel].iter().find(|it| taken.contains(&it.mnemonic.to_ascii_lowercase()))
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

/// Every word that starts a real instruction in tdcc's assembly, where a macro would hide it.
fn real_mnemonics(machine: &Machine) -> FxHashSet<String> {
    let mut words: FxHashSet<String> =
        ["lock", "nop", "xchg", "xchgq"].into_iter().map(String::from).collect();
    for syntax in [Syntax::Att, Syntax::Intel] {
        let mut formatter = syntax.formatter();
        for template in (0..machine.target.instructions.len())
            .flat_map(|id| machine.templates(id as InstructionId))
        {
            let mut text = String::new();
            formatter.format_mnemonic(template, &mut text);
            words.extend(text.split(' ').map(String::from));
        }
    }
    words
}
