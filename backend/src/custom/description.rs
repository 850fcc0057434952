//! What an object says about an instruction or an alias, which is enough to print it.

use iced_x86::{Formatter, Instruction, OpKind};
use serde::{Deserialize, Serialize};
use tdcc_runtime::Operands;
use tdcc_tables::{self as target, Implied, Term, TermKind};

use super::native::register;
use crate::output::Syntax;

/// The size that marks an operand as an immediate.
pub const IMMEDIATE: u8 = 0;

/// A custom instruction, apart from its encoding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    /// Its own mnemonic.
    pub name: String,
    /// The size in bytes of the result's register, then of each input's.
    pub sizes: Vec<u8>,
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
}

/// A mnemonic, and the operands that follow it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spelling(pub String, pub Vec<u8>);

/// An operand of one use of an instruction.
pub struct Actual {
    /// The register's size in bytes, or [`IMMEDIATE`].
    pub size: u8,
    /// The register's number, or the immediate.
    pub number: i64,
    /// How many bits of `number` count.
    bits: u32,
    pub text: String,
}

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
        let mut notation = Notation { att, intel, same: Vec::new(), fixed: Vec::new() };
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

    pub fn spelling(&self, syntax: Syntax) -> &Spelling {
        if syntax == Syntax::Att { &self.att } else { &self.intel }
    }

    /// The text for these operands, if they fit.
    pub fn print(&self, operands: &[Actual], syntax: Syntax) -> Option<String> {
        let operand = |index: u8| operands.get(usize::from(index));
        let is = |index: u8, number: i64| {
            operand(index).is_some_and(|it| (it.number ^ number) << (64 - it.bits) == 0)
        };
        let fits = self.fixed.iter().all(|&(index, number)| is(index, number))
            && self.same.iter().all(|&(a, b)| operand(b).is_some_and(|it| is(a, it.number)));
        let Spelling(mnemonic, shown) = fits.then(|| self.spelling(syntax))?;
        let shown: Option<Vec<&str>> = shown.iter().map(|&it| Some(&*operand(it)?.text)).collect();
        Some(format!("{mnemonic} {}", shown?.join(", ")).trim_end().to_owned())
    }
}

impl Description {
    /// One use, under the first alias that fits it.
    pub fn print(&self, operands: Operands, syntax: Syntax) -> String {
        let operands = self.sizes.iter().zip(operands).map(|(&size, number)| {
            let text = match (size, syntax) {
                (IMMEDIATE, Syntax::Att) => format!("${number}"),
                (IMMEDIATE, Syntax::Intel) => number.to_string(),
                _ => register_name(number.into(), size, syntax),
            };
            Actual { size, number: number.into(), bits: 8, text }
        });
        let operands: Vec<Actual> = operands.collect();
        let text = self.notations.iter().find_map(|notation| notation.print(&operands, syntax));
        text.unwrap_or_else(|| self.name.clone())
    }
}

pub fn register_name(number: usize, size: u8, syntax: Syntax) -> String {
    let sigil = if syntax == Syntax::Att { "%" } else { "" };
    format!("{sigil}{:?}", register(number, size.into())).to_lowercase()
}

/// The operands of a real instruction, if all are registers or immediates.
pub fn real_operands(
    instruction: &Instruction,
    formatter: &mut dyn Formatter,
) -> Option<Vec<Actual>> {
    let operand = |index: u32| {
        let mut text = String::new();
        if let Ok(Some(shown)) = formatter.get_formatter_operand(instruction, index) {
            formatter.format_operand(instruction, &mut text, shown).ok()?;
        }
        let bits = match instruction.op_kind(index) {
            OpKind::Register => {
                let it = instruction.op_register(index);
                let number = it.full_register().number();
                // AH to BH have no place in a record.
                return (register(number, it.size()) == it).then_some(Actual {
                    size: it.size() as u8,
                    number: number as i64,
                    bits: 8,
                    text,
                });
            }
            OpKind::Immediate8 => 8,
            OpKind::Immediate16 | OpKind::Immediate8to16 => 16,
            OpKind::Immediate32 | OpKind::Immediate8to32 => 32,
            _ => 64,
        };
        let number = instruction.try_immediate(index).ok()? as i64;
        Some(Actual { size: IMMEDIATE, number, bits, text })
    };
    (0..instruction.op_count()).map(operand).collect()
}

/// A meaning as a DAG. A term that is used twice gets a name.
pub fn print_meaning(terms: &[Term]) -> String {
    let mut uses = vec![0; terms.len()];
    for term in terms {
        if let TermKind::Applied(_, args) = term.kind {
            args.iter().for_each(|&arg| uses[arg as usize] += 1);
        }
    }
    enum Step {
        Term(usize),
        Text(String),
    }
    let (mut text, mut printed) = (String::new(), vec![false; terms.len()]);
    let mut steps = vec![Step::Term(terms.len() - 1)];
    while let Some(step) = steps.pop() {
        let index = match step {
            Step::Term(index) => index,
            Step::Text(piece) => {
                text += &piece;
                continue;
            }
        };
        match terms[index].kind {
            TermKind::FromInput(input) => text.extend(['$', char::from(b'a' + input)]),
            TermKind::Literal(number @ -255..=255) => text += &number.to_string(),
            TermKind::Literal(number) => {
                text += &format!("{:#X}", terms[index].ty.lane().unsigned(number))
            }
            TermKind::Applied(..) if printed[index] => text += &format!("$t{index}"),
            TermKind::Applied(name, args) => {
                // A name for `(bitconvert $a)` would be harder to read than the term itself.
                let is_leaf =
                    |&arg: &u32| !matches!(terms[arg as usize].kind, TermKind::Applied(..));
                printed[index] = uses[index] > 1 && !args.iter().all(is_leaf);
                let ty = terms[index].ty;
                // Where a type does not follow from the arguments, it is written.
                let cast = ty != terms[args[usize::from(name == "select")] as usize].ty
                    && !name.starts_with("set")
                    || matches!(terms[args[0] as usize].kind, TermKind::Literal(_))
                        && ty.is_vector();
                text += &if cast { format!("({ty} ({name} ") } else { format!("({name} ") };
                let label = if printed[index] { format!(":$t{index}") } else { String::new() };
                steps.push(Step::Text(format!("{}{label}", if cast { "))" } else { ")" })));
                for (position, &arg) in args.iter().enumerate().rev() {
                    steps.push(Step::Term(arg as usize));
                    steps.extend((position > 0).then(|| Step::Text(", ".into())));
                }
            }
        }
    }
    text
}
