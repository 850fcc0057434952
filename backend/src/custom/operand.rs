//! The operands of custom instructions and aliases, as assembly spells them.

use std::fmt;

use iced_x86::Register;
use regalloc2::{PReg, RegClass};
use serde::{Deserialize, Serialize};
use tdcc_runtime::{Address, Base, Operand};
use tdcc_tables::{CustomKind, CustomOperand};

use crate::listing::sized_register;
use crate::output::Syntax;

/// How many registers a bank has.
pub const REGISTER_COUNT: u8 = 16;

/// What an operand takes. Tables and macros know it by one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub enum Class {
    /// A general register of this many bytes.
    General(u8),
    Vector,
    Memory,
    /// `signed` only says how it is printed.
    Immediate {
        bytes: u8,
        signed: bool,
    },
}

const BYTE: Class = Class::Immediate { bytes: 1, signed: false };

impl From<Class> for u8 {
    fn from(class: Class) -> u8 {
        match class {
            BYTE => 0,
            Class::General(bytes) => bytes,
            Class::Vector => 16,
            Class::Memory => 32,
            Class::Immediate { bytes, signed } => bytes + if signed { 128 } else { 64 },
        }
    }
}

impl TryFrom<u8> for Class {
    type Error = String;

    fn try_from(number: u8) -> Result<Class, String> {
        Ok(match number {
            0 => BYTE,
            1 | 2 | 4 | 8 => Class::General(number),
            16 => Class::Vector,
            32 => Class::Memory,
            66 | 68 | 72 | 130 | 132 => {
                Class::Immediate { bytes: number % 64, signed: number > 128 }
            }
            _ => return Err(format!("no operand has the size {number}")),
        })
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Class::General(bytes) => write!(f, "r{}", 8 * bytes),
            Class::Vector => f.write_str("xmm"),
            Class::Memory => f.write_str("mem"),
            Class::Immediate { bytes, .. } => write!(f, "imm{}", 8 * bytes),
        }
    }
}

/// An operand of one use of an instruction.
pub struct Actual {
    pub class: Class,
    /// The register's number, or the immediate.
    pub number: i64,
    pub text: String,
}

impl Actual {
    /// The bits of its number that count.
    pub fn mask(&self) -> i64 {
        let bytes = if let Class::Immediate { bytes, .. } = self.class { bytes } else { 1 };
        (u64::MAX >> (64 - 8 * bytes)) as i64
    }

    /// Whether it has this number, in those bits.
    pub fn is(&self, number: i64) -> bool {
        (self.number ^ number) & self.mask() == 0
    }
}

impl Class {
    pub fn of(operand: &CustomOperand) -> Class {
        let bytes = operand.ty.bytes() as u8;
        match operand.kind {
            CustomKind::Register { .. } if operand.ty.is_int() => Class::General(bytes),
            CustomKind::Register { .. } => Class::Vector,
            CustomKind::Memory => Class::Memory,
            // A byte is printed from 0 to 255, whatever it means.
            CustomKind::Immediate { min, .. } => {
                Class::Immediate { bytes, signed: min < 0 && bytes > 1 }
            }
        }
    }

    /// None for `ah` to `bh`, and for registers that hold no value.
    pub fn of_register(register: Register) -> Option<Class> {
        let size = u8::try_from(register.size()).ok()?;
        let class = if register.is_xmm() { Class::Vector } else { Class::General(size) };
        let number = register.full_register().number() as u8;
        (number < REGISTER_COUNT && class.register(number) == register).then_some(class)
    }

    pub fn is_register(self) -> bool {
        matches!(self, Class::General(_) | Class::Vector)
    }

    /// Its register with this number.
    pub fn register(self, number: u8) -> Register {
        let (bank, bytes) = match self {
            Class::General(bytes) => (RegClass::Int, bytes),
            _ => (RegClass::Float, 16),
        };
        sized_register(PReg::new(number.into(), bank), 8 * u32::from(bytes))
    }

    /// The name of its register with this number.
    pub fn register_name(self, number: u8, syntax: Syntax) -> String {
        let sigil = if syntax == Syntax::Att { "%" } else { "" };
        let name = format!("{sigil}{:?}", self.register(number % REGISTER_COUNT)).to_lowercase();
        // iced-x86 has `r8l` for `r8b`.
        if self == Class::General(1) && number >= 8 { name.replace('l', "b") } else { name }
    }

    pub fn actual(self, operand: Operand, syntax: Syntax) -> Actual {
        let (number, text) = match (operand, self) {
            (Operand::Immediate(bits), Class::Immediate { bytes, signed: true }) => {
                let unused = 64 - 8 * bytes;
                let number = i64::from(bits) << unused >> unused;
                (number, syntax.immediate(number))
            }
            (Operand::Immediate(bits), _) => (bits.into(), syntax.immediate(bits.into())),
            (Operand::Register(number), _) => (number.into(), self.register_name(number, syntax)),
            (Operand::Address(address), _) => (0, address_text(address, syntax)),
            (Operand::None, _) => (0, "?".into()),
        };
        Actual { class: self, number, text }
    }
}

impl Syntax {
    pub(super) fn immediate(self, number: i64) -> String {
        if self == Syntax::Att { format!("${number}") } else { number.to_string() }
    }
}

fn address_text(Address { base, index, scale, displacement }: Address, syntax: Syntax) -> String {
    let name = |number: u8| Class::General(8).register_name(number, syntax);
    let base = match (base, syntax) {
        (Base::None, _) => None,
        (Base::Register(number), _) => Some(name(number)),
        (Base::InstructionPointer, Syntax::Att) => Some("%rip".into()),
        (Base::InstructionPointer, Syntax::Intel) => Some("rip".into()),
    };
    let has_registers = base.is_some() || index.is_some();
    let number = (displacement != 0 || !has_registers).then(|| displacement.to_string());
    if syntax == Syntax::Intel {
        let index = index.map(|index| format!("{}*{scale}", name(index)));
        let terms: Vec<String> = [base, index, number].into_iter().flatten().collect();
        return format!("[{}]", terms.join("+").replace("+-", "-"));
    }
    let index = index.map(|index| format!(",{},{scale}", name(index)));
    let [number, base, index] = [number, base, index].map(Option::unwrap_or_default);
    if has_registers { format!("{number}({base}{index})") } else { number }
}
