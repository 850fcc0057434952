//! Finds custom mnemonics in assembly that a user wrote, and reads the plain uses among them.
//!
//! This is no assembler. Whatever it does not read is left to the [macros](super::macros), which
//! also give the messages for wrong operands.

use std::ops::Range;

use iced_x86::Register;
use rustc_hash::FxHashMap;
use tdcc_runtime::{Address, Base};
use tdcc_tables::CustomKind;

use super::description::Notation;
use super::operand::{Class, REGISTER_COUNT};
use super::{Extension, Isa};
use crate::listing::SiteOperand;
use crate::output::Syntax;

/// What a mnemonic may stand for, by its index in the [`Isa`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Named {
    Extension(usize),
    RealAlias(usize),
}

/// The mnemonics that the assembler does not know by itself.
pub struct Mnemonics {
    names: FxHashMap<String, Vec<Named>>,
    /// What the user's own macros stand for.
    redefined: Vec<Named>,
}

impl Mnemonics {
    /// Those of `isa`, but for any that these texts define as macros of their own.
    pub fn new<'a>(isa: &Isa, syntax: Syntax, texts: impl Iterator<Item = &'a str>) -> Mnemonics {
        let extensions = isa.extensions().iter().enumerate().flat_map(|(index, extension)| {
            extension.description.notations.iter().map(move |it| (it, Named::Extension(index)))
        });
        let aliases = isa.real_aliases.iter().enumerate();
        let aliases = aliases.map(|(index, (_, alias))| (&alias.notation, Named::RealAlias(index)));
        let mut names = FxHashMap::<String, Vec<Named>>::default();
        for (notation, named) in extensions.chain(aliases) {
            names.entry(notation.spelling(syntax).0.to_ascii_lowercase()).or_default().push(named);
        }
        let mut redefined = Vec::new();
        for text in texts {
            for (_, _, rest) in statements(text).filter(|it| it.1.eq_ignore_ascii_case(".macro")) {
                redefined.extend(
                    names.remove(&first_word(rest).0.to_ascii_lowercase()).unwrap_or_default(),
                );
            }
        }
        Mnemonics { names, redefined }
    }

    pub fn is_redefined(&self, named: Named) -> bool {
        self.redefined.contains(&named)
    }

    fn get(&self, mnemonic: &str) -> &[Named] {
        self.names.get(&mnemonic.to_ascii_lowercase()).map_or(&[], Vec::as_slice)
    }

    /// All that the statements of a text may stand for.
    pub fn used_in(&self, text: &str) -> impl Iterator<Item = Named> {
        statements(text).flat_map(|(_, mnemonic, _)| self.get(mnemonic)).copied()
    }

    /// Each statement that is a plain use of a custom instruction: its place, the extension's index
    /// and its operands. A text with directives or comments has none, as they may repeat or hide it.
    pub fn plain_uses(
        &self,
        isa: &Isa,
        text: &str,
        syntax: Syntax,
    ) -> Vec<(Range<usize>, usize, Vec<SiteOperand>)> {
        let has_directive = statements(text).any(|(_, mnemonic, _)| mnemonic.starts_with('.'));
        if has_directive || text.contains(['"', '\'', '#', '/']) {
            return Vec::new();
        }
        let read = |(range, mnemonic, rest): (Range<usize>, &str, &str)| {
            let written = split_operands(rest);
            self.get(mnemonic).iter().find_map(|&named| {
                let Named::Extension(index) = named else { return None };
                let extension = &isa.extensions()[index];
                let mut notations = extension.description.notations.iter();
                let operands = notations.find_map(|notation| {
                    let is_ours = notation.spelling(syntax).0.eq_ignore_ascii_case(mnemonic);
                    is_ours.then(|| read_operands(extension, notation, &written, syntax))?
                })?;
                Some((range.clone(), index, operands))
            })
        };
        statements(text).filter_map(read).collect()
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '$');
    let (word, rest) = text.split_at(text.find(|c| !is_in_word(c)).unwrap_or(text.len()));
    (word, rest.trim())
}

/// Each statement without its labels: its place, its first word, and the rest.
fn statements(text: &str) -> impl Iterator<Item = (Range<usize>, &str, &str)> {
    let mut next = 0;
    text.split(['\n', ';']).map(move |whole| {
        next += whole.len() + 1;
        let mut statement = whole.trim();
        while let Some(after_label) = first_word(statement).1.strip_prefix(':') {
            statement = after_label.trim_start();
        }
        let end = next - 1 - (whole.len() - whole.trim_end().len());
        let (word, rest) = first_word(statement);
        (end - statement.len()..end, word, rest)
    })
}

fn split_operands(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let ends_operand = |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    text.split(ends_operand).map(str::trim).filter(|_| !text.is_empty()).collect()
}

fn read_operands(
    extension: &Extension,
    notation: &Notation,
    written: &[&str],
    syntax: Syntax,
) -> Option<Vec<SiteOperand>> {
    let (shown, custom) = (&notation.spelling(syntax).1, extension.custom);
    if shown.len() != written.len() || notation.computed.is_some() {
        return None;
    }
    // A tied input and its output are one register, under either's name.
    let alone = |index: u8| {
        let index = notation.same.iter().find(|it| it.0 == index).map_or(index, |it| it.1);
        custom.operands[usize::from(index)].tied.unwrap_or(index)
    };
    let read = |(index, &class): (u8, &Class)| {
        let mut texts = shown.iter().zip(written).filter(|it| alone(*it.0) == alone(index));
        let text = texts.next().map(|it| *it.1);
        let fixed = notation.fixed.iter().find(|it| alone(it.0) == alone(index)).map(|it| it.1);
        if texts.any(|other| Some(*other.1) != text) {
            return None;
        }
        Some(match custom.operands[usize::from(index)].kind {
            CustomKind::Memory => SiteOperand::Memory(address(text?, syntax)?),
            CustomKind::Immediate { min, max } => {
                let value = fixed.or_else(|| number(text?.trim_start_matches('$')))?;
                (min..=max).contains(&value).then_some(SiteOperand::Immediate(value))?
            }
            CustomKind::Register { .. } => {
                let number = fixed.map(|it| it as u8).or_else(|| register(text?, class, syntax))?;
                let register = class.register(number);
                (register.full_register() != Register::RSP)
                    .then_some(SiteOperand::Register(register))?
            }
        })
    };
    let operands: Vec<_> =
        (0..).zip(&extension.description.classes).map(read).collect::<Option<_>>()?;
    let is_one_register = matches!(operands[..custom.output_count.into()],
        [SiteOperand::Register(a), SiteOperand::Register(b)] if a.full_register() == b.full_register());
    (!is_one_register).then_some(operands)
}

fn register(text: &str, class: Class, syntax: Syntax) -> Option<u8> {
    (0..REGISTER_COUNT)
        .find(|&it| class.register_name(it, syntax).eq_ignore_ascii_case(text.trim()))
}

fn number(text: &str) -> Option<i64> {
    let text = text.trim();
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let magnitude = match digits.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None if digits.starts_with('0') => u32::from_str_radix(digits, 8),
        None => digits.parse(),
    };
    Some(sign * i64::from(magnitude.ok()?))
}

/// An address of registers and numbers alone.
fn address(text: &str, syntax: Syntax) -> Option<Address> {
    let register = |text: &str| register(text, Class::General(8), syntax);
    let (mut base, mut index, mut scale, mut displacement) = (None, None, 1, 0);
    if syntax == Syntax::Att {
        let (offset, inside) = text.strip_suffix(')')?.split_once('(')?;
        for (position, part) in [offset].into_iter().chain(inside.split(',')).enumerate() {
            match position {
                _ if part.trim().is_empty() => {}
                0 => displacement = number(part)?,
                1 => base = Some(register(part)?),
                2 => index = Some(register(part)?),
                3 => scale = number(part)?,
                _ => return None,
            }
        }
    } else {
        let (size, inside) = text.strip_suffix(']')?.split_once('[')?;
        if !size.is_empty() && !size.trim_end().to_ascii_lowercase().ends_with(" ptr") {
            return None;
        }
        for term in inside.replace('-', "+-").split('+').filter(|term| !term.trim().is_empty()) {
            match (term.split_once('*'), register(term)) {
                (Some((name, factor)), _) if index.is_none() => {
                    (index, scale) = (Some(register(name)?), number(factor)?)
                }
                (_, Some(number)) if base.is_none() => base = Some(number),
                (_, Some(number)) if index.is_none() => index = Some(number),
                _ => displacement += number(term)?,
            }
        }
    }
    let is_valid = matches!(scale, 1 | 2 | 4 | 8) && index != Some(Register::RSP.number() as u8);
    let (base, displacement) =
        (base.map_or(Base::None, Base::Register), displacement.try_into().ok()?);
    is_valid.then_some(Address { base, index, scale: scale as u8, displacement })
}
