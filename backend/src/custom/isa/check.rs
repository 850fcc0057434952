//! The faults in records that only a decoder, an assembler or an evaluator can find.

use iced_x86::{CpuidFeature, Mnemonic};
use rustc_hash::FxHashMap;
use tdcc_ir::{Cond, Op, Type, evaluate_bits};
use tdcc_runtime::Encoding;
use tdcc_tables::{CustomOperand, InstructionId, Spellings, Target};
use tdgen::{Error, Records};

use super::{Extension, Isa, Templates};
use crate::custom::macros::arithmetic;
use crate::custom::{PatternedMemory, Samples, encoding, lanes};
use crate::output::Syntax;

impl Isa {
    /// Refuses bytes that a processor could run or that two records share, taken mnemonics, and a
    /// false `isCommutable`.
    pub(crate) fn check(
        &self,
        target: &Target,
        templates: Templates<'_>,
        records: &Records,
    ) -> Result<(), Error> {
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

        for alias in target.aliases.iter() {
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

        let taken = real_mnemonics(target, templates);
        let own = self.extensions.iter().map(|it| (it.instruction.name, it.custom.syntax));
        for (name, Spellings { att, intel }) in
            own.chain(target.aliases.iter().map(|it| (it.name, it.syntax)))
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

impl Extension {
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

/// Each word that starts a real instruction in tdcc's assembly, and whether a record may take it.
/// Otherwise each instruction that tdcc learns could break a user's file.
fn real_mnemonics(target: &Target, templates: Templates<'_>) -> FxHashMap<String, bool> {
    use {CpuidFeature::*, Mnemonic::*};
    let mut words =
        FxHashMap::from_iter(["lock", "nop", "xchg", "xchgq"].map(|it| (it.into(), false)));
    for syntax in [Syntax::Att, Syntax::Intel] {
        let mut formatter = syntax.formatter();
        for id in 0..target.instructions.len() as InstructionId {
            let has_alias = target.aliases.iter().any(|it| it.instruction == id);
            for template in templates(id) {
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
