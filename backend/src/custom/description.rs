//! What an object says about an instruction or an alias, which is enough to print it.

mod formula;

use iced_x86::{Formatter, Instruction, OpKind};
use serde::{Deserialize, Serialize};
use tdcc_runtime::Operand;
use tdcc_tables::{self as target, Implied};

use self::formula::Formula;
use super::operand::{Actual, Class};
use crate::output::Syntax;

/// A custom instruction, apart from its encoding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    /// Its own mnemonic.
    pub name: String,
    /// What each output takes, and then each input.
    #[serde(rename = "sizes")]
    pub classes: Vec<Class>,
    /// Its DAG, with `$a` to `$d` for the inputs.
    pub meaning: String,
    /// Its aliases, and last its own notation.
    pub notations: Vec<Notation>,
}

/// An alias of a real instruction. Operands are counted as iced-x86 counts them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RealAlias {
    /// The name of the instruction's [`iced_x86::Code`].
    pub code: String,
    /// What its operands take. With these, the alias also fits the instruction's other encodings,
    /// among which an assembler chooses. Tables from tdcc 0.1.0 have none.
    #[serde(default, rename = "sizes")]
    pub classes: Option<Vec<Class>>,
    pub notation: Notation,
}

/// One way to write an instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notation {
    att: Spelling,
    intel: Spelling,
    /// Operands that are not written, because each is the same as another.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub same: Vec<(u8, u8)>,
    /// Operands that are not written, because each is this number or register.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixed: Vec<(u8, i64)>,
    /// Operands that are not written, because they follow from numbers that are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub computed: Option<Formula>,
}

/// A mnemonic, and the operands that follow it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spelling(pub String, pub Vec<u8>);

/// In a [`Spelling`], this stands for an alias's first parameter, and so on.
pub const FIRST_PARAMETER: u8 = 100;

impl Notation {
    /// `position` gives the index that an operand of the record has here.
    pub fn new(
        syntax: &target::Spellings,
        implied: &[(u8, Implied)],
        position: impl Fn(u8) -> u8,
    ) -> Notation {
        let [att, intel] = [syntax.att, syntax.intel].map(|it| {
            Spelling(it.mnemonic.into(), it.operands.iter().map(|&index| position(index)).collect())
        });
        let mut notation =
            Notation { att, intel, same: Vec::new(), fixed: Vec::new(), computed: None };
        for &(index, what) in implied {
            match what {
                Implied::LikeOperand(other) => {
                    notation.same.push((position(index), position(other)))
                }
                Implied::Exactly(number) => notation.fixed.push((position(index), number)),
            }
        }
        notation
    }

    /// The same for an alias of an instruction that has `count` operands.
    pub fn of_alias(alias: &target::Alias, count: usize, position: impl Fn(u8) -> u8) -> Notation {
        let position = |index: u8| match index.checked_sub(count as u8) {
            Some(parameter) => FIRST_PARAMETER + parameter,
            None => position(index),
        };
        let computed = alias.computed.map(|computed| Formula::new(&computed, position));
        Notation { computed, ..Notation::new(&alias.syntax, &alias.implied, position) }
    }

    pub fn spelling(&self, syntax: Syntax) -> &Spelling {
        if syntax == Syntax::Att { &self.att } else { &self.intel }
    }

    /// The text for these operands, if they fit.
    pub fn print(&self, operands: &[Actual], syntax: Syntax) -> Option<String> {
        let operand = |index: u8| operands.get(usize::from(index));
        let is = |index: u8, number: i64| operand(index).is_some_and(|it| it.is(number));
        let fits = self.fixed.iter().all(|&(index, number)| is(index, number))
            && self.same.iter().all(|&(a, b)| operand(b).is_some_and(|it| is(a, it.number)));
        let Spelling(mnemonic, shown) = fits.then(|| self.spelling(syntax))?;
        let parameters = match &self.computed {
            Some(formula) => {
                let computed: Option<Vec<&Actual>> =
                    formula.operands.iter().map(|&it| operand(it)).collect();
                let (numbers, masks): (Vec<_>, Vec<_>) =
                    computed?.iter().map(|it| (it.number, it.mask())).unzip();
                formula.solve(&numbers, &masks)?
            }
            None => Default::default(),
        };
        let text = |&index: &u8| match index.checked_sub(FIRST_PARAMETER) {
            Some(parameter) => Some(syntax.immediate(*parameters.get(usize::from(parameter))?)),
            None => Some(operand(index)?.text.clone()),
        };
        let shown: Option<Vec<String>> = shown.iter().map(text).collect();
        Some(format!("{mnemonic} {}", shown?.join(", ")).trim_end().to_owned())
    }
}

impl Description {
    /// One use, under the first alias that fits it.
    pub fn print(&self, operands: &[Operand], syntax: Syntax) -> String {
        let operands = self.classes.iter().zip(operands);
        let operands: Vec<Actual> =
            operands.map(|(&class, &it)| class.actual(it, syntax)).collect();
        let text = self.notations.iter().find_map(|notation| notation.print(&operands, syntax));
        text.unwrap_or_else(|| self.name.clone())
    }
}

impl RealAlias {
    /// An alias of the instruction that this template is of.
    pub fn new(template: &Instruction, notation: Notation) -> RealAlias {
        let classes = (0..template.op_count()).map(|index| real_class(template, index)).collect();
        RealAlias { code: format!("{:?}", template.code()), classes, notation }
    }

    /// The instruction under this alias, if that fits it.
    pub fn print(
        &self,
        instruction: &Instruction,
        formatter: &mut dyn Formatter,
        syntax: Syntax,
    ) -> Option<String> {
        let classes = || (0..instruction.op_count()).map(|index| real_class(instruction, index));
        // The name of a code starts with its mnemonic.
        let mnemonic = |code: &str| code.split('_').next().map(str::to_owned);
        let code = || format!("{:?}", instruction.code());
        let fits = match &self.classes {
            Some(ours) => {
                classes().eq(ours.iter().copied().map(Some))
                    && mnemonic(&code()) == mnemonic(&self.code)
            }
            None => code() == self.code,
        };
        let operand = |(index, class): (u32, Option<Class>)| {
            let mut text = String::new();
            if let Ok(Some(shown)) = formatter.get_formatter_operand(instruction, index) {
                formatter.format_operand(instruction, &mut text, shown).ok()?;
            }
            let register = instruction.op_register(index).full_register().number() as i64;
            let number = instruction.try_immediate(index).map_or(register, |it| it as i64);
            Some(Actual { class: class?, number, text })
        };
        let operands: Option<Vec<Actual>> =
            fits.then(|| (0..).zip(classes()))?.map(operand).collect();
        self.notation.print(&operands?, syntax)
    }
}

/// What an operand of a real instruction is, if an alias can have it. An immediate is as wide as
/// the operation.
fn real_class(instruction: &Instruction, index: u32) -> Option<Class> {
    let bytes = match instruction.op_kind(index) {
        OpKind::Register => return Class::of_register(instruction.op_register(index)),
        OpKind::Immediate8 => 1,
        OpKind::Immediate16 | OpKind::Immediate8to16 => 2,
        OpKind::Immediate32 | OpKind::Immediate8to32 => 4,
        OpKind::Immediate64 | OpKind::Immediate8to64 | OpKind::Immediate32to64 => 8,
        _ => return None,
    };
    Some(Class::Immediate { bytes, signed: false })
}
